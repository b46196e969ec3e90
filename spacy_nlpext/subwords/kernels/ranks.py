"""Recovering BPE's merges from tiktoken's ranks, which list only the pieces."""

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.strings import find_string
from .cells import int64

_NO_MERGE = 1 << 62


@kernel(_nrt=False)
def find_merges(
    slots: Array, text: Array, offsets: Array, cuts: Array, ranks: Array, merges: Array
) -> None:
    """Write to ``merges[i]`` the two pieces from which tiktoken makes piece i, if it ever does.

    The first three are a `StringTable` of the pieces in order of rank. tiktoken joins any two
    neighbours that spell a piece, lowest rank first. Inside a longer word, a piece's bytes merge
    as they do alone, so only the last merge of the piece by itself can make it. `cuts` and
    `ranks` (int64) have room for the longest piece, and one more.
    """
    for piece in range(len(merges)):
        n = offsets[piece + 1] - offsets[piece]
        for i in range(n + 1):
            cuts[i] = offsets[piece] + i
        first, last = int64(0), n - 1  # the pairs whose ranks are not known
        while n > 2:
            for i in range(first, last):
                ranks[i] = find_string(slots, text, offsets, text, cuts[i], cuts[i + 2])
            best, lowest = int64(0), _NO_MERGE
            for i in range(n - 1):
                if 0 <= ranks[i] < lowest:
                    best, lowest = i, ranks[i]
            if lowest == _NO_MERGE:
                break
            for i in range(best + 1, n):
                cuts[i], ranks[i] = cuts[i + 1], ranks[i + 1]
            n -= 1
            first, last = max(best - 1, 0), min(best + 1, n - 1)
        for i in range(2 if n == 2 else 0):
            merges[piece, i] = find_string(slots, text, offsets, text, cuts[i], cuts[i + 1])
