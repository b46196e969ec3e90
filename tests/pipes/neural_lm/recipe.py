import tempfile

import spacy

from tests.pipes.neural_lm.toy import save_gpt2
from tests.recipes import Recipe


def build():
    nlp = spacy.blank("en")
    with tempfile.TemporaryDirectory() as folder:
        nlp.add_pipe("nlpext_neural_lm", config={"model": str(save_gpt2(folder))}).initialize()
    return nlp


RECIPES = {"nlpext_neural_lm": Recipe(build=build)}
