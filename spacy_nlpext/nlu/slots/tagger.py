"""The trained slot model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.keytable import KeyTable
from ...core.record import Record
from ..embedders import Embedded
from .features import extract
from .lattice import Batch, Layout, Weights, decode
from .neighbours import Neighbours

#: The name, role and group of each entity on one span.
Label: TypeAlias = tuple[tuple[str, str | None, str | None], ...]
_MAX_TRANSITION = 100


class Tagged(NamedTuple):
    """The slots of several readings, each a text with an intent."""

    #: The reading, the first character, the end, and a row of `SlotTagger.labels` (int64, n × 4).
    slots: Array
    #: The lowest probability of a tag in each slot.
    certainties: Array
    #: Each reading's log partition: how far its slots outscore having none.
    evidence: Array


_NOTHING = Tagged(np.empty((0, 4), np.int64), np.empty(0), np.empty(0))
_NO_PRIORS = np.empty((0, 0), np.float32)


@dataclass(frozen=True, eq=False)
class SlotTagger:
    """Finds the slots of a text, given its intent. It finds only those that the intent takes."""

    #: The labels of each intent in turn; `Layout.label_starts` divides them.
    labels: Sequence[Label]
    features: KeyTable
    layout: Layout
    weights: Weights
    transitions: Array
    #: What each label's score loses when a text has it a second time (float32).
    repeat_costs: Array
    neighbours: Neighbours | None = None

    @cached_property
    def has_slots(self) -> Array:
        """Whether each intent takes any slot."""
        return np.diff(self.layout.label_starts) > 0

    @cached_property
    def _factors(self) -> Array:
        return np.exp(self.transitions, dtype=np.float64)

    def tag(self, embedded: Embedded, marks: Array, chosen: Array, intents: Array) -> Tagged:
        """Read text ``chosen[i]`` with intent ``intents[i]`` (both int64), for each i."""
        if not len(chosen):
            return _NOTHING
        units, vectors = embedded.units, embedded.unit_vectors
        keys, starts, offsets = extract(
            units.traits, units.offsets, embedded.rarities, marks, chosen, intents
        )
        batch = Batch(
            self.features.find(keys), starts, offsets, intents, vectors, units.offsets[chosen]
        )
        priors = _NO_PRIORS if self.neighbours is None else self.neighbours.scores(vectors)
        model = self.layout, self.weights, self.transitions, self._factors
        return Tagged(*decode(batch, units.bounds, *model, priors, self.repeat_costs))

    def to_record(self) -> Record:
        """Return the tagger, for `Record.add_part`."""
        arrays = {**self.layout._asdict(), **self.weights._asdict()}
        arrays.update(features=self.features.keys, transitions=self.transitions)
        arrays["sparse"] = self.weights.sparse.astype(np.float16)
        del arrays["transition_starts"]  # it follows from the labels
        record = Record({"labels": self.labels}, arrays | {"repeat_costs": self.repeat_costs})
        if self.neighbours is not None:
            record.add_part("neighbours", self.neighbours.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record, n_intents: int, width: int) -> Self:
        """Load what `to_record` gave, for this many intents and unit vectors this wide."""
        labels = [
            tuple((str(name), role, group) for name, role, group in label)
            for label in record.meta["labels"]
        ]
        features = KeyTable(record.array("features", np.uint64))
        dense = record.array("dense", np.float32, (None, width), finite=True)
        sparse = record.array("sparse", np.float16, (None, 4), finite=True).astype(np.float32)
        blocks = (0, len(dense) // 4)
        label_starts = record.offsets("label_starts", len(labels), n_intents)
        label_blocks = record.array(
            "label_blocks", np.int32, (len(labels), 2), within=(-1, blocks[1])
        )
        squares = transition_starts(label_starts)
        transitions = record.array(
            "transitions", np.float32, (int(squares[-1]),), within=(-np.inf, _MAX_TRANSITION)
        )
        if (label_blocks[:, 0] < 0).any() or not all(labels):
            raise ValueError("a slot label has no entity")
        layout = Layout(
            record.offsets("feature_starts", len(sparse), len(features), np.int32),
            record.array("entry_blocks", np.int32, (len(sparse),), within=blocks),
            label_starts,
            label_blocks,
            squares,
        )
        costs, neighbours = np.zeros(len(labels), np.float32), None
        if "repeat_costs" in record.arrays:
            costs = record.array("repeat_costs", np.float32, (len(labels),), finite=True)
        if "neighbours" in record.meta:
            neighbours = Neighbours.from_record(record.part("neighbours"), width, blocks[1])
        weights = Weights(sparse, dense)
        return cls(labels, features, layout, weights, transitions, costs, neighbours)


def transition_starts(label_starts: Array) -> Array:
    """Return where each intent's square of transitions starts, then their total size."""
    return np.append(0, np.cumsum((2 + 4 * np.diff(label_starts)) ** 2))
