"""Downloads from the Hub. Only the first test uses the network."""

import pytest

from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.formats.hub import model_folder

hub = pytest.importorskip("huggingface_hub")
BERT, COMMIT = "google-bert/bert-base-uncased", "a" * 40


@pytest.fixture
def offline_cache(tmp_path, monkeypatch):
    """A cache with one model, as another library leaves it, and no network."""
    model = tmp_path / "models--owner--name"
    (model / "snapshots" / COMMIT).mkdir(parents=True)
    (model / "snapshots" / COMMIT / "vocab.txt").write_text("[UNK]")
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)


def test_first_choice_that_exists_is_fetched_once(hub_file, monkeypatch):
    expected = hub_file(BERT, "vocab.txt").read_bytes()
    choices = ["tekken.json"], ["vocab.txt", "tokenizer_*.json"]
    folder = model_folder(BERT, *choices)
    assert (folder / "vocab.txt").read_bytes() == expected
    assert (folder / "tokenizer_config.json").is_file()
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    assert model_folder(f"{BERT}@{folder.name}", *choices) == folder
    with pytest.raises(ModelError, match=r"tekken\.json|did not give"):
        model_folder(BERT, ["tekken.json"])


def test_cache_serves_without_a_network(offline_cache):
    assert model_folder("owner/name", ["vocab.txt"]).name == COMMIT
    assert model_folder("owner/name", ["vocab.txt"], revision=COMMIT).name == COMMIT
    for name in ("owner/other", "owner/name@v2"):
        with pytest.raises(ModelError, match=f"{name} is no file or folder here"):
            model_folder(name, ["vocab.txt"])


def test_paths_are_never_looked_up(tmp_path, offline_cache):
    assert model_folder(tmp_path, ["vocab.txt"]) == tmp_path
    for path in (tmp_path / "missing", "./owner/name", "a/b/c"):
        with pytest.raises(ModelError, match="no such file"):
            model_folder(path, ["vocab.txt"])
