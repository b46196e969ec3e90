"""Finding spans, as arcs from a span's first word to its last.

See Yu et al. 2020, "Named Entity Recognition as Dependency Parsing".
"""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc, Span

from .candidates import bounds_of, span_edges
from .layer import Layer
from .results import Arcs

#: The name of the finder's layer.
SPANS = "spans"


def finder_layer(widest: int, threshold: float) -> Layer:
    """Return the layer that finds spans of up to `widest` tokens."""
    return Layer(lambda doc, _: span_edges(doc, widest), threshold=threshold)


def gold_spans(group: Iterable[Span]) -> Arcs:
    """Return spans as arcs."""
    spans = list(group)
    words = (bounds_of(spans) - [0, 1]).reshape(-1, 1) + np.array([0, 1])
    pairs = np.arange(len(words)).reshape(-1, 2)
    return Arcs(words, [""] * len(words), pairs, [s.label_ for s in spans], np.ones(len(spans)))


def spans_of(doc: Doc, arcs: Arcs, nested: bool) -> list[Span]:
    """Return spans in order. Of two that cross, or overlap unless `nested`, keep the likelier."""
    bounds = (arcs.spans[arcs.pairs, 0] + [0, 1]).tolist()
    # The furthest end of the kept spans that start at each token, and the reverse.
    ends, starts = np.zeros(len(doc) + 1, np.int64), np.full(len(doc) + 1, len(doc))
    is_covered = np.zeros(len(doc), bool)
    kept = []
    for row in np.argsort(-arcs.scores, kind="stable").tolist():
        start, end = bounds[row]
        if nested:
            clashes = (ends[start + 1 : end] > end).any() or (starts[start + 1 : end] < start).any()
        else:
            clashes = is_covered[start:end].any()
        if not clashes:
            ends[start], starts[end] = max(ends[start], end), min(starts[end], start)
            is_covered[start:end] = True
            kept.append((start, end, arcs.labels[row] or ""))
    return [Span(doc, *span) for span in sorted(kept)]
