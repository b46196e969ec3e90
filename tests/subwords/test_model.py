import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_nlpext import LimitError, ModelError, NlpextError, SubwordModel
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.subwords import codec, encoder
from spacy_nlpext.subwords.scorer import measure
from tests.subwords.oracles import all_cuts
from tests.subwords.samples import CORPUS, generated

ANY_TEXT = st.text(st.characters() | st.sampled_from(" \n\0\ud800\udc00a,"))
TEXTS = generated(400) + CORPUS


@pytest.fixture(scope="module")
def bundled():
    return SubwordModel.default()


@given(ANY_TEXT)
@example("a▁b</w>\n\n  c")
@example("<s> \ud83e\udd89 🦉\0")
def test_any_text_decodes_to_itself(bundled, text):
    ids = bundled.encode(text)
    assert bundled.decode(ids) == text
    stream = bundled.decode_stream()
    assert "".join(map(stream.step, ids)) + stream.finish() == text


def test_every_test_novel_line_decodes_to_itself(bundled, corpus):
    lines = list(read_lines(corpus("eltec_eng/test.txt.xz")))
    assert bundled.decode_many(bundled.encode_many(lines)) == lines


@given(ANY_TEXT)
def test_offsets_are_in_order_and_in_the_text(model, text):
    spans = model.offsets(text)
    assert len(spans) == len(model.encode(text)) == len(model.pieces(text))
    assert spans == sorted(spans)
    assert all(0 <= start <= end <= len(text) for start, end in spans)


def test_each_offset_slices_its_piece(bundled):
    for text in TEXTS:
        for i, (start, end) in zip(bundled.encode(text), bundled.offsets(text), strict=True):
            piece = bundled.piece_bytes[i]
            assert piece in text[start:end].encode()
            assert end - start == len(piece[1:].translate(None, bytes(range(128, 192)))) + 1


def test_a_stream_gives_what_decode_does(model):
    for ids in model.encode_many(TEXTS):
        stream = model.decode_stream()
        assert "".join(map(stream.step, ids)) + stream.finish() == model.decode(np.array(ids))


def test_greedy_textbook_example():
    pieces = ["the</w>", "high", "est</w>", "moun", "tain</w>"]
    model = SubwordModel.from_pieces([*pieces, "highest", "h"])
    assert model.pieces("the highest mountain") == pieces
    assert model.decode(model.encode("the highest mountain")) == "the highest mountain"
    assert model.pieces("the hill") == ["the</w>", "<unk>"]
    assert SubwordModel.from_pieces(["un", "##able", "##a"]).pieces("unable") == ["un", "##able"]
    assert SubwordModel.from_pieces(["a", "b", "ab"]).pieces("abab ba") == ["ab", "ab", "b", "a"]


def test_changing_a_result_changes_no_later_one(bundled, monkeypatch):
    monkeypatch.setattr(encoder, "_MAX_WORDS", 2)
    words = ["owl", "owl", "owl", "vole", "mice", "owl"]
    for word, expected in zip(words, bundled.encode_many(words), strict=True):
        ids = bundled.encode(word)
        assert ids == expected
        ids.append(0)


def test_cache_batch_and_threads_change_nothing(model, monkeypatch):
    expected = model.encode_flat(TEXTS, offsets=True)
    monkeypatch.setattr(encoder, "CACHE_ENTRIES", 32)
    monkeypatch.setattr(encoder, "_SMALL_JOB_BYTES", 5000)
    monkeypatch.setattr(codec, "_BATCH_CHARACTERS", 50)
    crowded = pickle.loads(pickle.dumps(model))
    for ours, theirs in zip(
        crowded.encode_flat(iter(TEXTS), True, threads=3), expected, strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(crowded.encode, TEXTS)) == model.encode_many(TEXTS)


@pytest.mark.parametrize(
    "text",
    ["的" * 200_000, "a" * 300_000, "a\xa0 " * 50_000, "\ufdfa" * 20_000, "a, " * 50_000],
    ids=["chinese", "one word", "open chunks", "expanding", "short chunks"],
)
def test_long_texts(text):
    model = SubwordModel.train([text[:40]] * 2, 270, normalize="nfkc", exact_size=False)
    expected = model.decode(model.encode(text[:60])) * (len(text) // 60)
    assert model.decode(model.encode(text)).startswith(expected)


def test_limit_on_a_text(bundled, monkeypatch):
    monkeypatch.setattr(encoder, "MAX_TEXT_BYTES", 100)
    assert len(bundled.encode_many(["a" * 99] * 3)) == 3
    with pytest.raises(LimitError, match="100 bytes"):
        bundled.encode_many(["a" * 101, "b"])


def test_dropout(bundled, monkeypatch):
    texts = [CORPUS[0]] * 20
    drawn = bundled.encode_many(texts, dropout=0.2, seed=1)
    assert len(set(map(tuple, drawn))) > 15
    assert bundled.decode_many(drawn) == texts
    assert drawn[0] == bundled.encode(texts[0], dropout=0.2, seed=1)
    assert drawn != bundled.encode_many(texts, dropout=0.2, seed=2)
    assert len(bundled.encode(texts[0], dropout=1.0)) == len(texts[0])
    assert bundled.encode(texts[0]) == SubwordModel.default().encode(texts[0])
    monkeypatch.setattr(codec, "_BATCH_CHARACTERS", 50)
    assert drawn == bundled.encode_many(texts, dropout=0.2, seed=1, threads=2)


def test_dropout_passes_over_a_merge_at_its_rate():
    model = SubwordModel.train({"abc": 2}, 258)  # a+b, then ab+c
    lengths = Counter(map(len, model.encode_many(["abc"] * 10_000, dropout=0.3, seed=0)))
    assert [lengths[n] / 10_000 for n in (3, 2, 1)] == pytest.approx([0.3, 0.21, 0.49], abs=0.02)


@pytest.fixture(scope="module")
def unigram_cuts():
    """A Unigram model, and every cut of a text with its score, best first."""
    words = generated(1) + ["abab", "aba", "bab", "ab", "ba", "abba", "baab"] * 3
    model = SubwordModel.train(words, 400, "unigram", exact_size=False)
    scores = dict(zip(model.vocab, model.spec.scores, strict=True))
    cuts = [
        (a + b, x + y) for a, x in all_cuts("▁abab", scores) for b, y in all_cuts("▁ba", scores)
    ]
    return model, sorted(cuts, key=lambda cut: -cut[1])


def test_nbest_lists_every_cut_in_order(unigram_cuts):
    model, cuts = unigram_cuts
    found = [
        (tuple(model.vocab[i] for i in ids), score) for ids, score in model.nbest("abab ba", 999)
    ]
    assert len(cuts) > 20
    assert dict(found) == dict(cuts)
    assert [score for _, score in model.nbest("abab ba", 7)] == [score for _, score in cuts[:7]]
    assert model.nbest("abab 🦉ba", 3)[0][0] == model.encode("abab 🦉ba")
    assert model.nbest("", 2) == [([], 0.0)]


def test_samples_follow_the_probabilities(unigram_cuts):
    model, cuts = unigram_cuts
    weights = np.exp(0.3 * np.array([score for _, score in cuts]))
    drawn = Counter(map(tuple, model.pieces_many(["abab ba"] * 20_000, alpha=0.3, seed=0)))
    assert [drawn[cut] / 20_000 for cut, _ in cuts] == pytest.approx(
        weights / weights.sum(), abs=0.01
    )


def test_batch(bundled):
    short, long = bundled.encode_many(["Owls", CORPUS[0]])
    batch = bundled.batch(["Owls", CORPUS[0], ""], add_special=True, max_length=6)
    padding = [0] * (4 - len(short))
    assert batch.input_ids.tolist() == [
        [1, *short, 2, *padding],
        [1, *long[:4], 2],
        [1, 2, 0, 0, 0, 0],
    ]
    assert batch.attention_mask.sum(axis=1).tolist() == [len(short) + 2, 6, 2]
    assert bundled.batch([]).input_ids.shape == (0, 0)


def test_measures():
    model = SubwordModel.from_pieces(["owl", "##s", "hunt", "猫"])
    figures = measure(model, ["owls hunt  mice", "", "猫猫"])
    assert (figures["words"], figures["pieces"], figures["bytes"]) == (5, 6, 21)
    assert figures["pieces_per_word"] == 6 / 5
    assert figures["bytes_per_piece"] == 21 / 6
    assert figures["unknown_rate"] == 1 / 6


def test_storage(model, tmp_path):
    model.to_disk(tmp_path)
    for loaded in (
        SubwordModel.from_file(tmp_path),
        SubwordModel.from_file(tmp_path / "subwords.nlpext"),
    ):
        assert loaded.encode_many(TEXTS) == model.encode_many(TEXTS)
        assert loaded.to_bytes() == model.to_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.arrays["merges"].__setitem__((0, 2), 10**6),
        lambda record: record.arrays["merges"].__setitem__((0, 3), -1),
        lambda record: record.arrays.update(scores=np.array([np.nan])),
        lambda record: record.meta.update(unk_id=-5),
        lambda record: record.meta.update(cutter="Other"),
        lambda record: record.meta.update(show_unknown=[1, 2]),
        lambda record: record.meta.update(added=[{"id": 0, "content": "<s>", "special": True}]),
        lambda record: record.meta.update(splitters=[{"type": "Other"}]),
    ],
)
def test_damaged_models_are_refused(damage, trained, monkeypatch):
    model = SubwordModel.from_bytes(trained["bpe"].to_bytes())
    record = model.to_record()
    damage(record)
    monkeypatch.setattr(model, "to_record", lambda: record)
    with pytest.raises(ModelError, match="damaged"):
        SubwordModel.from_bytes(model.to_bytes())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.decode([-1]), NlpextError, "got -1"),
        (lambda m: m.decode([32_000]), NlpextError, "got 32000"),
        (lambda m: m.encode("a", dropout=2), NlpextError, "from 0 to 1"),
        (lambda m: m.encode("a", alpha=0.1), NlpextError, "for Unigram"),
        (lambda m: m.nbest("a", 2), NlpextError, "Unigram"),
        (lambda m: m.batch(["a"], ["b", "c"]), NlpextError, "equally many"),
        (lambda m: m.batch(["a"], add_special=True, max_length=1), NlpextError, "2 special"),
        (lambda m: m.encode_many("one string"), TypeError, "in a list"),
        (lambda m: m.encode(["a list"]), TypeError, "encode_many"),
        (lambda m: m.encode_many([["a"], ["b"]]), TypeError, "must be a string"),
        (lambda m: m.decode([[1], [2]]), TypeError, "decode_many"),
        (lambda m: m.batch(["a"], pad_to_multiple_of=-3), NlpextError, "negative"),
    ],
)
def test_wrong_calls(bundled, call, error, message):
    with pytest.raises(error, match=message):
        call(bundled)
