"""One vector for each range of rows."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import NlpextError
from ..core.kernel import kernel

POOLINGS = ("mean", "max", "first", "last")


class Ranges(NamedTuple):
    """The rows from each start up to its end (int64)."""

    starts: Array
    ends: Array

    def members(self, how: str) -> tuple[Array, Array]:
        """Return the rows that a pooling reads, end to end, and where each range's begin."""
        starts, ends = self
        if how == "first":
            ends = np.minimum(ends, starts + 1)
        elif how == "last":
            starts = np.maximum(starts, ends - 1)
        elif how not in POOLINGS:
            raise NlpextError(f"pooling must be one of {', '.join(POOLINGS)}, got {how!r}")
        lengths = ends - starts
        offsets = np.cumsum(lengths) - lengths
        return np.repeat(starts - offsets, lengths) + np.arange(lengths.sum()), offsets


def pool(states: Array, ranges: Ranges, how: str) -> Array:
    """Return a vector for each range of `states` (float32 ``[n, width]``); zero if it is empty."""
    if not len(ranges.starts):
        return states[:0]
    members, offsets = ranges.members(how)
    if len(members) and not 0 <= members.min() <= members.max() < len(states):
        raise NlpextError("a span lies outside its text")
    return _pool(np.ascontiguousarray(states), members, offsets, how == "max")


@kernel
def _pool(states: Array, members: Array, offsets: Array, by_max: bool) -> Array:
    pooled = np.zeros((len(offsets), states.shape[1]), np.float32)
    for number in range(len(offsets)):
        start = offsets[number]
        end = offsets[number + 1] if number + 1 < len(offsets) else len(members)
        target, share = pooled[number], np.float32(1 / max(end - start, 1))
        for at in range(start, end):
            source = states[members[at]]
            if by_max:
                for d in range(len(target)):
                    target[d] = source[d] if at == start else max(target[d], source[d])
            else:
                for d in range(len(target)):
                    target[d] += share * source[d]
    return pooled
