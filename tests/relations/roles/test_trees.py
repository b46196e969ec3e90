import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.relations.results import Arcs
from spacy_nlpext.relations.roles.component import tree_of
from spacy_nlpext.relations.roles.rules import roles_by_rule
from spacy_nlpext.relations.roles.tree import ROOT, Tree, heads_for


def parsed(text, make=Tree):
    """Read word/label/head, with heads from 1."""
    words, labels, heads = zip(*(item.split("/") for item in text.split()), strict=True)
    return make(words, [int(head) - 1 for head in heads], labels)


@given(st.lists(st.integers(0, 99), min_size=1, max_size=12))
def test_any_heads_make_a_forest_and_phrases_hold_their_heads(numbers):
    n = len(numbers)
    tree = Tree(["w"] * n, [number % (n + 1) - 1 for number in numbers], ["dep"] * n)
    assert sorted(tree.below(i for i in range(n) if tree.heads[i] == ROOT)) == list(range(n))
    for head in range(1, n):
        start, end = tree.phrase(head, 0)
        assert 0 < start <= head < end


@pytest.mark.parametrize(
    ("text", "head", "predicate", "phrase"),
    [
        ("the/det/2 man/root/0 who/nsubj/4 left/acl:relcl/2", 1, 3, "the man"),
        ("he/nsubj/4 is/cop/4 a/det/4 cook/root/0 ./punct/4", 3, 1, "a cook"),
        ("go/root/0 ,/punct/4 (/punct/4 now/advmod/1 )/punct/4", 3, 0, "( now )"),
        ("go/root/0 now/advmod/1 )/punct/2", 1, 0, "now"),
    ],
)
def test_phrases(text, head, predicate, phrase):
    tree = parsed(text)
    assert " ".join(tree.words[slice(*tree.phrase(head, predicate))]) == phrase


def test_nested_phrases_come_back_from_the_heads_made_for_them():
    # She said [that [the man] left [early]]
    phrases = {(0, 1): 1, (2, 7): 1, (3, 5): 5, (6, 7): 5}
    chosen, heads = heads_for(phrases, {1, 5}, 7)
    tree = Tree(["w"] * 7, heads, ["dep"] * 7)
    assert [tree.phrase(chosen[p], predicate) for p, predicate in phrases.items()] == [*phrases]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 4))))
def test_crossing_phrases_still_get_a_head_of_their_own_words(pairs):
    chosen, heads = heads_for([(start, start + n) for start, n in pairs], {2}, 12)
    assert all(start <= head < end for (start, end), head in chosen.items())
    assert all(head != word for word, head in enumerate(heads))


def test_both_styles_of_tree_give_the_same_roles():
    universal = parsed("it/nsubj:pass/3 was/aux:pass/3 sold/root/0 by/case/5 Mia/obl/3")
    clear = parsed("it/nsubjpass/3 was/auxpass/3 sold/ROOT/0 by/agent/3 Mia/pobj/4", Tree.universal)
    assert roles_by_rule(universal, 2) == roles_by_rule(clear, 2) == {0: "ARG1", 4: "ARG0"}


def test_a_predicted_cycle_is_hung_beside_the_word_before_it():
    doc = spacy.blank("en")("Sold it for 5 dollars")
    arcs = [(0, 0), (0, 1), (4, 2), (4, 3), (3, 4)]
    syntax = Arcs.of((doc[head : head + 1], doc[i : i + 1], "dep") for head, i in arcs)
    assert sorted(tree_of(doc, syntax).below([0])) == [0, 1, 2, 3, 4]


def test_an_object_is_the_subject_of_the_infinitive_after_it():
    labels = ["nsubj", "root", "obj", "mark", "xcomp"]
    tree = Tree.universal(["Ann", "expects", "Bob", "to", "win"], [1, ROOT, 1, 4, 1], labels)
    assert roles_by_rule(tree, 4) == {2: "ARG0"}
