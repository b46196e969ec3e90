from functools import cache

import spacy
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_nlpext.relations.corpus import examples_of, read_samples
from tests.recipes import ASSETS, Recipe

COMPANIES = ASSETS / "relations/companies.jsonl"
TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 2,
    "embed_size": 300,
    "window_size": 2,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}
MODEL = {"@architectures": "spacy-nlpext.PairScorer.v1", "width": 32, "tok2vec": TOK2VEC}


def fit(nlp, samples, spans_key="arguments", steps=60):
    fix_random_seed(0)
    examples = list(examples_of(nlp, samples, spans_key))
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.01)
    for step in range(steps):
        turn = step % len(examples)
        nlp.update(examples[turn:] + examples[:turn], sgd=optimizer)
    return nlp


def train(samples, factory="nlpext_relations", steps=60, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"model": MODEL, **config})
    return fit(nlp, samples, config.get("spans_key", "arguments"), steps)


@cache
def companies():
    """A pipeline that knows the sample file by heart."""
    return train(read_samples(COMPANIES))


RECIPES = {"nlpext_relations": Recipe(build=companies)}
