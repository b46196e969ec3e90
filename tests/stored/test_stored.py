"""What users stored with an earlier release opens whole, and gives the same results."""

import json
import tarfile
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nlpext import Assistant
from tests.stored.make import results
from tests.test_contract import assert_close


def folders_with(name):
    """Return each archive and folder in it that holds a file of this name."""
    found = []
    for path in sorted(Path(__file__).parent.glob("*.tar.xz")):
        with tarfile.open(path) as archive:
            members = [Path(member) for member in archive.getnames()]
        for folder in (member.parent for member in members if member.name == name):
            found.append(pytest.param((path, folder), id=str(path.name / folder)))
    return found


@pytest.fixture
def stored(request, tmp_path):
    path, folder = request.param
    with tarfile.open(path) as archive:
        members = [member for member in archive if Path(member.name).is_relative_to(folder)]
        archive.extractall(tmp_path, members, filter="data")
    return tmp_path / folder


def without_decision(record, expected):
    """Keep a responder's best candidate, if it was an answer. The weights are this release's."""
    kept = {k: v for k, v in record.items() if k not in ("response", "responses", "suggestions")}
    n_best = expected.get("response") is not None
    return kept | {"best": [one["id"] for one in record.get("responses", [])[:n_best]]}


@pytest.mark.parametrize("stored", folders_with("results.json"), indirect=True)
def test_a_pipeline_and_its_docs(stored, request):
    # Since 0.3, transformers round their inputs to 8 bits, which processors may do differently.
    rel = 1e-3 if request.node.callspec.id.startswith(("0.1.", "0.2.")) else 0.03
    nlp = spacy.load(stored / "pipeline")
    expected = json.loads((stored / "results.json").read_text())
    found = results(nlp, nlp.pipe(record["text"] for record in expected))
    assert_close(*(list(map(without_decision, one, expected)) for one in (found, expected)), rel)
    assert_close(
        results(nlp, DocBin().from_disk(stored / "docs.spacy").get_docs(nlp.vocab)), expected
    )


@pytest.mark.parametrize(
    "stored", [(Path(__file__).with_name("0.1.0.tar.xz"), Path("pipeline"))], indirect=True
)
def test_a_responders_threshold_becomes_a_probability_once(stored, tmp_path):
    def load(threshold):
        config = {"components.nlpext_responder.threshold": threshold}
        return spacy.load(stored, config=config, enable=["nlpext_responder"])

    pipe = load(None).get_pipe("nlpext_responder")
    assert pipe.threshold is None
    default = pipe.engine.retriever.old_threshold
    stricter = load((default + 1) / 2)
    assert stricter.get_pipe("nlpext_responder").threshold == 0.75
    stricter.to_disk(tmp_path / "again")
    assert spacy.load(tmp_path / "again").get_pipe("nlpext_responder").threshold == 0.75


@pytest.mark.parametrize("stored", folders_with("talks.sqlite"), indirect=True)
def test_a_conversation_goes_on(stored, monkeypatch):
    # Within the session's hour.
    monkeypatch.setattr("time.time", lambda: (stored / "results.json").stat().st_mtime)
    assistant = Assistant.load(stored / "pipeline", store=stored / "talks.sqlite")
    assert "从上海到北京" in assistant.reply("上海", "ann")[0]
