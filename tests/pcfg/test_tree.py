import pickle
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext import DataError
from spacy_nlpext.pcfg.tree import Tree

DOUGH = "(S (NP (DT The) (NN yeast)) (VP (VBZ is) (PP (IN in) (NP (DT the) (NN dough)))) (. .))"

words = st.text(st.characters(exclude_categories=["Z", "Cc"]), min_size=1, max_size=4)
trees = st.recursive(
    st.builds(Tree, st.sampled_from(["NN", "PRP$", "-LRB-"]), st.tuples(words)),
    lambda inner: st.builds(Tree, st.just("NP"), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)


@given(trees)
def test_a_tree_reads_back(tree):
    assert Tree.from_string(str(tree)) == tree
    assert Tree.from_string(tree.to_string(all_brackets=True)) == tree
    assert hash(pickle.loads(pickle.dumps(tree))) == hash(tree)


def test_structure_agrees_with_nltk():
    nltk = pytest.importorskip("nltk")
    tree, theirs = Tree.from_string(DOUGH), nltk.Tree.fromstring(DOUGH)
    assert tree.to_nltk() == theirs
    assert tree.tagged_words() == theirs.pos()
    assert [node.label for node in tree.subtrees()] == [t.label() for t in theirs.subtrees()]
    assert tree.brackets() == [("S", 0, 7), ("NP", 0, 2), ("VP", 2, 6), ("PP", 3, 6), ("NP", 4, 6)]


@pytest.mark.parametrize(
    ("text", "head"),
    [
        (DOUGH, "is"),
        ("(NP (NP (DT the) (NN owl)) (PP (IN in) (NP (NNS barns))))", "owl"),
        ("(NP (NNS cats) (CC and) (NNS dogs))", "cats"),
        ("(NP (NP (NNP Kim) (POS 's)) (JJ old) (NN barn) (, ,))", "barn"),
        ("(SBAR (IN that) (S (NP (PRP it)) (VP (VBD rained))))", "that"),
        ("(IP (NP (PN 我)) (VP (ADVP (AD 很)) (VP (VV 喜欢))) (PU 。))", "喜欢"),
        ("(VP (Verb book) (NP (Det the) (Noun flight)))", "book"),
        ("(NP (Det the) (Nominal (Noun dinner) (Noun flight)) (PP (P to) (N Rome)))", "flight"),
        ("(VN (CL il) (V dort) (ADV bien))", "dort"),
        ("(S (VP) (NP (NN rain)))", "rain"),
    ],
)
def test_head_word(text, head):
    assert Tree.from_string(text).head == head


def test_drawing():
    tree = Tree.from_string("(S (NP (NNS Owls)) (VP (VBP hunt) (NP (NNS mice))) (. .))")
    assert tree.draw().split("\n") == [
        "S ┬ NP ─ NNS Owls",
        "  ├ VP ┬ VBP hunt",
        "  │    └ NP ─ NNS mice",
        "  └ . .",
    ]
    assert tree.draw(heads=True).startswith("S[hunt] ┬ NP[Owls] ─ NNS Owls")


def test_a_very_deep_tree():
    text = "(A " * 20_000 + "x" + ")" * 20_000
    tree = Tree.from_string(text)
    assert str(pickle.loads(pickle.dumps(tree))) == text
    assert len(tree.brackets()) == 19_999


@pytest.mark.parametrize("text", ["", "(S (N a)", "(S (N a)))", "a (S b)", "(A a) (B b)"])
def test_what_is_not_one_tree_is_refused(text):
    with pytest.raises(DataError):
        Tree.from_string(text)


def test_a_tree_draws_itself_in_a_notebook():
    markup = Tree.from_string("(S (NP (NN <b>)) (VP (VBZ hunts)))")._repr_html_()
    shown = [text.text for text in ElementTree.fromstring(markup).iterfind(".//{*}text")]
    assert shown == ["S", "NP", "NN", "VP", "VBZ", "<b>", "hunts"]
