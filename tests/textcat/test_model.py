import json
import random
import re

import numpy as np
import pytest
import spacy

from spacy_nlpext.core.errors import DataError, NlpextError
from spacy_nlpext.textcat import linear
from spacy_nlpext.textcat.calibration import Calibration
from spacy_nlpext.textcat.data import Labelled
from spacy_nlpext.textcat.formats import read_labelled
from spacy_nlpext.textcat.model import Settings, TextClassifier
from spacy_nlpext.textcat.negation import split_negated
from spacy_nlpext.textcat.scoring import score_labels
from tests.cli.conftest import nlpext  # noqa: F401
from tests.recipes import ASSETS

REVIEWS = read_labelled(ASSETS / "textcat/reviews.csv")
TOPICS = read_labelled(ASSETS / "textcat/topics.jsonl")


@pytest.fixture(scope="module")
def model():
    return TextClassifier.fit(REVIEWS, Settings())


def best(model, text):
    probabilities = model.predict(text)
    return max(probabilities, key=probabilities.get)


def test_it_knows_words_that_the_examples_lack(model):
    assert [best(model, text) for text in ("Superb!", "Horrible!")] == ["positive", "negative"]


def test_negation_turns_a_word_round(model):
    assert [best(model, text) for text in ("It is good.", "It isn't good.")] == [
        "positive",
        "negative",
    ]
    assert split_negated("Not very tasty, but I don't mind it but hey")[1].split() == [
        *("very", "tasty", "mind", "it")
    ]
    assert split_negated("不好吃，很贵") == ("不 ，很贵", "好吃")


def test_no_text_is_refused(model):
    found = model.probabilities(["", "xkqzvw", "\ud800\0", "[a](b", "so good " * 50_000])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert model.predict_many([]) == []


def test_the_same_data_give_the_same_model(model):
    again = TextClassifier.train(REVIEWS.texts, [own[0] for own in REVIEWS.labels])
    assert again.to_bytes() == model.to_bytes()
    loaded = TextClassifier.from_bytes(model.to_bytes())
    assert loaded.predict_many(REVIEWS.texts) == model.predict_many(REVIEWS.texts)


def test_two_texts_are_enough_in_any_language():
    model = TextClassifier.train(["sehr gut", "sehr schlecht"], [1, 0], lang="de")
    assert (best(model, "gut"), best(model, "schlecht")) == ("1", "0")


def test_many_labels_keep_the_commonest_terms(monkeypatch):
    monkeypatch.setattr(linear, "_MAX_WEIGHTS", 100 * 1500)
    generator = random.Random(0)
    words = [f"{first}o{second}" for first in "bcdfghjklm" for second in "npqrstvwxz"]
    texts = [f"{word} {generator.randrange(10**6)}" for word in words * 4]
    model = TextClassifier.train(texts, words * 4, lang="xx")
    assert len(model.linear.tfidfs[0]) == 1500
    assert [best(model, word) for word in words] == words


def test_nothing_to_learn_is_an_error():
    with pytest.raises(DataError, match="all texts are 'a'"):
        TextClassifier.train(["x", "y"], ["a", "a"])
    with pytest.raises(DataError, match="--label-column"):
        TextClassifier.train(["x"] * 30, range(30))
    with pytest.raises(NlpextError, match="needs an encoder"):
        Settings(tuning_epochs=1)


def test_folds_are_stratified_and_keep_copies_together():
    data = Labelled.of([*"abcdefgh", "A ", "b"], [*"xxxxyyyy", "x", "x"])
    folds = data.folds(2, 0)
    assert (folds[:4].sum(), folds[4:8].sum()) == (2, 2)
    assert folds[8:].tolist() == folds[:2].tolist()


def test_cross_validation_leaks_no_label():
    generator = random.Random(0)
    texts = [f"{generator.getrandbits(64):x} not {generator.getrandbits(32):x}" for _ in range(300)]
    data = Labelled.of(texts, [i % 2 for i in range(300)])
    right = sum(
        (own.choose(found) & data.take(rows).targets(own.labels)).sum()
        for rows, own, found in TextClassifier.cross_validate(data, 3, Settings())
    )
    assert 120 < right < 180


@pytest.mark.parametrize("multi_label", [False, True])
def test_calibration_finds_the_true_scale(multi_label):
    generator = np.random.default_rng(0)
    scores = generator.normal(0.3, 0.5, (4000, 3))
    chances = Calibration(multi_label, 3.0, -1.0).probabilities(scores)
    drawn = (
        generator.random(scores.shape) < chances
        if multi_label
        else generator.multinomial(1, chances)
    )
    fitted = Calibration.fit(scores, drawn.astype(bool), multi_label)
    np.testing.assert_allclose(fitted.probabilities(scores), chances, atol=0.03)


def test_scores_equal_scikit_learns():
    metrics = pytest.importorskip("sklearn.metrics")
    truths, found = np.random.default_rng(0).random((2, 50, 3)) < 0.4
    report = score_labels("abc", truths, found, True)
    assert report.score == pytest.approx(metrics.f1_score(truths, found, average="micro"))
    macro = metrics.f1_score(truths, found, average="macro")
    assert report.metrics["macro_f1"] == pytest.approx(macro)
    assert report.metrics["accuracy"] == pytest.approx(metrics.accuracy_score(truths, found))


@pytest.mark.slow
def test_train_and_evaluate(nlpext, tmp_path):  # noqa: F811
    def scores(*arguments):
        nlpext("evaluate", "out", *arguments, "-o", "scores.json", "--overwrite")
        return json.loads((tmp_path / "scores.json").read_text())

    data = ASSETS / "textcat/reviews.csv"
    nlpext("train", "textcat", data, "--dev", data, "-o", "out")
    nlp = spacy.load("out")
    assert nlp.meta["training_history"][0]["scores"]["cats_micro_f"] == 1
    doc = nlp("Lovely food.")
    assert (doc._.category, list(doc.cats)) == ("positive", ["negative", "positive"])
    (tmp_path / "test.tsv").write_text("Lovely food.\tPOSITIVE\nAwful food.\tneutral\n")
    assert "neutral" in nlpext("evaluate", "out", "test.tsv").stderr
    assert scores("test.tsv")["score"] == 0.5
    folded = scores(data, "--folds", 4)
    assert folded["score"] == pytest.approx(np.mean(folded["fold_scores"]))
    assert folded["score"] > folded["baseline"] == 0.5


def test_several_labels_a_text():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_textcat").fit(TOPICS.texts, TOPICS.labels)
    docs = nlp.pipe(["Rain and snow stopped the cup match.", "The bank's profit fell."])
    assert [set(doc._.categories) for doc in docs] == [{"sport", "weather"}, {"money"}]


@pytest.mark.slow
def test_chinese(nlpext):  # noqa: F811
    data = ASSETS / "textcat/zh.tsv"
    assert "--lang zh" in nlpext("train", "textcat", data, "-o", "out", status=1).output
    nlpext("train", "textcat", data, "--lang", "zh", "-o", "out")
    docs = spacy.load("out").pipe(["很好，我很满意。", "太差了，我不喜欢。"])
    assert [doc._.category for doc in docs] == ["好评", "差评"]


@pytest.mark.parametrize("data", [REVIEWS, TOPICS])
def test_fine_tuning_separates_the_labels(data, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    words = {word for text in data.texts for word in re.findall(r"\w+", text.lower())}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path)
    transformers.BertTokenizer({p: i for i, p in enumerate(pieces)}).save_pretrained(tmp_path)

    def separation(model):
        vectors = model.featurizer.featurize(data.texts).vectors
        marks = data.targets(model.labels)[:, 0]
        return np.linalg.norm(vectors[marks].mean(axis=0) - vectors[~marks].mean(axis=0))

    frozen, tuned = (TextClassifier.fit(data, Settings("en", str(tmp_path), n)) for n in (None, 40))
    assert separation(tuned) > 2 * separation(frozen)
    texts = ["", "rain " * 700, *data.texts]
    loaded = TextClassifier.from_bytes(tuned.to_bytes())
    np.testing.assert_allclose(loaded.probabilities(texts), tuned.probabilities(texts), atol=1e-5)


def test_a_bad_seed_or_threshold_is_named(model):
    with pytest.raises(NlpextError, match="seed"):
        Settings(seed=-1)
    with pytest.raises(NlpextError, match="threshold"):
        model.choose(model.probabilities(["Good"]), "high")
