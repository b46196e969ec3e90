import math

import pytest

from spacy_nlpext import Responder
from spacy_nlpext.responder.choices.library import library_support
from spacy_nlpext.responder.entries import Entry, Question
from spacy_nlpext.responder.passages import index

ARTICLES = {
    "Kidney": "The kidneys filter waste.",
    "Lung": "The lungs take in oxygen.",
    "Skin": "The skin keeps out germs.",
    "Urine": "Urine comes from the kidneys.",
}


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setattr(index, "MAX_ENCODED_CHARACTERS", 50)
    entries = [Entry(None, text, meta={"title": title}) for title, text in ARTICLES.items()]
    return Responder.from_entries(entries, None)


def test_mutual_information_follows_its_formula(library):
    question = Question("waste", choices=["kidneys", "lungs", "zebras"])
    measures, places = library_support(question, library.passages.index)
    expected = [math.log(1.5 / (2 / 4 + 0.5)), math.log(0.5 / (1 / 4 + 0.5)), 0]
    assert measures[:, -1] == pytest.approx(expected)
    assert places == [0, None, None]


def test_a_library_ranks_choices_and_is_their_evidence(library):
    best = library.respond("What takes in oxygen?", choices=["skin", "lungs", ""]).ranking[0]
    assert (best["text"], best["meta"]) == ("lungs", {"title": "Lung"})
    assert library.respond("", choices=["?"]).text == "?"
