"""Training from a base model. The bases are made here, so that none has to be installed."""

import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_nlpext.core.errors import ModelError, NlpextError
from spacy_nlpext.pipeline import transfer
from tests.layers.tok2vec.training import initialized
from tests.recipes import ASSETS

pytestmark = pytest.mark.slow

ENTITIES, TREEBANK = ASSETS / "ner/history.conll", ASSETS / "tagger/en.conllu"
TEXT = "Ada Lovelace was born in London ."
ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 300,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": True,
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A pipeline with word vectors and a shared encoder, which knows one sentence by heart."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    for word in TEXT.split():
        nlp.vocab.set_vector(word, np.random.rand(4).astype("f"))
    nlp.add_pipe("tok2vec", config={"model": ENCODER})
    for name in ("tagger", "ner"):
        model = nlp.get_factory_meta(name).default_config["model"] | {"tok2vec": LISTENER}
        nlp.add_pipe(name, config={"model": model})
    gold = {
        "entities": [(0, 12, "PERSON"), (25, 31, "GPE")],
        "tags": ["NNP", "NNP", "VBD", "VBN", "IN", "NNP", "."],
    }
    optimizer = nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(TEXT), gold)])
    for _ in range(60):
        nlp.update([Example.from_dict(nlp.make_doc(TEXT), gold)], sgd=optimizer)
    nlp.meta["license"] = "MIT"
    nlp.to_disk(folder := tmp_path_factory.mktemp("base"))
    return str(folder)


def test_entities_start_from_the_base_models_under_their_own_labels(base, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        f'{{"text": "{TEXT}", "entities": [[0, 12, "who"], [25, 31, "where"]]}}'
    )
    initialized("ner", tmp_path / "a.jsonl", base_model=base).to_disk(tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    found = [(span.text, span.label_) for span in nlp(TEXT).ents]
    assert found == [("Ada Lovelace", "who"), ("London", "where")]
    assert (nlp.pipe_names, nlp.get_pipe("ner").labels) == (["ner"], ("where", "who"))
    assert nlp.meta["sources"][0]["license"] == "MIT"


def test_a_tagger_starts_from_the_base_models_encoder_and_tags(base, tmp_path):
    nlp = initialized("tagger", TREEBANK, base_model=base)
    nlp.to_disk(tmp_path / "model")
    ours, theirs = spacy.load(tmp_path / "model")(TEXT), spacy.load(base)(TEXT)
    assert ours.tensor == pytest.approx(theirs.tensor, abs=1e-5)
    assert [ours[i].tag_ for i in (4, 6)] == ["IN", "."]
    examples = list(spacy.registry.readers.get("spacy-nlpext.Conllu.v1")(TREEBANK)(nlp))
    assert min(nlp.update(examples).values()) > 0


@pytest.mark.parametrize(
    ("settings", "is_installed", "note"),
    [
        ({}, True, "Starting from"),
        ({}, False, "from scratch"),
        ({"n_layers": 1}, True, None),
        ({"base_model": "none"}, True, None),
    ],
)
def test_what_auto_picks(base, monkeypatch, capsys, settings, is_installed, note):
    monkeypatch.setattr(transfer, "installed_base", lambda lang: base if is_installed else None)
    nlp = initialized("ner", ENTITIES, **settings)
    assert ("sources" in nlp.meta) == (note == "Starting from")
    assert note is None or note in capsys.readouterr().err


def test_a_large_corpus_is_trained_on_from_scratch(base, monkeypatch):
    monkeypatch.setattr(transfer, "installed_base", lambda lang: base)
    nlp = initialized("ner", ENTITIES, base_model=None)
    assert "sources" not in transfer.BaseModel("auto", 10, 1.0)(nlp).meta


def test_a_base_model_that_cannot_serve_is_refused(base, tmp_path):
    spacy.blank("de").to_disk(tmp_path / "de")
    spacy.blank("en").to_disk(tmp_path / "en")
    for name, cause in {"none_such": "neither", "de": "--lang de", "en": "no ner pipe"}.items():
        with pytest.raises(ModelError, match=cause):
            initialized("ner", ENTITIES, base_model=str(tmp_path / name))
    with pytest.raises(NlpextError, match="brings its own encoder"):
        initialized("ner", ENTITIES, base_model=base, n_layers=1)
