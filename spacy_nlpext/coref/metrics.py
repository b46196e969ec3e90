"""The coreference metrics of CoNLL-2012, as its reference scorer defines them.

Pradhan et al. (2014), "Scoring Coreference Partitions of Predicted Mentions". Counts are summed
over documents before they are divided.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from ..core.arrays import Array

#: A document's entities, each the collection of its mentions. No mention is in two.
Clusters: TypeAlias = Sequence[Collection[Hashable]]
METRICS = ("muc", "b_cubed", "ceaf_e")


def conll_scores(
    documents: Iterable[tuple[Clusters, Clusters]], singletons: bool = True
) -> dict[str, dict[str, float]]:
    """Score (gold, predicted) pairs: each metric's precision, recall and F1, and their mean.

    Without `singletons`, entities of one mention are first dropped from both sides.
    """
    counts = np.zeros((len(METRICS), 2, 2))
    for pair in documents:
        gold, found = ([c for c in side if len(c) > (0 if singletons else 1)] for side in pair)
        counts += _counts(gold, found)
    precision, recall = _ratio(counts[..., 0], counts[..., 1]).T
    table = np.stack([precision, recall, _ratio(2 * precision * recall, precision + recall)], 1)
    rows = zip([*METRICS, "conll"], [*table.tolist(), table.mean(0).tolist()], strict=True)
    return {name: dict(zip(("precision", "recall", "f1"), row, strict=True)) for name, row in rows}


def _counts(gold: Clusters, found: Clusters) -> Array:
    """Return ``[metric, precision or recall, numerator or denominator]`` for one document."""
    home = {mention: i for i, cluster in enumerate(gold) for mention in cluster}
    overlaps = Counter(
        (home[mention], j) for j, cluster in enumerate(found) for mention in cluster
        if mention in home
    )  # fmt: skip
    rows, columns = np.array(list(overlaps), np.int64).reshape(-1, 2).T
    shared = np.array(list(overlaps.values()), np.float64)
    gold_sizes, found_sizes = (np.array(list(map(len, side)), float) for side in (gold, found))
    dice = 2 * shared / (gold_sizes[rows] + found_sizes[columns])
    aligned = _best_alignment(coo_array((dice, (rows, columns)), (len(gold), len(found))))
    sides = [
        [
            [(shared - 1).sum(), (sizes - 1).sum()],
            [(shared**2 / sizes[members]).sum(), sizes.sum()],
            [aligned, len(sizes)],
        ]
        for sizes, members in ((found_sizes, columns), (gold_sizes, rows))
    ]
    return np.array(sides).swapaxes(0, 1)


def _best_alignment(similarity: coo_array) -> float:
    """Return the highest total of a one-to-one matching of rows with columns.

    The matrix stays sparse, since a book has many thousands of entities. The solver must match
    every row, so each has a spare column worth nothing; no edge may weigh 0, so each gains 1.
    """
    if not similarity.nnz:
        return 0.0
    n_rows = similarity.shape[0]
    graph = hstack([similarity + similarity.sign(), eye_array(n_rows)], "csr")
    return graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum() - n_rows


def _ratio(above: Array, below: Array) -> Array:
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
