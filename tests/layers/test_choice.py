import pytest

from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.layers import pretrained
from spacy_nlpext.layers.choice import choose_vectors, encoder_name
from spacy_nlpext.layers.pretrained import ENGLISH, MULTILINGUAL, REVISIONS
from spacy_nlpext.subwords.vectors import StaticVectors


@pytest.mark.parametrize(
    ("setting", "lang", "n_examples", "expected"),
    [
        ("auto", "en", 500, ENGLISH),
        ("auto", "en", 50_000, None),
        ("auto", "zh", 500, MULTILINGUAL),
        ("auto", "de", 50_000, MULTILINGUAL),
        ("none", "de", 10, None),
        (None, "en", 10, None),
        ("my/model", "en", 50_000, "my/model"),
    ],
)
def test_what_a_setting_stands_for(setting, lang, n_examples, expected):
    assert encoder_name(setting, lang, n_examples) == expected


def test_with_no_encoder_a_language_gets_its_static_vectors():
    assert isinstance(choose_vectors("none", "en"), StaticVectors)
    assert choose_vectors(None, "de") is None


@pytest.mark.parametrize(
    ("setting", "asked"),
    [
        ("auto", (ENGLISH, REVISIONS[ENGLISH])),
        ("all-MiniLM-L6-v2", (ENGLISH, REVISIONS[ENGLISH])),
        ("all-MiniLM-L6-v2@refs/pr/3", (f"{ENGLISH}@refs/pr/3", None)),
    ],
)
def test_a_failed_download_of_the_pinned_revision_names_the_way_out(setting, asked, monkeypatch):
    calls = []

    def refuse(source, *choices, revision):
        calls.append((source, revision))
        raise ModelError("there is no network")

    monkeypatch.setattr(pretrained, "model_folder", refuse)
    with pytest.raises(ModelError, match=r"no network.*--encoder none"):
        choose_vectors(setting, "en")
    assert calls == [asked]


@pytest.fixture(autouse=True)
def real_default(monkeypatch):
    monkeypatch.delenv("NLPEXT_AUTO_ENCODER")


def test_the_environment_can_say_what_auto_picks(monkeypatch):
    monkeypatch.setenv("NLPEXT_AUTO_ENCODER", "none")
    assert encoder_name("auto", "de") is None
    assert encoder_name("mine", "de") == "mine"
    monkeypatch.setenv("NLPEXT_AUTO_ENCODER", "/models/local")
    assert encoder_name("auto", "en") == "/models/local"
