"""Pre-tokenizers: the steps that split text into words, which pieces never cross.

The arguments are those of every step. Boundaries may double up: an empty word has no pieces.
"""

import numpy as np

from ...core.arrays import Array
from .cells import BOUNDARY, END_OF_WORD, ORIGIN, START, START_SHIFT, SYMBOL, end_of, inner, utf8_of

#: What becomes of a delimiter, by the names of Hugging Face's tokenizers.
BEHAVIOURS = ("Removed", "Isolated", "Contiguous", "MergedWithNext", "MergedWithPrevious")
REMOVED, ISOLATED, CONTIGUOUS, WITH_NEXT, WITH_PREVIOUS = range(5)


@inner()
def split_at(
    source: Array,
    target: Array,
    classes: Array,
    point: Array,
    _second: Array,
    mask: int,
    behaviour: int,
) -> int:
    """Cut at the characters of a class, and at ``point[0]``."""
    m, after_delimiter = 0, False
    for cell in source:
        delimiter = cell & SYMBOL == point[0] or classes[cell & SYMBOL] & mask != 0
        if behaviour == CONTIGUOUS:
            cut = delimiter != after_delimiter
        elif behaviour == WITH_NEXT:
            cut = delimiter
        else:
            cut = after_delimiter or (delimiter and behaviour != WITH_PREVIOUS)
        target[m] = BOUNDARY
        m += cut
        target[m] = cell
        m += not (delimiter and behaviour == REMOVED)
        after_delimiter = delimiter
    return m


@inner()
def mark_starts(
    source: Array,
    target: Array,
    _classes: Array,
    _first: Array,
    _second: Array,
    marker: int,
    only_first: int,
) -> int:
    """Put a marker before each word that lacks it, or only before the text's first character."""
    m, at_start = 0, True
    for cell in source:
        wanted = at_start and cell != BOUNDARY and not (only_first and cell >> START_SHIFT)
        target[m] = cell & START | marker
        m += wanted and cell & SYMBOL != marker
        target[m] = cell
        m, at_start = m + 1, cell == BOUNDARY
    return m


@inner()
def mark_ends(
    source: Array, target: Array, _classes: Array, _first: Array, _second: Array, _a: int, _b: int
) -> int:
    """Put `END_OF_WORD` after each word."""
    m = 0
    for i in range(len(source)):
        target[m] = source[i]
        target[m + 1] = end_of(source[i]) << START_SHIFT | END_OF_WORD
        last = source[i] != BOUNDARY and (i + 1 == len(source) or source[i + 1] == BOUNDARY)
        m += 1 + last
    return m


@inner()
def to_bytes(
    source: Array, target: Array, _classes: Array, _first: Array, _second: Array, _a: int, _b: int
) -> int:
    """Write each character as its UTF-8 bytes."""
    m = 0
    for cell in source:
        if cell & SYMBOL < 0x80 or cell == BOUNDARY:
            target[np.uint64(m)] = cell
            m += 1
            continue
        packed, width = utf8_of(cell & SYMBOL)
        for i in range(width):
            target[np.uint64(m + i)] = cell & ORIGIN | packed >> 8 * i & 0xFF
        m += width
    return m
