"""The bundled models have cards, fit their budget, and hold nobody's contact details."""

import re

import numpy as np
import pytest

from scripts.bundle.contacts import has_contact
from spacy_nlpext import NgramModel, Segmenter, SubwordModel
from spacy_nlpext.bundled import bundled_path
from spacy_nlpext.core.arrays import texts_of
from spacy_nlpext.core.container import read_container
from spacy_nlpext.layers.lexicon import Lexicon

FILES = sorted(bundled_path("any").parent.glob("*.nlpext"))
CARDS = [path.read_text("utf-8") for path in bundled_path("any").parent.glob("*.md")]
# The others hold only weights and hashes.
WITH_TEXT = [path for path in FILES if not path.stem.startswith(("posseg", "confidence"))]
# Invented: the numbers are in ranges kept for fiction, and the domains in those for examples.
CONTACTS = [
    "Write to Ann.Lee@example.com today.",
    "ann . lee @ example . com",
    "Lee@SALES",
    "ann [at] example [dot] org",
    "ann at example dot com",
    "(212) 555-0142",
    "( 212 ) 555 - 0142",
    "212.555.0142",
    "212/555-0142",
    "555-0142",
    "2125550142",
    "+44 20 7946 0142",
    "020 7946 0142",
    "ext. 30142",
    "请拨x30142找我",
    "电话：5550 0142",
    "12 Example Street",
    "12b north example st .",
    "P.O. Box 12",
    "示例路12号",
    "示例 路 二 段 12 號",
    "https://example.com/~ann",
    "thanks @ann_lee",
]
HARMLESS = [
    "The war lasted from 1914-1918, and cost $1,200,000.",
    "It took 3 of the roads at 12:30 on 03/04/2027.",
    "Pi is about 3.14159265.",
    "3 @ $5 each",
    "他在2008年3月5号乘坐2号线。",
]


@pytest.mark.parametrize("text", CONTACTS)
def test_contact_details_are_found(text):
    assert has_contact(text)


@pytest.mark.parametrize("text", HARMLESS)
def test_other_numbers_are_not_taken_for_them(text):
    assert not has_contact(text)


def ngrams_of(model):
    """Yield the n-grams that hold a digit or another sign of an address, with and without gaps."""
    words = np.array(model.vocab, object)
    suspect = np.array([bool(re.search(r"[\d@号]|^dot$|www|://", word)) for word in words])
    for level in range(model.order):
        for _, rows in model._backend.trie.ngrams(level):
            for ngram in words[rows[suspect[rows].any(1)]].tolist():
                yield " ".join(ngram)


def texts_in(path):
    """Yield every word, piece and run of words that a model's file holds."""
    kind, _, record = read_container(bytearray(path.read_bytes()))
    if kind == "ngram":
        yield from ngrams_of(NgramModel.from_disk(path))
    elif kind == "segmenter":
        words = Segmenter.from_disk(path).lexicon.trie.strings()
        yield from words.keys() - {"12345678"}  # made up, in assets/segmenter
    elif kind == "lexicon":  # its words are numbers of characters, and all digits have one
        lexicon = Lexicon.from_disk(path)
        first_points = np.unique(lexicon.characters, return_index=True)
        points = np.zeros(lexicon.n_characters, np.uint32)
        points[first_points[0]] = first_points[1]
        symbols, offsets, _ = lexicon.trie.items()
        yield from texts_of(points[symbols], offsets)
    elif kind == "subwords":
        pieces = SubwordModel.from_disk(path).piece_bytes
        yield from (piece.decode(errors="replace") for piece in pieces)
    else:
        lists = [name.removesuffix(".text") for name in record.arrays if name.endswith(".text")]
        assert lists, f"say here how to list the text of a {kind} model"
        for name in lists:
            texts = record.strings(name)
            if name.endswith("features"):  # a letter for its kind, then the text
                texts = [text[1:] for text in texts]
            elif name.endswith("classes"):  # a shape such as "x@x.", a space, and an ending
                texts = [text.rpartition(" ")[2] for text in texts]
            yield from texts


@pytest.mark.parametrize("path", WITH_TEXT, ids=lambda path: path.stem)
def test_a_model_holds_no_contact_details(path):
    texts = list(texts_in(path))
    assert len(texts) > 1000
    assert list(filter(has_contact, texts)) == []


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_model_has_a_card(path):
    (card,) = (card for card in CARDS if path.stem in re.split("[, ]", card.splitlines()[0]))
    assert "CC BY" in card


def test_the_models_fit_their_budget():
    assert sum(path.stat().st_size for path in FILES) < 35_000_000
