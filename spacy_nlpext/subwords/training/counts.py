"""Counting words: all that training needs to know about a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from ...core.arrays import Array, batches, utf8_many
from ...core.cluster import map_shards
from ...core.errors import NlpextError
from ...core.progress import track
from ...core.record import Record
from ...core.storage import Stored
from ...core.strings import StringTable
from ..kernels.cache import MIN_LENGTH, PADDING, find_chunks
from ..kernels.cells import BOUNDARY, SYMBOL
from ..kernels.steps import FIRST, OPENING
from ..program import Program
from ..spec import Settings
from .recipes import blank_spec

_BATCH_CHARACTERS = 1 << 22
_SYMBOL_BYTES = 4


class WordCounts(Stored):
    """How often each word occurs, as an algorithm's normalisation and splitting see it.

    Counts of shards add up (``a + b``) to those of the whole corpus, and train the same model.
    """

    kind = "word-counts"

    def __init__(
        self, algorithm: str = "bpe", normalize: str | Sequence[str] = (), split: str | None = None
    ) -> None:
        self._settings = {"algorithm": algorithm, "normalize": normalize, "split": split}
        #: The settings that a model trained on these counts has.
        self.spec = blank_spec(algorithm, normalize, split)
        self._words = StringTable()  # each as the bytes of its symbols (uint32)
        self._counts = np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self._words)

    def update(self, texts: Iterable[str] | Mapping[str, int], threads: int = 1) -> Self:
        """Count a stream of texts, or texts that each occur a given number of times."""
        shards = (
            (batch, [texts[text] for text in batch] if isinstance(texts, Mapping) else None)
            for batch in batches(texts, _BATCH_CHARACTERS)
        )
        counted = map_shards(
            partial(_count, self.spec.normalizers, self.spec.splitters), shards, threads
        )
        for words in track(counted, "Counting words"):
            self._add(*words)
        return self

    def __iadd__(self, other: "WordCounts") -> Self:
        if not self.fits(other):
            raise NlpextError("word counts add up only if algorithm, normalize and split agree")
        data, offsets = other._words.packed()
        self._add(data, offsets[:-1], offsets[1:], other._counts[: len(other)])
        return self

    def __add__(self, other: "WordCounts") -> Self:
        total = type(self)(**self._settings)  # type: ignore[arg-type]
        total += self
        total += other
        return total

    def fits(self, other: "WordCounts") -> bool:
        """Say whether two counts see text in the same way."""
        return self.spec.to_record().meta == other.spec.to_record().meta

    def arrays(self) -> tuple[Array, Array, Array]:
        """Return the words' symbols (uint32), offsets and counts, in an order of their own."""
        words = self._words.byte_strings()
        order = sorted(range(len(words)), key=words.__getitem__)
        lengths = np.diff(self._words.packed()[1])[order] // _SYMBOL_BYTES
        symbols = np.frombuffer(bytearray().join(map(words.__getitem__, order)), np.uint32)
        return symbols, np.append(0, np.cumsum(lengths)), self._counts[order]

    def to_record(self) -> Record:
        symbols, offsets, counts = self.arrays()
        return Record(self._settings, {"symbols": symbols, "offsets": offsets, "counts": counts})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        self = cls(**record.meta)
        limit = 256 if self.spec.byte_level else BOUNDARY
        symbols = record.array("symbols", np.uint32, within=(0, limit))
        counts = record.array("counts", np.int64, within=(1, 1 << 62))
        offsets = record.offsets("offsets", len(symbols), len(counts)) * _SYMBOL_BYTES
        if not np.diff(offsets).all():
            raise ValueError("a word is empty")
        self._add(symbols.view(np.uint8), offsets[:-1], offsets[1:], counts)
        return self

    def _add(self, data: Array, starts: Array, ends: Array, counts: Array) -> None:
        ids = self._words.add(data, starts, ends)
        if len(self) > len(self._counts):
            self._counts = np.append(self._counts, np.zeros(len(self), np.int64))
        np.add.at(self._counts, ids, counts)


def _count(
    normalizers: list[Settings], splitters: list[Settings], shard: tuple[list[str], Any]
) -> tuple[Array, Array, Array, Array]:
    """Return a shard's words with their counts. Only distinct chunks are split into words."""
    texts, weights = shard
    text, offsets = utf8_many([*texts, "\0" * PADDING])
    edges = np.zeros(len(text) // 2 + len(texts) + 2 * MIN_LENGTH, np.int64)
    edges = edges[: 1 + find_chunks(text, offsets[:-1], edges[1:])]
    if weights is not None:
        if min(weights) < 1:
            raise NlpextError(f"a text's count must be at least 1, got {min(weights)}")
        weights = np.repeat(weights, np.diff(np.searchsorted(edges, offsets[:-1])))
    chunks = StringTable(len(edges) // 8, len(edges))
    counts = np.bincount(chunks.add(text, edges[:-1], edges[1:]), weights).astype(np.int64)

    data, offsets = chunks.packed()
    places = np.where(data[offsets[:-1]] == ord(" "), 0, FIRST | OPENING)
    cells, bounds = Program(normalizers, splitters).cells(data, offsets[:-1], offsets[1:], places)
    starts, ends = np.flatnonzero(np.diff(cells != BOUNDARY, prepend=False)).reshape(-1, 2).T
    counts = np.repeat(counts, np.diff(np.searchsorted(starts, bounds)))
    symbols = (cells & SYMBOL).astype(np.uint32)
    return symbols.view(np.uint8), starts * _SYMBOL_BYTES, ends * _SYMBOL_BYTES, counts
