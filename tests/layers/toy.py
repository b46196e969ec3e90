import pytest


def save_encoder(folder, pieces, **settings):
    """Save a tiny BERT with random weights, and return its folder."""
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch").manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        **settings,
    )
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder
