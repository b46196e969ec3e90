"""Texts that the subword tests share."""

import random

CORPUS = [
    "The quick brown fox jumps over the lazy dog, and the dog doesn't mind.",
    "Owls hunt mice at night; cats hunt birds by day. It's the newest, widest, lowest story!",
    "In 1984 there were 12,500 owls and 3.75 million mice... in the highest mountains.",
    "Café owners in São Paulo said “naïve” twice — then they'd left.",
    "研究生命的起源，研究生在图书馆里研究生命。",
    "Совы охотятся на мышей, а кошки охотятся на птиц.",
    "नमस्ते दुनिया, नमस्ते भारत",
    "def hunt(owl):\n    if owl.hungry:\n        return mice[0]\n\n",
] * 3

_FRAGMENTS = [
    *"  \t\n\r\x00\x0b\x1f\x7f\x85\xa0\xad\u2003\u2028\u200b\u200d\u3000\ufeff\ufffd▁",
    *"aAzZ019.,!?-_'#<>/İıſßΣς½²ﬁ™Ⅷ´¨é中文𩽾。，あｶﾞ한각ไำ🦉",
    *"\u0301\u0308\u0323\u0334\u0345\u093c\u094d\u0958\u0600\u1100\u1161\u11a8\ufe0f\ufdfa",
    *[" "] * 20,
    *[
        "'s",
        "'LL",
        "'re",
        "'t",
        "\r\n",
        "...",
        ".....",
        "##",
        "##s",
        "</w>",
        "👨‍👩‍👧",
        "🇫🇷",
        "12345",
    ],
    *["the", " the", " The", " owls", " hunt", "ing", " dog", "mice", " lowest", " mountains"] * 2,
]


def generated(n, seed=0, extra=()):
    """Return texts made of troublesome fragments and of characters from all over Unicode."""
    rng = random.Random(seed)
    fragments = _FRAGMENTS + list(extra) * 4

    def fragment():
        if rng.random() < 0.9:
            return rng.choice(fragments)
        point = rng.randrange(rng.choice([0x800, 0x3400, 0x20000, 0x110000]))
        return "?" if 0xD800 <= point < 0xE000 else chr(point)

    return ["".join(fragment() for _ in range(rng.randrange(16))) for _ in range(n)]


def assert_same(texts, ours, theirs):
    """Compare row by row, so that a failure shows one text."""
    for text, our_row, their_row in zip(texts, ours, theirs, strict=True):
        assert our_row == their_row, ascii(text)


def train_bytes(patterns, normalizer=None, texts=None, vocab_size=900):
    """Train byte-level BPE with tokenizers, splitting by each pattern in turn."""
    from tokenizers import Regex, Tokenizer, decoders, models, trainers
    from tokenizers import pre_tokenizers as pre

    peer = Tokenizer(models.BPE())
    splits = [pre.Split(Regex(pattern), "isolated") for pattern in patterns]
    to_bytes = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    peer.normalizer, peer.pre_tokenizer = normalizer, pre.Sequence([*splits, to_bytes])
    peer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size, initial_alphabet=pre.ByteLevel.alphabet(), show_progress=False
    )
    peer.train_from_iterator(texts or generated(300) + CORPUS, trainer)
    return peer
