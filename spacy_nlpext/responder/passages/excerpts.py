"""The parts of retrieved passages that could be the answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from ...text.sentences import sentence_starts, split_sentences
from ..entries import Entry
from .index import PassageIndex

MAX_SNIPPET_LENGTH = 450
_HAS_STRUCTURE = regex.compile(r"(?m)^(?:```|- |1\. |.* \| )")


class Excerpt(NamedTuple):
    """Characters ``start:end`` of a passage."""

    entry: Entry
    start: int
    end: int

    @property
    def text(self) -> str:
        """The characters themselves."""
        return self.entry.answer[self.start : self.end]

    @property
    def has_structure(self) -> bool:
        """Whether it has a list, a table or a code block."""
        return bool(_HAS_STRUCTURE.search(self.text))


def excerpts_of(entry: Entry, n_sentences: int | None) -> Iterator[Excerpt]:
    """Yield each run of so many sentences. A passage with a list, table or code stays whole."""
    text = entry.answer
    if n_sentences is None or _HAS_STRUCTURE.search(text):
        yield Excerpt(entry, 0, len(text))
        return
    bounds = [0, *sentence_starts(text)[1:], len(text)]
    for first in range(max(len(bounds) - n_sentences, 1)):
        start, end = bounds[first], bounds[min(first + n_sentences, len(bounds) - 1)]
        yield Excerpt(entry, start, start + len(text[start:end].rstrip()))


def snippet(question: str, text: str, index: PassageIndex) -> str:
    """Shorten a long text to its lines and sentences that have most of the question's terms."""
    if len(text) <= MAX_SNIPPET_LENGTH:
        return text
    lines = [line for line in text.split("\n") if not line.startswith("```")]
    parts = [part for line in lines for part in split_sentences(line)]
    asked = set(index.analyzer.terms(question))
    scores = [index.idf(sorted(asked.intersection(index.analyzer.terms(p)))).sum() for p in parts]
    order = np.argsort(np.negative(scores), kind="stable")
    n_kept = np.searchsorted(np.cumsum([len(parts[i]) for i in order]), MAX_SNIPPET_LENGTH)
    return " ".join(parts[i] for i in sorted(order[: max(n_kept, 1)]))
