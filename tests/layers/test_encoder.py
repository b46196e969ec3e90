import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.layers.windows import windows_of
from spacy_nlpext.learn.batching import by_length
from tests.core.edits import edited
from tests.layers.toy import save_encoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from spacy_nlpext.layers.encoder import Encoder  # noqa: E402
from spacy_nlpext.layers.torch_utils import load_module_record, module_record  # noqa: E402
from spacy_nlpext.layers.trainable import TrainableEncoder  # noqa: E402

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] [ ] a sep owl ##s hunt mice at night 北 京".split()  # noqa: SIM905
TEXTS = ["Owls hunt mice", "", "owl", "北京 owls hunt at night"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("bert"), PIECES, max_position_embeddings=16)


@pytest.fixture
def encoder(folder):
    return Encoder.load(folder)


def direct_states(source, text):
    inputs = transformers.AutoTokenizer.from_pretrained(source)(text, return_tensors="pt")
    with torch.no_grad():
        return transformers.AutoModel.from_pretrained(source)(**inputs).last_hidden_state[0]


def test_a_batch_equals_transformers_on_each_text(encoder, folder):
    expected = torch.stack([direct_states(folder, text).mean(0) for text in TEXTS])
    found = encoder.embed_many(TEXTS)
    np.testing.assert_allclose(found, torch.nn.functional.normalize(expected), atol=1e-5)
    assert encoder.embed_many([]).shape == (0, 16)


@pytest.mark.parametrize(("pooling", "rows"), [("mean", [1, 2]), ("first", [1]), ("last", [2])])
def test_words_pool_their_pieces(encoder, folder, pooling, rows):
    batch = [encoder.tokenize_words(["night"]), encoder.tokenize_words(["Owls", " ", "hunt"])]
    states = direct_states(folder, "Owls hunt")
    expected = torch.stack([states[rows].mean(0), torch.zeros(16), states[3]])
    np.testing.assert_allclose(encoder.embed_pieces(batch, pooling)[1][1:], expected, atol=1e-5)


def test_the_first_layers_can_be_kept_and_averaged(folder):
    encoder = Encoder.from_bytes(Encoder.load(folder, n_layers=2, n_averaged=2).to_bytes())
    _, words = encoder.embed_pieces([encoder.tokenize_words(["owl", "hunt"])])
    whole = transformers.AutoModel.from_pretrained(folder)
    layers = whole(torch.tensor([[2, 9, 11, 3]]), output_hidden_states=True).hidden_states
    np.testing.assert_allclose(words, (layers[1] + layers[2]).detach()[0, 1:3] / 2, atol=1e-5)


def test_spans_can_come_from_a_lower_layer(encoder, folder):
    batch = [encoder.tokenize_words(["owl", "hunt"])]
    texts, words = encoder.embed_pieces(batch, span_layer=2)
    np.testing.assert_array_equal(texts, encoder.embed_pieces(batch)[0])
    np.testing.assert_array_equal(words, Encoder.load(folder, n_layers=2).embed_pieces(batch)[1])


def test_a_long_text_is_read_to_its_end(encoder, folder):
    words = ["owl", "hunt", "mice"] * 30 + ["night"]
    spans = encoder.embed_pieces([encoder.tokenize_words(words)])[1]
    assert len(spans) == len(words)
    expected = direct_states(folder, " ".join(words[-14:]))[-2]
    np.testing.assert_allclose(spans[-1], expected, atol=1e-5)


def test_special_pieces_and_surrogates_in_text_are_text(encoder):
    assert [PIECES[i] for i in encoder.tokenize("[SEP]").ids] == ["[", "sep", "]"]
    assert encoder.tokenize("\ud800\0 owl", [(3, 6)]).spans.tolist() == [[0, 1]]


def test_a_fine_tuned_encoder_is_stored_whole(encoder, folder):
    before = encoder.embed_many(TEXTS)
    model = TrainableEncoder(encoder).train()
    model([encoder.tokenize(text) for text in TEXTS]).texts[:, 0].sum().backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    tuned = model.to_encoder()
    after = tuned.embed_many(TEXTS)
    np.testing.assert_array_equal(encoder.embed_many(TEXTS), before)
    assert np.abs(after - before).max() > 0.01
    assert model.network.get_input_embeddings().weight.grad is None
    assert str(folder).encode() not in tuned.to_bytes()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(tuned)).embed_many(TEXTS), after)


def test_stored_settings_cannot_name_code(encoder):
    record = encoder.to_record()
    record.meta["network"]["attn_implementation"] = "no such kernel"
    assert "attn_implementation" not in Encoder.from_record(record).network.config


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        Encoder.load(tmp_path)


def test_tied_weights_are_stored_once_and_checked():
    def tied():
        module = torch.nn.Sequential(torch.nn.Embedding(3, 2), torch.nn.Linear(2, 3, bias=False))
        module[1].weight = module[0].weight
        return module

    source, target = tied(), tied()
    record = module_record(source)
    load_module_record(target, record)
    assert list(record.arrays) == ["0.weight"]
    assert torch.equal(target[1].weight, source[1].weight)
    record.arrays["0.weight"][0, 0] = np.nan
    with pytest.raises(ValueError, match="not finite"):
        load_module_record(target, record)


@given(st.integers(0, 100), st.integers(8, 20), st.integers(0, 2))
def test_windows_keep_each_position_once(length, size, n_prefix):
    prefix, ids, suffix = np.full(n_prefix, -1), np.arange(length), np.array([-2])
    windows = windows_of(ids, prefix, suffix, size)
    assert max(len(window.ids) for window in windows) <= size
    assert [i for window in windows for i in window.ids[window.kept]] == [*prefix, *ids, *suffix]


@given(st.lists(st.integers(1, 64)))
def test_batches_hold_each_window_once_within_the_budget(lengths):
    groups = list(by_length(lengths, 128))
    assert sorted(i for group in groups for i in group) == list(range(len(lengths)))
    assert all(len(group) * max(lengths[i] for i in group) <= 128 for group in groups)


def test_minilm_equals_transformers(hub_file):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    hub_file(name, "model.safetensors")
    encoder = Encoder.load("all-MiniLM-L6-v2", quantize=False)
    expected = direct_states(name, TEXTS[0]).mean(0)
    assert (encoder.width, encoder.window) == (384, 256)
    np.testing.assert_allclose(encoder.embed_many(TEXTS)[0], expected / expected.norm(), atol=1e-5)
    assert Encoder.load(name).embed_many(TEXTS)[0] @ encoder.embed_many(TEXTS)[0] > 0.995


@pytest.mark.parametrize(
    "setting",
    [
        {"pad_token_id": -1},
        {"type_vocab_size": "x"},
        {"num_attention_heads": -1},
        {"hidden_dropout_prob": np.nan},
    ],
)
def test_edited_settings_are_refused_on_loading(encoder, setting):
    with pytest.raises(ModelError, match="damaged"):
        edited(encoder, lambda record: record.meta["network"].update(setting))


def test_a_vocabulary_that_names_a_missing_piece_is_refused_on_loading(encoder):
    with pytest.raises(ModelError, match="not in the vocabulary"):
        edited(encoder, lambda record: record.meta["subwords"].update(unk_id=99))
