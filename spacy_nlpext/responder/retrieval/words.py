"""Texts as weighted words with static vectors: their mean, and their word-by-word alignment."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from ...core.arrays import Array, offsets_of, utf8
from ...subwords.vectors import StaticVectors
from ...text.word_patterns import word_pattern

_WORD = word_pattern(
    numbers=r"\d+(?:[.,]\d+)+",
    suffix=r"\+\+|#",
    symbols=r"[\p{So}\p{Sm}\p{Sc}]|(?<!\p{L})[-*/^](?= ?\d)",  # 6 - 2 is not 6 / 2
)
_STRANGE_LENGTH, _MAX_LENGTH = 0.7, 1.1
_UNLIKE = 0.45
#: Alignment reads no more of a text's distinct words than this; the other scores read them all.
_MAX_ALIGNED = 2000


def split(text: str) -> list[str]:
    """Return a text's folded words; a text of punctuation alone is one word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold()) or text.split()[:1]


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
    """The words of a fixed list of texts. `earlier`, an index that this replaces, saves work."""

    def __init__(
        self, texts: Sequence[str], static: StaticVectors, earlier: "WordIndex | None" = None
    ):
        self.static = static
        known = earlier._split if earlier else {}
        self._split: dict[str, list[str]] = {text: known.get(text) or split(text) for text in texts}
        self.words = [self._split[text] for text in texts]
        distinct = [list(dict.fromkeys(words)) for words in self.words]
        lexicon = list(dict.fromkeys(chain.from_iterable(distinct)))
        self._numbers = {word: number for number, word in enumerate(lexicon)}
        self._offsets = offsets_of(distinct)
        self._ids = np.fromiter(map(self._numbers.__getitem__, chain(*distinct)), np.int64)
        self._vectors, self._lengths = (earlier._look_up if earlier else self._embed)(lexicon)
        self._counts = np.bincount(self._ids, minlength=len(lexicon))
        self._weights = self._lengths * self._idf(self._counts)
        shape = (len(texts), len(lexicon))
        means = (
            csr_array((self._weights[self._ids], self._ids, self._offsets), shape) @ self._vectors
        )
        #: Each text's unit vector: float32 (texts, width).
        self.means = means / (np.linalg.norm(means, axis=1, keepdims=True) + np.float32(1e-9))

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def bag(self, words: Sequence[str], discount: Sequence[str] = ()) -> Bag:
        """Weigh words, as if one text with the words `discount` were not stored."""
        distinct = list(dict.fromkeys(words))[:_MAX_ALIGNED]
        counts = [
            self._counts[self._numbers[word]] - (word in discount) if word in self._numbers else 0
            for word in distinct
        ]
        vectors, lengths = self._look_up(distinct)
        weights = lengths * self._idf(np.array(counts))
        return Bag(distinct, vectors, weights / (weights.sum() or 1))

    def align(self, bag: Bag, rows: Array) -> tuple[Array, Array]:
        """Match each word with its nearest in each of these texts.

        Returns the cosines of the bag's words (words, rows), and for each text the weighted mean
        cosine of its own words.
        """
        starts = self._offsets[rows]
        lengths = self._offsets[rows + 1] - starts
        firsts = np.cumsum(lengths) - lengths
        ids = self._ids[np.repeat(starts - firsts, lengths) + np.arange(lengths.sum())]
        cosines = bag.vectors @ self._vectors[ids].T
        weights = self._weights[ids]
        back = np.add.reduceat(cosines.max(0) * weights, firsts) / np.add.reduceat(weights, firsts)
        return np.maximum.reduceat(cosines, firsts, axis=1), back

    def mentions(self, bag: Bag) -> Array:
        """Return how far each text has each word or one like it, from 0 to 1: (texts, words)."""
        likeness = ((self._vectors @ bag.vectors.T - _UNLIKE) / (1 - _UNLIKE)).clip(0)
        rows = np.flatnonzero(likeness.any(1))
        return np.sqrt(np.minimum(self._texts_by_word[rows].T @ likeness[rows] ** 2, 1))

    @cached_property
    def _texts_by_word(self) -> csr_array:
        shape = (len(self.words), len(self._vectors))
        ones = np.ones(len(self._ids), np.float32)
        return csr_array((ones, self._ids, self._offsets), shape).T.tocsr()

    def cosines(self, words: Sequence[str], others: Sequence[str]) -> Array:
        """Return the cosine of each word with each of the others."""
        return self._look_up(words)[0] @ self._look_up(others)[0].T

    def _idf(self, counts: Array) -> Array:
        # The constants keep a small store from taking a word in two texts for a common one.
        return np.log((len(self.words) + 20) / (counts + 1), dtype=np.float32)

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
        if strange := [i for i, word in enumerate(words) if word[0].isdigit() or not lengths[i]]:
            keys = np.array([xxh3_64_intdigest(utf8(words[i]).data) for i in strange], np.uint64)
            odd = np.random.PCG64(0).random_raw(vectors.shape[1]) | np.uint64(1)
            signs = (keys[:, None] * odd) >> np.uint64(63)
            vectors[strange] = (signs * 2.0 - 1) / np.sqrt(vectors.shape[1])
            lengths[strange] = _STRANGE_LENGTH
        # A word of many pieces is no weightier than one rare piece.
        return vectors, np.minimum(lengths, _MAX_LENGTH)
