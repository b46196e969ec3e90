"""The first stage of a search: BM25 (Robertson and Zaragoza 2009) beside the cosine of vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ...core.arrays import Array, offsets_of
from ...core.record import Record
from ...layers.encoder import Encoder
from ...subwords.vectors import StaticVectors
from ...text.index import top_k
from ..entries import Entry
from .splitting import SECTION_SEPARATOR
from .terms import Analyzer

#: An encoder embeds passages of this many characters in all, in about two minutes on one core.
#: Beyond that, the static vectors stand in for it.
MAX_ENCODED_CHARACTERS = 2_000_000
_K1, _B = 1.2, 0.5
_COSINE_WEIGHT = 0.6


def section_of(entry: Entry) -> str:
    """Return the headings that a passage is under, or its title."""
    names = ("section", "heading", "title")
    return next((str(entry.meta[name]) for name in names if entry.meta.get(name)), "")


def heading_of(entry: Entry) -> str:
    """Return the last of a passage's headings."""
    return section_of(entry).rpartition(SECTION_SEPARATOR)[2]


def with_section(entry: Entry, text: str) -> str:
    """Return some text of a passage as models read it: after its last two headings."""
    headings = section_of(entry).split(SECTION_SEPARATOR)[-2:]
    return ": ".join(filter(None, [*headings, text]))


def can_encode(entries: Sequence[Entry]) -> bool:
    """Say whether the passages among some entries are few enough for an encoder to embed."""
    return sum(len(e.answer) for e in entries if e.question is None) <= MAX_ENCODED_CHARACTERS


class Hits(NamedTuple):
    """The passages that a question finds, best first."""

    #: Their places in the index.
    places: Array
    #: Each one's BM25, as a share of the most that the question could score.
    bm25: Array
    cosines: Array


@dataclass(frozen=True, eq=False)
class PassageIndex:
    """A fixed list of passages, ready to be searched from any thread."""

    analyzer: Analyzer
    #: Each term's row in `postings`.
    numbers: dict[str, int]
    #: BM25's saturated term frequencies: float32 ``[terms, passages]``.
    postings: csr_array
    #: Unit vectors: float32 ``[passages, width]``.
    vectors: Array
    #: Whether those are an encoder's.
    is_encoded: bool

    @classmethod
    def build(
        cls,
        passages: Sequence[Entry],
        analyzer: Analyzer,
        static: StaticVectors,
        encoder: Encoder | None,
        encoded: Mapping[str, Array],
    ) -> Self:
        """Index passages. `encoded` has the encoder's vectors of texts that it has read before."""
        numbers: dict[str, int] = {}
        rows = [
            # The passage's own heading counts twice.
            [numbers.setdefault(term, len(numbers)) for term in analyzer.terms(text)]
            for text in (f"{section_of(p)}\n{heading_of(p)}\n{p.answer}" for p in passages)
        ]
        offsets = offsets_of(rows)
        terms = np.fromiter((term for row in rows for term in row), np.int32, offsets[-1])
        shape, lengths = (len(rows), len(numbers)), np.diff(offsets)
        postings = csr_array((np.ones(len(terms), np.float32), terms, offsets), shape).T.tocsr()
        postings.sum_duplicates()
        norms = _K1 * (1 - _B + _B * lengths * len(rows) / max(len(terms), 1))
        postings.data /= postings.data + norms[postings.indices]
        texts = [with_section(passage, passage.answer) for passage in passages]
        if encoder is None or not passages or not can_encode(passages):
            return cls(analyzer, numbers, postings, static.embed_many(texts), False)
        new = [text for text in dict.fromkeys(texts) if text not in encoded]
        known = {**encoded, **dict(zip(new, encoder.embed_many(new), strict=True))}
        return cls(analyzer, numbers, postings, np.stack([known[text] for text in texts]), True)

    def __len__(self) -> int:
        return len(self.vectors)

    def idf(self, terms: Sequence[str]) -> Array:
        """Return each term's weight. One that no passage has weighs most."""
        counts = self._counts[[self.numbers.get(term, -1) for term in terms]]
        # The constant keeps a small store from taking a word in two passages for a common one.
        return np.log((len(self) + 20) / (counts + 0.5), dtype=np.float32)  # type: ignore[no-any-return]

    def bm25(self, terms: Sequence[str]) -> Array:
        """Return each passage's score for distinct terms, from 0 to 1."""
        weights = self.idf(terms)
        known = [i for i, term in enumerate(terms) if term in self.numbers]
        rows = self.postings[[self.numbers[terms[i]] for i in known]]
        return weights[known] @ rows / (weights.sum() or 1)  # type: ignore[no-any-return]

    def search(self, terms: Sequence[str], vector: Array, n_hits: int) -> Hits:
        """Return the best passages for a question's distinct terms and its vector."""
        bm25, cosines = self.bm25(terms), self.vectors @ vector
        places = top_k(bm25 + _COSINE_WEIGHT * (1 + self.is_encoded) * cosines, n_hits)
        return Hits(places, bm25[places], cosines[places])

    def to_record(self) -> Record:
        """Return the terms, the postings and the vectors."""
        arrays = {"weights": self.postings.data, "vectors": self.vectors}
        arrays["places"] = self.postings.indices.astype(np.int32)
        arrays["offsets"] = self.postings.indptr.astype(np.int64)
        record = Record({"is_encoded": self.is_encoded}, arrays)
        record.add_strings("terms", list(self.numbers))
        return record

    @classmethod
    def from_record(cls, record: Record, analyzer: Analyzer) -> Self:
        """Undo `to_record`."""
        terms = record.strings("terms")
        vectors = record.array("vectors", np.float32, (None, None), finite=True)
        places = record.array("places", np.int32, within=(0, len(vectors)))
        weights = record.array("weights", np.float32, places.shape, finite=True)
        offsets = record.offsets("offsets", len(places), len(terms))
        postings = csr_array((weights, places, offsets), (len(terms), len(vectors)))
        numbers = {term: number for number, term in enumerate(terms)}
        return cls(analyzer, numbers, postings, vectors, bool(record.meta["is_encoded"]))

    @cached_property
    def _counts(self) -> Array:
        """How many passages have each term, and then 0."""
        return np.append(np.diff(self.postings.indptr), 0)
