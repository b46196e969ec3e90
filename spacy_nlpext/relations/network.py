"""The torch network that scores and labels pairs of spans, given their tokens' vectors.

Each span is projected once. Whether a pair is an arc is a biaffine score (Dozat and Manning 2018,
"Simpler but More Accurate Semantic Dependency Parsing") plus a narrow hidden layer that also sees
the pair's features. The wide hidden layer that gives labels runs only on kept or gold pairs.
"""

from dataclasses import asdict
from typing import Self, TypeAlias

from ..core.record import Record
from ..core.storage import Stored
from ..layers.torch_utils import current_device, load_module_record, module_record, torch
from .candidates import N_VALUES
from .shape import Shape

Tensor: TypeAlias = torch.Tensor
F = torch.nn.functional

# Pairs are scored this many at a time, so that the product of their spans stays small.
_SLICE = 4096


class Scorer(torch.nn.Module):
    """One layer's weights."""

    def __init__(self, shape: Shape, token_width: int, width: int) -> None:
        super().__init__()
        self.shape = shape
        #: A span's projection: the biaffine part, the narrow part, and the part for labels.
        self.parts = [width // 2, width // 4, width]
        self.project = torch.nn.Linear(token_width * len(shape.pooling), 2 * sum(self.parts))
        self.types = _zeros(len(shape.types) + 1, token_width * len(shape.pooling))
        self.arc_features = _zeros(shape.n_features * N_VALUES, width // 4)
        self.label_features = _zeros(shape.n_features * N_VALUES, width)
        self.product = torch.nn.Linear(width // 2, width // 2, bias=False)
        self.arc = torch.nn.Linear(width // 4, 1)
        self.label = torch.nn.Linear(width + width // 2, max(len(shape.classes), 1))
        torch.nn.init.constant_(self.arc.bias, shape.prior)

    def spans(self, tokens: Tensor, bounds: Tensor, types: Tensor, dropout: float = 0) -> Tensor:
        """Return each span as a head and as a child: ``[spans, 2, sum(parts)]``.

        `bounds` holds a span's first and end row of `tokens`, then its sentence's.
        """
        pooled = torch.cat([_pool(tokens, bounds, how) for how in self.shape.pooling], 1)
        pooled = F.layer_norm(pooled, pooled.shape[1:])
        if self.shape.types:
            pooled = pooled + self.types.index_select(0, types)
        return self.project(F.dropout(pooled, dropout, dropout > 0)).unflatten(1, (2, -1))

    def arcs(self, spans: Tensor, pairs: Tensor, features: Tensor) -> Tensor:
        """Return the log odds that each pair is an arc."""
        wide, narrow, _ = spans.split(self.parts, 2)
        head_wide, child_wide = self._biaffine_sides(wide)
        head_narrow, child_narrow = (side.contiguous() for side in narrow.unbind(1))
        scores = []
        for some, their_features in zip(pairs.split(_SLICE), features.split(_SLICE), strict=True):
            heads, head_rows = some[:, 0].unique(return_inverse=True)
            children, child_rows = some[:, 1].unique(return_inverse=True)
            grid = head_wide.index_select(0, heads) @ child_wide.index_select(0, children).T
            products = grid.flatten().index_select(0, head_rows * len(children) + child_rows)
            hidden = _sum(head_narrow, child_narrow, some, self.arc_features, their_features)
            scores.append(products + self.arc(hidden.relu_())[:, 0])
        return torch.cat(scores)

    def labels(self, spans: Tensor, pairs: Tensor, features: Tensor) -> Tensor:
        """Return each pair's score for each class."""
        wide, _, own = spans.split(self.parts, 2)
        hidden = _sum(own[:, 0], own[:, 1], pairs, self.label_features, features)
        products = wide[:, 0].index_select(0, pairs[:, 0]) * wide[:, 1].index_select(0, pairs[:, 1])
        return self.label(torch.cat([F.gelu(hidden), products], 1))

    def _biaffine_sides(self, wide: Tensor) -> tuple[Tensor, Tensor]:
        heads, children = F.gelu(wide).unbind(1)
        return self.product(heads), children


class PairNetwork(Stored, torch.nn.Module):
    """A scorer for each layer, over the same token vectors."""

    kind = "relations"

    def __init__(self, shapes: dict[str, Shape], token_width: int, width: int) -> None:
        super().__init__()
        self.token_width, self.width = token_width, width
        self.scorers = {name: Scorer(shape, token_width, width) for name, shape in shapes.items()}
        self.weights = torch.nn.ModuleList(self.scorers.values())
        self.to(current_device())

    def to_record(self) -> Record:
        shapes = [[name, asdict(scorer.shape)] for name, scorer in self.scorers.items()]
        record = Record({"shapes": shapes, "token_width": self.token_width, "width": self.width})
        record.add_part("weights", module_record(self))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        shapes = {name: Shape(**fields) for name, fields in record.meta["shapes"]}
        network = cls(shapes, record.meta["token_width"], record.meta["width"])
        load_module_record(network, record.part("weights"))
        return network


def _zeros(*size: int) -> torch.nn.Parameter:
    return torch.nn.Parameter(torch.zeros(size))


def _sum(heads: Tensor, children: Tensor, pairs: Tensor, table: Tensor, features: Tensor) -> Tensor:
    """Add up each pair's head, its child and a row of `table` for each of its features."""
    total = heads.index_select(0, pairs[:, 0])
    total += children.index_select(0, pairs[:, 1])
    for column, values in enumerate(features.T):
        total += table.index_select(0, values + column * N_VALUES)
    return total


def _pool(tokens: Tensor, bounds: Tensor, how: str) -> Tensor:
    if how == "first":
        return tokens.index_select(0, bounds[:, 0])
    if how == "last":
        return tokens.index_select(0, bounds[:, 1] - 1)
    starts, ends = bounds[:, 2:].T if how == "sentence" else bounds[:, :2].T
    lengths = ends - starts
    offsets = lengths.cumsum(0) - lengths
    rows = (starts - offsets).repeat_interleave(lengths)
    return F.embedding_bag(rows + torch.arange(len(rows), device=rows.device), tokens, offsets)
