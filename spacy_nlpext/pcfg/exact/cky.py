"""Probabilistic CKY over a sparse chart, in log space, with unary rules closed beforehand.

The chart keeps the items of the span (i, j) at ``cells[i, j, 0]:cells[i, j, 1]`` in `symbols`
(int32, ascending) and `scores` (float64). It starts with those of the empty spans.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel

#: In place of a right child: a rule with one child, with one word, or with nothing.
UNARY, LEXICAL, EMPTY = -1, -2, -3
_LOG_ZERO = -np.inf


class Table(NamedTuple):
    """Rows grouped by a symbol: those of `s` are at ``starts[s]:starts[s + 1]``."""

    starts: Array  # int64
    first: Array  # int32
    second: Array  # int32
    scores: Array  # float64


def make_table(rows: Iterable[tuple[int, int, int, float]], size: int) -> Table:
    """Group rows by their first value, which is below `size`."""
    keys, first, second, scores = np.array(sorted(rows), np.float64).reshape(-1, 4).T
    starts = np.searchsorted(keys, np.arange(size + 1)).astype(np.int64)
    return Table(starts, first.astype(np.int32), second.astype(np.int32), scores.copy())


class Chart(NamedTuple):
    """The items of every span."""

    cells: Array
    symbols: Array
    scores: Array


@kernel
def _combine(old: float, new: float, summing: bool) -> float:
    high = max(old, new)
    if summing and old != _LOG_ZERO:
        return high + math.log1p(math.exp(-abs(old - new)))
    return high


@kernel(_nrt=False)
def fill_chart(
    words: Table, binary: Table, closure: Table, summing: bool, chart: Chart, scratch: Array
) -> bool:
    """Fill a chart with best scores, or with sums. Return False if it is too small.

    `words` has each position's symbols; `binary` has (right, parent) by left child; `closure`
    has the ancestors of each symbol, itself among them. `scratch` is (3, symbols), all -inf.
    """
    n = len(words.starts) - 1
    cells, symbols, scores = chart
    right, below, above = scratch[0], scratch[1], scratch[2]
    used = cells[0, 0, 1]
    for width in range(1, n + 1):
        for i in range(n - width + 1):
            j = i + width
            if width == 1:
                for row in range(words.starts[i], words.starts[j]):
                    below[words.first[row]] = words.scores[row]
            for k in range(i + 1, j):
                if cells[i, k, 0] == cells[i, k, 1] or cells[k, j, 0] == cells[k, j, 1]:
                    continue
                for item in range(cells[k, j, 0], cells[k, j, 1]):
                    right[symbols[item]] = scores[item]
                for item in range(cells[i, k, 0], cells[i, k, 1]):
                    left, left_score = symbols[item], scores[item]
                    for row in range(binary.starts[left], binary.starts[left + 1]):
                        score = left_score + right[binary.first[row]] + binary.scores[row]
                        parent = binary.second[row]
                        if not summing or score != _LOG_ZERO:
                            below[parent] = _combine(below[parent], score, summing)
                for item in range(cells[k, j, 0], cells[k, j, 1]):
                    right[symbols[item]] = _LOG_ZERO
            for child in range(len(below)):
                if below[child] != _LOG_ZERO:
                    for row in range(closure.starts[child], closure.starts[child + 1]):
                        parent, score = closure.first[row], below[child] + closure.scores[row]
                        above[parent] = _combine(above[parent], score, summing)
                    below[child] = _LOG_ZERO
            cells[i, j, 0] = used
            for symbol in range(len(above)):
                if above[symbol] != _LOG_ZERO:
                    if used == len(symbols):
                        return False
                    symbols[used], scores[used] = symbol, above[symbol]
                    above[symbol] = _LOG_ZERO
                    used += 1
            cells[i, j, 1] = used
    return True


@kernel(_nrt=False)
def item_score(chart: Chart, i: int, j: int, symbol: int) -> float:
    """Return a symbol's score over a span, or -inf."""
    low, high = chart.cells[i, j, 0], chart.cells[i, j, 1]
    while low < high:
        middle = (low + high) // 2
        if chart.symbols[middle] == symbol:
            return chart.scores[middle]
        if chart.symbols[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return _LOG_ZERO


@kernel(_nrt=False)
def expansions(
    words: Table, rules: Table, chart: Chart, i: int, j: int, symbol: int, out: Array
) -> int:
    """Write an item's best expansions to `out`, best first, and return how many there are.

    `rules` has (left, right) by parent. A row of `out` is the score, the left child, the right
    child and the split.
    """
    found = 0
    if j == i + 1:
        for row in range(words.starts[i], words.starts[j]):
            if words.first[row] == symbol:
                found = _insert_ranked(out, found, words.scores[row], symbol, LEXICAL, j)
    for row in range(rules.starts[symbol], rules.starts[symbol + 1]):
        left, right = int(rules.first[row]), int(rules.second[row])
        if right == EMPTY:
            found = _insert_ranked(
                out, found, rules.scores[row] if i == j else _LOG_ZERO, left, right, j
            )
            continue
        for k in range(j if right == UNARY else i, j + 1):
            score = rules.scores[row] + (0.0 if right == UNARY else item_score(chart, k, j, right))
            if score != _LOG_ZERO:
                found = _insert_ranked(
                    out, found, score + item_score(chart, i, k, left), left, right, k
                )
    return found


@kernel(inline="always")
def _insert_ranked(out: Array, found: int, score: float, left: int, right: int, split: int) -> int:
    if score == _LOG_ZERO or (found == len(out) and score <= out[found - 1, 0]):
        return found
    place = min(found, len(out) - 1)
    while place and out[place - 1, 0] < score:
        for column in range(4):
            out[place, column] = out[place - 1, column]
        place -= 1
    out[place, 0], out[place, 1], out[place, 2], out[place, 3] = score, left, right, split
    return min(found + 1, len(out))
