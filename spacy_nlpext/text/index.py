"""An inverted index: the TF-IDF cosine of a query with every entry."""

from collections.abc import Iterable, Sequence
from threading import RLock
from typing import Any, NamedTuple, Self

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.keytable import KeyTable
from ..core.record import Record
from ..core.storage import Stored
from .terms import TermCounts
from .tfidf import Rows, Tfidf, TfidfSettings


class _Postings(NamedTuple):
    tfidf: Tfidf
    #: A row for each term, with a column for each entry. Its weights hold no IDF, so they stay
    #: right when other entries come and go.
    by_term: Rows
    #: What gives each entry's words, and its characters, their norm (float32, 2 × entries).
    scales: Array


class TfidfIndex(Stored):
    """Entries by position, as in a list. The settings are those of `TfidfSettings`.

    Scores always equal those of an index built afresh from the current entries: the first query
    after a change measures every entry's norm again, in one pass over the index.
    """

    kind = "index"

    def __init__(self, texts: Iterable[str] = (), **settings: Any) -> None:
        self.settings = TfidfSettings(**settings)
        self._table = KeyTable()
        #: The counts of every entry, and of the last ones, which `_by_term` does not hold yet.
        self._parts: list[Rows] = []
        self._waiting: list[Rows] = []
        self._by_term = Rows.stack([])
        self._size = 0
        self._postings: _Postings | None = None
        self._lock = RLock()
        self.add(texts)

    def __len__(self) -> int:
        return self._size

    @property
    def tfidf(self) -> Tfidf:
        """The terms of the current entries, with their weights."""
        return self._current().tfidf

    def vocabulary(self) -> Tfidf:
        """Return `tfidf` without the cost of getting ready for queries. It is not kept current."""
        with self._lock:
            return self._fit(self._counts())

    def add(self, texts: Iterable[str]) -> None:
        """Append entries."""
        self.add_counts(self.settings.count_batches(texts))

    def add_counts(self, batches: Iterable[TermCounts]) -> None:
        """Append entries whose terms are counted already, by any tokenizer."""
        with self._lock:
            if self._postings is not None:  # queries in other threads still read the old table
                self._table, self._postings = self._table.copy(), None
            added = [
                Rows(terms.counts.copy(), self._table.add(terms.keys), terms.offsets)
                for terms in batches
            ]
            self._parts += added
            self._waiting += added
            self._size += sum(len(part.indptr) - 1 for part in added)

    def remove(self, positions: Sequence[int] | Array) -> None:
        """Delete entries, and the terms that only they had. Later entries move up."""
        with self._lock:
            kept = np.ones(self._size, bool)
            kept[list(positions)] = False
            if kept.all():
                return
            counts, by_term = self._counts(), self._post()
            gone = counts.indices[np.repeat(~kept, np.diff(counts.indptr))]
            used = np.diff(by_term.indptr) > np.bincount(gone, minlength=len(self._table))
            self._table = KeyTable(self._table.keys[used])
            self._parts, self._by_term = [_only(counts, kept, used)], _only(by_term, used, kept)
            self._size, self._postings = int(kept.sum()), None

    def scores(self, text: str) -> Array:
        """Return a text's cosine with each entry (float32)."""
        return self.scores_many([text])[0]

    def scores_many(self, texts: Iterable[str]) -> Array:
        """Return the cosines as float32 ``[texts, entries]``."""
        return self.scores_of_counts(self.settings.count_batches(texts))

    def scores_of_counts(self, batches: Iterable[TermCounts]) -> Array:
        """Return `scores_many` of texts whose terms are counted already."""
        tfidf, by_term, scales = self._current()
        rows = Rows.stack([tfidf.weigh(terms) for terms in batches])
        return _products(*rows, *by_term, tfidf.table.keys, tfidf.idf, scales)

    def search(self, text: str, k: int = 10) -> list[tuple[int, float]]:
        """Return the position and cosine of the `k` nearest entries that share a term."""
        scores = self.scores(text)
        return [(i, float(scores[i])) for i in top_k(scores, k).tolist() if scores[i] > 0]

    def to_record(self) -> Record:
        with self._lock:
            counts = self._counts()
            record = Record(arrays=counts._asdict())
            record.add_part("tfidf", self._fit(counts).to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        tfidf = Tfidf.from_record(record.part("tfidf"))
        columns = record.array("indices", np.int32, within=(0, len(tfidf)))
        counts = record.array("data", np.int32, columns.shape, within=(1, 2**31))
        index = cls()
        index.settings, index._table, index._size = tfidf.settings, tfidf.table, tfidf.n_texts
        index._parts = [Rows(counts, columns, record.offsets("indptr", len(counts), len(index)))]
        index._waiting = index._parts.copy()
        return index

    def _counts(self) -> Rows:
        self._parts = [Rows.stack(self._parts, np.int32)]
        return self._parts[0]

    def _fit(self, counts: Rows) -> Tfidf:
        df = np.bincount(counts.indices, minlength=len(self._table)).astype(np.int32)
        return Tfidf(self.settings, self._table, df, self._size)

    def _current(self) -> _Postings:
        if (postings := self._postings) is not None:
            return postings
        with self._lock:
            if self._postings is None:
                by_term = self._post()
                df = np.diff(by_term.indptr).astype(np.int32)
                tfidf = Tfidf(self.settings, self._table, df, self._size)
                squares = _squares(*by_term, self._table.keys, tfidf.idf, self._size)
                shares = np.array([[1 - tfidf.char_share], [tfidf.char_share]])
                scales = np.sqrt(shares / np.where(squares, squares, 1)).astype(np.float32)
                self._postings = _Postings(tfidf, by_term, scales)
            return self._postings

    def _post(self) -> Rows:
        """Move the waiting entries into `_by_term`, and return it."""
        # An `add` that failed may have left new terms, and no entry.
        if self._waiting or len(self._by_term.indptr) <= len(self._table):
            keys, df = self._table.keys, np.zeros(len(self._table), np.int64)
            without_idf = Tfidf(self.settings, self._table, np.zeros(len(keys), np.int32), 0)
            df[: len(self._by_term.indptr) - 1] = np.diff(self._by_term.indptr)
            # Batch by batch: joining them first would take several times the postings' memory.
            for counts in self._waiting:
                np.add.at(df, counts.indices, 1)
            starts = np.append(0, np.cumsum(df))
            weights, entries, filled = _spread(*self._by_term, starts)
            first = self._size - sum(len(counts.indptr) - 1 for counts in self._waiting)
            for counts in self._waiting:
                rows = without_idf.weigh_columns(counts, keys[counts.indices])
                _fill(weights, entries, filled, *rows, first)
                first += len(counts.indptr) - 1
            self._by_term, self._waiting = Rows(weights, entries, starts), []
        return self._by_term


def top_k(scores: Array, k: int) -> Array:
    """Return the positions of the `k` highest scores, best first; of equals, the earliest."""
    if not 0 < k < len(scores):
        return np.argsort(-scores, kind="stable")[: max(k, 0)]
    threshold = np.partition(scores, -k)[-k]
    best = np.flatnonzero(scores >= threshold)
    return best[np.argsort(-scores[best], kind="stable")[:k]]


def _only(matrix: Rows, rows: Array, columns: Array) -> Rows:
    """Return the rows and columns that are marked, numbered anew."""
    numbers = np.where(columns, np.cumsum(columns) - 1, -1).astype(np.int32)
    data, *rest = _filter(matrix.data.view(np.int32), matrix.indices, matrix.indptr, rows, numbers)
    return Rows(data.view(matrix.data.dtype), *rest)


@kernel
def _filter(
    data: Array, columns: Array, offsets: Array, kept: Array, numbers: Array
) -> tuple[Array, Array, Array]:
    values, indices = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
    indptr = np.zeros(len(offsets), np.int64)
    n_rows = size = 0
    for row in range(len(kept)):
        if kept[row]:
            for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                number = numbers[np.uint32(columns[i])]
                values[np.uint64(size)], indices[np.uint64(size)] = data[i], number
                size += number >= 0
            n_rows += 1
            indptr[n_rows] = size
    return values[:size], indices[:size], indptr[: n_rows + 1]


@kernel
def _spread(
    old_weights: Array, old_entries: Array, old_starts: Array, starts: Array
) -> tuple[Array, Array, Array]:
    """Return the weights and entries by term with room for more, and where each term's room is."""
    weights, entries = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
    filled = starts.copy()
    for term in range(len(old_starts) - 1):
        old, new = np.uint64(old_starts[term]), np.uint64(starts[term])
        filled[term] += old_starts[term + 1] - old_starts[term]
        for i in range(np.uint64(old_starts[term + 1]) - old):
            weights[new + i], entries[new + i] = old_weights[old + i], old_entries[old + i]
    return weights, entries, filled


@kernel
def _fill(
    weights: Array,
    entries: Array,
    filled: Array,
    data: Array,
    terms: Array,
    offsets: Array,
    first: int,
) -> None:
    """Post some rows as the entries from `first` on."""
    for row in range(len(offsets) - 1):
        for i in range(offsets[row], offsets[row + 1]):
            place = filled[terms[i]]
            weights[place], entries[place] = data[i], first + row
            filled[terms[i]] += 1


@kernel
def _squares(
    weights: Array, entries: Array, starts: Array, keys: Array, idf: Array, n_entries: int
) -> Array:
    """Return the squared norm of each entry's words, and of its characters."""
    squares = np.zeros((2, n_entries))
    for term in range(len(starts) - 1):
        sums, factor = squares[keys[term] & np.uint64(1)], np.float64(idf[term])
        for j in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            sums[np.uint32(entries[j])] += (factor * weights[j]) ** 2
    return squares


@kernel
def _products(
    data: Array,
    terms: Array,
    offsets: Array,
    weights: Array,
    entries: Array,
    starts: Array,
    keys: Array,
    idf: Array,
    scales: Array,
) -> Array:
    out = np.zeros((len(offsets) - 1, scales.shape[1]), np.float32)
    of_words = np.zeros(scales.shape[1], np.float32)
    for query in range(len(out)):
        scores = out[query]
        for i in range(offsets[query], offsets[query + 1]):
            sums = scores if keys[terms[i]] & np.uint64(1) else of_words
            weight = data[i] * idf[terms[i]]
            # Unsigned indices spare the test for a negative one.
            for j in range(np.uint64(starts[terms[i]]), np.uint64(starts[terms[i] + 1])):
                sums[np.uint32(entries[j])] += weight * weights[j]
        for entry in range(len(scores)):
            scores[entry] = of_words[entry] * scales[0, entry] + scores[entry] * scales[1, entry]
            of_words[entry] = 0
    return out
