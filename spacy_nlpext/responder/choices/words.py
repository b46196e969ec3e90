"""Texts as weighted words with static vectors: their mean, and which words each mentions."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from ...core.arrays import Array, offsets_of, utf8
from ...subwords.vectors import StaticVectors
from ..retrieval.words import split

_UNKNOWN_LENGTH, _MAX_LENGTH = 0.7, 1.1
_MIN_COSINE = 0.45
_MAX_BAG_SIZE = 2000


class Bag(NamedTuple):
    """A text's distinct words, with their unit vectors and weights that sum to 1."""

    words: list[str]
    vectors: Array
    weights: Array

    def mean(self) -> Array:
        """Return the weighted mean vector, of unit length."""
        total = self.weights @ self.vectors
        return total / (np.linalg.norm(total) + np.float32(1e-9))


class WordIndex:
    """The words of a fixed list of texts."""

    def __init__(self, texts: Sequence[str], static: StaticVectors) -> None:
        self.static, self._n_texts = static, len(texts)
        distinct = [list(dict.fromkeys(split(text))) for text in texts]
        lexicon = list(dict.fromkeys(chain.from_iterable(distinct)))
        self._numbers = {word: number for number, word in enumerate(lexicon)}
        self._offsets = offsets_of(distinct)
        self._ids = np.fromiter(map(self._numbers.__getitem__, chain(*distinct)), np.int64)
        self._vectors, self._lengths = self._embed(lexicon)
        self._counts = np.bincount(self._ids, minlength=len(lexicon))
        self._weights = self._lengths * self._idf(self._counts)
        shape = (len(texts), len(lexicon))
        means = (
            csr_array((self._weights[self._ids], self._ids, self._offsets), shape) @ self._vectors
        )
        #: Each text's unit vector: float32 (texts, width).
        self.means = means / (np.linalg.norm(means, axis=1, keepdims=True) + np.float32(1e-9))

    def bag(self, words: Sequence[str]) -> Bag:
        """Weigh words by their IDF and the length of their vectors."""
        distinct = list(dict.fromkeys(words))[:_MAX_BAG_SIZE]
        counts = [
            self._counts[self._numbers[word]] if word in self._numbers else 0 for word in distinct
        ]
        vectors, lengths = self._look_up(distinct)
        weights = lengths * self._idf(np.array(counts))
        return Bag(distinct, vectors, weights / (weights.sum() or 1))

    def mentions(self, bag: Bag) -> Array:
        """Return how far each text has each word or one like it, from 0 to 1: (texts, words)."""
        likeness = ((self._vectors @ bag.vectors.T - _MIN_COSINE) / (1 - _MIN_COSINE)).clip(0)
        rows = np.flatnonzero(likeness.any(1))
        return np.sqrt(np.minimum(self._texts_by_word[rows].T @ likeness[rows] ** 2, 1))

    @cached_property
    def _texts_by_word(self) -> csr_array:
        shape = (self._n_texts, len(self._vectors))
        ones = np.ones(len(self._ids), np.float32)
        return csr_array((ones, self._ids, self._offsets), shape).T.tocsr()

    def _idf(self, counts: Array) -> Array:
        # The constants keep a small store from taking a word in two texts for a common one.
        return np.log((self._n_texts + 20) / (counts + 1), dtype=np.float32)

    def _look_up(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Return the words' unit vectors, and the lengths that say how much each matters."""
        numbers = np.array([self._numbers.get(word, -1) for word in words], np.int64)
        if not len(self._vectors):
            return self._embed(words)
        vectors, lengths = self._vectors[numbers], self._lengths[numbers]
        if unknown := np.flatnonzero(numbers < 0).tolist():
            vectors[unknown], lengths[unknown] = self._embed([words[i] for i in unknown])
        return vectors, lengths

    def _embed(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Numbers and unknown scripts get a random vector each, which matches only itself."""
        vectors = self.static.pool(*self.static.piece_ids(words), unit=False)
        lengths = np.linalg.norm(vectors, axis=1)
        vectors /= np.maximum(lengths, 1e-9)[:, None]
        if unknown := [i for i, word in enumerate(words) if word[0].isdigit() or not lengths[i]]:
            keys = np.array([xxh3_64_intdigest(utf8(words[i]).data) for i in unknown], np.uint64)
            odd = np.random.PCG64(0).random_raw(vectors.shape[1]) | np.uint64(1)
            signs = (keys[:, None] * odd) >> np.uint64(63)
            vectors[unknown] = (signs * 2.0 - 1) / np.sqrt(vectors.shape[1])
            lengths[unknown] = _UNKNOWN_LENGTH
        # A word of many pieces is no weightier than one rare piece.
        return vectors, np.minimum(lengths, _MAX_LENGTH)
