import io
import json
import pickle
import sys

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.core.errors import MissingExtraError, NlpextWarning
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.responder.metrics import precision_by_share, text_scores
from spacy_nlpext.responder.task import SEQ2SEQ, TASK
from spacy_nlpext.responder.training import GeneratorTraining
from tests.responder import toy

pytestmark = pytest.mark.slow

SMALL = {"vars.width": 32, "vars.depth": 1, "vars.rate": 0.01, "vars.steps": 120}


def run(task, data, output=None, **settings):
    overrides = {"paths.train": data, **SMALL, **{f"vars.{k}": v for k, v in settings.items()}}
    if output:
        output.mkdir()
    nlp = init_nlp(build_config(task, "en", None, overrides))
    return train(nlp, output, stdout=io.StringIO())[0]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "pairs.jsonl"
    srsly.write_jsonl(path, ({"source": a, "target": b} for a, b in toy.counting(150)))
    return path


@pytest.fixture(scope="module")
def trained(data):
    pytest.importorskip("torch")
    run(SEQ2SEQ, data, data.parent / "whole")
    return spacy.load(data.parent / "whole/model-best")


def test_spacy_train_makes_a_pipeline_without_a_checkpoint(trained):
    assert trained("drei eins .")._.response == "three one ."
    assert [file.name for file in (trained.path / "nlpext_responder").iterdir()] == [
        "responder.nlpext"
    ]


def test_a_resumed_run_ends_with_the_same_weights(trained, data, tmp_path, monkeypatch):
    learn = GeneratorTraining.learn

    def interrupted(training, *arguments):
        if training.trainer.n_steps == 100:
            raise KeyboardInterrupt
        return learn(training, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(GeneratorTraining, "learn", interrupted)
        run(SEQ2SEQ, data, tmp_path / "stopped")
    resumed = run(SEQ2SEQ, data, resume=tmp_path / "stopped/model-last")
    ours, whole = (nlp.get_pipe("nlpext_responder").to_bytes() for nlp in (resumed, trained))
    assert ours == whole


def test_a_generator_runs_in_child_processes_and_after_pickling(trained):
    texts = ["eins .", "", "zwei vier ."]
    wanted = [doc._.response for doc in trained.pipe(texts)]
    assert [doc._.response for doc in trained.pipe(texts, n_process=2)] == wanted
    assert [doc._.response for doc in pickle.loads(pickle.dumps(trained)).pipe(texts)] == wanted


def test_attention_survives_a_docbin(trained, monkeypatch):
    monkeypatch.setattr(trained.get_pipe("nlpext_responder"), "attention", True)
    doc = trained("zwei .")
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [copy] = DocBin().from_bytes(saved).get_docs(trained.vocab)
    assert copy._.response_attention.output == ["two", "."]
    np.testing.assert_array_equal(
        copy._.response_attention.weights, doc._.response_attention.weights
    )


def test_update_trains_from_examples():
    pytest.importorskip("torch")
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_responder", config={"always_generate": True, "model": {"width": 32}})
    example = Example(nlp.make_doc("ping"), nlp.make_doc("ping"))
    example.reference.user_data["answers"] = ["pong"]
    optimizer = nlp.initialize(lambda: [example])
    optimizer.learn_rate = 0.01
    losses = [nlp.update([example], sgd=optimizer)["nlpext_responder"] for _ in range(20)]
    assert losses[-1] < losses[0] / 2
    assert nlp.evaluate([example])["response_exact"] == 1


def test_evaluation_reports_bleu_and_loss_by_length(trained, data):
    report = SEQ2SEQ.evaluate(Evaluation(trained, trained.get_pipe("nlpext_responder"), data))
    assert report.score == report.metrics["bleu"] > 0.8
    assert report.metrics["perplexity"] == pytest.approx(np.exp(report.metrics["loss"]))
    assert sum(row["pairs"] for row in report.metrics["by_length"]) == 150
    json.dumps(report.metrics)


@pytest.fixture
def faq(root):
    return run(TASK, root / "assets/science/en.csv", generate=False, steps=2)


def test_evaluation_tells_wrong_answers_from_refusals(faq, tmp_path):
    rows = [
        ("What is an echo", "An echo is a sound reflected from a surface."),
        ("What is an ion", "An echo is a sound reflected from a surface."),
        ("Who wrote Hamlet?", "Shakespeare."),
    ]
    srsly.write_jsonl(tmp_path / "test.jsonl", ({"q": q, "a": a} for q, a in rows))
    report = TASK.evaluate(
        Evaluation(faq, faq.get_pipe("nlpext_responder"), tmp_path / "test.jsonl")
    )
    assert report.score == pytest.approx(1 / 3)
    assert [report.metrics[name] for name in ("precision", "refused_of_unstored")] == [0.5, 1]


def test_a_doc_carries_history_and_choices(faq):
    follow_up, quiz = faq.make_doc("And for iron?"), faq.make_doc("Which planet is the largest?")
    follow_up._.history, quiz._.choices = (
        ["What is the chemical symbol for gold?"],
        ["Mars", "Jupiter"],
    )
    responses = [doc._.response for doc in faq.pipe([follow_up, quiz])]
    assert responses == ["The chemical symbol for iron is Fe.", "Jupiter"]


def test_without_torch_it_retrieves_and_names_the_extra(data, monkeypatch):
    monkeypatch.setattr("thinc.util.has_torch", False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.warns(NlpextWarning, match=r"pip install .*\[torch\]"):
        assert run(TASK, data, steps=2, generate=True)("eins .")._.response == "one ."
    with pytest.raises(MissingExtraError, match=r"\[torch\]"):
        run(SEQ2SEQ, data)


def test_scores_of_a_worked_example():
    scores = text_scores(["The cat.", "a b c d"], [["dog", "the cat"], ["a b x y z w"]])
    assert (scores["exact_match"], scores["token_f1"]) == pytest.approx((0.5, (1 + 0.4) / 2))
    assert precision_by_share([0.2, 0.9], [False, True]) == [
        {"answered": 0.5, "precision": 1.0, "threshold": 0.9},
        {"answered": 1.0, "precision": 0.5, "threshold": 0.2},
    ]
