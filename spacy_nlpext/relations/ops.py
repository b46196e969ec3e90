"""The operations that the pair scorer is written in. `training.TorchOps` has them for torch."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtr

from ..core.arrays import Array
from ..layers.pooling import Ranges, pool

#: A float32 array of NumPy's, or in training a tensor of torch's.
Floats: TypeAlias = Any


class Ops:
    """The operations on NumPy arrays, for prediction."""

    def constant(self, array: Array) -> Floats:
        """Return an array as the operations take it."""
        return array

    def take(self, x: Floats, rows: Array) -> Floats:
        """Return a copy of some rows."""
        return x[rows]

    def concatenate(self, parts: Sequence[Floats], axis: int) -> Floats:
        """Join arrays along an axis."""
        return np.concatenate(parts, axis)

    def pool(self, x: Floats, ranges: Ranges, how: str) -> Floats:
        """Return the ``first``, ``last`` or ``mean`` row of each range."""
        return pool(x, ranges, how)

    def layer_norm(self, x: Floats) -> Floats:
        """Give each row a mean of 0 and a variance of 1."""
        centred = x - x.mean(1, keepdims=True)
        return centred / np.sqrt(np.square(centred).mean(1, keepdims=True) + 1e-5)

    def gelu(self, x: Floats) -> Floats:
        """Apply the Gaussian error linear unit."""
        return x * ndtr(x)

    def relu(self, x: Floats) -> Floats:
        """Set negative values to 0, in place."""
        return np.maximum(x, 0, out=x)

    def dropout(self, x: Floats, rate: float) -> Floats:
        """Drop a share of the values in training."""
        return x
