"""Lazy k-best extraction of a chart's derivations.

Once every node's best score is known, a derivation is the best one but for a few worse choices.
Each derivation found offers, at each of its nodes, the next choice there (Lawler, 1972). Cycles
are fine if each turn lowers the score.
"""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from .tree import Step


class Choice(NamedTuple):
    """One way to derive a node."""

    #: The score of the node's best derivation that starts this way.
    score: float
    #: What the choice adds to the tree, ahead of its children.
    steps: Sequence[Step]
    children: Sequence[Hashable]
    #: The parser's own name for the choice.
    edge: int = -1


def derivations(
    root: Hashable, choices_of: Callable[[Any], Sequence[Choice]]
) -> Iterator[tuple[float, list[Choice]]]:
    """Yield each derivation's score and its choices in pre-order.

    `choices_of` gives the ways to derive a node, best first.
    """
    choices_of = cache(choices_of)
    order = count()
    # The cost, a tie-breaker, the choices to keep, the nodes still to derive as a linked list,
    # and which choice to make for the first of them.
    queue: list[tuple[float, int, list[Choice], int, Any, int]] = [
        (-choices_of(root)[0].score, next(order), [], 0, (root, None), 0)
    ]
    while queue:
        cost, _, earlier, n_kept, pending, rank = heapq.heappop(queue)
        made = earlier[:n_kept]
        while pending:
            choices = choices_of(pending[0])
            if rank + 1 < len(choices):
                worse = cost + choices[rank].score - choices[rank + 1].score
                heapq.heappush(queue, (worse, next(order), made, len(made), pending, rank + 1))
            made.append(choices[rank])
            pending, rank = pending[1], 0
            for child in reversed(made[-1].children):
                pending = (child, pending)
        yield -cost, made
