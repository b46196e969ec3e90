"""The segmentation lattice: the text in its chosen words, and the other candidates below."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import regex

from ..core.arrays import Array
from ..formats.canvas import ACCENT, FAINT, RULE, Canvas, Picture, check_size, text_width

if TYPE_CHECKING:
    from ..segmenter.model import Segmenter

_MARGIN, _CELL, _LANE, _FONT = 12, 32, 24, 20
#: What is drawn in one piece: a run of Latin letters and digits, or one grapheme cluster.
_SYMBOL = regex.compile(r"(?:[\p{Latin}!-~]\p{M}*)+|\X")


def draw_lattice(text: str, segmenter: "Segmenter | None" = None, width: int = 720) -> Picture:
    """Draw the words that a segmenter chooses, over the others that it knows.

    The bundled Chinese segmenter is the default. Rows wrap at `width`.
    """
    from ..segmenter.model import Segmenter

    check_size(len(text))
    candidates = (Segmenter.default() if segmenter is None else segmenter).lattice(text)
    words = [word for word in candidates if word.chosen and not word.text.isspace()]
    others = [word for word in candidates if not word.chosen and len(word.text) > 1]
    starts = [word.start for word in others]
    sizes = np.zeros(len(text))
    for symbol in (found for word in words for found in _symbols(text, word)):
        size = text_width(symbol[0], _FONT) + 12 if symbol[0][0] < "\u2000" else _CELL
        sizes[symbol.start() : symbol.end()] = size / len(symbol[0])
    edges = np.append(0, sizes.cumsum())
    canvas, right, top = Canvas(), 0.0, float(_MARGIN)
    for row in _rows(words, edges, width - 2 * _MARGIN):
        start, end = row[0].start, row[-1].end
        shift = _MARGIN - edges[start]
        within = others[bisect_left(starts, start) : bisect_left(starts, end)]
        top = _draw_row(canvas, text, row, [w for w in within if w.end <= end], edges, shift, top)
        right = max(right, edges[end] + shift)
    return canvas.finish(right + _MARGIN, top, " / ".join(word.text for word in words))


def _symbols(text: str, word: Any) -> Iterator[Any]:
    return _SYMBOL.finditer(text, word.start, word.end)


def _rows(words: Sequence[Any], edges: Array, width: int) -> Iterator[list[Any]]:
    row: list[Any] = []
    for word in words:
        if row and edges[word.end] - edges[row[0].start] > width:
            yield row
            row = []
        row.append(word)
    if row:
        yield row


def _draw_row(
    canvas: Canvas,
    text: str,
    words: list[Any],
    others: list[Any],
    edges: Array,
    shift: float,
    top: float,
) -> float:
    """Draw a row whose characters lie at `edges` plus `shift`, and return the next one's top."""
    for word in words:
        left, right = edges[[word.start, word.end]] + shift
        canvas.box(left + 2, top, right - left - 4, 36, "#dbeafe", rx=6, stroke=ACCENT)
        for symbol in _symbols(text, word):
            canvas.text(edges[list(symbol.span())].mean() + shift, top + 25, symbol[0], _FONT)
    # Where each lane of candidates is free from.
    lanes: list[int] = []
    for other in others:
        lane = next((i for i, free in enumerate(lanes) if free <= other.start), len(lanes))
        lanes[lane : lane + 1] = [other.end]
        (left, right), y = edges[[other.start, other.end]] + shift, top + 44 + _LANE * lane
        canvas.box(left + 2, y, right - left - 4, _LANE - 4, "#f6f8fa", rx=6, stroke=RULE)
        canvas.text((left + right) / 2, y + 15, other.text, 13, fill=FAINT)
    return top + 40 + _LANE * len(lanes) + _MARGIN
