import numpy as np
import pytest
import spacy
from thinc.api import fix_random_seed

from spacy_nlpext.tagger.corpus import Treebank
from tests.recipes import ASSETS

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 16,
    "depth": 1,
    "embed_size": 100,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
}
SHAPE = {"extra_state_tokens": False, "hidden_width": 8, "maxout_pieces": 2, "tok2vec": TOK2VEC}


def gradients(**model):
    """Return the parser's gradients on one batch, and its input for the last token."""
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("parser", config={"model": SHAPE | model, "min_action_freq": 1})
    examples = list(Treebank(ASSETS / "tagger/en.conllu", "utf-8", training=True)(nlp))
    fix_random_seed(0)
    nlp.initialize(lambda: examples)
    upper = parser.model.get_ref("upper")
    upper.set_param("W", np.random.normal(size=upper.get_param("W").shape).astype("f"))
    parser.update(examples)
    found = [
        (node.name, name, node.get_grad(name))
        for node in parser.model.walk()
        for name in node.grad_names
    ]
    return found, parser.model.get_ref("tok2vec").predict([eg.x for eg in examples])[-1]


def test_the_gradients_are_spacys():
    ours, _ = gradients(**{"@architectures": "spacy-nlpext.Parser.v1"})
    stock = {"@architectures": "spacy.TransitionBasedParser.v2", "state_type": "parser"}
    theirs, last_token = gradients(**stock, use_upper=True)
    lower = {name: grad for node, name, grad in theirs if node == "precomputable_affine"}
    # spaCy reads a missing token's id, -1, as the last token of the batch.
    lower["W"] -= lower["pad"][0, ..., None] * last_token
    assert [entry[:2] for entry in ours] == [entry[:2] for entry in theirs]
    for (*_, found), (*_, expected) in zip(ours, theirs, strict=True):
        assert np.abs(expected).max() > 0
        assert found == pytest.approx(expected, abs=1e-3 * float(np.abs(expected).max()))
