import copy
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_nlpext import ModelError, NgramModel, NlpextError, SubwordModel
from spacy_nlpext.ngram import scorer
from spacy_nlpext.ngram.sentence import MAX_BYTES
from spacy_nlpext.ngram.tokenizers import Tokenizer
from tests.ngram.oracle import OWLS, scores_of, zipf_lines

TEST = [*zipf_lines(200, 1, 500), "", "w1 </s> w2 <s> <unk>"]
TEXTS = st.text(st.characters() | st.sampled_from("ab İ\t\n\v\0\ud800\u00a0."), max_size=150)


@pytest.fixture(scope="module")
def model():
    return NgramModel.train(zipf_lines(2000, 0), 4)


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize("eos", [True, False])
def test_every_way_to_score_agrees(model, bos, eos):
    # The last line is longer than the blocks in which words are searched.
    lines = [*TEST, " ".join(TEST)]
    for line, total, words in zip(
        lines,
        model.score_many(lines, bos, eos),
        model.full_scores_many(iter(lines), bos, eos),
        strict=True,
    ):
        state = model.State()
        (model.BeginSentenceWrite if bos else model.NullContextWrite)(state)
        stepped = [model.BaseFullScore(state, w, state) for w in line.split() + ["</s>"] * eos]
        assert words.tolist() == model.full_scores(line, bos, eos)
        assert words["log_prob"] == approx([word.log_prob for word in stepped], abs=1e-5)
        assert [word[1:] for word in words.tolist()] == [word[1:] for word in stepped]
        assert total == model.score(line, bos, eos) == approx(words["log_prob"].sum(dtype=float))


def test_threads_change_nothing(model, monkeypatch):
    expected = model.score_many(TEST)
    monkeypatch.setattr(scorer, "_BATCH", 100)
    assert model.score_many(TEST, threads=3) == expected
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(model.score, TEST)) == expected
    assert model.perplexity_many(TEST) == approx([model.perplexity(line) for line in TEST])


def test_states_that_predict_alike_are_equal():
    model = NgramModel.train(OWLS, 2)

    def after(text):
        state = model.State()
        for word in text.split():
            model.BaseScore(copy.deepcopy(state), word, state)
        return state

    assert len({after("owls hunt"), after("cats hunt")}) == 1
    assert after("owls voles") == after("mice </s>") == model.State() != after("owls")
    assert pickle.loads(pickle.dumps(after("owls"))) == after("owls")


def test_evaluation_leaves_out_unknown_words():
    model = NgramModel.train(OWLS, 2)
    owls, hunt, voles, end = scores_of(model, "owls hunt voles")
    assert model.evaluate(["owls hunt voles", ""]) == approx(
        {
            "perplexity": 5.23626,
            "perplexity_without_unknown": 10 ** -((owls + hunt + end) / 3),
            "log10_prob": owls + hunt + voles + end,
            "sentences": 1,
            "tokens": 4,
            "unknown": 1,
        },
        rel=1e-5,
    )


def test_next_words_are_those_that_score_best(model):
    assert dict(NgramModel.train(OWLS, 2).next_words("owls hunt", 2)) == approx(
        {"mice": -0.498990, "birds": -0.498990}, abs=1e-6
    )
    for context in TEST[:5]:
        ranked = model.next_words(context, None)
        expected = [scores_of(model, f"{context} {word}", eos=False)[-1] for word, _ in ranked]
        assert [score for _, score in ranked] == approx(sorted(expected, reverse=True), abs=1e-5)
        assert model.next_words(context, 7) == ranked[:7]


def test_samples_follow_the_model():
    model, rng = NgramModel.train(OWLS, 2), np.random.default_rng(0)
    drawn = Counter(model.sample("owls hunt", seed=rng, max_words=1) for _ in range(2000))
    probs = {word: 10**score for word, score in model.next_words("owls hunt") if word != "<unk>"}
    for word, prob in probs.items():
        text = f"owls hunt {word}".removesuffix(" </s>")
        assert drawn[text] / 2000 == approx(prob / sum(probs.values()), abs=0.03)
    assert model.sample(seed=3) == model.sample(seed=3)
    assert model.sample("cats", temperature=0.01) in ("cats hunt mice", "cats hunt birds")
    with pytest.raises(NlpextError, match="temperature"):
        model.sample(temperature=0)


def test_the_lowest_temperatures_take_the_likeliest_words():
    model = NgramModel.train([*OWLS, OWLS[0]], 3)
    assert model.sample(temperature=1e-300) == OWLS[0]


def test_a_space_ends_a_character_models_context():
    model = NgramModel.train(OWLS, 4, tokenizer="characters")
    assert model.next_words("owls", 1)[0][0] == " "
    assert model.next_words("owls ", 1)[0][0] == "h"
    assert model.next_words(" ", None) == model.next_words("", None)
    assert model.sample("owls ", temperature=0.01, max_words=4) == "owls hunt"


@pytest.mark.parametrize("extra", [-1, 0, 1])
def test_the_densest_sentences_around_the_buffers_size(extra):
    model = NgramModel.train(["a b a", "b b"], 3)
    line = ("a b " * MAX_BYTES)[: MAX_BYTES + extra]
    for text in (line, "b"):
        assert model.full_scores(text) == model.full_scores_many(iter([text]))[0].tolist()
        assert model.full_scores(text) == model.full_scores_many([text])[0].tolist()


def test_batches_take_what_single_calls_do(model):
    assert model.score_many([b"w1 w2", np.str_("w1 w2")]) == approx([model.score(b"w1 w2")] * 2)
    with pytest.raises(TypeError, match="expected a string, got list"):
        model.score_many([["w1", "w2"]])


def test_ranking():
    model, candidates = NgramModel.train(OWLS, 3), ["hunt owls mice", "mice", "owls hunt mice"]
    assert model.rank(candidates) == [(text, model.score(text)) for text in candidates[::-1]]
    assert model.rank(["mice"], per_word=True) == [("mice", model.score("mice") / 2)]


@given(st.lists(TEXTS, max_size=4))
def test_splitting_is_that_of_python(texts):
    fields = [f for text in texts for f in text.encode("utf-8", "surrogatepass").split()]
    assert Tokenizer().split(texts).strings() == [
        f.decode("utf-8", "surrogatepass") for f in fields
    ]
    characters = [c for text in texts for c in " ".join(text.split())]
    assert Tokenizer("characters").split(texts).strings() == characters


@pytest.fixture(scope="module")
def subwords():
    return SubwordModel.train(["owls hunt mice at night"] * 3, 270, exact_size=False)


@pytest.mark.parametrize("name", ["whitespace", "words", "characters", "subwords"])
@given(TEXTS, st.booleans())
def test_a_stored_model_keeps_its_tokenizer(subwords, name, text, lowercase):
    tokenizer = subwords if name == "subwords" else name
    model = NgramModel.train([text, "Owls hunt."], tokenizer=tokenizer, lowercase=lowercase)
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.full_scores(text) == model.full_scores_many(iter([text]))[0].tolist()
    assert not any(oov for _, _, oov in loaded.full_scores(text))
    assert len(loaded.tokenize(text)) == len(loaded.full_scores(text)) - 1
    assert (loaded.score("OWLS hunt.") == loaded.score("Owls  hunt.")) == lowercase


@pytest.mark.parametrize("name", ["characters", "subwords"])
def test_samples_are_text(subwords, name, tmp_path):
    subwords.to_disk(tmp_path / "pieces")
    tokenizer = str(tmp_path / "pieces") if name == "subwords" else name
    assert (
        NgramModel.train(["owls hunt é"], 5, "mle", tokenizer=tokenizer).sample() == "owls hunt é"
    )


def test_a_word_that_is_no_piece_does_not_stop_sampling():
    model = NgramModel.train(
        ["a"], 1, "add_one", tokenizer="subwords", vocabulary=["a", "no piece"]
    )
    assert set("".join(model.sample(seed=seed) for seed in range(20))) == {"a"}


def test_a_large_model_is_mapped(model, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_nlpext.core.mapping.MIN_MAPPED_BYTES", 0)
    monkeypatch.setattr("spacy_nlpext.ngram.backends._MAX_COMPACT_BYTES", 0)
    model.to_disk(tmp_path / "model")
    loaded = NgramModel.from_file(tmp_path / "model")
    assert not any(array.flags.owndata for array in loaded._backend.arrays[0][:-1])
    assert loaded.score_many(TEST) == model.score_many(TEST)


@pytest.mark.parametrize("bits", [None, 3])
def test_no_content_sends_a_kernel_out_of_bounds(model, bits, tmp_path):
    record = copy.deepcopy((model.quantize(bits) if bits else model).to_record())
    data = record.arrays["ngrams/data"]
    data[:] = np.frombuffer(random.Random(0).randbytes(len(data)), np.uint8)
    garbled, state = NgramModel.from_record(record), model.State()
    state.nodes[:] = 1 << 40
    assert len(garbled.score_many(TEST)) == len(TEST)
    assert all(1 <= garbled.BaseFullScore(state, w, state).ngram_length <= 4 for w in model.vocab)
    with pytest.raises(ModelError, match="damaged"):
        garbled.to_arpa(tmp_path / "model.arpa")


@pytest.mark.parametrize(
    "change",
    [{"sizes": []}, {"sizes": [3, -1]}, {"sizes": [1 << 40]}, {"sizes": [5.0]}, {"bits": [8, 40]}],
)
def test_sizes_that_do_not_fit_are_refused(model, change, monkeypatch):
    record = model.to_record()
    record.meta["ngrams"] = record.meta["ngrams"] | change
    monkeypatch.setattr(model, "to_record", lambda: record)
    with pytest.raises(ModelError, match="damaged"):
        NgramModel.from_bytes(model.to_bytes())


def test_a_stored_tokenizer_is_never_taken_for_a_path(model, tmp_path):
    record = model.to_record()
    record.meta["tokenizer"]["name"] = str(tmp_path)
    with pytest.raises(ValueError, match="there is no tokenizer"):
        NgramModel.from_record(record)


@pytest.mark.parametrize(
    "fluent, spoilt",
    [
        ("The committee will meet again next week.", "week meet The again will next committee."),
        ("She doesn’t know where he lives.", "She doesn’t where know lives he."),
        ("Plants need water and light to grow.", "Plnts neeed wtaer adn lihgt to gorw."),
        ("Can you send me the report by Friday?", "Cxn yqu sknd mz thw rxport bv Frjday?"),
    ],
)
def test_the_bundled_model_prefers_fluent_text(fluent, spoilt):
    model = NgramModel.default()
    assert 2 * model.perplexity(fluent) < model.perplexity(spoilt)
