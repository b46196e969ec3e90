"""The epsilon and unary closures of a grammar, which CKY needs beforehand."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ...core.errors import DataError
from .cky import EMPTY, UNARY, Table, make_table

#: A parent, a left child, a right child (or UNARY or EMPTY) and a log probability.
Row: TypeAlias = tuple[int, int, int, float]


class Closure(NamedTuple):
    """Best scores, or sums."""

    #: The score of the empty string, for each symbol that derives it.
    empty: dict[int, float]
    #: Each symbol's ancestors over the same words, itself among them.
    ancestors: Table


def close(rows: Sequence[Row], names: Sequence[Hashable], summing: bool) -> Closure:
    """Close a binary grammar. `names` serve in messages."""
    empty = _best_empty(rows)
    if summing and empty:
        empty = _total_empty(rows, empty, len(names))
    steps = [(a, b, score) for a, b, c, score in rows if c == UNARY]
    for a, b, c, score in rows if empty else ():
        for kept, dropped in ((b, c), (c, b)) if c >= 0 else ():
            if dropped in empty:
                steps.append((a, kept, score + empty[dropped]))
    return Closure(empty, _ancestors(steps, names, summing))


def _children(left: int, right: int) -> tuple[int, ...]:
    return () if right == EMPTY else (left,) if right == UNARY else (left, right)


def _best_empty(rows: Sequence[Row]) -> dict[int, float]:
    best: dict[int, float] = {}
    improved = any(right == EMPTY for _, _, right, _ in rows)
    while improved:
        improved = False
        for parent, left, right, score in rows:
            score += sum(best.get(child, -math.inf) for child in _children(left, right))
            if score > best.get(parent, -math.inf):
                best[parent], improved = score, True
    return best


def _total_empty(rows: Sequence[Row], best: dict[int, float], size: int) -> dict[int, float]:
    from ..mass import finite_mass

    # Relative to each symbol's best, so that nothing underflows.
    rules = [
        (parent, children, math.exp(score + sum(best[c] for c in children) - best[parent]))
        for parent, left, right, score in rows
        if best.keys() >= set(children := _children(left, right))
    ]
    mass = finite_mass(rules, size)
    if np.isinf(mass).any():
        raise DataError("the empty string's trees have no finite sum: some rules sum to over 1")
    return {symbol: score + math.log(mass[symbol]) for symbol, score in best.items()}


def _ancestors(
    steps: Sequence[tuple[int, int, float]], names: Sequence[Hashable], summing: bool
) -> Table:
    """Return the best or total score of all chains between two symbols (Lehmann, 1977)."""
    combine: Callable[[float, float], float] = np.logaddexp if summing else max
    above: dict[int, dict[int, float]] = defaultdict(dict)
    below: dict[int, set[int]] = defaultdict(set)

    def add(parent: int, child: int, score: float) -> None:
        old = above[child].get(parent)
        above[child][parent] = score if old is None else combine(old, score)
        below[parent].add(child)

    for step in steps:
        add(*step)
    # Written symbols come last, so that one of them closes any cycle and is named.
    for middle in sorted(above.keys() & below.keys(), key=lambda s: (isinstance(names[s], str), s)):
        loop = above[middle].get(middle, -np.inf)
        if loop > -1e-12:
            raise DataError(
                f"{names[middle]} rewrites to itself with a probability of 1 or more, so its "
                "trees have no finite sum"
            )
        turns = -math.log(-math.expm1(loop)) if summing else 0.0
        parents = list(above[middle].items())
        for child, lower in [(child, above[child][middle]) for child in below[middle]]:
            for parent, upper in parents:
                add(parent, child, upper + turns + lower)
    for symbol in range(len(names)):
        add(symbol, symbol, 0.0)
    rows = ((child, a, 0, score) for child in above for a, score in above[child].items())
    return make_table(rows, len(names))
