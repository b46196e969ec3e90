"""A saved pipeline names what it holds and needs, and no folder of its maker's."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.cli.package import package
from spacy.cli.train import train

from spacy_nlpext.pipeline.release import PrepareRelease
from tests.cli.conftest import nlpext  # noqa: F401


def packaged(folder):
    """Return the meta and the sources of the package that spaCy makes of a pipeline."""
    Path("packages").mkdir()
    package(Path(folder), Path("packages"), create_sdist=False)
    (project,) = Path("packages").iterdir()
    meta = json.loads((project / "meta.json").read_bytes())
    return meta, (project / "LICENSES_SOURCES").read_text("utf-8")


def leaks(folder, secret):
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    return [file for file in files if str(secret).encode() in file.read_bytes()]


def test_bundled_weights_bring_their_card_and_licence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = spacy.blank("en")
    nlp.meta["license"] = "MIT"
    nlp.add_pipe("nlpext_subwords").extras = ["torch"]
    nlp.to_disk("first")
    spacy.load("first").to_disk("second")
    meta, sources = packaged("second")
    assert meta["license"] == "MIT AND CC-BY-SA-4.0"
    assert [source["name"] for source in meta["sources"]] == ["spacy-nlpext subwords-en"]
    assert any(name.startswith("spacy-nlpext[torch]>=") for name in meta["requirements"])
    assert "# subwords-en" in sources
    assert "Creative Commons" in sources


@pytest.mark.parametrize(
    ("task", "data", "options"),
    [
        ("nlu", "assistant/en/data", ["--encoder", "none"]),
        ("ner", None, ["--encoder", "cnn", "--training.max_steps", 2]),
    ],
)
@pytest.mark.slow
def test_a_trained_pipeline_credits_the_vectors(nlpext, root, tmp_path, task, data, options):  # noqa: F811
    source = root / "assets" / data if data else tmp_path / "names.conll"
    if data is None:
        source.write_text("Ann B-PER\nsleeps O\n\nBob B-PER\nwakes O\n")
    result = nlpext("train", task, source, "-o", "out", *options)
    meta, sources = packaged("out")
    assert "# vectors-en" in sources
    assert "CC-BY-SA-4.0" in meta["license"]
    assert leaks("out", source.parent) == []
    if task == "ner":
        assert "step 2/2" in result.stderr


@pytest.mark.slow
def test_no_absolute_path_is_saved(nlpext, tmp_path):  # noqa: F811
    text, phrases = tmp_path / "my $text.txt", tmp_path / "phrases.txt"
    text.write_text("owls hunt mice\n")
    phrases.write_text("barn owl\n")
    nlpext("train", "multiword", text, "--phrases", phrases, "-o", tmp_path / "trained")
    assert leaks("trained", tmp_path) == []
    assert "sources" not in spacy.load("trained").meta
    nlpext("init-config", "multiword", "--phrases", phrases, "-o", "my.cfg")
    train("my.cfg", "by_spacy", overrides={"paths.train": str(phrases)})
    assert leaks("by_spacy", tmp_path) == []


def test_a_path_that_loading_needs_stays(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_sql", config={"database": str(tmp_path)})
    nlp.meta["data"] = str(tmp_path / "data")
    (tmp_path / "data").touch()
    PrepareRelease()(nlp)
    assert nlp.config["components"]["nlpext_sql"]["database"] == str(tmp_path)
    assert nlp.meta["data"] == ".../data"
