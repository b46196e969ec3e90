"""Delexicalization: each known value is replaced by a symbol for its entity.

``from Oslo`` and ``from Nairobi`` become one text, so the classifier learns both from either.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array, code_points, texts_of
from ..core.kernel import kernel
from .slots.gazetteer import usual_entity
from .slots.matcher import FIRST_PATTERN
from .slots.units import GLUED, Units, is_number

# Braille patterns: each is a word of its own to `Tfidf`, and users do not type them.
_EDGE, _NUMBER, _FIRST_SYMBOL, _N_SYMBOLS = 0x2800, 0x2801, 0x2802, 254


def delexicalize(texts: Sequence[str], units: Units, marks: Array) -> list[str]:
    """Return each text delexicalized, its ends marked. Of two marks, the first and longest wins."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return texts_of(*_delexicalize(code_points("".join(texts)), lengths, units, marks))


@kernel
def _delexicalize(points: Array, lengths: Array, units: Units, marks: Array) -> tuple[Array, Array]:
    out = np.empty(len(points) + 2 * len(lengths), np.uint32)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    size = mark = base = 0
    for text in range(len(lengths)):
        out[size] = _EDGE
        size += 1
        unit = units.offsets[text]
        while unit < units.offsets[text + 1]:
            symbol, end = _NUMBER * is_number(units.traits, unit), unit
            while mark < len(marks) and marks[mark, 0] <= unit:
                kind = marks[mark, 2]
                entity = kind - FIRST_PATTERN - 1 if kind <= FIRST_PATTERN else usual_entity(kind)
                named = kind <= FIRST_PATTERN or entity >= 0
                if named and marks[mark, 0] == unit and marks[mark, 1] > end:
                    symbol, end = _FIRST_SYMBOL + entity % _N_SYMBOLS, marks[mark, 1]
                mark += 1
            if unit > units.offsets[text] and not units.traits[unit, GLUED]:
                out[size] = 32
                size += 1
            for i in range(units.bounds[unit, 0], units.bounds[unit, 1]):
                out[size] = symbol if symbol else points[base + i]
                size += 1
                if symbol:
                    break
            unit = max(end, unit + 1)
        out[size] = _EDGE
        size += 1
        base += lengths[text]
        offsets[text + 1] = size
    return out[:size], offsets
