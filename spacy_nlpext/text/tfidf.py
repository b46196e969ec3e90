"""TF-IDF vectors of word and character n-grams.

The IDF is smoothed as in scikit-learn: ``ln((1 + n) / (1 + df)) + 1``. The word terms and the
character terms are each scaled to their share of a unit norm. Terms outside the vocabulary have
no column but count in that norm, so a text full of unknown words is near nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..core.arrays import Array, batches
from ..core.errors import NlpextError
from ..core.kernel import kernel
from ..core.keytable import KeyTable
from ..core.record import Record
from ..core.storage import Stored
from .terms import TermCounts, count_terms

TERM_FREQUENCIES = ("raw", "log", "augmented")
MAX_NGRAM = 10
_LOG, _AUGMENTED = 1, 2
_BATCH_CHARACTERS = 1 << 17


@dataclass(frozen=True)
class TfidfSettings:
    """Which terms are counted, and how they are weighted."""

    #: The shortest and longest word n-gram, or None for no words.
    word_ngrams: tuple[int, int] | None = (1, 2)
    #: The same for characters.
    char_ngrams: tuple[int, int] | None = (2, 5)
    #: ``raw`` (the count), ``log`` (1 + ln count) or ``augmented`` (0.5 + 0.5 count / highest).
    tf: str = "log"
    #: The characters' share of a cosine, when both kinds of term are used.
    char_share: float = 0.5
    #: Whether a punctuation mark is a word.
    punctuation: bool = False
    #: Whether terms outside the vocabulary count in a vector's norm.
    count_unseen: bool = True

    def __post_init__(self) -> None:
        for name in ("word_ngrams", "char_ngrams"):
            if (lengths := getattr(self, name)) is not None:
                if len(lengths) != 2 or not 1 <= lengths[0] <= lengths[1] <= MAX_NGRAM:
                    raise NlpextError(
                        f"{name} must be two rising lengths from 1 to {MAX_NGRAM}, got {lengths}"
                    )
                object.__setattr__(self, name, tuple(map(int, lengths)))
        for name in ("punctuation", "count_unseen"):
            object.__setattr__(self, name, bool(getattr(self, name)))
        if not (self.word_ngrams or self.char_ngrams):
            raise NlpextError("word_ngrams and char_ngrams cannot both be None")
        if self.tf not in TERM_FREQUENCIES:
            raise NlpextError(f"tf must be one of {', '.join(TERM_FREQUENCIES)}, got {self.tf!r}")
        if not 0 <= self.char_share <= 1:
            raise NlpextError(f"char_share must be from 0 to 1, got {self.char_share}")

    def count(self, texts: Sequence[str]) -> TermCounts:
        """Count the terms of one batch."""
        return count_terms(texts, self.word_ngrams, self.char_ngrams, self.punctuation)

    def count_batches(self, texts: Iterable[str]) -> Iterator[TermCounts]:
        """Count the terms of a stream, a batch at a time."""
        return map(self.count, batches(texts, _BATCH_CHARACTERS))


class Rows(NamedTuple):
    """A sparse matrix by rows (CSR). A row's columns are distinct, and in no order."""

    data: Array
    #: The column of each value (int32).
    indices: Array
    #: Where each row starts, then the number of values (int64).
    indptr: Array

    @classmethod
    def stack(cls, parts: Sequence["Rows"], dtype: type = np.float32) -> "Rows":
        """Join matrices, one below the other."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([np.empty(0, dtype), *(part.data for part in parts)]),
            np.concatenate([np.empty(0, np.int32), *(part.indices for part in parts)]),
            np.cumsum(np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])),
        )

    def to_scipy(self, width: int) -> Any:
        """Return a ``scipy.sparse.csr_array`` that shares the values."""
        from scipy.sparse import csr_array

        # With offsets of the columns' type, SciPy keeps the columns as they are.
        indptr = self.indptr.astype(np.int32) if len(self.data) < 2**31 else self.indptr
        return csr_array((self.data, self.indices, indptr), (len(indptr) - 1, width))


class Tfidf(Stored):
    """A vocabulary of terms with their document frequencies. Its length is a vector's width."""

    kind = "tfidf"

    def __init__(
        self,
        settings: TfidfSettings,
        table: KeyTable,
        df: Array,
        n_texts: int,
        boosts: Array | None = None,
    ) -> None:
        self.settings, self.table, self.df, self.n_texts = settings, table, df, n_texts
        self.idf = (np.log((1 + n_texts) / (1 + df)) + 1).astype(np.float32)
        #: A positive factor on each term's IDF (float16), such as a classifier may learn.
        self.boosts = boosts
        if boosts is not None:
            self.idf *= boosts
        both = settings.word_ngrams and settings.char_ngrams
        #: The characters' share of a cosine: 0 or 1 if only one kind of term is used.
        self.char_share = float(settings.char_share if both else bool(settings.char_ngrams))
        self._weighting = (
            float(np.log(1 + n_texts) + 1) if settings.count_unseen else 0.0,
            TERM_FREQUENCIES.index(settings.tf),
            self.char_share,
        )

    def __len__(self) -> int:
        return len(self.table)

    @classmethod
    def train(cls, texts: Iterable[str], *, min_df: int = 1, **settings: Any) -> Self:
        """Collect the terms that are in at least `min_df` texts. See `TfidfSettings`."""
        chosen = TfidfSettings(**settings)
        table, df, n_texts = KeyTable(), np.zeros(0, np.int64), 0
        for terms in chosen.count_batches(texts):
            earlier, df = df, np.bincount(table.add(terms.keys), minlength=len(table))
            df[: len(earlier)] += earlier
            n_texts += len(terms.offsets) - 1
        # In the order in which they were first seen, the terms would spell out the first texts.
        order = np.argsort(table.keys)
        kept = order[df[order] >= min_df]
        return cls(chosen, KeyTable(table.keys[kept]), df[kept].astype(np.int32), n_texts)

    def transform(self, text: str) -> tuple[Array, Array]:
        """Return the columns (int32) and weights (float32) of one text."""
        rows = self.weigh(self.settings.count([text]))
        return rows.indices, rows.data

    def transform_many(self, texts: Iterable[str]) -> Rows:
        """Return a row of float32 weights for each text."""
        return Rows.stack([self.weigh(terms) for terms in self.settings.count_batches(texts)])

    def weigh(self, terms: TermCounts) -> Rows:
        """Turn counted terms into rows of weights."""
        columns = self.table.find(terms.keys)
        return self.weigh_columns(Rows(terms.counts, columns, terms.offsets), terms.keys)

    def weigh_columns(self, counts: Rows, keys: Array) -> Rows:
        """Weigh counts (int32) whose columns are known (-1: unseen), given each one's key."""
        return Rows(*_weigh(*counts, keys, self.idf, *self._weighting))

    def weigh_each(self, terms: TermCounts) -> tuple[Array, Array]:
        """Return a weight for every counted term (float32), in two ways.

        The first is the term's weight in `weigh`'s row, or 0 if it is unseen. In the second, an
        unseen term weighs as one that is in no text would, and counts in the norm.
        """
        columns = self.table.find(terms.keys)
        is_seen, unseen_idf = columns >= 0, np.float32(np.log(1 + self.n_texts) + 1)
        rows = self.weigh_columns(Rows(terms.counts, columns, terms.offsets), terms.keys)
        weights, idf = np.zeros(len(columns), np.float32), np.full(len(columns), unseen_idf)
        weights[is_seen], idf[is_seen] = rows.data, self.idf[rows.indices]
        places = np.arange(len(columns), dtype=np.int32)
        every = _weigh(terms.counts, places, terms.offsets, terms.keys, idf, *self._weighting)
        return weights, every[0]

    def to_record(self) -> Record:
        meta = {"settings": asdict(self.settings), "n_texts": self.n_texts}
        boosts = {} if self.boosts is None else {"boosts": self.boosts}
        return Record(meta, {"keys": self.table.keys, "df": self.df, **boosts})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        n_texts = int(record.meta["n_texts"])
        table = KeyTable(record.array("keys", np.uint64))
        df = record.array("df", np.int32, (len(table),), within=(0, n_texts + 1))
        boosts = None
        if "boosts" in record.arrays:
            boosts = record.array("boosts", np.float16, (len(table),), within=(1e-3, 1e3))
        return cls(TfidfSettings(**record.meta["settings"]), table, df, n_texts, boosts)


@kernel
def _weigh(
    counts: Array,
    columns: Array,
    offsets: Array,
    keys: Array,
    idf: Array,
    unseen_idf: float,
    tf: int,
    char_share: float,
) -> tuple[Array, Array, Array]:
    data = np.empty(len(columns), np.float32)
    indices = np.empty(len(columns), np.int32)
    indptr = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        end = offsets[row]
        while end < offsets[row + 1]:  # once for the words, once for the characters
            start, first = end, size
            is_char = keys[start] & np.uint64(1)
            highest = 1
            while end < offsets[row + 1] and keys[end] & np.uint64(1) == is_char:
                highest = max(highest, counts[end])
                end += 1
            squares = 0.0
            for i in range(start, end):
                weight = float(counts[i])
                if tf == _LOG and counts[i] > 1:
                    weight = 1 + np.log(weight)
                elif tf == _AUGMENTED:
                    weight = 0.5 + 0.5 * weight / highest
                weight *= idf[columns[i]] if columns[i] >= 0 else unseen_idf
                squares += weight * weight
                if columns[i] >= 0:
                    data[size] = weight
                    indices[size] = columns[i]
                    size += 1
            scale = np.sqrt((char_share if is_char else 1 - char_share) / squares)
            for i in range(first, size):
                data[i] *= scale
        indptr[row + 1] = size
    return data[:size], indices[:size], indptr
