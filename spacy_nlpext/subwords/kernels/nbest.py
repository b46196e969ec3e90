"""The n likeliest ways to cut a text under a Unigram model."""

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.trie import NONE, ROOT, code_of, step, value_at
from .cells import BOUNDARY, SYMBOL, int64
from .encode import write_path
from .words import UNKNOWN


@kernel(_nrt=False)
def rank_paths(
    cells: Array, codes: Array, nodes: Array, scores: Array, best: Array, back: Array
) -> None:
    """Keep the k best paths to each position: Viterbi's algorithm with sorted lists.

    `best` (float64, n + 1 × k) comes as -inf, with ``best[0, 0] = 0``. `back` (int32, n + 1 ×
    k × 3) gets each path's last piece, where that starts, and the rank of the path before it.
    """
    k = best.shape[1]
    for start in range(len(cells)):
        node = int64(ROOT)
        for end in range(start + 1, len(cells) + 1):
            node = step(nodes, node, code_of(codes, cells[end - 1] & SYMBOL))
            piece = UNKNOWN if node == NONE else value_at(nodes, node)
            if piece != UNKNOWN or end == start + 1:
                score = 0.0 if cells[start] == BOUNDARY else scores[piece]
                old = new = 0
                for _ in range(k):
                    wins = best[start, new] + score > best[end, old]
                    old, new = old + (not wins), new + wins
                while new:  # merge from the back, so that nothing is overwritten unread
                    to = old + new - 1
                    if old and best[end, old - 1] < best[start, new - 1] + score:
                        old -= 1
                        best[end, to] = best[end, old]
                        for column in range(3):
                            back[end, to, column] = back[end, old, column]
                    else:
                        new -= 1
                        best[end, to] = best[start, new] + score
                        back[end, to, 0], back[end, to, 1], back[end, to, 2] = piece, start, new
            if node == NONE:
                break


@kernel(_nrt=False)
def read_path(
    cells: Array, back: Array, rank: int, settings: Array, path: Array, out: Array
) -> int:
    """Write the pieces of the path of some rank to `out`, as `encode_segments` would."""
    end, m = len(cells), len(path)
    while end:
        m -= 1
        path[m] = int64(back[end, rank, 0]) << 32 | end
        end, rank = back[end, rank, 1], back[end, rank, 2]
    n, first, start = int64(0), m, 0
    for i in range(m, len(path)):
        path[i] -= start
        stop = start + (path[i] & 0xFFFFFFFF)
        if cells[stop - 1] == BOUNDARY and n >= 0:
            n = write_path(cells[start:stop], path[first:i], settings, out, n, int64(0), int64(-1))
            first, start = i + 1, stop
    return n
