"""Stratified, grouped folds for cross-validation and calibration."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..core.arrays import Array


def assign_folds(
    groups: Sequence[Hashable],
    labels: Sequence[Any],
    n_folds: int,
    seed: int = 0,
    *,
    min_groups: int = 1,
) -> Array:
    """Spread each label's examples evenly over the folds, keeping each group in one.

    Args:
        groups: A key for each example, such as its normalized text, that its duplicates share.
        labels: Each example's label, hashable and sortable. A group takes its last example's.
        n_folds: The number of folds.
        seed: The seed of the shuffle.
        min_groups: A label with fewer groups is never held out.

    Returns:
        Each example's fold (int64), or -1 if it is in none.
    """
    label_of = dict(zip(groups, labels, strict=True))
    sizes = Counter(label_of.values())
    order = [group for group, label in label_of.items() if sizes[label] >= min_groups]
    random.Random(seed).shuffle(order)
    order.sort(key=label_of.__getitem__)
    folds = {group: place % n_folds for place, group in enumerate(order)}
    return np.array([folds.get(group, -1) for group in groups], np.int64)


def first_folds(folds: Array, n_examples: int) -> range:
    """Return the fewest folds that hold about `n_examples` together, and at least one."""
    held = np.cumsum(np.bincount(folds[folds >= 0], minlength=1))
    return range(min(int(np.searchsorted(held, n_examples)) + 1, len(held)))
