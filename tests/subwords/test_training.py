import pickle
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext import NlpextError, SubwordModel
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.subwords.scorer import measure
from spacy_nlpext.subwords.training import counts as counting
from tests.subwords import oracles
from tests.subwords.samples import CORPUS, generated

ALGORITHMS = ["bpe", "char_bpe", "wordpiece", "unigram"]
TEXTBOOK = {"lower": 2, "newest": 6, "widest": 3}


def train(texts, vocab_size=450, algorithm="bpe", **settings):
    return SubwordModel.train(texts, vocab_size, algorithm, exact_size=False, **settings)


def test_textbook_merges():
    assert train(TEXTBOOK).merges[:2] == [("e", "s"), ("es", "t")]
    line = " ".join(Counter(TEXTBOOK).elements())
    assert train([line], algorithm="char_bpe").merges[:2] == [("e", "s"), ("es", "t</w>")]


@given(
    st.dictionaries(st.text("abé", min_size=1, max_size=12), st.integers(1, 5), min_size=1),
    st.integers(1, 3),
)
def test_merges_equal_recounting_from_scratch(words, min_frequency):
    model = train(words, 256 + 25, min_frequency=min_frequency)
    expected = oracles.learn_merges(words, 25, min_frequency)
    assert [tuple(pair) for pair in model.spec.merges[:, :2].tolist()] == expected


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_threads_order_and_shards_give_the_same_file(algorithm, monkeypatch):
    expected = train(CORPUS, algorithm=algorithm).to_bytes()
    monkeypatch.setattr(counting, "_BATCH_CHARACTERS", 100)
    assert train(reversed(CORPUS), algorithm=algorithm, threads=2).to_bytes() == expected
    first, second = (SubwordModel.count_words(CORPUS[i::2], algorithm) for i in range(2))
    assert train(second + pickle.loads(pickle.dumps(first)), algorithm=None).to_bytes() == expected


def test_counts_of_other_settings_are_refused():
    counts = SubwordModel.count_words(CORPUS, normalize="lowercase")
    with pytest.raises(NlpextError, match="agree"):
        counts + SubwordModel.count_words(CORPUS)
    with pytest.raises(NlpextError, match="another algorithm"):
        train(counts, algorithm="unigram")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_size_is_met_or_warned_of(algorithm):
    size = 380 if algorithm in ("bpe", "unigram") else 250
    model = SubwordModel.train(CORPUS, size, algorithm)
    assert len(set(model.vocab)) == size
    with pytest.warns(NlpextWarning, match="of the 32,000 pieces"):
        assert len(SubwordModel.train(CORPUS[:3], 32_000, algorithm)) < 1000
    assert (
        train(["a"], algorithm=algorithm).decode(train(["a"], algorithm=algorithm).encode("a"))
        == "a"
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_special_tokens_come_first_and_are_never_learned(algorithm):
    specials = ["<pad>", "<s>", "</s>", "ow"]
    model = train(
        [*CORPUS, "<s> " * 50], algorithm=algorithm, special_tokens=specials, split="whitespace"
    )
    assert model.vocab[:4] == specials
    assert model.pad_id == 0
    assert min(model.encode("<s> ow owls")) > 3
    assert model.encode("ow", add_special=True, allow_special=True) == [1, 3, 2]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_normalisation(algorithm):
    model = train(CORPUS, algorithm=algorithm, normalize=["nfkc", "lowercase", "strip_accents"])
    assert model.decode(model.encode("ＣＡＦÉ Owls")) == "cafe owls"


def test_rare_pairs_and_characters_are_left_out():
    assert train(TEXTBOOK, min_frequency=7).merges == [("e", "s"), ("es", "t")]
    model = train(TEXTBOOK, algorithm="char_bpe", max_alphabet=4)
    assert model.decode(model.encode("lowest")) == "<unk><unk>west"


def test_marks_stay_with_their_letters(trained):
    assert len(train(["नमस्ते"] * 2).encode("नमस्ते")) == 1
    assert len(train(["नमस्ते"] * 2, split="gpt2").encode("नमस्ते")) > 1


def test_unigram_finds_the_pieces_that_made_the_words():
    rng = random.Random(0)
    morphs = ["ka", "lomi", "tesu", "bradn", "ugo", "vych"]
    words = ["".join(rng.choices(morphs, k=rng.randint(1, 7))) for _ in range(2000)]
    model = train(words, 258 + len(set("".join(morphs))) + 1 + len(morphs), "unigram")
    assert {piece for piece in model.vocab[258:] if len(piece) > 1} == set(morphs)
    assert np.exp(model.spec.scores[258:]).sum() == pytest.approx(1, abs=0.01)


def test_unigram_takes_long_words_and_a_large_alphabet():
    texts = [*generated(300), "的" * 5000, "".join(map(chr, range(0x4E00, 0x5400))) * 2]
    model = train(texts, 600, "unigram")
    assert np.isfinite(model.spec.scores).all()
    assert any("▁" in text for text in texts)
    assert model.decode_many(model.encode_many(texts)) == texts


@pytest.mark.parametrize("settings", [{"max_alphabet": 2}, {"min_frequency": 5}, {}])
def test_unigram_keeps_spaces_however_rare(settings):
    model = train(["研究生命" * 9], 300, "unigram", **settings)
    assert model.decode(model.encode("研究 生命")) == "研究 生命"


def test_unigram_cuts_no_finer_than_sentencepiece(corpus, tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")
    lines = list(read_lines(corpus("eltec_eng/test.txt.xz")))
    seen, held_out = lines[0::6], lines[1::6]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(seen),
        model_prefix=str(tmp_path / "sp"),
        vocab_size=3000,
        byte_fallback=True,
        num_threads=1,
        minloglevel=2,
    )
    theirs = measure(SubwordModel.from_file(tmp_path / "sp.model"), held_out)
    assert measure(train(seen, 3000, "unigram"), held_out)["pieces"] < 1.01 * theirs["pieces"]


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ([], {}, "no text"),
        ([" "], {"algorithm": "wordpiece"}, "no text"),
        (CORPUS, {"vocab_size": 100}, "at least 256"),
        (CORPUS, {"vocab_size": 20, "algorithm": "wordpiece"}, "max_alphabet"),
        (CORPUS, {"algorithm": "morfessor"}, "bpe, char_bpe, wordpiece, unigram"),
        (CORPUS, {"normalize": "upper"}, "nfc"),
        (CORPUS, {"split": "punctuation"}, "split for bpe"),
        (CORPUS, {"special_tokens": ["<a>", "<a>"]}, "must differ"),
        (CORPUS, {"min_frequency": 0}, "at least 1"),
        ({"a": 0}, {}, "at least 1"),
    ],
)
def test_bad_settings(texts, settings, message):
    with pytest.raises(NlpextError, match=message):
        train(texts, **settings)
