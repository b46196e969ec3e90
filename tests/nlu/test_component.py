import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config_from_str
from typer.testing import CliRunner

from spacy_nlpext.core.errors import DataError, NlpextError, NotTrainedError
from spacy_nlpext.nlu.task import TASK
from spacy_nlpext.pipeline.task import Evaluation

CITIES = ["Oslo", "Rome", "Paris", "Lima"]


def pipeline(model, lang="en", **config):
    nlp = spacy.blank("xx" if lang == "zh" else lang)
    nlp.add_pipe("nlpext_nlu", config=config).engine = model
    return nlp


def examples(nlp, intent, texts):
    made = []
    for text in texts:
        spans = [(text.index(c), text.index(c) + len(c), "city") for c in CITIES if c in text]
        made.append(
            Example.from_dict(nlp.make_doc(text), {"cats": {intent: 1.0}, "entities": spans})
        )
    return made


def test_results_on_the_doc(demo):
    nlp = pipeline(demo["en"], reference="2027-03-01")
    doc = nlp("fly from Oslo to Rome tomorrow")
    assert (doc._.domain, doc._.intent, doc.cats) == ("flight", "book_flight", {})
    assert [(span.text, span.label_, span.id_) for span in doc.spans["slots"]] == [
        ("Oslo", "city", "origin"),
        ("Rome", "city", "destination"),
        ("tomorrow", "date", ""),
    ]
    assert doc._.frame["slots"][2]["value"] == "2027-03-02"
    stored = DocBin(store_user_data=True).from_bytes(
        DocBin(store_user_data=True, docs=[doc]).to_bytes()
    )
    assert next(stored.get_docs(nlp.vocab))._.frame == doc._.frame


def test_each_doc_may_have_its_own_reference_time(demo):
    nlp = pipeline(demo["en"], reference="2027-03-01")
    docs = [nlp.make_doc("tomorrow"), nlp.make_doc("tomorrow")]
    docs[1]._.reference_time = "2030-12-31"
    assert [doc._.frame["slots"][0]["value"] for doc in nlp.pipe(docs)] == [
        "2027-03-02",
        "2031-01-01",
    ]


def test_slots_survive_tokens_that_cross_them(demo):
    nlp = pipeline(demo["zh"], "zh")
    doc = nlp(Doc(nlp.vocab, ["周", "六在杭", "州"], [False] * 3))
    assert [slot["text"] for slot in doc._.frame["slots"]] == ["周六", "杭州"]
    assert [span.text for span in doc.spans["slots"]] == ["周六在杭", "六在杭州"]


def test_cats_and_threshold(demo, tmp_path):
    nlp = pipeline(type(demo["en"]).from_bytes(demo["en"].to_bytes()), set_cats=True)
    cats = nlp("hello").cats
    assert max(cats, key=cats.get) == "greet" and set(cats) == set(
        nlp.get_pipe("nlpext_nlu").labels
    )
    nlp.get_pipe("nlpext_nlu").threshold = 0
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)("xkqzvw")._.intent is not None
    strict = spacy.load(tmp_path, config={"components.nlpext_nlu.threshold": 1.0})
    assert strict("hello")._.intent is None


def test_a_dummy_example_trains_nothing():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_nlu")
    nlp.initialize()
    with pytest.raises(NotTrainedError, match="nlpext train nlu"):
        nlp("hello")


def test_updates_add_to_the_sample_that_initialize_saw():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_nlu")
    greetings = examples(nlp, "greet", ["hi", "hello", "hey there"])
    bookings = examples(nlp, "book", [f"fly to {city}" for city in CITIES])
    optimizer = nlp.initialize(lambda: greetings)
    before = nlp.update(greetings + bookings, sgd=optimizer)["nlpext_nlu"]
    assert nlp("fly to Rome")._.frame["slots"][0]["text"] == "Rome"
    assert nlp.update(greetings + bookings, sgd=optimizer)["nlpext_nlu"] < before / 10
    scores = nlp.evaluate(greetings + bookings)
    assert (scores["intent_acc"], scores["slots_f"], scores["frame_acc"]) == (1, 1, 1)

    nlp.from_bytes(nlp.to_bytes())
    with pytest.raises(NlpextError, match="would forget"):
        nlp.update(greetings)


def test_slots_without_an_intent_are_an_error():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_nlu")
    example = Example.from_dict(nlp.make_doc("to Oslo"), {"spans": {"slots": [(3, 7, "city")]}})
    with pytest.raises(DataError, match="no intent"):
        nlp.initialize(lambda: [example])


@pytest.mark.slow
def test_spacy_train_learns_all_of_a_streamed_corpus(tmp_path):
    nlp = spacy.blank("en")
    data = examples(nlp, "count", [f"count to {n}" for n in range(120)])
    data += examples(nlp, "book", [f"fly to {city}" for city in CITIES])
    DocBin(docs=[example.reference for example in data]).to_disk(tmp_path / "train.spacy")
    path = json.dumps(str(tmp_path / "train.spacy"))
    config = f"""
[paths]
train = {path}
dev = {path}
[nlp]
lang = "en"
pipeline = ["nlpext_nlu"]
[components]
[components.nlpext_nlu]
factory = "nlpext_nlu"
[training]
max_epochs = -1
max_steps = 5
eval_frequency = 2
"""
    filled = spacy.language.DEFAULT_CONFIG.merge(load_config_from_str(config))
    train(init_nlp(filled), tmp_path)
    for name in ("model-best", "model-last"):
        assert spacy.load(tmp_path / name)("fly to Lima")._.intent == "book"


@pytest.mark.slow
def test_the_command_trains_and_evaluates(root, tmp_path):
    from spacy_nlpext.cli.main import app

    data, output = str(root / "assets/assistant/zh/data/nlu.yml"), str(tmp_path / "nlu")
    for arguments in (
        ["train", "nlu", data, "--lang", "zh", "--output", output],
        ["evaluate", output, data, "--output", str(tmp_path / "metrics.json")],
    ):
        result = CliRunner().invoke(app, arguments)
        assert result.exit_code == 0, result.output
    assert json.loads((tmp_path / "metrics.json").read_text())["score"] > 0.98
    doc = spacy.load(output)("周六在杭州")
    assert [span.text for span in doc.spans["slots"]] == ["周六", "杭州"]


def test_cross_validation_never_tests_on_a_training_text(demo, tmp_path):
    rows = [
        {"text": word, "intent": "ab"[i % 2]} for i, word in enumerate(["qq", "ww", "zz", "jj"] * 3)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    nlp = pipeline(demo["en"])
    report = TASK.evaluate(
        Evaluation(nlp, nlp.get_pipe("nlpext_nlu"), tmp_path / "a.jsonl", folds=2)
    )
    assert report.metrics["utterances"] == 12 and report.score < 0.6
