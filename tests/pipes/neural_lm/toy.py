"""Tiny transformers with random weights, saved as Hugging Face saves them."""

import pytest

PIECES = "[PAD] [UNK] [CLS] [SEP] [MASK] . ? a the owl ##s ##et hunt mice at night 北 京".split()  # noqa: SIM905


def save_gpt2(folder, positions=32):
    transformers = pytest.importorskip("transformers")
    from tokenizers.pre_tokenizers import ByteLevel

    merges = [("Ġ", "h"), ("u", "n"), ("Ġh", "un"), ("Ġhun", "t"), ("w", "l")]
    pieces = ["<|endoftext|>", *sorted(ByteLevel.alphabet()), *map("".join, merges)]
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    transformers.GPT2Tokenizer(vocabulary, merges).save_pretrained(folder)
    sizes = {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": positions}
    config = transformers.GPT2Config(
        vocab_size=len(pieces), bos_token_id=0, eos_token_id=0, initializer_range=0.3, **sizes
    )
    transformers.set_seed(0)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


def save_bert(folder, head="BertForMaskedLM", positions=32, **settings):
    transformers = pytest.importorskip("transformers")
    transformers.BertTokenizer({piece: i for i, piece in enumerate(PIECES)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(PIECES),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=positions,
        initializer_range=0.3,
        **settings,
    )
    transformers.set_seed(0)
    network = getattr(transformers, head)(config)
    for name, weights in network.named_parameters():
        if name.endswith("bias"):
            weights.data.normal_(0, 0.3)
    network.save_pretrained(folder)
    return folder
