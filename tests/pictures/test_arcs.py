import re
from itertools import combinations

import pytest
import spacy
from spacy.tokens import Span

from spacy_nlpext import pictures
from spacy_nlpext.core.errors import ResultError
from spacy_nlpext.formats.canvas import text_width
from spacy_nlpext.relations.corpus import reference_of
from spacy_nlpext.relations.graphs.corpus import read_graphs
from spacy_nlpext.relations.results import set_relations
from tests.pictures.test_pictures import MARKUP, elements, texts
from tests.relations.graphs.recipe import MILL


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def places(picture):
    return [(e.text, float(e.get("x")), float(e.get("y"))) for e in elements(picture, "text")]


def test_an_arc_runs_from_its_head_to_its_child_and_no_labels_touch(nlp):
    for sample in read_graphs(MILL):
        doc = reference_of(nlp, sample, "key")
        picture = pictures.draw_arcs(doc)
        words = [x for _, x, _ in places(picture)[-len(doc) - 1 : -1]]
        drawn = set()
        for path, label in zip(elements(picture, "path"), texts(picture), strict=False):
            ends = map(float, re.findall(r"[MH]([\d.]+)", path.get("d")))
            drawn.add(
                (*(min(range(len(doc)), key=lambda i: abs(words[i] - x)) for x in ends), label)
            )
        assert drawn == {link[:3] for link in sample.links if link.label != "root"}
        assert texts(picture)[-1] == "root"
        for (a, xa, ya), (b, xb, yb) in combinations(places(picture), 2):
            assert ya != yb or abs(xa - xb) >= (text_width(a, 11) + text_width(b, 11)) / 2


def test_sentences_share_a_row_only_if_an_arc_joins_them(nlp):
    doc = nlp("Ann came. She sat. Rain fell.")
    for token in doc:
        token.is_sent_start = token.i % 3 == 0
    set_relations(doc, [(doc[:1], doc[3:4], "same"), (doc[7:8], doc[6:7], "nsubj")])
    heights = {text: y for text, _, y in places(pictures.draw_arcs(doc))}
    assert heights["Ann"] == heights["She"] < heights["Rain"]
    assert texts(pictures.draw_arcs(doc[3:])) == ["She", "sat", ".", "nsubj", "Rain", "fell", "."]


def test_text_and_labels_stay_text(nlp):
    doc = spacy.tokens.Doc(nlp.vocab, [MARKUP, "\0", "b"])
    span = Span(doc, 0, 2, MARKUP)
    set_relations(doc, [(span, doc[2:], MARKUP), (span, span, "<b>")])
    assert texts(pictures.draw_arcs(doc)) == [MARKUP, MARKUP, "\ufffd", "b", f"{MARKUP}: <b>"]


def test_an_empty_doc_is_drawn_and_one_without_relations_is_refused(nlp):
    doc = nlp("")
    with pytest.raises(ResultError, match="no relations"):
        pictures.draw_arcs(doc)
    set_relations(doc, [])
    assert texts(pictures.draw_arcs(doc, "gold")) == []
    with pytest.raises(ResultError, match="'other'"):
        pictures.draw_arcs(doc, "other")
