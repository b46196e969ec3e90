"""Counting words, choosing the vocabulary, and laying sentences out as ids."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, utf8_many
from ..core.kernel import kernel
from ..core.strings import StringTable
from .tokenizers import Tokens

MARKERS = ("<unk>", "<s>", "</s>")
UNK, BOS, EOS = range(len(MARKERS))


@kernel(_nrt=False)
def _mark(
    words: Array, firsts: Array, markers: tuple[int, int], bos: bool, eos: bool, ids: Array
) -> None:
    n_ids = 0
    for sentence in range(len(firsts) - 1):
        start = n_ids
        ids[n_ids] = markers[0]
        n_ids += bos
        for i in range(firsts[sentence], firsts[sentence + 1]):
            ids[np.uint64(n_ids)] = max(words[np.uint64(i)], UNK)
            n_ids += 1
        ids[n_ids] = markers[1]
        n_ids += eos
        ids[start] = ~ids[start]


def ids_to_score(
    words: Array, firsts: Array, bos: bool, eos: bool, markers: tuple[int, int] = (BOS, EOS)
) -> tuple[Array, Array]:
    """Return ids with their markers, as `scoring` takes them, and each sentence's offset.

    `words` are the ids (int32) of `Tokens` with these `firsts`; below 0, unknown.
    """
    bounds = firsts + np.arange(len(firsts)) * (bos + eos)
    ids = np.empty(bounds[-1] + 1, np.int32)
    _mark(words, firsts, markers, bos, eos, ids)
    return ids[:-1], bounds


def are_utf8(table: StringTable) -> bool:
    """Say whether each word is UTF-8 by itself. Lone surrogates pass."""
    text, offsets = table.packed()
    try:
        str(text.data, "utf-8", "surrogatepass")
    except UnicodeError:
        return False
    return not (text.take(offsets[: offsets.searchsorted(len(text))]) >> 6 == 0b10).any()


def rename_words(table: StringTable, names: dict[str, str]) -> StringTable:
    """Return a table with the same ids and some words renamed, where their new name is free."""
    present = {
        old: new
        for old, new in names.items()
        if (table.find_strings([old, new]) >= 0).tolist() == [True, False]
    }
    if not present:
        return table
    return StringTable.from_strings([present.get(word, word) for word in table.strings()])


@kernel(_nrt=False)
def _mark_and_count(
    words: Array, firsts: Array, keep_blank: bool, ids: Array, counts: Array
) -> int:
    n_ids = 0
    for sentence in range(len(firsts) - 1):
        start = n_ids
        ids[start] = BOS
        n_ids += 1
        for i in range(firsts[sentence], firsts[sentence + 1]):
            ids[n_ids] = words[i]
            n_ids += (words[i] != BOS) & (words[i] != EOS)
        ids[n_ids] = EOS
        n_ids = n_ids + 1 if keep_blank or n_ids > start + 1 else start
    for i in range(n_ids):
        counts[ids[i]] += 1
    return n_ids


@dataclass(frozen=True)
class Vocabulary:
    """A model's words: the markers, then the rest from the most frequent down."""

    table: StringTable
    #: For each id, the word's rank by first occurrence in the corpus (int64).
    arrival: Array
    #: The corpus's length, markers included.
    n_tokens: int

    def ids_of(self, other: StringTable) -> Array:
        """Return the id here (uint32) of each string of another table, `UNK` if it has none."""
        data, offsets = other.packed()
        return np.maximum(self.table.find(data, offsets[:-1], offsets[1:]), UNK).astype(np.uint32)


class WordCounts:
    """How often each word occurs in a corpus or a shard, in order of first occurrence."""

    def __init__(self) -> None:
        self.table = StringTable.from_strings(MARKERS)
        self._counts = np.zeros(len(self.table), np.int64)

    def add(self, tokens: Tokens, keep_blank: bool) -> Array:
        """Count sentences, and return their ids in `table` (uint32), each between its markers.

        ``<s>`` and ``</s>`` in the text are skipped: the ends of a line are what marks a sentence.
        """
        words = self._intern(tokens.data, tokens.starts, tokens.ends)
        ids = np.empty(len(words) + 2 * len(tokens.firsts), np.uint32)
        return ids[: _mark_and_count(words, tokens.firsts, keep_blank, ids, self._counts)]

    def merge(self, later: "WordCounts") -> Array:
        """Add the next shard's counts, and return the id here (uint32) of each of its words."""
        data, offsets = later.table.packed()
        ids = self._intern(data, offsets[:-1], offsets[1:])
        self._counts[ids] += later._counts[: len(ids)]
        return ids.view(np.uint32)

    def choose(self, limit: int | None = None, words: Iterable[str] | None = None) -> Vocabulary:
        """Return the vocabulary: all that was seen or exactly `words`, and at most `limit`."""
        chosen = np.arange(len(self.table))
        if words is not None:
            data, offsets = utf8_many([*MARKERS, *words])
            chosen = np.unique(self._intern(data, offsets[:-1], offsets[1:]))
        rest = chosen[len(MARKERS) :]
        rest = rest[np.argsort(-self._counts[rest], kind="stable")][:limit]
        arrival = np.concatenate([chosen[: len(MARKERS)], rest]).astype(np.int64)
        data, offsets = self.table.packed()
        table = StringTable(len(arrival), len(data))
        table.add(data, offsets[arrival], offsets[arrival + 1])
        return Vocabulary(table, arrival, int(self._counts.sum()))

    def _intern(self, data: Array, starts: Array, ends: Array) -> Array:
        ids = self.table.add(data, starts, ends)
        if len(self.table) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(self.table)))
        return ids
