"""Training curves: one small chart for each loss and each score."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..core.errors import NlpextError
from ..formats.canvas import ACCENT, FAINT, Canvas, Picture

if TYPE_CHECKING:
    from spacy.language import Language

_WIDTH, _HEIGHT, _COLUMNS = 300, 190, 3
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 20, 32, 36


def draw_curves(nlp: "Language") -> Picture:
    """Draw the losses and dev scores that a pipeline kept from its training."""
    from ..pipeline.logger import HISTORY

    series: dict[str, list[tuple[int, float]]] = {}
    for entry in nlp.meta.get(HISTORY, ()):
        # spaCy adds a loss up between evaluations, so the first one covers a single step.
        losses = {f"{name} loss": loss for name, loss in entry["losses"].items() if entry["step"]}
        for name, value in (entry["scores"] | losses).items():
            if value is not None and math.isfinite(value):
                series.setdefault(name, []).append((entry["step"], value))
    series = {name: points for name, points in series.items() if len(points) > 1}
    if not series:
        raise NlpextError("there are no curves to draw: the pipeline was not trained in steps")
    canvas = Canvas()
    for i, (name, points) in enumerate(series.items()):
        _draw_chart(canvas, _WIDTH * (i % _COLUMNS), _HEIGHT * (i // _COLUMNS), name, points)
    n_rows = math.ceil(len(series) / _COLUMNS)
    return canvas.finish(_WIDTH * min(len(series), _COLUMNS), _HEIGHT * n_rows, "Training curves")


def _draw_chart(
    canvas: Canvas, x: int, y: int, name: str, points: Sequence[tuple[int, float]]
) -> None:
    left, right, top, bottom = x + _LEFT, x + _WIDTH - _RIGHT, y + _TOP, y + _HEIGHT - _BOTTOM
    last_step = points[-1][0] or 1
    low = min(0, *(value for _, value in points))
    extent = max(value for _, value in points) - low or 1
    canvas.text(left, y + 20, name, 13, "start", font_weight=600)
    for share in (0, 0.5, 1):
        level = bottom + (top - bottom) * share
        canvas.line(left, level, right, level)
        canvas.text(left - 6, level + 4, f"{low + extent * share:.3g}", 11, "end", fill=FAINT)
    for at, label in ((left, 0), ((left + right) / 2, "step"), (right, f"{last_step:,}")):
        canvas.text(at, bottom + 16, label, 11, fill=FAINT)
    path = " ".join(
        f"{left + (right - left) * step / last_step:.1f},"
        f"{bottom + (top - bottom) * (value - low) / extent:.1f}"
        for step, value in points
    )
    canvas.add("polyline", points=path, fill="none", stroke=ACCENT, stroke_width=2)
