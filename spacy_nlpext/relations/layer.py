"""A layer is one kind of arc: its candidates, its decision rule, and how gold arcs map to them."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..core.arrays import Array
from ..core.errors import NlpextError, NlpextWarning
from .candidates import N_VALUES, Suggester, bucket, sentence_edges
from .results import Arcs
from .shape import Shape

DECISIONS = ("any", "all", "best", "some")
MARKS = ("none", "head", "pair", "auto")
# With more candidates than this in the mean sentence, a pass for each costs too much.
_MAX_MARKED = 4


class Instance(NamedTuple):
    """One Doc's candidates in one layer, with no span twice."""

    doc: Doc
    spans: Array
    span_labels: list[str]
    pairs: Array
    #: The signed distance from head to child, then the candidate function's features.
    features: Array

    def rows_of(self, gold: Arcs) -> dict[int, tuple[str, bool]]:
        """Map each row of `pairs` that is a gold arc to its label, and whether it is reversed.

        Of two arcs between the same spans, the first counts.
        """
        size, n_spans = len(self.doc) + 1, len(self.spans)
        ends = _find(self.spans @ [size, 1], gold.spans @ [size, 1])[gold.pairs]
        keys = self.pairs @ [n_spans, 1]
        forward, backward = _find(keys, ends @ np.array([[n_spans, 1], [1, n_spans]])).T.tolist()
        rows: dict[int, tuple[str, bool]] = {}
        is_known = (ends.min(1) >= 0).tolist()
        for label, known, *both in zip(gold.labels, is_known, forward, backward, strict=True):
            if label is not None and known and max(both) >= 0:
                rows.setdefault(both[both[0] < 0], (label, both[0] < 0))
        return rows


@dataclass(frozen=True)
class Layer:
    """The settings of one kind of arc."""

    candidates: Suggester
    decision: str = "any"
    mark: str = "none"
    typed: bool = False
    threshold: float = 0.5

    def __post_init__(self) -> None:
        for name, choices in (("decision", DECISIONS), ("mark", MARKS)):
            if (value := getattr(self, name)) not in choices:
                raise NlpextError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
        if not 0 <= self.threshold <= 1:
            raise NlpextError(f"a threshold must be from 0 to 1, got {self.threshold}")

    def resolved(self, shape: Shape) -> "Layer":
        """Return the layer with the mark ``auto`` replaced by what suits its training data."""
        if self.mark != "auto":
            return self
        return replace(self, mark="pair" if shape.density <= _MAX_MARKED else "none")

    def instance(self, doc: Doc, group: Iterable[Span]) -> Instance:
        """Return a Doc's candidates, given its spans. Of two with the same bounds, the first."""
        known = {(span.start, span.end): span for span in reversed(list(group)) if len(span)}
        found = self.candidates(doc, [known[bounds] for bounds in sorted(known)])
        keys = found.spans @ [len(doc) + 1, 1]
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        spans, pairs = found.spans[firsts], rows[found.pairs]
        gaps = spans[pairs[:, 1], 0] - spans[pairs[:, 0], 0]
        features = (N_VALUES // 2 + np.sign(gaps) * bucket(abs(gaps)))[:, None]
        if found.features is not None and len(pairs):
            if not 0 <= found.features.min() <= found.features.max() < N_VALUES:
                raise NlpextError(f"a pair's features must be from 0 to {N_VALUES - 1}")
            features = np.concatenate([features, found.features], 1, dtype=np.int64)
        labels = [known[b].label_ if b in known else "" for b in map(tuple, spans.tolist())]
        return Instance(doc, spans, labels, pairs, features)

    def fit_shape(
        self, name: str, cases: Iterable[tuple[Instance, Arcs]], pooling: Sequence[str]
    ) -> Shape:
        """Return the shape of a scorer for these instances and their gold arcs."""
        seen: Counter[tuple[str, str, tuple[str, bool]]] = Counter()
        types: set[str] = set()
        n_pairs = n_sentences = n_gold = n_features = widest = longest = 0
        for instance, gold in cases:
            rows, labels = instance.rows_of(gold), instance.span_labels
            pairs = instance.pairs[list(rows)]
            for (head, child), found in zip(pairs.tolist(), rows.values(), strict=True):
                seen[labels[head], labels[child], found] += 1
            types.update(labels)
            n_pairs += len(instance.pairs)
            n_sentences += len(sentence_edges(instance.doc)) - 1
            n_gold += sum(label is not None for label in gold.labels)
            n_features = max(n_features, instance.features.shape[1])
            widest = max(widest, np.ptp(instance.spans[pairs], (1, 2)).max(initial=0))
            longest = max(longest, np.diff(instance.spans).max(initial=0))
        if missed := n_gold - seen.total():
            warnings.warn(
                f"{missed} of {n_gold} gold {name} cannot be learnt: they are not among the "
                "candidates, or repeat a pair",
                NlpextWarning,
                stacklevel=2,
            )
        if longest == 1 and self.mark == "none":  # a word's first, last and mean are the same
            pooling = sorted({how if how == "sentence" else "mean" for how in pooling})
        classes, names = sorted({key[2] for key in seen}), sorted(types - {""})
        prior = log((seen.total() + 1) / (n_pairs - seen.total() + 1))
        density = n_pairs / max(n_sentences, 1)
        shape = Shape(classes, names, [], list(pooling), n_features, prior, int(widest), density)
        shape.allowed.extend(
            (shape.type_ids.get(head, 0), shape.type_ids.get(child, 0), shape.class_ids[found])
            for head, child, found in sorted(seen)
        )
        return shape


def _find(keys: Array, wanted: Array) -> Array:
    """Return the place of each wanted value among the keys, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    order = np.argsort(keys, kind="stable")
    places = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[places] == wanted, places, -1)
