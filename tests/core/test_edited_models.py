"""What the fuzzer found: a model that was edited and given a new checksum is a ModelError."""

import numpy as np
import pytest

from spacy_nlpext import Grammar, ModelError, NgramModel, Segmenter
from spacy_nlpext.dialogue.model import Dialogue
from spacy_nlpext.ngram import backends
from tests.core.edits import edited
from tests.dialogue.helpers import CAFE


@pytest.mark.parametrize("large", [0, 10**7])
@pytest.mark.parametrize("ending", [b"\xffb", "é".encode()])
def test_words_that_are_not_utf8(monkeypatch, large, ending):
    monkeypatch.setattr(backends, "_MAX_COMPACT_BYTES", large)

    def change(record):
        record.arrays["words/text"][-2:] = list(ending)

    with pytest.raises(ModelError, match="not UTF-8"):
        edited(NgramModel.train(["a b"], 2, "mle"), change)


@pytest.mark.parametrize("parent", ["itself", "none", "another"])
def test_a_word_that_does_not_lead_to_the_root(parent):
    sentences = [["我们", "喜欢", "北京"], ["他", "在", "北京大学"]] * 3

    def change(record):
        nodes = record.arrays["lexicon/trie/nodes"]
        end = np.flatnonzero(nodes[:, 2] > 0)[0]
        nodes[end, 1] = {"itself": end, "none": -1, "another": nodes[:, 0].argmax()}[parent]

    with pytest.raises(ModelError, match="does not lead to the root"):
        edited(Segmenter.train(sentences, background=[]), change).adapt(sentences)


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record.meta["parser"]["labels"].update(S=3),
        lambda record: record.arrays["parser/lexicon/counts"].fill(0),
    ],
)
def test_a_counted_grammar(change):
    with pytest.raises(ModelError):
        edited(Grammar.train(["(S (NN a) (VB b))"], method="parent"), change)


@pytest.mark.parametrize(
    "change",
    [
        lambda meta: meta["domain"]["slots"].pop("cups"),
        lambda meta: meta["domain"]["slots"].pop("requested_slot"),
        lambda meta: meta["lexicon"]["intents"].clear(),
        lambda meta: meta["domain"]["responses"]["utter_greet"][0].update(condition=[{}]),
    ],
)
def test_a_dialogue_whose_names_do_not_agree(change):
    with pytest.raises(ModelError):
        edited(Dialogue.train(CAFE), lambda record: change(record.meta))
