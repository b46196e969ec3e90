"""Reading characters and their classes out of UTF-8, inside kernels."""

from functools import cache

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.unicode import class_table
from . import chinese

# In this order, so that `kind >= LOWER` is part of a word and `kind >= MARK` continues one.
SYMBOL, SPACE, HAN, MARK, LOWER, UPPER, DIGIT = range(7)

_TABLED = 0x20000
_PATTERNS = {
    SPACE: r"\s\x1c-\x1f",  # what str.split splits on
    MARK: r"\p{M}\p{Emoji_Modifier}\u00ad\u200c\u200d\u2060",
    HAN: chinese.HAN,
    UPPER: r"\p{Lu}\p{Lt}",
    LOWER: rf"[\p{{Ll}}\p{{Lm}}\p{{Lo}}_]--[{chinese.HAN}]",
    DIGIT: r"\p{Nd}",
}


@cache
def character_kinds() -> Array:
    """Return the class (uint8) of each code point of the first two planes."""
    return class_table(_PATTERNS.items(), _TABLED, SYMBOL)


@kernel(_nrt=False, forceinline=True)
def character_at(data: Array, i: int, end: int) -> tuple[int, int]:
    """Return the code point at byte `i` of valid UTF-8, and where it ends. Past `end`: a space."""
    if i >= end:
        return 32, i
    point = int(np.int64(data[i]))
    if point < 0x80:
        return point, i + 1
    width = 2 + (point >= 0xE0) + (point >= 0xF0)
    point &= 0x7F >> width
    for j in range(i + 1, i + width):
        point = point << 6 | data[j] & 0x3F
    return point, i + width


@kernel(_nrt=False, forceinline=True)
def kind_of(kinds: Array, point: int) -> int:
    """Return a code point's class, given `character_kinds`."""
    if point < _TABLED:
        return int(np.int64(kinds[point]))
    if point < 0x40000:
        return HAN
    return MARK if 0xE0000 <= point < 0xE1000 else SYMBOL  # tags and variation selectors


def character_offsets(data: Array, byte_offsets: Array) -> Array:
    """Turn offsets into UTF-8 bytes into offsets into the characters."""
    continuations = np.flatnonzero(data & 0xC0 == 0x80)
    return byte_offsets - np.searchsorted(continuations, byte_offsets)
