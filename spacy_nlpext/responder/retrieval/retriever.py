"""A store of entries that can be searched, added to and removed from, with no training."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from threading import RLock
from typing import Self

import numpy as np

from ...core.arrays import Array
from ...core.errors import DataError, NlpextError
from ...core.paths import PathLike
from ...core.record import Record
from ...layers.choice import choose_vectors
from ...layers.encoder import Encoder
from ...subwords.vectors import StaticVectors
from ...text.index import TfidfIndex
from ..entries import Entry, Question
from .judging import Found as Found
from .judging import Passage as Passage
from .judging import ask_without_answers, calibrate, familiarity, judge
from .scoring import Scorer
from .words import WordIndex

# The threshold is measured again once this share of the entries has changed.
_STALE_SHARE = 0.1


class Retriever:
    """Entries with their sparse index, static vectors and, optionally, an encoder's vectors."""

    def __init__(self, static: StaticVectors, encoder: Encoder | None = None) -> None:
        self.static, self.encoder = static, encoder
        self.entries: tuple[Entry, ...] = ()
        self._sparse = TfidfIndex()
        self._encoded = np.empty((0, encoder.width if encoder else 0), np.float32)
        self._n_numbered = self._n_changed = 0
        self._threshold: float | None = None
        self._words: WordIndex | None = None
        self._scorer: Scorer | None = None
        #: Held while searching or changing the entries.
        self.lock = RLock()

    @classmethod
    def empty(cls, encoder: PathLike | None = None, lang: str = "en", n_entries: int = 0) -> Self:
        """Make a store with the bundled vectors, and the encoder if `choose_vectors` picks one."""
        chosen = choose_vectors(encoder, lang, n_entries)
        if isinstance(chosen, StaticVectors):
            return cls(chosen)
        return cls(StaticVectors.default(), chosen)

    @property
    def scorer(self) -> Scorer:
        """The current entries, indexed. The first use after a change weighs their words again."""
        with self.lock:
            if self._scorer is None:
                keys = [entry.key for entry in self.entries]
                self._words = WordIndex(keys, self.static, self._words)
                parts = self._sparse, self._words, self.encoder, self._encoded
                self._scorer = Scorer(self.entries, *parts)
            return self._scorer

    @property
    def threshold(self) -> float:
        """The confidence from which a stored answer is given, set from the entries themselves."""
        with self.lock:
            if self._threshold is None or self._n_changed > _STALE_SHARE * len(self.entries):
                self._threshold, self._n_changed = calibrate(self.scorer), 0
            return self._threshold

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
            keys = [entry.key for entry in added]
            vectors = self.encoder.embed_many(keys) if self.encoder else np.empty((len(keys), 0))
            self._sparse.add(keys)
            self._change((*self.entries, *added), np.vstack([self._encoded, vectors], dtype="f4"))
        return ids

    def remove(self, ids: Iterable[str]) -> list[Entry]:
        """Delete every entry that has one of these ids, and return them."""
        unwanted = set(map(str, ids))
        with self.lock:
            if unknown := unwanted - {entry.id for entry in self.entries}:
                raise NlpextError(f"there is no entry with the id {min(unknown)!r}")
            kept = np.array([entry.id not in unwanted for entry in self.entries], bool)
            removed = list(compress(self.entries, ~kept))
            self._sparse.remove(np.flatnonzero(~kept))
            self._change(tuple(compress(self.entries, kept)), self._encoded[kept])
        return removed

    def search_many(self, questions: Sequence[Question], n_best: int = 5) -> list[Found]:
        """Rank the stored answers for each question, and give the best if it is sure enough."""
        with self.lock:
            scorer, limit = self.scorer, self.threshold
            queries = scorer.queries([question.text for question in questions])
            return [
                judge(scorer, question, query, n_best, limit)
                for question, query in zip(questions, queries, strict=True)
            ]

    def familiarity_without(self, entries: Sequence[Entry]) -> list[float]:
        """Return how familiar each stored question is, among those with other answers."""
        with self.lock:
            row_of = {(entry.key, entry.answer): row for row, entry in enumerate(self.entries)}
            rows = np.array([row_of[entry.key, entry.answer] for entry in entries])
            asked = ask_without_answers(self.scorer, rows)
            return [familiarity(self.scorer, query, matches) for query, matches in asked]

    def to_record(self) -> Record:
        """Return the entries, their indexes and the vectors in use."""
        with self.lock:
            meta = {"threshold": self.threshold, "counts": [self._n_numbered, self._n_changed]}
            record = Record(meta, {"encoded": self._encoded})
            rows = [[e.question, e.answer, e.id, e.meta, e.history] for e in self.entries]
            record.add_strings("entries", [json.dumps(rows, ensure_ascii=False)])
            record.add_part("sparse", self._sparse.to_record())
        record.add_part("static", self.static.to_record())
        if self.encoder is not None:
            record.add_part("encoder", self.encoder.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        has_encoder = "encoder" in record.meta
        encoder = Encoder.from_record(record.part("encoder")) if has_encoder else None
        self = cls(StaticVectors.from_record(record.part("static")), encoder)
        rows = json.loads(record.strings("entries")[0])
        self.entries = tuple(
            Entry(q, a, id_, meta, tuple(turns)) for q, a, id_, meta, turns in rows
        )
        self._sparse = TfidfIndex.from_record(record.part("sparse"))
        if len(self._sparse) != len(rows):
            raise ValueError("the index does not fit the entries")
        shape = (len(rows), self._encoded.shape[1])
        self._encoded = record.array("encoded", np.float32, shape, finite=True)
        self._threshold = float(record.meta["threshold"])
        if not np.isfinite(self._threshold):
            raise ValueError("the threshold is not finite")
        self._n_numbered, self._n_changed = map(int, record.meta["counts"])
        return self

    def _number(self, taken: set[str]) -> str:
        self._n_numbered += 1
        while str(self._n_numbered) in taken:
            self._n_numbered += 1
        return str(self._n_numbered)

    def _change(self, entries: tuple[Entry, ...], encoded: Array) -> None:
        self._n_changed += abs(len(entries) - len(self.entries))
        self.entries, self._encoded, self._scorer = entries, encoded, None
