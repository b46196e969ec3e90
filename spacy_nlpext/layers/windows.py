"""Laying texts of any length out as the fixed windows that a transformer reads."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, batches

_SHORTEST_ROW = 64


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


def by_length(lengths: Sequence[int], max_pieces: int) -> Iterator[list[int]]:
    """Group positions into batches of like length, each at most `max_pieces` once padded."""
    batch: list[int] = []
    filled = 0
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[i]
        # A pass has a fixed cost, so a little padding is cheaper than one more batch.
        if batch and (padded > max_pieces or padded - filled - lengths[i] > max_pieces // 16):
            yield batch
            batch, filled = [], 0
        batch.append(i)
        filled += lengths[i]
    if batch:
        yield batch


def packed(lengths: Sequence[int], max_pieces: int) -> Iterator[list[list[int]]]:
    """Group positions into batches of rows, where a row holds several end to end.

    A batch's rows come out about equally long, even if it has few windows and those are unlike.
    """
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    n_batches = max(-(-sum(lengths) // max_pieces), 1)
    for batch in batches(order, (sum(lengths) + len(order)) // n_batches + 1, lengths.__getitem__):
        n_rows = sum(lengths[i] for i in batch) / max(lengths[batch[0]], _SHORTEST_ROW)
        rows: list[list[int]] = [[] for _ in range(max(int(n_rows), 1))]
        filled = np.zeros(len(rows), np.int64)
        for i in batch:
            row = filled.argmin()
            rows[row].append(i)
            filled[row] += lengths[i]
        yield rows
