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


def save_model(folder, kind, head="AutoModel", **settings):
    """Save a tiny model of any architecture, with BERT's tokenizer and no weight left at 0 or 1."""
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch").manual_seed(0)
    pieces = "[UNK] [PAD] [CLS] [SEP] [MASK] . the owl ##s hunt mice at night".split()  # noqa: SIM905
    tokenizer = transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)})
    usual = {"vocab_size": len(pieces), "hidden_size": 16, "intermediate_size": 24}
    usual |= {"num_hidden_layers": 3, "num_attention_heads": 2, "initializer_range": 0.2}
    usual |= {"pad_token_id": 1, "bos_token_id": 2, "eos_token_id": 3}
    if kind.startswith(("gemma", "qwen")):
        usual |= {"num_key_value_heads": 1, "head_dim": 8}
    usual |= {
        "distilbert": {"hidden_dim": 128},
        "electra": {"embedding_size": 8},
        "modernbert": {"cls_token_id": 2, "sep_token_id": 3, "local_attention": 16},
    }.get(kind, {})
    config = transformers.AutoConfig.for_model(kind, **usual | settings)
    module = getattr(transformers, head).from_config(config)
    for weights in module.parameters():
        if weights.ndim == 1:
            weights.data += weights.data.clone().normal_(0, 0.2)
    module.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
