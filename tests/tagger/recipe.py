"""A biaffine model with random weights."""

import numpy as np
import spacy

from spacy_nlpext.core.arrays import code_points
from spacy_nlpext.core.trie import Trie
from spacy_nlpext.layers.lexicon import Lexicon
from spacy_nlpext.tagger.biaffine.labels import Labels
from spacy_nlpext.tagger.biaffine.model import BiaffineModel
from spacy_nlpext.tagger.biaffine.network import shapes_of
from tests.recipes import Recipe
from tests.tagger.test_lemmatizer import trained as trained_lemmatizer

LABELS = Labels(
    [("NOUN", "NN", "_"), ("VERB", "VV", "_"), ("PART", "AS", "Aspect=Perf")],
    ["O", *(f"{place}-{label}" for label in ("PER", "LOC") for place in "BILU")],
    ["nsubj", "obj", "root"],
)


def random_model():
    random, characters = np.random.default_rng(0), np.zeros(0x10000, np.uint16)
    characters[code_points("猫鱼喜欢貓")] = [1, 2, 3, 4, 1]
    trie = Trie.build(np.array([1, 2, 3, 4], np.uint32), np.array([0, 1, 2, 4]), [1, 2, 3])
    classes, vectors = random.integers(0, 9, (4, 3), np.uint8), random.integers(-9, 9, (3, 8), "i1")
    lexicon = Lexicon(characters, trie, classes, vectors)
    weights = {
        name: random.standard_normal(shape, np.float32) * (1 if "norm" in name else 0.1)
        for name, shape in shapes_of(lexicon, LABELS).items()
    }
    return BiaffineModel(lexicon, LABELS, weights)


def random_pipeline():
    nlp = spacy.blank("zh")
    nlp.add_pipe("nlpext_biaffine").engine = random_model()
    return nlp


RECIPES = {"nlpext_biaffine": Recipe("zh", build=random_pipeline)}
RECIPES["nlpext_lemmatizer"] = Recipe(build=trained_lemmatizer)
