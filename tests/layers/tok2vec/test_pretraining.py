import numpy as np
import pytest
import spacy
import srsly
from spacy.training.pretrain import pretrain

from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.layers.tok2vec.factory import make_encoder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["cnn", "bilstm"])
def run(request, root, tmp_path_factory):
    if request.param == "bilstm":
        pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("pretrained")
    (folder / "raw.txt").write_text("Owls hunt mice at night.\n\nHi\n" * 20)
    overrides = {"paths.raw_text": str(folder / "raw.txt"), "vars.encoder": request.param}
    overrides |= {"vars.width": 16, "pretraining.batcher.size": 20, "pretraining.max_epochs": 2}
    overrides["pretraining.optimizer.learn_rate"] = 0.02
    pretrain(spacy.util.load_config(root / "configs/pretrain.cfg", overrides, True), folder)
    return request.param, folder


def test_the_loss_falls(run):
    first, second, _ = srsly.read_jsonl(run[1] / "log.jsonl")
    assert second["epoch_loss"] < 0.7 * first["epoch_loss"]


def test_an_encoder_starts_from_the_weights(run):
    name, folder = run
    docs = [spacy.blank("en")("Owls hunt mice")]
    expected = make_encoder(name, 16).from_disk(folder / "model-last.bin").predict(docs)
    model = make_encoder(name, 16, pretrained=folder).initialize(X=docs)
    np.testing.assert_array_equal(model.predict(docs), expected)


@pytest.mark.parametrize(
    ("file", "settings", "cause"),
    [
        ("model-last.bin", {"width": 8}, "another encoder"),
        ("model-last.bin", {"width": 16, "n_layers": 1}, "another encoder"),
        ("raw.txt", {}, "does not hold weights"),
        ("absent.bin", {}, "cannot read"),
    ],
)
def test_weights_that_do_not_fit_are_refused(run, file, settings, cause):
    with pytest.raises(ModelError, match=cause):
        make_encoder(run[0], pretrained=run[1] / file, **settings).initialize()
