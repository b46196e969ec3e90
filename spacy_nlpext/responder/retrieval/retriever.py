"""A store of entries that can be searched, added to and removed from, with no training."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from threading import RLock
from typing import Self

import numpy as np

from ...core.errors import DataError, NlpextError
from ...core.paths import PathLike
from ...core.record import Record
from ...layers.choice import choose_vectors
from ...layers.encoder import Encoder
from ...subwords.vectors import StaticVectors
from ..decision import Candidate
from ..entries import Entry, Question
from .index import PairIndex
from .ranking import measure_offset, rank
from .search import Searcher
from .weights import Weights

# The offset is measured again once this share of the entries has changed.
_STALE_SHARE = 0.1


class Retriever:
    """Holds all entries, and finds the pairs whose question is the one asked."""

    def __init__(self, encoder: Encoder | None = None, weights: Weights | None = None) -> None:
        self.encoder, self.weights = encoder, weights or Weights.bundled(encoder is not None)
        self.entries: tuple[Entry, ...] = ()
        self._index = PairIndex(encoder)
        self._searcher: Searcher | None = None
        self._offset: float | None = None
        self._n_numbered = self._n_changed = 0
        #: From a file of before release 0.3, the default threshold on that release's scale.
        self.old_threshold: float | None = None
        #: Held while searching or changing the entries.
        self.lock = RLock()

    @classmethod
    def empty(cls, encoder: PathLike | None = None, lang: str = "en", n_pairs: int = 0) -> Self:
        """Make a store, with an encoder if `choose_vectors` picks one for so many pairs."""
        chosen = choose_vectors(encoder, lang, n_pairs)
        return cls(chosen if isinstance(chosen, Encoder) else None)

    @property
    def static(self) -> StaticVectors:
        """The static vectors that the store was built with."""
        return self.weights.static

    def add(
        self, entries: Sequence[Entry], parts: Callable[[Entry], Iterable[Entry]] | None = None
    ) -> list[str]:
        """Store entries, or the `parts` of each, and return their ids. Several may share one."""
        try:
            metas = json.loads(json.dumps([entry.meta for entry in entries]))
        except (TypeError, ValueError) as error:
            raise DataError(f"an entry's meta must hold JSON values: {error}") from None
        with self.lock:
            taken = {str(entry.id) for entry in (*self.entries, *entries) if entry.id is not None}
            added = [
                replace(e, id=self._number(taken) if e.id is None else str(e.id), meta=meta)
                for e, meta in zip(entries, metas, strict=True)
            ]
            ids = [str(entry.id) for entry in added]
            if parts is not None:
                added = [part for entry in added for part in parts(entry)]
            self._index.add(_pairs(added))
            self._change((*self.entries, *added))
        return ids

    def remove(self, ids: Iterable[str]) -> list[Entry]:
        """Delete every entry that has one of these ids, and return them."""
        unwanted = set(map(str, ids))
        with self.lock:
            if unknown := unwanted - {entry.id for entry in self.entries}:
                raise NlpextError(f"there is no entry with the id {min(unknown)!r}")
            kept = np.array([entry.id not in unwanted for entry in self.entries], bool)
            removed = list(compress(self.entries, ~kept))
            self._index.keep(np.array([e.id not in unwanted for e in self._index.pairs], bool))
            self._change(tuple(compress(self.entries, kept)))
        return removed

    def search_many(self, questions: Sequence[Question], n_best: int = 5) -> list[list[Candidate]]:
        """Return the stored answers that are likeliest for each question, best first."""
        with self.lock:
            if not self._index.pairs:
                return [[] for _ in questions]
            searcher, offset = self._current_searcher(), self._current_offset()
            return rank(searcher, self.weights.ranker, questions, n_best, offset)

    def to_record(self) -> Record:
        """Return the entries, their index, the weights and any encoder."""
        with self.lock:
            offset = self._current_offset() if self._index.pairs else 0.0
            record = Record({"offset": offset, "counts": [self._n_numbered, self._n_changed]})
            rows = [[e.question, e.answer, e.id, e.meta, e.history] for e in self.entries]
            record.add_strings("entries", [json.dumps(rows, ensure_ascii=False)])
            record.add_part("index", self._index.to_record())
        record.add_part("weights", self.weights.to_record())
        if self.encoder is not None:
            record.add_part("encoder", self.encoder.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`. The entries of a file from before release 0.3 are indexed afresh."""
        encoder = weights = None
        if "encoder" in record.meta:
            encoder = Encoder.from_record(record.part("encoder"))
        if "weights" in record.meta:
            weights = Weights.from_record(record.part("weights"), encoder is not None)
        self = cls(encoder, weights)
        rows = json.loads(record.strings("entries")[0])
        self.entries = tuple(
            Entry(q, a, id_, meta, tuple(turns)) for q, a, id_, meta, turns in rows
        )
        self._n_numbered, self._n_changed = map(int, record.meta["counts"])
        pairs = _pairs(self.entries)
        if "index" not in record.meta:
            self._index.add(pairs)
            self.old_threshold = float(record.meta["threshold"])
            if not np.isfinite(self.old_threshold):
                raise ValueError("the threshold is not finite")
            return self
        self._index = PairIndex.from_record(record.part("index"), pairs, self.encoder)
        self._offset = float(record.meta["offset"])
        if not np.isfinite(self._offset):
            raise ValueError("the offset is not finite")
        return self

    def _current_searcher(self) -> Searcher:
        if self._searcher is None:
            self._searcher = Searcher(self._index, self.static, self.weights.specificity)
        return self._searcher

    def _current_offset(self) -> float:
        if self._offset is None or self._n_changed > _STALE_SHARE * len(self.entries):
            self._offset = measure_offset(self._current_searcher(), self.weights.ranker)
            self._n_changed = 0
        return self._offset

    def _number(self, taken: set[str]) -> str:
        self._n_numbered += 1
        while str(self._n_numbered) in taken:
            self._n_numbered += 1
        return str(self._n_numbered)

    def _change(self, entries: tuple[Entry, ...]) -> None:
        self._n_changed += abs(len(entries) - len(self.entries))
        self.entries, self._searcher = entries, None


def _pairs(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.question is not None]
