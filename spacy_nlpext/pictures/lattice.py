"""The segmentation lattice: the text in its chosen words, and the other candidates below."""

from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from ..formats.canvas import ACCENT, FAINT, RULE, Canvas, Picture, check_size, text_width

if TYPE_CHECKING:
    from ..segmenter.model import Segmenter

_MARGIN, _CELL, _LANE = 12, 32, 24


def draw_lattice(text: str, segmenter: "Segmenter | None" = None) -> Picture:
    """Draw the words that a segmenter chooses, over the others that it knows.

    The bundled Chinese segmenter is the default.
    """
    from ..segmenter.model import Segmenter

    check_size(len(text))
    candidates = (Segmenter.default() if segmenter is None else segmenter).lattice(text)
    words = [word for word in candidates if word.chosen and not word.text.isspace()]
    sizes = (_CELL if text_width(character, 1) == 1 else _CELL / 2 for character in text)
    edges = list(accumulate(sizes, initial=float(_MARGIN)))
    canvas = Canvas()
    for word in words:
        left, right = edges[word.start], edges[word.end]
        canvas.box(left + 2, _MARGIN, right - left - 4, 36, "#dbeafe", rx=6, stroke=ACCENT)
    for character, (left, right) in zip(text, pairwise(edges), strict=True):
        canvas.text((left + right) / 2, _MARGIN + 25, character, 20)
    # Where each lane of candidates is free from.
    lanes: list[int] = []
    for other, start, end, chosen, _ in candidates:
        if len(other) > 1 and not chosen:
            lane = next((i for i, free in enumerate(lanes) if free <= start), len(lanes))
            lanes[lane : lane + 1] = [end]
            left, right, top = edges[start], edges[end], _MARGIN + 44 + _LANE * lane
            canvas.box(left + 2, top, right - left - 4, _LANE - 4, "#f6f8fa", rx=6, stroke=RULE)
            canvas.text((left + right) / 2, top + 15, other, 13, fill=FAINT)
    height = 2 * _MARGIN + 40 + _LANE * len(lanes)
    return canvas.finish(edges[-1] + _MARGIN, height, " / ".join(word.text for word in words))
