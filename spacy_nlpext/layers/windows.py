"""Laying texts of any length out as the fixed windows that a transformer reads."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array


class Window(NamedTuple):
    """One row of a transformer's input."""

    #: The pieces, with the special ones around them (int64).
    ids: Array
    #: The positions whose vectors are used. A text's windows give each of its positions once.
    kept: slice


def windows_of(ids: Array, prefix: Array, suffix: Array, size: int) -> list[Window]:
    """Cover ``prefix + ids + suffix`` with windows of at most `size` pieces.

    Windows overlap by a quarter or more, and a piece is kept from the one where it has the most
    context.
    """
    room = size - len(prefix) - len(suffix)
    starts = [*range(0, len(ids) - room, room - room // 4), max(len(ids) - room, 0)]
    seams = [(start + room + following) // 2 for start, following in pairwise(starts)]
    cuts = [-len(prefix), *seams, len(ids) + len(suffix)]
    return [
        Window(
            np.concatenate([prefix, ids[start : start + room], suffix]),
            slice(first - start + len(prefix), last - start + len(prefix)),
        )
        for start, (first, last) in zip(starts, pairwise(cuts), strict=True)
    ]
