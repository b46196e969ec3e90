"""The units that slots are made of, whatever the pipeline's tokenizer does.

A unit is a run of letters, a run of digits, a symbol, or one character of a script written
without spaces: ``from3May`` has three units, and ``去北京`` has three.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from ...core.arrays import Array, code_points, offsets_of
from ...core.kernel import kernel
from ...text.characters import DIGIT, HAN, LOWER, MARK, SPACE, UPPER, character_kinds, kind_of

#: The columns of `Units.traits`. `CASE` is 0 without capitals, `GLUED` 1 after no space.
WORD, SHAPE, PREFIX, SUFFIX, ENDING, CASE, GLUED = range(7)
_UNSPACED = r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_SEED = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)


class Units(NamedTuple):
    """The units of a batch of texts."""

    #: Each unit's first character and end in its own text (int64, units × 2).
    bounds: Array
    #: Hashes that describe each unit, with case and width folded (uint64, units × 7).
    traits: Array
    #: Where each text's units start, then their number (int64).
    offsets: Array

    def covering(self, text: int, start: int, end: int) -> tuple[int, int]:
        """Return the first and the end of the units that overlap these characters of a text."""
        first, last = self.offsets[text : text + 2].tolist()
        return (
            bisect_right(self.bounds[:, 1], start, first, last),
            bisect_left(self.bounds[:, 0], end, first, last),
        )


def split_units(texts: Sequence[str]) -> Units:
    """Split texts into units."""
    joined = "".join(texts)
    # These two are the only letters whose lower case is longer or depends on their neighbours.
    lowered = joined.replace("İ", "I").lower().replace("ς", "σ")
    offsets = np.array([0, len(joined)]) if len(texts) == 1 else offsets_of(texts)
    return Units(*_split(code_points(joined), code_points(lowered), offsets, _kinds()))


@cache
def _kinds() -> Array:
    kinds = character_kinds().copy()
    for match in regex.finditer(_UNSPACED, "".join(map(chr, range(0xE00, 0x3200)))):
        if kinds[ord(match[0])] == LOWER:
            kinds[ord(match[0])] = HAN
    return kinds


@kernel
def mix(state: np.uint64 | int, value: np.uint64 | int) -> np.uint64:
    """Hash one more value into a state."""
    mixed = (np.uint64(state) * _SEED + np.uint64(value) + _SEED) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def is_number(traits: Array, unit: int) -> bool:
    """Say whether a unit is a run of digits."""
    return np.int64(traits[unit, SHAPE]) % 8 == DIGIT


@kernel
def _hash(points: Array, start: int, end: int) -> np.uint64:
    state = _SEED
    for i in range(start, end):
        point = np.int64(points[i])
        if 0xFF01 <= point <= 0xFF5E:  # full-width ASCII
            point -= 0xFEE0
        elif point == 0x2019:  # the apostrophe that phones type
            point = np.int64(0x27)
        state = mix(state, int(point))
    return state


@kernel
def _split(
    points: Array, lowered: Array, offsets: Array, kinds: Array
) -> tuple[Array, Array, Array]:
    bounds = np.empty((len(points), 2), np.int64)
    traits = np.empty((len(points), 7), np.uint64)
    unit_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for text in range(len(offsets) - 1):
        first, last = offsets[text], offsets[text + 1]
        end, previous_end = first, -1
        while end < last:
            start = end
            kind = kind_of(kinds, points[start])
            end += 1
            if kind == SPACE:
                continue
            case = int(kind == UPPER)
            kind = LOWER if kind == UPPER else kind
            while end < last:
                following = kind_of(kinds, points[end])
                if following == UPPER and kind == LOWER:
                    case |= 2
                elif following != MARK and (following != kind or kind < LOWER):
                    break
                end += 1
            bounds[size, 0], bounds[size, 1] = start - first, end - first
            traits[size, WORD] = _hash(lowered, start, end)
            traits[size, SHAPE] = 8 * min(end - start, 12 if kind == DIGIT else 4) + kind
            traits[size, PREFIX] = _hash(lowered, start, min(start + 3, end))
            traits[size, SUFFIX] = _hash(lowered, max(end - 3, start), end)
            traits[size, ENDING] = _hash(lowered, max(end - 2, start), end)
            traits[size, CASE] = case
            traits[size, GLUED] = start == previous_end
            previous_end = end
            size += 1
        unit_offsets[text + 1] = size
    return bounds[:size], traits[:size], unit_offsets
