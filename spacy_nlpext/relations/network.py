"""The network that scores and labels pairs of spans, given their tokens' vectors.

A span is projected only as its pairs need. Whether a pair is an arc is a biaffine score (Dozat and
Manning 2018, "Simpler but More Accurate Semantic Dependency Parsing") plus a narrow hidden layer
that also sees the pair's features. The wide layer that gives labels runs on kept or gold pairs.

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
_SLICE = 2048


class Scorer:
    """One layer's weights, with the operations of the library that holds them."""

    def __init__(self, shape: Shape, weights: Mapping[str, Floats], ops: Ops) -> None:
        self.shape, self.weights, self.ops = shape, weights, ops
        #: A span's projection is the biaffine part, the narrow part, and the part for labels.
        self._n_wide = len(weights["product.weight"])
        self._labels_start = self._n_wide + weights["arc_features"].shape[1]
        self._n_side = len(weights["project.bias"]) // 2

    def spans(self, tokens: Floats, bounds: Array, types: Array, dropout: float = 0) -> Floats:
        """Return a vector for each span.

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
        return ops.dropout(pooled, dropout)

    def arcs(self, spans: Floats, pairs: Array, features: Array) -> Floats:
        """Return the log odds that each pair is an arc."""
        ops, wide, scores = self.ops, self._n_wide, []
        for start in range(0, len(pairs), _SLICE):
            some, their_features = pairs[start : start + _SLICE], features[start : start + _SLICE]
            (heads, head_rows), (children, child_rows) = (
                self._project(spans, some, side, self._labels_start) for side in (0, 1)
            )
            left = ops.gelu(heads[:, :wide]) @ self.weights["product.weight"].T
            grid = left @ ops.gelu(children[:, :wide]).T
            products = ops.take(grid.reshape(-1), head_rows * len(children) + child_rows)
            hidden = ops.take(heads[:, wide:], head_rows) + ops.take(children[:, wide:], child_rows)
            hidden = self._add_features(hidden, "arc_features", their_features)
            scores.append(products + self._linear(ops.relu(hidden), "arc")[:, 0])
        return ops.concatenate(scores, 0)

    def labels(self, spans: Floats, pairs: Array, features: Array) -> Floats:
        """Return each pair's score for each class."""
        ops, wide, first = self.ops, self._n_wide, self._labels_start
        heads, children = (
            ops.take(*self._project(spans, pairs, side, self._n_side)) for side in (0, 1)
        )
        hidden = heads[:, first:] + children[:, first:]
        hidden = ops.gelu(self._add_features(hidden, "label_features", features))
        products = heads[:, :wide] * children[:, :wide]
        return self._linear(ops.concatenate([hidden, products], 1), "label")

    def _project(self, spans: Floats, pairs: Array, side: int, size: int) -> tuple[Floats, Array]:
        """Return the start of the projection of the heads (0) or children (1), and each's row."""
        used, rows = np.unique(pairs[:, side], return_inverse=True)
        part = slice(side * self._n_side, side * self._n_side + size)
        weight, bias = self.weights["project.weight"][part], self.weights["project.bias"][part]
        return self.ops.take(spans, used) @ weight.T + bias, rows

    def _linear(self, x: Floats, name: str) -> Floats:
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _add_features(self, hidden: Floats, table: str, features: Array) -> Floats:
        """Add a row of `table` for each of a pair's features, in place."""
        for column, values in enumerate(features.T):
            hidden += self.ops.take(self.weights[table], values + column * N_VALUES)
        return hidden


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
