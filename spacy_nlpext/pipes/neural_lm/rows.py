"""Laying a text out as rows of a network's input, so that each piece is predicted once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...layers.windows import windows_of


class Row(NamedTuple):
    """One row of input. The output at `positions[i]` predicts piece ``first + i`` of the text."""

    ids: Array
    positions: Array
    first: int


def causal_rows(ids: Array, start: int, window: int) -> Iterator[Row]:
    """Predict each piece from the marker `start` and the pieces before it.

    Past the first window, a piece is predicted from at least half a window.
    """
    first = 0
    while first < len(ids):
        end = min(first + (window // 2 if first else window), len(ids))
        skipped = max(end - window, 0)
        # The last piece is only predicted, so it need not be read.
        read = np.concatenate([[start], ids[skipped : end - 1]])
        yield Row(read, np.arange(first - skipped, end - skipped), first)
        first = end


def masked_rows(
    ids: Array, hidden_until: Array, frame: tuple[Array, Array], mask: int, window: int
) -> Iterator[Row]:
    """Predict piece i from a copy of its window with ``ids[i : hidden_until[i]]`` masked.

    `frame` holds the special pieces before a text and after it.
    """
    before, after = frame
    piece = -len(before)
    for row, kept in windows_of(ids, before, after, window):
        for position in range(kept.start, kept.stop):
            if 0 <= piece < len(ids):
                end = min(position + hidden_until[piece] - piece, len(row) - len(after))
                masked = row.copy()
                masked[position:end] = mask
                yield Row(masked, np.array([position]), piece)
            piece += 1
