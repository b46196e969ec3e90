"""The networks on ONNX Runtime, beside the same ones in ``transformers``."""

import json
import multiprocessing
import warnings

import numpy as np
import pytest

from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.layers import pretrained
from spacy_nlpext.layers.encoder import Encoder
from spacy_nlpext.layers.runtime import products
from spacy_nlpext.layers.runtime.quantization import dequantize, quantize
from tests.core.edits import edited
from tests.layers.toy import save_model

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from spacy_nlpext.layers.trainable import TrainableEncoder  # noqa: E402

TEXTS = ["the owls hunt mice", "", "owl", "mice hunt the owls", "at night the owl . " * 32]
ON_ONNX = ["bert", "roberta", "xlm-roberta", "camembert", "distilbert", "electra", "mpnet"]
ON_ONNX.append("modernbert")
WIDE = {"hidden_size": 128, "intermediate_size": 128, "initializer_range": 0.05}


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """A BERT whose matrices are large enough to be rounded."""
    return save_model(tmp_path_factory.mktemp("wide"), "bert", **WIDE)


def token_vectors(encoder, text):
    ids = encoder.tokenize(text).ids
    spans = np.arange(len(ids))[:, None] + [0, 1]
    return encoder.embed_pieces([encoder.tokenize(text)._replace(spans=spans)])[1]


def direct(folder, text):
    ids = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt").input_ids
    module = transformers.AutoModel.from_pretrained(folder, dtype="float32")
    return module(ids).last_hidden_state[0, 1:-1].detach().numpy()


@pytest.mark.parametrize("kind", ON_ONNX)
def test_each_architecture_equals_transformers(kind, tmp_path):
    folder = save_model(tmp_path, kind, **WIDE)
    exact, rounded = Encoder.load(folder, quantize=False), Encoder.load(folder)
    assert not exact.to_record().extras
    expected = direct(folder, TEXTS[-1])
    np.testing.assert_allclose(token_vectors(exact, TEXTS[-1]), expected, atol=1e-4)
    error = np.linalg.norm(token_vectors(rounded, TEXTS[-1]) - expected) / np.linalg.norm(expected)
    assert 1e-4 < error < 0.03
    tuned = TrainableEncoder(rounded).to_encoder()  # with no step, it rounds the same originals
    np.testing.assert_array_equal(tuned.embed_many(TEXTS), rounded.embed_many(TEXTS))


@pytest.mark.parametrize("kind", ["modernbert", "qwen3", "gemma3_text", "albert", "deberta-v2"])
def test_a_shortened_model_loads_again(kind, tmp_path):
    folder = save_model(tmp_path, kind)
    whole = Encoder.load(folder, quantize=False)
    np.testing.assert_allclose(token_vectors(whole, TEXTS[0]), direct(folder, TEXTS[0]), atol=1e-4)
    tuned = TrainableEncoder(Encoder.load(folder, n_layers=2)).to_encoder()
    loaded = Encoder.from_bytes(tuned.to_bytes())
    assert loaded.n_layers == 2
    assert loaded.to_record().extras == (set() if kind in ON_ONNX else {"encoder"})
    np.testing.assert_array_equal(loaded.embed_many(TEXTS), tuned.embed_many(TEXTS))


def test_a_vector_depends_on_neither_its_batch_nor_the_threads(wide, monkeypatch):
    encoder = Encoder.load(wide)
    alone = np.concatenate([encoder.embed_many([text]) for text in TEXTS])
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    np.testing.assert_array_equal(encoder.embed_many(TEXTS * 3), np.tile(alone, (3, 1)))


def test_the_kernel_for_a_processor_that_saturates_gives_the_same(wide, monkeypatch):
    expected = Encoder.load(wide).embed_many(TEXTS)
    monkeypatch.setattr(products, "saturates", lambda: True)
    np.testing.assert_allclose(Encoder.load(wide).embed_many(TEXTS), expected, atol=1e-6)


def test_rounding_is_within_half_a_step():
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(200, 100)) * np.logspace(-3, 1, 200)[:, None]).astype("f4")
    matrix[7] = 0
    factors = random.uniform(0.5, 2, 100).astype(np.float16)
    weights = quantize({"w": matrix}, {"w": factors})
    assert weights["w"].dtype == np.int8
    steps = abs(matrix / factors).max(1, keepdims=True) / 127 * factors
    assert (abs(dequantize(weights)["w"] - matrix) <= 0.51 * steps).all()


def test_the_graph_is_what_the_onnx_library_reads(wide):
    onnx = pytest.importorskip("onnx")
    data = Encoder.load(wide).network.graph().to_bytes()
    model = onnx.load_model_from_string(data)
    assert [output.name for output in model.graph.output] == ["1", "2", "3"]
    assert sum(node.op_type == "MatMulIntegerToFloat" for node in model.graph.node) == 3 * 6
    model.DiscardUnknownFields()
    assert model.ByteSize() == len(data)


@pytest.mark.parametrize("options", [{"dtype": torch.bfloat16}, {"max_shard_size": "100KB"}])
def test_weights_may_be_in_bfloat16_or_in_shards(wide, tmp_path, options):
    module = transformers.BertForMaskedLM.from_pretrained(wide).to(options.pop("dtype", None))
    module.save_pretrained(tmp_path, **options)
    transformers.AutoTokenizer.from_pretrained(wide).save_pretrained(tmp_path)
    found = token_vectors(Encoder.load(tmp_path, quantize=False), TEXTS[0])
    np.testing.assert_allclose(found, direct(tmp_path, TEXTS[0]), atol=1e-4)
    assert TrainableEncoder(Encoder.load(tmp_path)).network.dtype == torch.float32


@pytest.mark.slow
def test_a_model_with_only_an_onnx_file_gives_the_same(hub_file):
    hub_file("Xenova/all-MiniLM-L6-v2", "config.json")
    exported, original = Encoder.load("Xenova/all-MiniLM-L6-v2"), Encoder.load("all-MiniLM-L6-v2")
    np.testing.assert_array_equal(exported.embed_many(TEXTS), original.embed_many(TEXTS))
    [notice] = Encoder.from_bytes(original.to_bytes()).notices
    assert notice.license == "apache-2.0"
    assert notice.url.endswith(pretrained.REVISIONS[pretrained.ENGLISH])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"pooling_mode": "cls"}, lambda states: states[0]),
        ({"pooling_mode": ["lasttoken"]}, lambda states: states[-1]),
        ({"pooling_mode_cls_token": True, "pooling_mode_max_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode": "weightedmean"}, None),
    ],
)
def test_a_sentence_encoder_pools_as_its_files_say(tmp_path, settings, expected):
    (save_model(tmp_path, "bert") / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(settings))
    if expected is None:
        with pytest.raises(ModelError, match="pools by weightedmean"):
            Encoder.load(tmp_path)
        return
    encoder = Encoder.load(tmp_path)
    batch = [encoder.tokenize(TEXTS[0])]
    ids = torch.tensor([[2, *batch[0].ids, 3]])
    states = transformers.AutoModel.from_pretrained(tmp_path)(ids)[0][0].detach().numpy()
    for found in (encoder.embed_pieces(batch)[0], TrainableEncoder(encoder)(batch).texts.detach()):
        np.testing.assert_allclose(found[0], expected(states), atol=1e-4)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_file_that_was_cut_short_is_named(tmp_path, file):
    path = save_model(tmp_path, "bert") / file
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ModelError, match=file):
        Encoder.load(tmp_path)


@pytest.mark.parametrize("suffix", ["", ".scales", ".factors"])
def test_stored_arrays_of_another_shape_are_refused(wide, suffix):
    name = f"weights/encoder.layer.1.attention.self.query.weight{suffix}"
    with pytest.raises(ModelError, match="damaged"):
        edited(Encoder.load(wide), lambda r: r.arrays.update({name: r.arrays[name][1:]}))


def test_torch_computes_when_spacy_uses_a_gpu(wide, monkeypatch):
    """With no GPU here, the module is put on the CPU."""
    expected = Encoder.load(wide).embed_many(TEXTS)
    monkeypatch.setattr(pretrained, "_uses_gpu", lambda: True)
    encoder = Encoder.load(wide)
    assert 0 < abs(encoder.embed_many(TEXTS) - expected).max() < 0.01
    assert not encoder.to_record().extras


@pytest.mark.parametrize("kind", ["bert", "albert"])
def test_a_forked_child_goes_on_with_its_parents_encoder(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    encoder, threads = Encoder.load(save_model(tmp_path, kind, **WIDE)), torch.get_num_threads()
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def work():
        theirs.send((torch.get_num_threads(), encoder.embed_many(TEXTS)))

    torch.set_num_threads(2)
    try:
        expected = encoder.embed_many(TEXTS)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            (child := context.Process(target=work, daemon=True)).start()
        assert ours.poll(60) and torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(threads)
    inherited, found = ours.recv()
    child.join()
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert inherited == 2  # no hook ran at the fork
