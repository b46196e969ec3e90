from dataclasses import replace

import numpy as np
import pytest

from spacy_nlpext import DataError, ModelError, NlpextError, Segmenter
from spacy_nlpext.learn.chain import viterbi
from spacy_nlpext.segmenter.corpus import read_sentences
from spacy_nlpext.segmenter.protect import BREAK, JOINED, OPEN
from spacy_nlpext.segmenter.scoring import score, score_words
from spacy_nlpext.segmenter.tagger import ENDS, STARTS, TRANSITIONS, best_cuts
from spacy_nlpext.segmenter.weights import Weights, lane, lanes, look_up


@pytest.fixture(scope="module")
def small(sentences):
    return Segmenter.train(sentences, background=[])


def test_training_is_repeatable_and_fits_its_data(small, sentences):
    assert score(small, sentences)["f1"] > 0.99
    assert Segmenter.train(iter(sentences), background=[]).to_bytes() == small.to_bytes()


def test_the_dictionary_modes_of_a_trained_model_use_its_corpus():
    segmenter = Segmenter.train([["研究生", "的", "起源"]], background=["命的", "起源"])
    segmenter.mode = "forward"
    assert segmenter.cut("研究生命的起源") == ["研究生", "命", "的", "起源"]


def test_any_unspaced_script_can_be_learned():
    lines = ["add the yeast to the dough", "they go east", "the dough is in the bowl"]
    segmenter = Segmenter.train(line.split() for line in lines)
    assert segmenter.cut("addtheyeasttothebowl") == ["add", "the", "yeast", "to", "the", "bowl"]


def test_adapting_learns_the_new_and_keeps_the_old(bundled, sentences):
    new = [["我", "要", "一个", "大杯拿铁"], ["他", "在", "北京大学", "读书"]]
    bundled.add_word("命的起")
    adapted = bundled.adapt(new)
    assert adapted.cut_many(map("".join, new)) == new != bundled.cut_many(map("".join, new))
    assert adapted.user_words == {"命的起": True}
    assert score(adapted, sentences[1:])["f1"] > 0.98


def test_bad_training_data_is_refused():
    with pytest.raises(TypeError, match="list of words"):
        Segmenter.train(["研究 生命"])
    with pytest.raises(DataError, match="no words"):
        Segmenter.train([[], [""]])
    with pytest.raises(NlpextError, match="epochs"):
        Segmenter.train([["a"]], epochs=0)
    with pytest.raises(NlpextError, match="only a trained"):
        Segmenter.from_words(["a"]).adapt([["a"]])


def test_packed_weights_are_found_again():
    random = np.random.default_rng(0)
    keys = random.choice(1 << 32, 6000, replace=False).astype(np.uint32)
    weights = random.normal(size=(5000, 4)).astype(np.float32)
    table = Weights.pack(keys[:5000], weights)
    found = np.empty(len(keys), np.uint64)
    look_up(table.pilots, table.slots, keys, np.empty_like(keys), found)
    found = np.array(list(map(lanes, found, keys)), np.uint64)
    assert not found[5000:].any()
    scores = [[lane.py_func(total, label) for label in range(4)] for total in found[:5000]]
    raised = weights - weights.min(axis=1, keepdims=True)
    np.testing.assert_allclose(np.array(scores) * table.unit, raised, atol=table.unit * 0.51)


@pytest.mark.parametrize("length", [1, 2, 3, 10, 200])
def test_the_four_label_search_agrees_with_the_general_one(length):
    random = np.random.default_rng(length)
    scores = random.integers(1 << 16, size=(length, 4)).astype(np.uint16)
    transitions = random.integers(-30_000, 30_000, (5, 5))
    gaps = random.choice([OPEN, OPEN, JOINED, BREAK], length + 1).astype(np.uint8)
    gaps[0] = BREAK
    sums = np.ascontiguousarray(scores[:, [0, 2, 1, 3]]).view(np.uint64).ravel()
    cuts = np.empty(length, bool)
    best_cuts(sums, transitions, gaps, np.empty(length, np.uint8), cuts)
    barred = gaps[:-1, None] == np.where(np.arange(4) & STARTS, JOINED, BREAK)
    masked = np.where(barred, -np.inf, scores).astype(np.float32)
    labels = viterbi(masked, np.array([0, length]), (transitions + TRANSITIONS).astype(np.float32))
    assert cuts.tolist() == (labels & ENDS > 0).tolist()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("characters/kinds", 99),
        ("characters/runs", 5),
        ("characters/targets", 1 << 30),
        ("lexicon/entries", np.nan),
        ("lexicon/trie/nodes", 1 << 30),
        ("tagger/transitions", np.nan),
    ],
)
def test_an_edited_model_is_refused(small, monkeypatch, name, value):
    record = small.to_record()
    record.arrays[name] = np.full_like(record.arrays[name], value)
    monkeypatch.setattr(small, "to_record", lambda: record)
    with pytest.raises(ModelError, match="damaged"):
        Segmenter.from_bytes(small.to_bytes())


def test_a_template_that_looks_too_far_is_refused(small):
    record = small.to_record()
    record.meta["tagger"]["templates"] = ["char[9].self"]
    with pytest.raises(ValueError, match="template"):
        Segmenter.from_record(record)


def test_scores_worked_by_hand():
    segmenter = Segmenter.from_words(["研究", "研究生", "起源"])
    scores = score(segmenter, [["研究", "生命", "的", " ", "起源"], ["甲乙"]])
    expected = {"precision": 2 / 6, "recall": 2 / 5, "f1": 4 / 11, "oov_rate": 3 / 5}
    assert scores == pytest.approx(expected | {"oov_recall": 1 / 3, "iv_recall": 1 / 2, "words": 5})
    with pytest.raises(DataError, match="different texts"):
        score_words([["甲"]], [["乙"]])


@pytest.mark.slow
def test_accuracy_on_gsdsimp(corpus):
    train, test = (
        read_sentences(corpus(f"ud_chinese_gsdsimp/zh_gsdsimp-ud-{split}.conllu.gz"))
        for split in ("train", "test")
    )
    scores = score(Segmenter.train(train), test)
    assert scores["f1"] >= 0.962
    assert scores["oov_recall"] >= 0.85


def test_the_bundled_model_on_news(bundled, corpus):
    assert score(bundled, read_sentences(corpus("sighan2005/pku_test_gold.utf8.gz")))["f1"] > 0.9


@pytest.mark.parametrize(
    "setting", [{"epochs": "x"}, {"epochs": 1.5}, {"dropout": 1}, {"seed": -1}, {"seeed": 1}]
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(NlpextError, match=next(iter(setting))):
        Segmenter.train([["我", "好"]], background=[], **setting)


def test_an_edited_tagger_is_refused():
    segmenter = Segmenter.train([["我", "很", "好"]], background=[])
    slots = segmenter.tagger.weights.slots
    slots[:] = slots.max()
    with pytest.raises(ModelError, match="damaged"):
        segmenter.adapt([["你", "好"]])
    segmenter.tagger = replace(segmenter.tagger, templates=[])
    with pytest.raises(ModelError, match="no feature templates"):
        Segmenter.from_bytes(segmenter.to_bytes())
