"""From links between mentions to entities."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..core.arrays import Array

T = TypeVar("T")
#: The label of every link.
LABEL = "coref"


def components(n_mentions: int, links: Any) -> Array:
    """Return each mention's entity, numbered by first mention, given pairs that corefer."""
    heads, children = np.asarray(links, np.int64).reshape(-1, 2).T
    graph = coo_array((np.ones(len(heads)), (heads, children)), (n_mentions, n_mentions))
    return connected_components(graph, directed=False)[1]


def grouped(mentions: Iterable[T], keys: Iterable[Hashable]) -> list[list[T]]:
    """Put the mentions with the same key together."""
    groups = defaultdict(list)
    for mention, key in zip(mentions, keys, strict=True):
        groups[key].append(mention)
    return list(groups.values())
