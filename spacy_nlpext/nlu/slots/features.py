"""The hashed features of each unit: some shared by all intents, and all once more per intent."""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .units import CASE, ENDING, GLUED, PREFIX, SHAPE, SUFFIX, WORD, mix

#: A unit's place in a slot or a mark.
BEGIN, INSIDE, LAST, ONLY = range(4)
_EDGE = np.uint64(1)
_NO_RARITY = 99
_REACH = 6
_N_TEMPLATES = 25
_N_SHARED = 15


@kernel(inline="always")
def place_in(unit: int, start: int, end: int) -> int:
    """Return a unit's place in a stretch that holds it."""
    if unit == start:
        return ONLY if end == start + 1 else BEGIN
    return LAST if unit == end - 1 else INSIDE


@kernel(no_cpython_wrapper=True)
def _trait(traits: Array, unit: int, first: int, last: int, column: int) -> np.uint64:
    return traits[unit, column] if first <= unit < last else _EDGE


@kernel(no_cpython_wrapper=True)
def _describe(traits: Array, rarities: Array, unit: int, first: int, last: int, out: Array) -> None:
    """Fill in each template's value. The first `_N_SHARED` serve every intent."""
    word, shape = traits[unit, WORD], traits[unit, SHAPE]
    before = _trait(traits, unit - 1, first, last, WORD)
    after = _trait(traits, unit + 1, first, last, WORD)
    second_before = _trait(traits, unit - 2, first, last, WORD)
    second_after = _trait(traits, unit + 2, first, last, WORD)
    glue = mix(traits[unit, GLUED], _trait(traits, unit + 1, first, last, GLUED))
    cases = mix(traits[unit, CASE], _trait(traits, unit + 1, first, last, CASE))
    out[0] = word
    out[1] = before
    out[2] = after
    out[3] = mix(shape, glue)
    out[4] = traits[unit, PREFIX]
    out[5] = traits[unit, SUFFIX]
    out[6] = traits[unit, ENDING]
    out[7] = mix(before, word)
    out[8] = mix(word, after)
    out[9] = mix(mix(_trait(traits, unit - 1, first, last, CASE), cases), unit == first)
    out[10] = glue
    out[11] = mix(second_before, before)
    rarity = rarities[unit]
    rarity_before = rarities[unit - 1] if unit > first else _NO_RARITY
    rarity_after = rarities[unit + 1] if unit + 1 < last else _NO_RARITY
    out[12] = mix(0, rarity)
    out[13] = mix(0, rarity_before)
    out[14] = mix(0, rarity_after)
    out[15] = second_before
    out[16] = second_after
    out[17] = mix(after, second_after)
    out[18] = mix(before, after)
    out[19] = mix(_trait(traits, unit - 1, first, last, SHAPE), shape)
    out[20] = mix(shape, _trait(traits, unit + 1, first, last, SHAPE))
    out[21] = mix(before, shape)
    out[22] = mix(shape, after)
    out[23] = _trait(traits, unit - 3, first, last, WORD)
    out[24] = mix(word, rarity_after)


@kernel
def extract(
    traits: Array, offsets: Array, rarities: Array, marks: Array, texts: Array, intents: Array
) -> tuple[Array, Array, Array]:
    """Return the feature keys of each unit of these texts, each read with its intent.

    `marks` (int64) holds a first unit, an end and a kind, sorted by the first. The result is
    the keys (uint64), where each unit's start, and where each text's units start (int64).
    A shared key has its lowest bit set.
    """
    n_marks = np.zeros(len(traits), np.int64)
    first_mark = np.zeros(len(traits) + 1, np.int64)
    for mark in range(len(marks)):
        first_mark[marks[mark, 0] + 1] += 1
        for unit in range(marks[mark, 0], marks[mark, 1]):
            n_marks[unit] += 1
    for unit in range(len(traits)):
        first_mark[unit + 1] += first_mark[unit]
    rows = np.zeros(len(texts) + 1, np.int64)
    for i in range(len(texts)):
        rows[i + 1] = rows[i] + offsets[texts[i] + 1] - offsets[texts[i]]
    n_units = rows[len(texts)]
    starts = np.zeros(n_units + 1, np.int64)
    row = 0
    for text in texts:
        first, last = offsets[text], offsets[text + 1]
        for unit in range(first, last):
            n_near = min(unit - first, _REACH) + min(last - 1 - unit, _REACH)
            starts[row + 1] = starts[row] + _N_TEMPLATES + _N_SHARED + n_near + 2 * n_marks[unit]
            row += 1

    one = np.uint64(1)
    keys = np.empty(starts[n_units], np.uint64)
    filled = np.empty(n_units, np.int64)
    values = np.empty(_N_TEMPLATES, np.uint64)
    row = 0
    for i in range(len(texts)):
        first, last = offsets[texts[i]], offsets[texts[i] + 1]
        shift = row - first
        for unit in range(first, last):
            size = starts[row]
            _describe(traits, rarities, unit, first, last, values)
            for template in range(_N_TEMPLATES):
                key = mix(values[template], template)
                keys[size] = mix(key, intents[i]) & ~one
                size += 1
                if template < _N_SHARED:
                    keys[size] = key | one
                    size += 1
            for near in range(max(unit - _REACH, first), min(unit + _REACH + 1, last)):
                if near != unit:
                    key = mix(traits[near, WORD], _N_TEMPLATES + (near > unit))
                    keys[size] = mix(key, intents[i]) & ~one
                    size += 1
            filled[row] = size
            row += 1
        for mark in range(first_mark[first], first_mark[last]):
            for unit in range(marks[mark, 0], marks[mark, 1]):
                place = place_in(unit, marks[mark, 0], marks[mark, 1])
                key = mix(marks[mark, 2], _N_TEMPLATES + 2 + place)
                size = filled[unit + shift]
                keys[size], keys[size + 1] = key | one, mix(key, intents[i]) & ~one
                filled[unit + shift] += 2
    return keys, starts, rows
