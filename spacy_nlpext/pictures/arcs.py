"""Relations as arcs over the words, and spans as bars under them.

displaCy's arcs join single tokens, and cannot show a span, a nested one, or an arc to itself.
"""

from collections import defaultdict
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import ResultError
from ..formats.canvas import ACCENT, FAINT, Canvas, Picture, check_size, text_width

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_MARGIN, _GAP, _LEVEL, _PORT, _SMALL = 12, 14, 22, 6, 11
#: A span's first token, and the one after its last.
_Bounds = tuple[int, int]


class _Arc(NamedTuple):
    head: _Bounds
    child: _Bounds
    label: str


def draw_arcs(text: "Doc | Span", name: str | None = None) -> Picture:
    """Draw the relations within a Doc or Span that the last component, or the named one, found.

    An arc from a span to itself is written under the span. The name ``gold`` draws a reference.
    """
    start, end = getattr(text, "start", 0), getattr(text, "end", len(text))
    arcs, captions = _read(text.doc, name, start, end)
    return _draw(text, arcs, captions, "Relations between words")


def draw_dependencies(text: "Doc | Span") -> Picture:
    """Draw the dependency trees of a Doc or Span, with each word's part of speech under it."""
    bounds = {token.i: (token.i, token.i + 1) for token in text if not token.is_space}
    words = [token for token in text if token.i in bounds]
    arcs = [
        _Arc(bounds[word.head.i], bounds[word.i], word.dep_)
        for word in words
        if word.head.i in bounds and word.head != word
    ]
    captions = {bounds[word.i]: word.pos_ for word in words if word.pos}
    return _draw(text, arcs, captions, "Dependencies")


def _draw(
    text: "Doc | Span", arcs: list[_Arc], captions: dict[_Bounds, str], description: str
) -> Picture:
    start, end = getattr(text, "start", 0), getattr(text, "end", len(text))
    check_size(len(text) + len(arcs))
    edges = _row_edges(text.doc, start, end, [*captions, *map(_extent, arcs)])
    rows: list[tuple[list[_Arc], dict[_Bounds, str]]] = [([], {}) for _ in edges]
    for arc in arcs:
        rows[np.searchsorted(edges, arc.head[0], "right") - 1][0].append(arc)
    for bounds, caption in captions.items():
        rows[np.searchsorted(edges, bounds[0], "right") - 1][1][bounds] = caption
    canvas, width, height = Canvas(), 0.0, float(_MARGIN)
    for (first, last), row in zip(pairwise(edges.tolist()), rows, strict=False):
        row_width, height = _Row(text.doc[first:last], *row).draw(canvas, height)
        width = max(width, row_width)
    return canvas.finish(width + _MARGIN, height, description)


def _read(
    doc: "Doc", name: str | None, start: int, end: int
) -> tuple[list[_Arc], dict[_Bounds, str]]:
    """Return the arcs between two spans, and what to write under each span that needs a bar."""
    from ..relations.results import arcs_of, names_with_arcs

    names = names_with_arcs(doc)
    if not names or name not in (None, *names):
        source = "any component" if name is None else repr(name)
        raise ResultError(f"this Doc holds no relations from {source}: run the pipeline on it")
    found = arcs_of(doc, name or names[-1])
    spans = [(a, b) if start <= a and b <= end else None for a, b in found.spans.tolist()]
    notes = {s: [label] for s, label in zip(spans, found.span_labels, strict=True) if s and label}
    arcs = []
    for rows, label in zip(found.pairs.tolist(), found.labels, strict=True):
        head, child = (spans[row] for row in rows)
        if head and head == child and label:
            notes.setdefault(head, []).append(label)
        elif head and child and label:
            arcs.append(_Arc(head, child, label))
            notes |= {s: [] for s in (head, child) if s[1] - s[0] > 1 and s not in notes}
    return arcs, {span: ": ".join(labels) for span, labels in notes.items()}


def _extent(arc: _Arc) -> _Bounds:
    return min(arc.head[0], arc.child[0]), max(arc.head[1], arc.child[1])


def _row_edges(doc: "Doc", start: int, end: int, extents: list[_Bounds]) -> Array:
    """Start a row at each sentence that no arc or bar runs into."""
    is_edge = np.array([bool(token.is_sent_start) for token in doc[start:end]] + [True])
    for first, last in extents:
        is_edge[first + 1 - start : last - start] = False
    is_edge[0] = True
    return np.flatnonzero(is_edge) + start


class _Row:
    """Words on one line. Places count half tokens, so that a span's middle is one."""

    def __init__(self, words: "Span", arcs: list[_Arc], captions: dict[_Bounds, str]) -> None:
        self.first, self.captions = words.start, captions
        self.words = [token.text.strip() for token in words]
        self.arcs = sorted(arcs, key=lambda arc: np.ptp(self._ends(arc)))
        widths = np.array([text_width(word) + _GAP for word in self.words])
        for (start, end), caption in captions.items():
            _widen(
                widths[start - self.first : end - self.first], text_width(caption, _SMALL) + _GAP
            )
        for arc in self.arcs:
            left, right = sorted(self._ends(arc))
            cells = widths[left // 2 : right // 2 + 1]  # the arc spans half of the outer two
            _widen(cells, text_width(arc.label, _SMALL) + 4 * _PORT + (cells[0] + cells[-1]) / 2)
        self.xs = _MARGIN + np.append(0, widths.repeat(2).cumsum() / 2)

    def draw(self, canvas: Canvas, top: float) -> tuple[float, float]:
        """Draw the row, and return its right and bottom edges."""
        levels = self._levels([sorted(self._ends(arc)) for arc in self.arcs])
        floor = top + _LEVEL * max(levels, default=0) + 4
        for arc, level, (tail, tip) in zip(self.arcs, levels, self._ports(levels), strict=True):
            y = floor - _LEVEL * level + 6
            path = f"M{tail:.1f},{floor:.1f}V{y:.1f}H{tip:.1f}V{floor:.1f}m-3,-6l3,6l3,-6"
            canvas.add("path", d=path, fill="none", stroke=FAINT, stroke_linejoin="round")
            canvas.text((tail + tip) / 2, y - 4, arc.label, _SMALL, fill=ACCENT)
        for word, x in zip(self.words, self.xs[1::2].tolist(), strict=True):
            canvas.text(x, floor + 16, word)
        bars = sorted(self.captions, key=lambda span: span[1] - span[0])
        places = [[2 * (edge - self.first) for edge in bar] for bar in bars]
        depths = self._levels(places)
        for bar, (left, right), depth in zip(bars, places, depths, strict=True):
            x1, x2, y = self.xs[left].item(), self.xs[right].item(), floor + _LEVEL * depth + 1
            canvas.line(x1 + 4, y, x2 - 4, y, ACCENT)
            canvas.text((x1 + x2) / 2, y + 13, self.captions[bar], _SMALL, fill=ACCENT)
        return self.xs[-1].item(), floor + _LEVEL * (max(depths, default=0) + 1) + _MARGIN

    def _ends(self, arc: _Arc) -> tuple[int, int]:
        return sum(arc.head) - 2 * self.first, sum(arc.child) - 2 * self.first

    def _levels(self, stretches: list[list[int]]) -> list[int]:
        """Put each stretch one level past the earlier ones that it overlaps."""
        taken = np.zeros(2 * len(self.words) + 1, np.int64)
        levels = []
        for left, right in stretches:
            covered = taken[left : max(right, left + 1)]
            covered[:] = covered.max() + 1
            levels.append(int(covered[0]))
        return levels

    def _ports(self, levels: list[int]) -> list[list[float]]:
        """Return where each arc leaves and arrives. Ends at one span lie side by side."""
        ends = defaultdict(list)
        for number, (arc, level) in enumerate(zip(self.arcs, levels, strict=True)):
            places = self._ends(arc)
            for side, place in enumerate(places):
                goes_right = places[1 - side] > place
                ends[place].append((goes_right, -level if goes_right else level, number, side))
        ports = [[0.0, 0.0] for _ in levels]
        for place, members in ends.items():
            for rank, (*_, number, side) in enumerate(sorted(members)):
                ports[number][side] = self.xs[place].item() + _PORT * (
                    rank - (len(members) - 1) / 2
                )
        return ports


def _widen(widths: Array, least: float) -> None:
    widths += max(least - widths.sum(), 0) / len(widths)
