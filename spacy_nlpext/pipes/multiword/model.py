"""Which runs of tokens are one word: listed phrases, learned ones, numbers and addresses."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...core.arrays import Array, batches, offsets_of
from ...core.errors import LimitError
from ...core.record import Record
from ...core.storage import Stored
from .collocations import find_collocations, flatten
from .formats import read_phrases
from .matcher import PhraseMatcher
from .patterns import find_emails, find_numbers

MAX_PHRASE_LENGTH = 1000
#: Nothing is merged across this, so texts that are joined by it can be searched at once.
BREAK = "\n\n"
_BATCH_WORDS = 1 << 15


class Multiwords(Stored):
    """Phrases to merge. A model never changes: `extended` returns a new one.

    Args:
        listed: Phrases that are always merged.
        learned: Collocations with their scores, as `train` finds them.

    Example:
        >>> Multiwords(["heat pump"]).merge(["a", "heat", "pump"], "_")
        ['a', 'heat_pump']
    """

    kind = "multiword"

    def __init__(
        self, listed: Iterable[str] = (), learned: Mapping[str, float] | None = None
    ) -> None:
        if isinstance(listed, str):
            raise TypeError("expected a list of phrases, got a single string: put it in a list")
        self.listed = tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
        #: The collocations with their scores, best first.
        self.learned = dict(learned or {})
        if len(longest := max(self.listed, key=len, default="")) > MAX_PHRASE_LENGTH:
            raise LimitError(f"a phrase has over {MAX_PHRASE_LENGTH} characters: {longest[:40]!r}…")

    @classmethod
    def default(cls) -> Self:
        """Return the built-in English list: fixed expressions and place names."""
        return cls(read_phrases(Path(__file__).with_name("english.txt")))

    @classmethod
    def train(cls, sentences: Iterable[Sequence[str]], **settings: Any) -> Self:
        """Return a model of the collocations in a corpus.

        Args:
            sentences: The words of each sentence.
            **settings: ``threshold`` (the lowest normalized pointwise mutual information),
                ``min_count``, ``max_words`` and ``stop_words``.
        """
        return cls((), find_collocations(sentences, **settings))

    def extended(self, phrases: Iterable[str]) -> Self:
        """Return a model that lists these phrases too.

        Args:
            phrases: The phrases to add.
        """
        return type(self)([*type(self)(phrases).listed, *self.listed], self.learned)

    def find(
        self, text: str, starts: Array, ends: Array, *, numbers: bool = True, emails: bool = True
    ) -> list[tuple[int, int]]:
        """Return the ranges of tokens to merge, in order, given each token's characters (int64).

        Of two that overlap the longer wins, then a pattern, a listed phrase, the higher score.

        :meta private:
        """
        matches = self._matcher.find(text, starts, ends)
        patterns = find_numbers(text) if numbers else []
        if emails and "@" in text:
            patterns += find_emails(text)
        for start, end in patterns:
            first, last = int(starts.searchsorted(start)), int(ends.searchsorted(end))
            if first < last < len(ends) and starts[first] == start and ends[last] == end:
                matches.append((first, last + 1, -1))
        if not matches:
            return []
        taken, ranges = bytearray(len(starts)), []
        for first, after, _ in sorted(matches, key=lambda match: (match[0] - match[1], match[2])):
            # What was taken before is no shorter, so an overlap covers one of the two ends.
            if not (taken[first] or taken[after - 1]):
                taken[first:after] = b"\1" * (after - first)
                ranges.append((first, after))
        return sorted(ranges)

    def merge(self, words: Sequence[str], joiner: str = " ") -> list[str]:
        """Return the words, with those of each multiword joined.

        Args:
            words: A sentence's words.
            joiner: What to put between a multiword's parts.
        """
        return self.merge_many([words], joiner)[0]

    def merge_many(self, sentences: Iterable[Sequence[str]], joiner: str = " ") -> list[list[str]]:
        """Return `merge` of each list of words.

        Args:
            sentences: The words of each sentence.
            joiner: What to put between a multiword's parts.
        """
        merged: list[list[str]] = []
        for batch in batches(sentences, _BATCH_WORDS):
            words = flatten(batch, BREAK)
            bounds = offsets_of(words) + np.arange(len(words) + 1)
            ranges = self.find(" ".join(words), bounds[:-1], bounds[1:] - 1)
            joined, done, removed = [], 0, [0]
            for first, after in ranges:
                joined += words[done:first]
                joined.append(joiner.join(words[first:after]))
                done = after
                removed.append(removed[-1] + after - first - 1)
            joined += words[done:]
            starts = offsets_of(batch) + np.arange(len(batch) + 1)
            starts -= np.array(removed)[np.searchsorted([first for first, _ in ranges], starts)]
            merged += [joined[start : end - 1] for start, end in pairwise(starts.tolist())]
        return merged

    def to_record(self) -> Record:
        record = Record(arrays={"scores": np.array(list(self.learned.values()), np.float64)})
        record.add_strings("listed", self.listed)
        record.add_strings("learned", list(self.learned))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        learned = record.strings("learned")
        scores = record.array("scores", np.float64, (len(learned),), finite=True)
        return cls(record.strings("listed"), dict(zip(learned, scores.tolist(), strict=True)))

    @cached_property
    def _matcher(self) -> PhraseMatcher:
        return PhraseMatcher([*self.listed, *self.learned])
