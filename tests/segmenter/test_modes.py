"""The dictionary modes, against plain versions of each algorithm."""

import math
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext import NlpextError, Segmenter
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.segmenter.corpus import read_sentences
from spacy_nlpext.segmenter.scoring import score

lexicons = st.dictionaries(
    st.text("甲乙丙", min_size=1, max_size=4), st.integers(1, 50), max_size=12
)
texts = st.lists(st.text("甲乙丙丁", max_size=9), max_size=3)


def max_match(text, words):
    if not text:
        return []
    size = max((len(word) for word in words if text.startswith(word)), default=1)
    return [text[:size], *max_match(text[size:], words)]


def backward_match(text, words):
    return [word[::-1] for word in max_match(text[::-1], [w[::-1] for w in words])][::-1]


def all_cuts(text):
    for flags in product([False, True], repeat=len(text) - 1):
        bounds = [0, *(i for i, flag in enumerate(flags, 1) if flag), len(text)]
        yield [text[start:end] for start, end in pairwise(bounds)]


@given(lexicons, texts)
def test_max_match(words, texts):
    forward, backward, both = (
        Segmenter.from_words(words, mode).cut_many(texts)
        for mode in ("forward", "backward", "bidirectional")
    )
    assert forward == [max_match(text, words) for text in texts]
    assert backward == [backward_match(text, words) for text in texts]
    assert all(
        len(b) <= min(len(f), len(r)) for b, f, r in zip(both, forward, backward, strict=True)
    )


@given(lexicons.filter(bool), texts)
def test_unigram_takes_the_likeliest_path(words, texts):
    def log_prob(path):
        if any(len(word) > 1 and word not in words for word in path):
            return -math.inf
        unknown = min(words.values()) / 100
        return sum(math.log(words.get(word, unknown) / sum(words.values())) for word in path)

    texts = [text for text in texts if text]
    for text, path in zip(
        texts, Segmenter.from_words(words, "unigram").cut_many(texts), strict=True
    ):
        assert log_prob(path) == pytest.approx(max(map(log_prob, all_cuts(text))), abs=1e-4)


@given(lexicons, st.text("甲乙丙丁", max_size=9))
def test_the_lattice_holds_every_listed_word(words, text):
    segmenter = Segmenter.from_words(words)
    lattice = segmenter.lattice(text)
    spans = [(a, b) for a in range(len(text)) for b in range(a + 1, len(text) + 1)]
    assert [c[1:3] for c in lattice if c.known] == [(a, b) for a, b in spans if text[a:b] in words]
    assert [c.text for c in lattice if c.chosen] == segmenter.cut(text)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("forward", "研究生/命/的/起源"),
        ("backward", "研究/生命/的/起源"),
        ("bidirectional", "研究/生命/的/起源"),
        ("unigram", "研究/生命/的/起源"),
    ],
)
def test_the_textbook_ambiguity(mode, expected):
    segmenter = Segmenter.from_words(["研究", "研究生", "生命", "起源"], mode)
    assert "/".join(segmenter.cut("研究生命的起源")) == expected


def test_bidirectional_settles_each_dispute_by_itself():
    words = ["甲乙丙", "丙丁", "研究", "研究生", "生命"]
    cut = Segmenter.from_words(words, "bidirectional").cut("甲乙丙丁研究生命")
    assert cut == ["甲乙丙", "丁", "研究", "生命"]


def test_english_without_spaces():
    words = {"add": 50, "the": 900, "they": 90, "east": 30, "yeast": 5, "to": 800, "tot": 1}
    segmenter = Segmenter.from_words(words | {"he": 300, "dough": 5})
    assert "/".join(segmenter.cut("addtheyeasttothedough")) == "add/they/east/tot/he/dough"
    segmenter.mode = "unigram"
    assert "/".join(segmenter.cut("AddTheYeastToTheDough")) == "Add/The/Yeast/To/The/Dough"


def test_thai_marks_stay_with_their_letters():
    assert Segmenter.from_words(["กิน", "ข้าว"]).cut("กินข้าวที่") == ["กิน", "ข้าว", "ที่"]


def test_a_listed_word_may_hold_a_space():
    assert Segmenter.from_words(["卡拉 OK"], protect=True).cut("唱卡拉 OK") == ["唱", "卡拉 OK"]


def test_a_lattice_of_any_density_is_complete():
    segmenter = Segmenter.from_words(["哈" * n for n in range(1, 41)], "backward")
    assert list(map(len, segmenter.cut("哈" * 100))) == [20, 40, 40]


def test_bad_settings_are_refused():
    with pytest.raises(NlpextError, match="must be one of forward"):
        Segmenter.from_words(["a"], "fast")
    with pytest.raises(NlpextError, match="needs a trained model"):
        Segmenter.from_words(["a"], "accurate")
    with pytest.raises(NlpextError, match="finite"):
        Segmenter.from_words({"a": math.nan})
    with pytest.raises(TypeError, match="single string"):
        Segmenter.from_words("研究")


def test_forward_reaches_the_bakeoff_baseline(corpus):
    segmenter = Segmenter.from_words(read_lines(corpus("sighan2005/pku_training_words.utf8.gz")))
    gold = read_sentences(corpus("sighan2005/pku_test_gold.utf8.gz"))
    assert score(segmenter, gold)["f1"] >= 0.873
