"""Text as rows of boxes: subword pieces, and surprisal."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from ..formats.canvas import FAINT, RULE, Canvas, Picture, check_size, shade, text_width

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from ..subwords.model import SubwordModel

_MARGIN, _ROW, _BOX = 12, 54, 28
_TINTS = ["#dbeafe", "#dcfce7", "#fef3c7", "#fae8ff", "#ffe4e6"]
_SPACES = str.maketrans(" \n\t", "␣↵⇥")
_ORANGE = (245, 124, 0)
# A word as unlikely as one in a million gets the full colour.
_FULL_BITS = 20


def readable_pieces(ids: Sequence[int], model: "SubwordModel") -> list[str]:
    """Return what each piece stands for, with spaces shown.

    A character whose bytes lie in two pieces is in both, as ``大(1/2)`` and ``大(2/2)``.
    """
    spellings = [model.piece_bytes[i] for i in ids]
    owners = (number for number, spelling in enumerate(spellings) for _ in spelling)
    pieces = [""] * len(ids)
    for character in b"".join(spellings).decode("utf-8", "surrogateescape"):
        shared = sorted(set(islice(owners, len(character.encode("utf-8", "surrogateescape")))))
        for part, number in enumerate(shared, 1):
            pieces[number] += character + f"({part}/{len(shared)})" * (len(shared) > 1)
    return [piece.translate(_SPACES) for piece in pieces]


def draw_subwords(text: str, model: "SubwordModel | None" = None, width: int = 720) -> Picture:
    """Draw a text's pieces, each over its id. The bundled vocabulary is the default."""
    from ..subwords.model import SubwordModel

    model = SubwordModel.default() if model is None else model
    ids = model.encode(text)
    pieces = readable_pieces(ids, model)
    fills = [_TINTS[i % len(_TINTS)] for i in range(len(pieces))]
    return _draw_boxes(pieces, list(map(str, ids)), fills, width, "Subword pieces")


def draw_surprisal(text: "Doc | Span", width: int = 720) -> Picture:
    """Draw the tokens, each over its surprisal in bits, and darker the more surprising."""
    tokens = [token for token in text if not token.is_space]
    words, bits = [token.text for token in tokens], [token._.surprisal for token in tokens]
    captions = [f"{value:.1f}" if math.isfinite(value) else "∞" for value in bits]
    fills = [shade(value / _FULL_BITS, _ORANGE) for value in bits]
    return _draw_boxes(words, captions, fills, width, "Surprisal in bits")


def _draw_boxes(
    texts: Sequence[str],
    captions: Sequence[str],
    fills: Sequence[str],
    width: int,
    description: str,
) -> Picture:
    check_size(len(texts))
    canvas = Canvas()
    x = y = right = float(_MARGIN)
    for text, caption, fill in zip(texts, captions, fills, strict=True):
        size = max(text_width(text, 15), text_width(caption, 11)) + 10
        if x > _MARGIN and x + size > width - _MARGIN:
            x, y = _MARGIN, y + _ROW
        canvas.box(x, y, size, _BOX, fill, rx=4, stroke=RULE, stroke_width=0.5)
        canvas.text(x + size / 2, y + 19, text, 15)
        canvas.text(x + size / 2, y + _BOX + 14, caption, 11, fill=FAINT)
        x += size + 3
        right = max(right, x)
    return canvas.finish(right + _MARGIN, y + _ROW, description)
