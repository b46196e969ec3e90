"""One layer's instances in a batch of Docs: their pairs' scores, and the arcs that those give."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, offsets_of
from ..learn.softmax import softmax
from .decisions import decide
from .layer import Instance, Layer
from .network import Scorer
from .ops import Floats
from .passages import Placed
from .results import Arcs

_LABELLED_AT_ONCE = 4096


class Part(NamedTuple):
    """Pairs of one instance, and the row of the token vectors at which their passage starts."""

    instance: int
    placed: Placed
    offset: int


class Batch:
    """Takes each pair once, in order of instance, through `add`."""

    def __init__(self, layer: Layer, scorer: Scorer, instances: Sequence[Instance]) -> None:
        self.layer, self.scorer, self.instances = layer, scorer, instances
        ids = scorer.shape.type_ids
        self._types = [
            np.array([ids.get(s, 0) for s in one.span_labels], np.int64) for one in instances
        ]
        self._pair_offsets = offsets_of([instance.pairs for instance in instances])
        self._pairs = np.empty((self._pair_offsets[-1], 2), np.int64)
        self._spans: list[Floats] = []
        self._n_spans = 0

    def add(self, tokens: Floats, parts: Sequence[Part], dropout: float = 0) -> None:
        """Pool the spans of some parts, so that the token vectors need not be kept."""
        for instance, placed, _ in parts:
            self._pairs[self._pair_offsets[instance] + placed.rows] = placed.pairs + self._n_spans
            self._n_spans += len(placed.spans)
        bounds = np.concatenate([part.placed.bounds + part.offset for part in parts])
        types = np.concatenate([self._types[part.instance][part.placed.spans] for part in parts])
        self._spans.append(self.scorer.spans(tokens, bounds, types, dropout))

    def gold_classes(self, golds: Sequence[Arcs]) -> Array:
        """Return each pair's class, or -1 if it is no gold arc."""
        classes = np.full(len(self._pairs), -1)
        ids = self.scorer.shape.class_ids
        for instance, gold, offset in zip(self.instances, golds, self._pair_offsets, strict=False):
            for row, found in instance.rows_of(gold).items():
                classes[offset + row] = ids.get(found, -1)
        return classes

    def children(self) -> Array:
        """Return a number for each pair's child, which no span of another Doc has."""
        offsets = offsets_of([instance.spans for instance in self.instances])
        both = zip(self.instances, offsets, strict=False)
        return np.concatenate([instance.pairs[:, 1] + offset for instance, offset in both])

    def arc_scores(self) -> Floats:
        """Return the log odds that each pair is an arc."""
        return self.scorer.arcs(self._pooled, self._pairs, self._features)

    def label_scores(self, rows: Array, gold: Array | None = None) -> Floats:
        """Return some pairs' scores for each class. With `typed`, a barred class gets -inf."""
        scores = self.scorer.labels(self._pooled, self._pairs[rows], self._features[rows])
        if not self.layer.typed:
            return scores
        both = zip(self._types, self.instances, strict=True)
        pair_types = np.concatenate([types[instance.pairs] for types, instance in both])[rows]
        bars = np.full(scores.shape, -np.inf, np.float32)
        for row, (head, child) in zip(bars, pair_types.tolist(), strict=True):
            row[self.scorer.shape.classes_by_types.get((head, child), [])] = 0
        if self.layer.decision != "all":  # nothing is known against a span of another label
            bars[pair_types.min(1) == 0] = 0
        if gold is not None:
            bars[np.arange(len(gold)), gold] = 0
        return scores + self.scorer.ops.constant(bars)

    def predict(self) -> list[Arcs]:
        """Return each instance's arcs."""
        rule = self.layer.decision
        arcs = np.zeros(len(self._pairs), np.float32) if rule == "all" else self.arc_scores()
        is_kept, probabilities = decide(rule, arcs, self.children(), self.layer.threshold)
        rows = np.flatnonzero(is_kept)
        classes, scores = np.empty(len(rows), np.int64), np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _LABELLED_AT_ONCE):
            some = slice(start, start + _LABELLED_AT_ONCE)
            with np.errstate(invalid="ignore"):
                chances = softmax(self.label_scores(rows[some]))
            classes[some], scores[some] = chances.argmax(1), chances.max(1)
        has_label = ~np.isnan(scores)  # a typed pair may have no class left
        rows, classes = rows[has_label], classes[has_label]
        scores = scores[has_label] * probabilities[rows]
        cuts = np.searchsorted(rows, self._pair_offsets).tolist()
        return [
            self._arcs(instance, rows[a:b] - offset, classes[a:b], scores[a:b])
            for instance, offset, a, b in zip(
                self.instances, self._pair_offsets, cuts, cuts[1:], strict=False
            )
        ]

    def _arcs(self, instance: Instance, rows: Array, classes: Array, scores: Array) -> Arcs:
        found = [self.scorer.shape.classes[number] for number in classes.tolist()]
        is_reversed = np.array([backward for _, backward in found], bool)[:, None]
        pairs = np.where(is_reversed, instance.pairs[rows, ::-1], instance.pairs[rows])
        order = np.argsort(pairs[:, 0], kind="stable")
        labels = [found[i][0] for i in order.tolist()]
        return Arcs(instance.spans, instance.span_labels, pairs[order], labels, scores[order])

    @cached_property
    def _pooled(self) -> Floats:
        return self.scorer.ops.concatenate(self._spans, 0)

    @cached_property
    def _features(self) -> Array:
        return np.concatenate([instance.features for instance in self.instances])
