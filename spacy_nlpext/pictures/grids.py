"""Heat maps: attention, and the confusion matrix."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ..core.errors import NlpextError
from ..core.paths import PathLike
from ..formats.canvas import FAINT, INK, Canvas, Picture, check_size, shade, text_width
from ..formats.files import read_json

_CELL, _SIZE, _MARGIN = 26, 13, 30
_RED = (198, 40, 40)


def draw_attention(attention: tuple[Sequence[str], Sequence[str], npt.ArrayLike] | None) -> Picture:
    """Draw ``doc._.response_attention``: each output piece is a row, each input piece a column."""
    if attention is None:
        raise NlpextError(
            "there is no attention to draw: it needs a generated response, and the responder's "
            "setting attention = true"
        )
    source, output, weights = attention
    grid = _Grid(output, source, weights)
    for (row, column), weight in np.ndenumerate(grid.values):
        tip = f"{output[row]} ← {source[column]}: {weight:.2f}"
        grid.cell(row, column, shade(float(weight)), tip)
    return grid.finish("output", "input", "Attention weights")


def draw_confusion(metrics: Mapping[str, Any] | PathLike) -> Picture:
    """Draw how often each true intent (a row) was taken for each intent (a column).

    `metrics` is the file that ``nlpext evaluate --output`` wrote, or its content.
    """
    values = metrics if isinstance(metrics, Mapping) else read_json(metrics)
    if "confusion_matrix" not in values:
        raise NlpextError("these metrics hold no confusion matrix: evaluate an NLU pipeline")
    labels = values["confusion_matrix"]["labels"]
    grid = _Grid(labels, labels, values["confusion_matrix"]["counts"])
    totals = grid.values.sum(axis=1)
    for (row, column), count in np.ndenumerate(grid.values):
        if count:
            share = float(count / totals[row])
            # A mistake is seldom a large share of its row, yet it is what one looks for.
            strength = share if row == column else 0.2 + 0.8 * share**0.5
            fill = shade(strength) if row == column else shade(strength, _RED)
            tip = f"{labels[row]} taken for {labels[column]}: {count:.0f}"
            grid.cell(row, column, fill, tip, f"{count:.0f}", "#fff" if strength > 0.6 else INK)
    return grid.finish("true", "predicted", "Confusion matrix")


class _Grid:
    """Cells with a label left of each row and slanting over each column."""

    def __init__(self, rows: Sequence[str], columns: Sequence[str], values: npt.ArrayLike) -> None:
        check_size(len(rows) * len(columns))
        self.values = np.asarray(values, np.float64)
        if self.values.size != len(rows) * len(columns) or len(self.values) != len(rows):
            raise NlpextError(f"expected {len(rows)} × {len(columns)} values: {self.values.shape}")
        self.canvas = Canvas()
        self.left = _MARGIN + 8 + max((text_width(row, _SIZE) for row in rows), default=0)
        self.slant = 0.72 * max((text_width(column, _SIZE) for column in columns), default=0)
        self.top = _MARGIN + 14 + self.slant
        self.width, self.height = _CELL * len(columns), _CELL * len(rows)
        self.canvas.box(self.left, self.top, self.width, self.height, "#f6f8fa")
        for i, row in enumerate(rows):
            self.canvas.text(self.left - 6, self.top + _CELL * i + 18, row, _SIZE, "end")
        for i, column in enumerate(columns):
            x, y = self.left + _CELL * (i + 0.5), self.top - 6
            self.canvas.text(x, y, column, _SIZE, "start", transform=f"rotate(-45 {x:.0f} {y:.0f})")

    def cell(
        self, row: int, column: int, fill: str, tip: str, text: str = "", ink: str = INK
    ) -> None:
        x, y = self.left + _CELL * column, self.top + _CELL * row
        self.canvas.box(x, y, _CELL, _CELL, fill, tip, stroke="#fff")
        if text:
            size = min(12, 34 // len(text))
            self.canvas.text(x + _CELL / 2, y + 17, text, size, fill=ink, pointer_events="none")

    def finish(self, row_title: str, column_title: str, description: str) -> Picture:
        middle = self.top + self.height / 2
        turn = f"rotate(-90 18 {middle:.0f})"
        self.canvas.text(18, middle, row_title, 12, fill=FAINT, transform=turn)
        self.canvas.text(self.left + self.width / 2, 18, column_title, 12, fill=FAINT)
        width = self.left + self.width + self.slant + 8
        return self.canvas.finish(width, self.top + self.height + 12, description)
