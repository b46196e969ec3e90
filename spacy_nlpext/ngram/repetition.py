"""Finding texts that repeat themselves, or repeat an earlier text.

The first is the share of a text that is in duplicate n-grams, as in Gopher's rules (Rae et al.,
2021). It is counted over bytes, so it is the same for every language and tokenizer, and it
ignores ASCII case and the value of digits.
"""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from ..core.arrays import Array, utf8, utf8_many
from ..core.kernel import kernel
from ..core.machine import scale_hash

#: A text said twice has a half, and natural text seldom a tenth.
MAX_REPEATED_SHARE = 0.4
# The n-gram is a sixteenth of the text, within these lengths: a book repeats short ones by chance.
_MIN_BYTES, _MAX_BYTES = 8, 40
_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_N_NGRAMS, _N_TEXTS = 1 << 15, 1 << 22
_FOLDED = np.frombuffer(
    bytes(range(256)).lower().translate(bytes.maketrans(b"123456789", b"0" * 9)),
    np.uint8,
).copy()


def repeated_shares(texts: Sequence[str]) -> Array:
    """Return the share (float64) of each text's bytes that repeat an earlier part of it."""
    data, offsets = utf8_many([" ".join(text.split()) for text in texts])
    shares = np.zeros(len(texts))
    _measure(_FOLDED[data], offsets, np.zeros(_N_NGRAMS, np.uint64), shares)
    return shares


@kernel(_nrt=False)
def _measure(data: Array, offsets: Array, seen: Array, shares: Array) -> None:
    """`seen` holds recent n-grams' rolling hashes (Karp and Rabin), offset by the text's number."""
    for text in range(len(shares)):
        start, end = offsets[text], offsets[text + 1]
        n = min(max((end - start) >> 4, _MIN_BYTES), _MAX_BYTES)
        hashed, leaving, n_repeated, covered = np.uint64(0), np.uint64(1), 0, start
        for _ in range(n):
            leaving *= _FACTOR
        for i in range(start, end):
            hashed = hashed * _FACTOR + np.uint64(data[i])
            if i - n >= start:
                hashed -= leaving * np.uint64(data[i - n])
            if i + 1 - n >= start:
                slot, key = scale_hash(hashed * _FACTOR, len(seen)), hashed + np.uint64(text + 1)
                if seen[slot] == key:
                    n_repeated, covered = n_repeated + min(n, i + 1 - covered), i + 1
                seen[slot] = key
        shares[text] = n_repeated / max(end - start, 1)


class SeenTexts:
    """Remembers the hashes of some millions of recent texts, in 32 MB."""

    def __init__(self) -> None:
        self._hashes = np.zeros(_N_TEXTS, np.uint64)

    def add(self, texts: Sequence[str]) -> Array:
        """Remember texts, and say (bool) which had come before, but for case and spacing."""
        keys = [xxh3_64_intdigest(utf8(" ".join(text.lower().split())).data) for text in texts]
        repeats = np.zeros(len(texts), np.bool_)
        _remember(np.array(keys, np.uint64), self._hashes, repeats)
        return repeats


@kernel(_nrt=False)
def _remember(keys: Array, hashes: Array, repeats: Array) -> None:
    for i in range(len(keys)):
        slot = scale_hash(keys[i], len(hashes))
        repeats[i], hashes[slot] = hashes[slot] == keys[i], keys[i]
