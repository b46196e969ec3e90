"""``nlpext train --overwrite`` replaces the pipeline, and nothing else in its folder."""

import tarfile
from pathlib import Path

import pytest
import spacy

from spacy_nlpext.pipeline.folder import pipeline_files

MINE = ["notes.md", "code.py", ".git/HEAD", "vocab/mine.txt", "nlpext_ngram/backup.nlpext"]


def files_in(folder):
    return {path for path in Path(folder).rglob("*") if path.is_file()}


def write(path, content="# mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content, "utf-8")


@pytest.mark.parametrize("archive", ["0.1.0.tar.xz", "0.2.0-tasks.tar.xz"])
def test_every_file_of_an_earlier_releases_pipelines_is_known(archive, root, tmp_path):
    with tarfile.open(root / "tests/stored" / archive) as stored:
        stored.extractall(tmp_path, filter="data")
    configs = list(tmp_path.rglob("config.cfg"))
    assert configs
    for config in configs:
        assert set(pipeline_files(config.parent)) == files_in(config.parent)


@pytest.mark.slow
def test_a_users_files_stay(nlpext, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # or --code adds lm/__pycache__
    write("text.txt", "owls hunt mice\n")
    nlpext("train", "ngram", "text.txt", "-o", "lm")
    for name in MINE:
        write(f"lm/{name}")
    write("lm/text.txt", "cats hunt birds\n")
    nlpext("train", "keywords", "lm/text.txt", "--code", "lm/code.py", "-o", "lm", "--overwrite")
    assert spacy.load("lm").get_pipe("nlpext_keywords").terms == ["birds", "cats", "hunt"]
    others = files_in("lm") - set(pipeline_files(Path("lm")))
    assert others == {Path("lm", name) for name in [*MINE, "text.txt"]}
    assert {Path("lm", name).read_text() for name in MINE} == {"# mine"}


@pytest.mark.slow
def test_one_kind_of_tokenizer_replaces_the_other(nlpext, recwarn):
    write("text.txt", "owls hunt mice\n")
    for lang in ["zh", "en", "zh"]:
        result = nlpext("train", "keywords", "text.txt", "--lang", lang, "-o", "out", "--overwrite")
        assert "warning" not in result.stderr
        assert spacy.load("out").lang == lang
        assert files_in("out") == set(pipeline_files(Path("out")))


@pytest.mark.slow
def test_a_file_in_the_way_is_renamed(nlpext):
    write("text.txt", "owls hunt mice\n")
    nlpext("train", "ngram", "text.txt", "-o", "out")
    write("out/nlpext_keywords")
    result = nlpext("train", "keywords", "text.txt", "-o", "out", "--overwrite")
    assert "nlpext_keywords.1" in result.stderr
    assert Path("out/nlpext_keywords.1").read_text() == "# mine"


def test_a_config_and_a_meta_make_no_pipeline(nlpext):
    write("text.txt", "owls hunt mice\n")
    write("project/meta.json", "{}")
    nlpext("init-config", "ngram", "-o", "project/config.cfg")
    spacy.blank("en").to_disk("foreign")
    for folder in ["project", "foreign"]:
        result = nlpext("train", "ngram", "text.txt", "-o", folder, "--overwrite", status=1)
        assert "not a pipeline" in result.stderr
