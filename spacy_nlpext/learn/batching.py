"""Batching by length, so that little of a batch is padding."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..core.arrays import Array, batches

_MIN_ROW = 64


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


def of_equal_length(lengths: Sequence[int], max_pieces: int) -> Iterator[list[int]]:
    """Group positions into batches that need no padding, of at most `max_pieces` or one row."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, alike in groupby(order, lengths.__getitem__):
        numbers, step = list(alike), max(max_pieces // max(length, 1), 1)
        yield from (numbers[start : start + step] for start in range(0, len(numbers), step))


def packed(lengths: Sequence[int], max_pieces: int) -> Iterator[list[list[int]]]:
    """Group positions into batches of rows, where a row holds several end to end.

    A batch's rows come out about equally long, even if it has few windows and those are unlike.
    """
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    n_batches = max(-(-sum(lengths) // max_pieces), 1)
    for batch in batches(order, (sum(lengths) + len(order)) // n_batches + 1, lengths.__getitem__):
        n_rows = sum(lengths[i] for i in batch) / max(lengths[batch[0]], _MIN_ROW)
        rows: list[list[int]] = [[] for _ in range(max(int(n_rows), 1))]
        filled = np.zeros(len(rows), np.int64)
        for i in batch:
            row = filled.argmin()
            rows[row].append(i)
            filled[row] += lengths[i]
        yield rows


def shuffled_batches(
    lengths: Sequence[int] | Array,
    size: int,
    random: np.random.Generator,
    costs: Array | None = None,
    jitter: float = 0.35,
) -> list[list[int]]:
    """Return one epoch of training batches, in random order, each of examples of like length.

    A batch holds `size` examples or, with `costs`, examples whose costs add up to about `size`.
    Lengths are scaled at random by up to ``exp(±jitter)``, so that each epoch has other batches.
    """
    order = np.argsort(lengths * np.exp(random.uniform(-jitter, jitter, len(lengths))))
    spent = np.arange(len(order)) if costs is None else np.cumsum(costs[order]) - costs[order]
    found = np.split(order, np.flatnonzero(np.diff(spent // max(size, 1))) + 1)
    return [found[index].tolist() for index in random.permutation(len(found))]
