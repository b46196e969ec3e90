"""Chinese text as a segmenter's words, with Simplified and Traditional forms made one."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Array, offsets_of, utf8
from ..text.characters import SPACE, character_kinds

if TYPE_CHECKING:
    from ..segmenter.model import Segmenter

# The segmenter folds punctuation to ASCII. A mark that is a word by itself gets its Chinese form.
_MARKS = np.arange(0x3010, dtype=np.uint32)
_MARKS[list(map(ord, ",!?:;()「」『』"))] = list(map(ord, "，！？：；（）“”‘’"))
_UTF8_STEPS = np.array([0, 0x80, 0x800, 0x10000])
_GAP_BETWEEN_LATIN = re.compile(r"(?<![a-z\d]) | (?![a-z\d])")


def split_segmented(
    segmenter: "Segmenter", texts: Sequence[str]
) -> tuple[Array, Array, Array, Array]:
    """Return the fields of `Tokens`. The data has a character for each one of the texts."""
    points, offsets = segmenter.characters.fold(texts)
    cuts = segmenter.boundaries_many(texts)
    edges = np.concatenate([offsets[:0], *cuts]) + np.repeat(
        offsets[:-1], np.diff(offsets_of(cuts))
    )
    starts, ends = edges[:-1], edges[1:]
    starts, ends = starts[starts < ends], ends[starts < ends]
    kinds = character_kinds()
    is_word = kinds[np.minimum(points[starts], len(kinds) - 1)] != SPACE
    starts, ends = starts[is_word], ends[is_word]
    _restore_marks(points, starts[ends - starts == 1])
    bytes_before = np.append(0, np.cumsum(_UTF8_STEPS.searchsorted(points, "right")))
    return (
        utf8(_text_of(points)),
        bytes_before[starts],
        bytes_before[ends],
        starts.searchsorted(offsets),
    )


def fold_word(segmenter: "Segmenter", word: str) -> str:
    """Return a word as `split_segmented` spells it."""
    points, _ = segmenter.characters.fold([word])
    _restore_marks(points, np.arange(int(len(word) == 1)))
    return _text_of(points)


def join_segmented(words: Sequence[str]) -> str:
    """Return the text of words, with a space only between Latin words or numbers."""
    return _GAP_BETWEEN_LATIN.sub("", " ".join(words))


def _restore_marks(points: Array, places: Array) -> None:
    places = places[points[places] < len(_MARKS)]
    points[places] = _MARKS[points[places]]


def _text_of(points: Array) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")
