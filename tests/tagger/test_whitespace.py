import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

NLP = spacy.blank("en")
NLP.add_pipe("nlpext_whitespace")


def test_whitespace_is_tagged_and_is_no_sentence():
    words = ["\n", "Go", "\t", "home"]
    tree = {"heads": [0, 1, 1, 2], "deps": ["ROOT", "ROOT", "obj", "advmod"]}
    doc = NLP(Doc(NLP.vocab, words, pos=["NUM", "VERB", "X", "ADV"], **tree))
    assert [(t.pos_, t.tag_, t.dep_, t.head.i) for t in doc] == [
        ("SPACE", "", "dep", 1),
        ("VERB", "", "ROOT", 1),
        ("SPACE", "", "dep", 1),
        ("ADV", "", "advmod", 1),
    ]
    assert len(list(doc.sents)) == 1


@given(st.lists(st.sampled_from(["a", "\n"]), max_size=8), st.randoms())
def test_any_tree_stays_one_tree_over_its_words(words, rng):
    words = [*words, "z"]
    order = rng.sample(range(len(words)), len(words))
    tree = {word: rng.choice(order[:i] or [word]) for i, word in enumerate(order)}
    heads = [tree[i] for i in range(len(words))]
    deps = ["ROOT" if head == i else "obj" for i, head in enumerate(heads)]
    doc = NLP(Doc(NLP.vocab, words, heads=heads, deps=deps))
    [root] = [token for token in doc if token.dep_ == "ROOT"]
    for token, head in zip(doc, heads, strict=True):
        assert not token.head.is_space
        assert [token, *token.ancestors][-1] == root
        assert token.is_space or doc[head].is_space or token.head.i == head
