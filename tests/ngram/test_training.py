import json
import math
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_nlpext import DataError, LimitError, NgramModel, NlpextError
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.ngram import training
from tests.ngram import oracle
from tests.ngram.oracle import CONTEXTS, CORPORA, OWLS, scores_of, total_probability, zipf_lines

pytestmark = pytest.mark.slow

SMOOTHINGS = [
    {"smoothing": "kneser_ney"},
    {"smoothing": "mle"},
    {"smoothing": "add_one"},
    {"smoothing": "add_k", "k": 0.03},
]


def test_a_tiny_corpus_gives_kenlms_values():
    model = NgramModel.train(OWLS, order=2)
    assert model.facts["discounts"] == [[0.5, 1, 1.5]] * 2
    assert model.score("owls hunt birds") == approx(-1.444266, abs=1e-6)
    assert model.score("owls hunt voles") == approx(-2.876086, abs=1e-6)
    assert model.perplexity("owls hunt voles") == approx(5.23626, abs=1e-5)


def test_a_discount_of_zero_never_makes_a_word_impossible():
    # A bigram seen twice would be discounted by 0, and "d" starts only such a bigram.
    model = NgramModel.train(["c", "d c", "b d c"], 2)
    assert model.facts["discounts"][1] == [0.5, 1, 1.5]
    assert model.score("d b") > -10


@pytest.mark.parametrize("order", [3, 5])
def test_wikitext_gives_kenlms_values(corpus, order):
    reference = json.loads(corpus("wikitext2/kenlm_reference.json").read_text())
    train, test = (
        [
            line.replace("<unk>", "UNKTOK")
            for line in read_lines(corpus(f"wikitext2/{reference[s]}"))
        ]
        for s in ("train", "test")
    )
    model, expected = (
        NgramModel.train(train, order, keep_blank=True),
        reference["orders"][f"{order}"],
    )
    assert list(model.ngram_counts) == expected["ngram_counts"]
    for ours, theirs in zip(model.facts["discounts"], expected["discounts"], strict=True):
        assert ours == approx(list(theirs.values()), rel=1e-5)
    figures = model.evaluate(test, keep_blank=True)
    assert figures["tokens"] == expected["test_tokens"]
    assert figures["perplexity"] == approx(expected["perplexity_including_oovs"], rel=1e-6)


@given(CORPORA, st.integers(1, 10), CONTEXTS, st.integers(0, 2))
def test_kneser_ney_follows_the_formula(lines, order, sentence, prune):
    model = NgramModel.train(lines, order, prune=prune)
    prob = oracle.kneser_ney(lines, order, model.facts["discounts"], model.facts["prune"])
    for text in (sentence, lines[0]):
        assert scores_of(model, text) == approx(oracle.word_scores(prob, text, order), abs=1e-5)


@given(CORPORA, st.integers(1, 5), CONTEXTS, st.sampled_from([0.01, 1.0]))
def test_add_k_follows_the_formula(lines, order, sentence, k):
    options = {"smoothing": "add_one"} if k == 1 else {"smoothing": "add_k", "k": k}
    model, prob = NgramModel.train(lines, order, **options), oracle.add_k(lines, order, k)
    for text in (sentence, lines[0]):
        assert scores_of(model, text) == approx(oracle.word_scores(prob, text, order), abs=1e-5)


@given(CORPORA, st.integers(1, 5))
def test_maximum_likelihood_gives_relative_frequencies(lines, order):
    model = NgramModel.train(lines, order, "mle")
    expected = oracle.word_scores(oracle.add_k(lines, order, 0), lines[0], order)
    assert scores_of(model, lines[0]) == approx(expected, abs=1e-5)
    assert model.score("z") == -math.inf
    assert model.perplexity("z") == model.perplexity_many(["z"])[0] == math.inf


@pytest.mark.parametrize("options", SMOOTHINGS, ids=lambda options: options["smoothing"])
@given(
    CORPORA,
    st.integers(1, 6),
    CONTEXTS,
    st.booleans(),
    st.sampled_from(
        [{}, {"prune": 1}, {"prune": [3]}, {"vocab_size": 2}, {"vocabulary": ["a", "q"]}]
    ),
)
def test_every_distribution_sums_to_one(options, lines, order, context, bos, limits):
    model = NgramModel.train(lines, order, **options, **limits)
    for text in (context, lines[0][:3]):
        assert total_probability(model, text, bos=bos) == approx(1, abs=1e-5)


@pytest.mark.parametrize("order", [1, 3])
def test_k_is_the_best_for_the_dev_text(order):
    lines, dev = zipf_lines(500, 0), zipf_lines(100, 1, 500)
    model = NgramModel.train(lines, order, "add_k", dev=iter(dev))
    for factor in (0.9, 1.1):
        other = NgramModel.train(lines, order, "add_k", k=model.facts["k"] * factor)
        assert model.evaluate(dev)["perplexity"] < other.evaluate(dev)["perplexity"]


def test_a_vocabulary_limit_trains_the_unknown_word():
    model = NgramModel.train(["a a b c", "b a d"], 2, vocab_size=2)
    by_hand = NgramModel.train(["a a b <unk>", "b a <unk>"], 2)
    assert model.vocab == ("<unk>", "<s>", "</s>", "a", "b")
    assert model.score("b zebra") == by_hand.score("b c")


def test_a_given_vocabulary_keeps_its_unseen_words():
    model = NgramModel.train(OWLS, 2, vocabulary=["Owls", "voles"], lowercase=True)
    assert [word in model for word in ("owls", "voles", "mice")] == [True, True, False]


def test_settings_as_they_come_from_files_and_tables():
    def trained(**settings):
        return NgramModel.train(OWLS, 2, **settings).to_bytes()

    assert trained(vocabulary=["owls\r\n", "\n", " hunt\n"]) == trained(vocabulary=["owls", "hunt"])
    assert trained(prune="1") == trained(prune=1)
    assert trained(smoothing="add_k", dev=np.array(OWLS)) == trained(smoothing="add_k", dev=OWLS)
    assert " " in NgramModel.train(OWLS, tokenizer="characters", vocabulary=["o", "w"])


def test_pruned_words_leave_the_vocabulary():
    assert NgramModel.train(OWLS, 2, prune="1 1").vocab == ("<unk>", "<s>", "</s>", "hunt")


@pytest.mark.parametrize(
    "lines",
    [
        ["\towls  hunt mice \r\n", "", "  ", "cats hunt\tbirds"],
        ["<s> owls hunt mice </s>", "cats <s> hunt birds", "<s> </s>"],
    ],
    ids=["whitespace", "markers"],
)
def test_untidy_text_is_read_as_the_clean_text(lines):
    model = NgramModel.train(lines)
    assert model.to_bytes() == NgramModel.train(OWLS).to_bytes()
    assert model.evaluate(lines) == model.evaluate(OWLS)


def test_blank_lines_can_count_as_sentences():
    model = NgramModel.train([*OWLS, "", " "], 2, "mle", keep_blank=True)
    assert model.score("") == approx(math.log10(0.5))
    assert model.evaluate(["", OWLS[0]], keep_blank=True)["tokens"] == 5


@pytest.mark.parametrize(
    "options", [{"order": 5}, {"order": 1}, {"order": 4, "prune": [1, 1, 2]}, *SMOOTHINGS[1:3]]
)
def test_spilling_to_disk_gives_the_same_model(options, tmp_path, monkeypatch):
    lines, spills, spill = zipf_lines(3000, 0, 3000), [], training._spill
    monkeypatch.setattr(training, "_spill", lambda *args: spills.append(1) or spill(*args))
    expected = NgramModel.train(lines, **options).to_bytes()
    assert not spills
    model = NgramModel.train(iter(lines), memory="1MB", temp_dir=tmp_path, **options)
    assert len(spills) > 4
    assert model.to_bytes() == expected
    assert not list(tmp_path.iterdir())


@given(CORPORA, st.integers(1, 4), st.integers(1, 40))
def test_shards_counted_apart_give_the_same_model(lines, order, size):
    def send(value):
        return pickle.loads(pickle.dumps(value))

    expected = NgramModel.train(lines, order, vocab_size=4).to_bytes()
    with mock.patch.multiple(
        training,
        _SHARD_CHARACTERS=size,
        _SHARD_TOKENS=size,
        on_cluster=lambda: True,
        map_shards=lambda work, shards: (send(send(work)(send(shard))) for shard in shards),
    ):
        assert NgramModel.train(lines, order, vocab_size=4).to_bytes() == expected


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"order": 0}, "from 1 to 10, got 0"),
        ({"order": 11}, "from 1 to 10, got 11"),
        ({"smoothing": "katz"}, "kneser_ney, mle, add_one, add_k; got 'katz'"),
        ({"smoothing": "add_k"}, "needs k, or dev"),
        ({"smoothing": "add_k", "dev": [" "]}, "no dev text"),
        ({"smoothing": "add_k", "k": 0}, "above 0"),
        ({"k": 0.5}, "needs add_k"),
        ({"prune": [0, 2, 1]}, "never fall"),
        ({"prune": [0, 0, 0, 1]}, "up to 3 counts"),
        ({"prune": 1e-7}, "must be a count"),
        ({"vocab_size": 0}, "at least 1"),
        ({"memory": 500}, "such as 500MB"),
        ({"memory": "lots"}, "such as 500MB"),
        ({"temp_dir": "no such folder"}, "folder that exists"),
        ({"tokenizer": "spacy"}, "whitespace, words, characters, subwords"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(NlpextError, match=cause):
        NgramModel.train(OWLS, **options)


def test_bad_corpora_are_refused(monkeypatch):
    with pytest.raises(DataError, match="every line is blank"):
        NgramModel.train(["", " "])
    with pytest.raises(TypeError, match="single string"):
        NgramModel.train("corpus.txt")
    monkeypatch.setattr(training, "MAX_TOKENS", 9)
    with pytest.raises(LimitError, match="9 tokens, not 10"):
        NgramModel.train(OWLS)
