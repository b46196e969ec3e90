"""Tables of Unicode classes, for kernels to index by code point; and lone surrogates."""

import re
from collections.abc import Iterable

import numpy as np
import regex

from .arrays import Array

# Between these lie only unassigned code points, and after them private use.
_ASSIGNED = ((0, 0x34000), (0xE0000, 0xE1000))
_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """Return a text with U+FFFD for each lone surrogate, which spaCy and tokenizers refuse."""
    return _SURROGATE.sub("\ufffd", text)


def class_table(classes: Iterable[tuple[int, str]], size: int, default: int) -> Array:
    """Return the class (uint8) of each code point below `size`.

    A class is its number and the inside of a `regex` set, such as ``\\p{L}--\\p{Han}``. Later
    classes override earlier ones.
    """
    everything = str(np.arange(size, dtype="<u4").data, "utf-32-le", "surrogatepass")
    table = np.full(size, default, np.uint8)
    for number, members in classes:
        pattern = regex.compile(f"(?V1)[{members}]+")
        for start, end in _ASSIGNED:
            for run in pattern.finditer(everything, start, end):
                table[run.start() : run.end()] = number
    return table
