from functools import cache

import spacy
from spacy.util import fix_random_seed, minibatch

from spacy_nlpext.aspects.sentiment.corpus import read_sentiments
from tests.recipes import ASSETS, Recipe

SMALL = {"model": {"width": 32, "tok2vec": {"width": 32, "n_layers": 1}}}


@cache
def toy():
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_sentiment", config=SMALL)
    examples = list(read_sentiments(nlp, ASSETS / "sentiment/sentences.csv", "utf-8", "sentiment"))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for batch in minibatch(examples[::12] * 25, 31):
        nlp.update(batch, sgd=optimizer)
    return nlp


RECIPES = {"nlpext_sentiment": Recipe(build=toy)}
