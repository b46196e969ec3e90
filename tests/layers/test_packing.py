from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.learn.batching import packed

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from spacy_nlpext.layers import trainable as module  # noqa: E402
from spacy_nlpext.layers.dropout import use_cheap_dropout  # noqa: E402
from spacy_nlpext.layers.encoder import Encoder  # noqa: E402

PIECES = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "c"]


@given(st.lists(st.integers(0, 200), max_size=40))
def test_each_window_is_packed_once(lengths):
    places = [i for batch in packed(lengths, 512) for row in batch for i in row]
    assert sorted(places) == list(range(len(lengths)))


@pytest.mark.parametrize("kind", module._PACKABLE)
def test_packed_training_rows_equal_padded_ones(kind, monkeypatch, tmp_path):
    monkeypatch.setattr(module, "autocast", lambda _: nullcontext())
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=8,
        max_position_embeddings=34,
        pad_token_id=1,
        initializer_range=0.5,
        **sizes,
    )
    tokenizer = transformers.BertTokenizer({piece: i for i, piece in enumerate(PIECES)})
    tokenizer.save_pretrained(tmp_path)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    encoder = Encoder.load(tmp_path, quantize=False)
    batch = [encoder.tokenize_words(list("abc" * n + "ba")) for n in (0, 5, 1, 30, 2)]
    model = module.TrainableEncoder(encoder)
    padded = model(batch)
    model.train().network.eval()  # without dropout
    torch.testing.assert_close(model(batch), padded, atol=1e-4, rtol=0)
    for found, expected in zip(padded, encoder.embed_pieces(batch), strict=True):
        torch.testing.assert_close(found, torch.from_numpy(expected), atol=1e-4, rtol=0)


def test_pooled_dropout_keeps_the_mean_and_changes_its_mask():
    network = torch.nn.Sequential(torch.nn.Dropout(0.25))
    use_cheap_dropout(network)
    ones = torch.ones(100, 500)
    first = network(ones)
    assert (first == 0).float().mean() == pytest.approx(0.25, abs=0.02)
    assert first.mean() == pytest.approx(1, abs=0.03)
    assert not torch.equal(first, network(ones))
    assert torch.equal(network.eval()(ones), ones)
