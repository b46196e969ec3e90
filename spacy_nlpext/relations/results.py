"""Relations on a Doc: predicted, gold, or given as pairs to label."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..core.arrays import Array
from ..core.errors import ResultError
from ..pipeline.results import KEY, STAMPED, Owner, ResultKind
from .samples import MAIN

#: The names under which a reference Doc holds its relations, and any Doc the pairs to label.
GOLD, GIVEN = "gold", "given"


class Relation(NamedTuple):
    """A labelled arc from one span to another, or to itself."""

    head: Span
    child: Span
    label: str | None = None
    score: float = 1.0


class Arcs(NamedTuple):
    """One layer of a Doc's relations, as arrays."""

    #: The first token of each span, and the one after its last: int64 ``[n, 2]``.
    spans: Array
    span_labels: Sequence[str]
    #: The head's row of `spans` and the child's: int64 ``[m, 2]``.
    pairs: Array
    labels: Sequence[str | None]
    scores: Array

    @classmethod
    def of(cls, relations: Iterable[Relation]) -> "Arcs":
        """Gather relations into arrays."""
        rows: dict[tuple[int, int, str], int] = {}
        pairs, labels, scores = [], [], []
        for *ends, label, score in (Relation(*relation) for relation in relations):
            pairs.append([rows.setdefault((s.start, s.end, s.label_), len(rows)) for s in ends])
            labels.append(label)
            scores.append(score)
        spans = two_columns([row[:2] for row in rows])
        return cls(spans, [row[2] for row in rows], two_columns(pairs), labels, np.array(scores))

    def relations(self, doc: Doc, rows: Array | None = None) -> list[Relation]:
        """Return all the relations, or those in some rows."""
        rows = np.arange(len(self.pairs)) if rows is None else rows
        pairs = self.pairs[rows]
        spans = {
            row: Span(doc, self.spans[row, 0], self.spans[row, 1], self.span_labels[row])
            for row in set(pairs.ravel().tolist())
        }
        columns = zip(pairs.tolist(), rows.tolist(), self.scores[rows].tolist(), strict=True)
        return [Relation(spans[h], spans[c], self.labels[i], p) for (h, c), i, p in columns]


def two_columns(rows: Any) -> Array:
    """Return pairs of numbers, or none, as an int64 array ``[n, 2]``."""
    return np.asarray(rows, np.int64).reshape(-1, 2)


def _relations(data: dict[str, Any], owner: Owner) -> list[Relation]:
    arcs, rows = Arcs(*data["layers"][MAIN]), None
    if not isinstance(owner, Doc):
        bounds = (owner.i, owner.i + 1) if isinstance(owner, Token) else (owner.start, owner.end)
        first, last = np.searchsorted(data["starts"], bounds)
        rows = np.unique(data["rows"][first:last])
    return arcs.relations(owner.doc, rows)


_GETTERS = {"relations": _relations}
RESULTS = ResultKind("relations", _GETTERS, _GETTERS, _GETTERS)


def store_arcs(doc: Doc, name: str, layers: dict[str, Arcs]) -> None:
    """Keep layers of relations on a Doc, with an index from tokens to those of the main one."""
    starts = layers[MAIN].spans[layers[MAIN].pairs.ravel(), 0]
    order = np.argsort(starts, kind="stable")
    stored = {layer: tuple(arcs) for layer, arcs in layers.items()}
    RESULTS.store(doc, name, {"layers": stored, "starts": starts[order], "rows": order // 2})


def arcs_of(doc: Doc, name: str, layer: str = MAIN) -> Arcs:
    """Return a layer of what a component, `GOLD` or `GIVEN` left on a Doc. It may be empty."""
    _, tokens, data = doc.user_data.get(KEY, {}).get(name, (None, None, {"layers": {}}))
    if layer not in data["layers"]:
        return Arcs.of([])
    if tokens != doc.to_array(STAMPED).tobytes():
        raise ResultError(f"the tokens have changed since the relations of {name!r} were stored")
    return Arcs(*data["layers"][layer])


def names_with_arcs(doc: Doc) -> list[str]:
    """Return the names under which a Doc holds relations, in the order they were stored."""
    stored = doc.user_data.get(KEY, {}).items()
    return [name for name, (_, _, data) in stored if isinstance(data, dict) and "layers" in data]


def set_relations(doc: Doc, relations: Iterable[Relation], name: str = GOLD) -> None:
    """Put gold relations on a Doc or, under the name ``given``, (head, child) pairs to label."""
    RESULTS.register()
    store_arcs(doc, name, {MAIN: Arcs.of(relations)})


def as_json(spans: Iterable[Span], relations: Sequence[Relation]) -> dict[str, Any]:
    """Return spans and relations as in the JSON Lines format, with the relations' own spans."""
    ends = [span for relation in relations for span in relation[:2]]
    found = {(span.start_char, span.end_char): span for span in [*ends, *spans]}
    rows = {bounds: row for row, bounds in enumerate(sorted(found))}
    return {
        "spans": [
            {"start": start, "end": end, "text": span.text, "label": span.label_}
            for (start, end), span in sorted(found.items())
        ],
        "relations": [
            {
                "head": rows[head.start_char, head.end_char],
                "child": rows[child.start_char, child.end_char],
                "label": label,
                "score": round(score, 4),
            }
            for head, child, label, score in relations
        ],
    }
