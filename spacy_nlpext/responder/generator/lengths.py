"""What the training pairs show about outputs: their length, and how much they repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import regex

from ...core.arrays import Array
from ...text.sentences import sentence_starts
from ...text.word_patterns import NOT_SPACE, word_pattern
from .checks import check_number

_WORD = word_pattern(letters=NOT_SPACE)
_MAX_WORD_LENGTH = 40
_MAX_BLOCKED_RUN_LENGTH = 12
_MAX_REPEATING_SHARE = 0.005


@dataclass(frozen=True)
class LengthModel:
    """Lengths count pieces, but `longest_source` counts characters."""

    longest_source: int
    longest_target: int
    #: The shortest run of pieces that the targets hardly ever repeat.
    no_repeat: int
    #: Target pieces per source piece if one length follows the other, as in translation; else 0.
    growth: float

    def __post_init__(self) -> None:
        for name in ("longest_source", "longest_target", "no_repeat"):
            check_number(name, getattr(self, name))
        check_number("growth", self.growth, whole=False)

    @classmethod
    def fit(cls, texts: Sequence[str], sources: Sequence[Array], targets: Sequence[Array]) -> Self:
        """Measure the source texts, and the pieces of both sides."""
        lengths = np.array([[len(pieces) for pieces in side] for side in (sources, targets)])
        follows = len(texts) >= 20 and lengths.std(1).all() and np.corrcoef(lengths)[0, 1] > 0.75
        sample = [target.tolist() for target in targets[:: len(targets) // 2000 + 1]]
        size = 3
        while size < _MAX_BLOCKED_RUN_LENGTH:
            if np.mean([_has_repeat(target, size) for target in sample]) <= _MAX_REPEATING_SHARE:
                break
            size += 1
        growth = float(lengths[1].sum() / lengths[0].sum()) if follows else 0.0
        return cls(max(map(len, texts)), int(lengths[1].max()), size, growth)

    def limit(self, n_pieces: int) -> int:
        """Return the most pieces worth writing for a source of this length."""
        if self.growth:
            return int(2 * self.growth * n_pieces) + 12
        return self.longest_target + n_pieces + 12

    def parts(self, text: str) -> list[str]:
        """Split a text that is longer than any in training, if outputs follow their sources.

        The network would stop at the length that it is used to, and leave the rest out.
        """
        if len(text) <= self.longest_source or not self.growth or regex.search(r"\w\[.*\]", text):
            return [text]
        starts = [0, *sentence_starts(text)[1:], len(text)]
        sentences = (text[start:end] for start, end in pairwise(starts))
        return [part for sentence in sentences for part in self._clauses(sentence.strip()) if part]

    def _clauses(self, sentence: str) -> Iterator[str]:
        if len(sentence) <= self.longest_source:
            yield sentence
            return
        part = ""
        for word in _spaced_words(sentence):
            part += word
            room = self.longest_source // (5 if word[-1] in ".,;:!?，；。" else 2)
            if len(part) >= room or word.strip() in (".", "!", "?"):
                yield part.strip()
                part = ""
        yield part.strip()


def _spaced_words(text: str) -> list[str]:
    """Return each word with the whitespace before it. A very long word comes in parts."""
    ends = [
        min(start + _MAX_WORD_LENGTH, word.end())
        for word in _WORD.finditer(text)
        for start in range(word.start(), word.end(), _MAX_WORD_LENGTH)
    ]
    return [text[start:end] for start, end in pairwise([0, *ends])]


def _has_repeat(pieces: list[int], size: int) -> bool:
    runs = list(zip(*(pieces[start:] for start in range(size)), strict=False))
    return len(set(runs)) < len(runs)
