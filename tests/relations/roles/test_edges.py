import numpy as np
import spacy
from spacy.tokens import Doc

from spacy_nlpext.relations.results import Arcs, Relation
from spacy_nlpext.relations.roles.component import with_unique_core_roles
from spacy_nlpext.relations.roles.edges import FIRSTS, LASTS, EdgeChooser, edge_arcs

WORDS = ["Ada", "sold", "the", "boat", "in", "Oslo", "."]
VOCAB = spacy.blank("en").vocab


def parsed():
    """The parse hangs "in Oslo" on "boat"."""
    deps = ["nsubj", "ROOT", "det", "obj", "case", "nmod", "punct"]
    return Doc(VOCAB, WORDS, heads=[1, 1, 3, 1, 5, 3, 1], deps=deps)


def arcs(doc, scores):
    return Arcs.of(Relation(doc[1:2], doc[i : i + 1], "ARG1", p) for i, p in scores.items())


def test_gold_edges_are_a_phrases_first_and_last_word():
    doc = parsed()
    phrases = Arcs.of([Relation(doc[1:2], doc[2:6], "ARG1")])
    found = [edge_arcs(phrases, layer).relations(doc)[0] for layer in (FIRSTS, LASTS)]
    assert [(r.head.text, r.child.text) for r in found] == [("sold", "the"), ("sold", "Oslo")]


def test_the_parse_decides_a_close_call_but_not_a_clear_one():
    doc = parsed()
    assert EdgeChooser(doc, arcs(doc, {}), arcs(doc, {3: 0.5, 5: 0.4})).phrase(3, 1) == (2, 6)
    assert EdgeChooser(doc, arcs(doc, {}), arcs(doc, {3: 0.9, 5: 0.02})).phrase(3, 1) == (2, 4)


def test_a_phrase_holds_its_head_and_no_other_arguments():
    doc, rng = Doc(VOCAB, WORDS), np.random.default_rng(0)
    for _ in range(20):
        firsts, lasts = (arcs(doc, dict(enumerate(rng.random(7)))) for _ in range(2))
        start, end = EdgeChooser(doc, firsts, lasts).phrase(3, 1, {0, 3, 5})
        assert 2 <= start <= 3 < end <= 5


def test_a_numbered_role_is_given_once_and_a_modifier_any_number_of_times():
    doc = parsed()
    rows = [(0, "ARG0", 0.9), (3, "ARG0", 0.6), (4, "ARGM-LOC", 0.6), (5, "ARGM-LOC", 0.7)]
    found = Arcs.of(Relation(doc[1:2], doc[i : i + 1], *rest) for i, *rest in rows)
    kept = with_unique_core_roles(found).relations(doc)
    assert [relation.child.text for relation in kept] == ["Ada", "in", "Oslo"]
