"""The network that scores and labels pairs of spans, given their tokens' vectors.

Each span is projected once. Whether a pair is an arc is a biaffine score (Dozat and Manning 2018,
"Simpler but More Accurate Semantic Dependency Parsing") plus a narrow hidden layer that also sees
the pair's features. The wide hidden layer that gives labels runs only on kept or gold pairs.

The same code predicts on NumPy arrays and trains on torch tensors. Indices are always NumPy's.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.record import Record
from ..core.storage import Stored
from ..layers.pooling import Ranges
from .candidates import N_VALUES
from .ops import Floats, Ops
from .shape import Shape

# Pairs are scored this many at a time, so that the product of their spans stays small.
_SLICE = 4096


class Scorer:
    """One layer's weights, with the operations of the library that holds them."""

    def __init__(self, shape: Shape, weights: Mapping[str, Floats], ops: Ops) -> None:
        self.shape, self.weights, self.ops = shape, weights, ops
        #: A span's projection is the biaffine part, the narrow part, and the part for labels.
        self._n_wide = len(weights["product.weight"])
        self._labels_start = self._n_wide + weights["arc_features"].shape[1]

    def spans(self, tokens: Floats, bounds: Array, types: Array, dropout: float = 0) -> Floats:
        """Return each span as a head and as a child: ``[spans, 2, projection]``.

        `bounds` holds a span's first and end row of `tokens`, then its sentence's.
        """
        ops, own, sentences = self.ops, Ranges(*bounds.T[:2]), Ranges(*bounds.T[2:])
        parts = [
            ops.pool(tokens, sentences, "mean") if how == "sentence" else ops.pool(tokens, own, how)
            for how in self.shape.pooling
        ]
        pooled = ops.layer_norm(ops.concatenate(parts, 1))
        if self.shape.types:
            pooled = pooled + ops.take(self.weights["types"], types)
        return self._linear(ops.dropout(pooled, dropout), "project").reshape(len(bounds), 2, -1)

    def arcs(self, spans: Floats, pairs: Array, features: Array) -> Floats:
        """Return the log odds that each pair is an arc."""
        ops = self.ops
        wide = ops.gelu(spans[:, :, : self._n_wide])
        head_wide, child_wide = wide[:, 0] @ self.weights["product.weight"].T, wide[:, 1]
        narrow = spans[:, :, self._n_wide : self._labels_start].reshape(2 * len(spans), -1)
        scores = []
        for start in range(0, len(pairs), _SLICE):
            some, their_features = pairs[start : start + _SLICE], features[start : start + _SLICE]
            heads, head_rows = np.unique(some[:, 0], return_inverse=True)
            children, child_rows = np.unique(some[:, 1], return_inverse=True)
            grid = ops.take(head_wide, heads) @ ops.take(child_wide, children).T
            products = ops.take(grid.reshape(-1), head_rows * len(children) + child_rows)
            hidden = self._sum(narrow, some, "arc_features", their_features)
            scores.append(products + self._linear(ops.relu(hidden), "arc")[:, 0])
        return ops.concatenate(scores, 0)

    def labels(self, spans: Floats, pairs: Array, features: Array) -> Floats:
        """Return each pair's score for each class."""
        ops, wide = self.ops, spans[:, :, : self._n_wide]
        own = spans[:, :, self._labels_start :].reshape(2 * len(spans), -1)
        hidden = self._sum(own, pairs, "label_features", features)
        products = ops.take(wide[:, 0], pairs[:, 0]) * ops.take(wide[:, 1], pairs[:, 1])
        return self._linear(ops.concatenate([ops.gelu(hidden), products], 1), "label")

    def _linear(self, x: Floats, name: str) -> Floats:
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _sum(self, sides: Floats, pairs: Array, table: str, features: Array) -> Floats:
        """Add up each pair's head, its child and a row of `table` for each of its features.

        `sides` has two rows for each span: as a head, and as a child.
        """
        total = self.ops.take(sides, 2 * pairs[:, 0])
        total += self.ops.take(sides, 2 * pairs[:, 1] + 1)
        for column, values in enumerate(features.T):
            total += self.ops.take(self.weights[table], values + column * N_VALUES)
        return total


class PairNetwork(Stored):
    """A scorer for each layer, over the same token vectors."""

    kind = "relations"

    def __init__(self, scorers: dict[str, Scorer], token_width: int, width: int) -> None:
        self.scorers, self.token_width, self.width = scorers, token_width, width

    @classmethod
    def random(cls, shapes: dict[str, Shape], token_width: int, width: int) -> Self:
        """Return an untrained network. It draws from NumPy's generator, which spaCy seeds."""
        scorers = {}
        for layer, shape in shapes.items():
            sizes = _sizes(shape, token_width, width)
            weights = {name: np.zeros(size, np.float32) for name, size in sizes.items()}
            for name, array in weights.items():
                if matrix := sizes.get(name.partition(".")[0] + ".weight"):
                    array[:] = np.random.uniform(-1, 1, array.shape) / np.sqrt(matrix[1])
            weights["arc.bias"][:] = shape.prior
            scorers[layer] = Scorer(shape, weights, Ops())
        return cls(scorers, token_width, width)

    def to_record(self) -> Record:
        shapes = [[name, asdict(scorer.shape)] for name, scorer in self.scorers.items()]
        record = Record({"shapes": shapes, "token_width": self.token_width, "width": self.width})
        arrays = {
            f"weights.{number}.{name}": array
            for number, scorer in enumerate(self.scorers.values())
            for name, array in scorer.weights.items()
        }
        record.add_part("weights", Record(arrays=arrays))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        widths, stored = (record.meta["token_width"], record.meta["width"]), record.part("weights")
        scorers = {}
        for number, (layer, fields) in enumerate(record.meta["shapes"]):
            shape = Shape(**fields)
            weights = {
                name: stored.array(f"weights.{number}.{name}", np.float32, size, finite=True)
                for name, size in _sizes(shape, *widths).items()
            }
            scorers[layer] = Scorer(shape, weights, Ops())
        return cls(scorers, *widths)


def _sizes(shape: Shape, token_width: int, width: int) -> dict[str, tuple[int, ...]]:
    """Return the name and shape of each of a scorer's weights."""
    pooled, wide, narrow = token_width * len(shape.pooling), width // 2, width // 4
    n_projected, n_classes = 2 * (wide + narrow + width), max(len(shape.classes), 1)
    return {
        "types": (len(shape.types) + 1, pooled),
        "arc_features": (shape.n_features * N_VALUES, narrow),
        "label_features": (shape.n_features * N_VALUES, width),
        "project.weight": (n_projected, pooled),
        "project.bias": (n_projected,),
        "product.weight": (wide, wide),
        "arc.weight": (1, narrow),
        "arc.bias": (1,),
        "label.weight": (n_classes, width + wide),
        "label.bias": (n_classes,),
    }
