"""Finding each question's candidate answers, and the features by which they are judged.

Every stored question gets a first-stage score, from TF-IDF and vectors. Only the best answers, each
with its nearest questions, are then compared with the question closely.
"""

from collections.abc import Sequence
from functools import cache
from itertools import count
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...subwords.vectors import StaticVectors
from ..confidence import ConfidenceModel
from . import alignment, cosines
from .alignment import Side, align
from .cosines import centred_cosines, normalize, store_mean
from .index import PairIndex
from .numbers import numbers_of
from .words import Texts, WordTable

#: How many answers are weighed against each other.
N_CANDIDATES = 5
#: How many of an answer's stored questions count, and how many of those are read word by word.
MAX_QUESTIONS, _MAX_ALIGNED = 10, 4
_SPARSE_SHARE, _ENCODER_SHARE = 0.3, 3.0
#: It keeps a small store from taking a word in two of its questions for a common one.
_IDF_PRIOR = 20
#: The most answers of a store that the weights were fitted on.
_MAX_ANSWERS = 100
#: These are also given multiplied by how much else two questions share.
_DIFFERENCES = (
    *(name for name in alignment.CONTRASTS if name != "same_question_word"),
    *("pooled_inexact_specific", "stored_inexact_specific"),
    *("pooled_n_missed", "stored_n_missed", "pooled_missed_modifier"),
)
#: Each candidate is also told the most that another has of these.
_CONTESTED = (
    *("pooled_recall", "stored_recall", "answer_recall", "sparse"),
    *("static_topic", "encoder_topic", "encoder_answer"),
)
#: These say more where an answer has several questions, so are also multiplied by `n_questions`.
_POOLED = (
    *("pooled_recall", "stored_recall", "static_topic", "static_tightness"),
    *("encoder_topic", "encoder_nearest", "encoder_residual", "encoder_tightness"),
)
#: An answer of `_FULL_ANSWER` words or more weighs this much beside a question. A lone word, which
#: may be a mere label, weighs nothing.
_ANSWER_SHARE, _FULL_ANSWER = 0.6, 5


@cache
def feature_names(has_encoder: bool) -> tuple[str, ...]:
    """Return the names of a `Shortlist`'s features."""
    spaces = ("static", "encoder")[: 1 + has_encoder]
    measured = [*alignment.FEATURES, "sparse", "n_questions", "n_answers"]
    measured += [f"{space}_{name}" for space in spaces for name in cosines.FEATURES]
    return (
        *measured,
        *(f"{name}_in_same_{what}" for what in ("frame", "words") for name in _DIFFERENCES),
        "distance_in_same_slots",
        *(f"rival_{name}" for name in _CONTESTED if name in measured),
        *(f"{name}_by_n_questions" for name in _POOLED if name in measured),
    )


class Shortlist(NamedTuple):
    """The candidates of a batch of questions."""

    #: Each candidate's nearest pairs, best first: ``[n, k, questions]``. -1 pads the last axis.
    rows: Array
    #: float32 ``[n, k, features]``, in the order of `Searcher.features`.
    features: Array


class Searcher:
    """An index, ready to be searched until it changes."""

    def __init__(
        self, index: PairIndex, static: StaticVectors, specificity: ConfidenceModel
    ) -> None:
        self.index, self.static, self._specificity = index, static, specificity
        n_pairs, words = len(index.pairs), WordTable.of(list(index.numbers), static, specificity)
        counts, keys = _count(index.questions, len(index.numbers))
        idf = 1 - np.log1p(counts) / np.log(n_pairs + _IDF_PRIOR)
        self.stored = Side(index.questions, words, idf.astype(np.float32))
        self._means = _means(self.stored, np.arange(n_pairs))
        self._static_mean = store_mean(self._means)
        self._encoder_mean = store_mean(index.encoded[:, 0])
        #: Equal for pairs whose questions have the same words.
        self.keys = keys
        numbers: dict[str, int] = {}  # each answer's first pair
        texts = map(attrgetter("answer"), index.pairs)
        answers = np.fromiter(map(numbers.setdefault, texts, count()), np.int64, n_pairs)
        answers = np.cumsum(answers == np.arange(n_pairs))[answers] - 1
        latest = n_pairs - 1 - np.unique(keys[::-1], return_index=True)[1]
        #: Each pair's answer as a number, or -1 if a later pair has the same question.
        self.answers = np.full(n_pairs, -1)
        self.answers[latest] = answers[latest]
        self._sizes = np.bincount(answers[latest], minlength=len(numbers))
        self.n_answers = int(np.count_nonzero(self._sizes))
        self._n_questions = int(np.clip(self._sizes.max(), 1, MAX_QUESTIONS))
        n_words = np.diff(index.answers.offsets)
        self._shares = np.interp(n_words, (1, _FULL_ANSWER), (0, _ANSWER_SHARE)).astype(np.float32)
        self._numbers: dict[int, list[str]] = {}
        #: The names of the features.
        self.features = feature_names(index.encoder is not None)
        column = self.features.index
        self._differences = list(map(column, _DIFFERENCES))
        self._contested, self._pooled = (
            [column(name) for name in names if name in self.features]
            for names in (_CONTESTED, _POOLED)
        )
        self._shared = [
            [column(f"{side}_{name}") for side in ("asked", "stored")]
            for name in ("in_order", "recall")
        ]
        self._slots = column("same_slots")
        #: The column of the cosine with the nearest question, by the best vectors that there are.
        self.nearest = column("static_nearest" if index.encoder is None else "encoder_nearest")

    def read(self, texts: Sequence[str]) -> tuple[Side, Array]:
        """Return texts as words, and the store's number for each word, or -1."""
        numbers: dict[str, int] = {}
        read, known = Texts.of(texts, numbers), self.index.numbers
        ids = np.fromiter((known.get(word, -1) for word in numbers), np.int32, len(numbers))
        idf = np.where(ids < 0, np.float32(1), self.stored.idf[ids])
        return Side(read, WordTable.of(list(numbers), self.static, self._specificity), idf), ids

    def numbers_in(self, row: int) -> list[str]:
        """Return what `numbers_of` finds in a stored question."""
        if row not in self._numbers:
            self._numbers[row] = numbers_of(self.index.pairs[row].key)
        return self._numbers[row]

    def search(self, texts: Sequence[str], n_candidates: int = N_CANDIDATES) -> Shortlist:
        """Shortlist the answers to each text. The store must not be empty."""
        return self._search(texts, self.index.encode(texts), min(n_candidates, self.n_answers))

    def leave_one_out(self, rows: Array) -> Shortlist:
        """Search for stored questions as if their answers were not stored. There must be others."""
        texts, encoded = [self.index.pairs[row].key for row in rows], self.index.encoded[rows, 0]
        hidden = self.answers[rows, None] == self.answers
        return self._search(texts, encoded, min(N_CANDIDATES, self.n_answers - 1), hidden)

    def _search(
        self, texts: Sequence[str], encoded: Array, k: int, hidden: Array | None = None
    ) -> Shortlist:
        index, (asked, ids) = self.index, self.read(texts)
        means, sparse = _means(asked, np.arange(len(texts))), index.sparse.scores_many(texts)
        scores = means @ self._means.T
        scores += _SPARSE_SHARE * sparse
        if index.encoder is not None:
            scores += (_ENCODER_SHARE * encoded) @ index.encoded[:, 0].T
        if hidden is not None:
            scores[hidden] = -np.inf
        n_words = len(index.numbers) + 1  # the last stands for any new word
        keys = _count(Texts(ids[asked.texts.ids] % n_words, asked.texts.offsets), n_words)[1]
        shape = (len(self._sizes), k, self._n_questions)
        rows = _shortlist(scores, keys, self.keys, self.answers, *shape)
        first, sizes = rows[..., 0], (rows >= 0).sum(2)
        counts = np.empty((*first.shape, 3), np.float32)
        counts[..., 0] = np.take_along_axis(sparse, first, 1)
        counts[..., 1] = np.log(sizes)
        counts[..., 2] = np.log(min(self.n_answers + 1, _MAX_ANSWERS))
        aligned = np.ascontiguousarray(rows[..., :_MAX_ALIGNED])
        parts = [align(asked, ids, self.stored, index.answers, aligned), counts]
        answers = _means(self.stored._replace(texts=index.answers), first.ravel())
        spaces = [(means, self._means[rows], answers.reshape(*first.shape, -1), self._static_mean)]
        if index.encoder is not None:
            spaces += [
                (encoded, index.encoded[rows, 0], index.encoded[first, 1], self._encoder_mean)
            ]
        shares = self._shares[first]
        parts += [
            centred_cosines(ours, theirs, sizes, answers, shares, mean, N_CANDIDATES)
            for ours, theirs, answers, mean in spaces
        ]
        measured = np.concatenate(parts, 2)
        shared = measured[..., self._shared].prod(3, keepdims=True) ** 2
        contrasts = (shared * measured[:, :, None, self._differences]).reshape(*first.shape, -1)
        # A shared frame raises the cosine, so in one a middling cosine means another question.
        distance = measured[..., self._slots, None] ** 4 * (1 - measured[..., self.nearest, None])
        rivals = _rivals(measured.take(self._contested, 2))
        pooled = measured[..., self._pooled] * counts[..., 1:2]
        return Shortlist(rows, np.concatenate([measured, contrasts, distance, rivals, pooled], 2))


@kernel
def _rivals(values: Array) -> Array:
    """Return the most that another of the first `N_CANDIDATES` has of each value, or 0."""
    out = np.zeros(values.shape, np.float32)
    for n in range(len(values)):
        for k in range(values.shape[1]):
            for other in range(min(values.shape[1], N_CANDIDATES)):
                for i in range(values.shape[2] if other != k else 0):
                    out[n, k, i] = max(out[n, k, i], values[n, other, i])
    return out


@kernel
def _count(texts: Texts, n_words: int) -> tuple[Array, Array]:
    """Return in how many texts each word is, and a hash of each text's words."""
    counts, last = np.zeros(n_words, np.int32), np.full(n_words, -1, np.int32)
    keys = np.zeros(len(texts.offsets) - 1, np.uint64)
    for row in range(len(keys)):
        for word in texts.ids[texts.offsets[row] : texts.offsets[row + 1]]:
            counts[word] += last[word] != row
            last[word] = row
            key = (keys[row] ^ np.uint64(word + 1)) * np.uint64(0xD6E8FEB86659FD93)
            keys[row] = key ^ (key >> np.uint64(29))
    return counts, keys


@kernel(fastmath=True)
def _means(side: Side, rows: Array) -> Array:
    """Return some texts' unit vectors: sums of their words', weighted by length and IDF."""
    (ids, offsets), vectors = side.texts, side.words.vectors
    out = np.zeros((len(rows), vectors.shape[1]), np.float32)
    for n, row in enumerate(rows):
        total = out[n]
        for word in ids[offsets[row] : offsets[row + 1]]:
            weight, vector = side.words.lengths[word] * side.idf[word], vectors[word]
            for d in range(len(total)):
                total[d] += weight * vector[d]
        normalize(total)
    return out


@kernel
def _shortlist(
    scores: Array, asked: Array, keys: Array, answers: Array, n_answers: int, k: int, n_rows: int
) -> Array:
    """Return the `n_rows` best rows of the `k` best answers. The same words always come first."""
    rows = np.full((len(scores), k, n_rows), -1, np.int64)
    places, best = np.full(n_answers, -1, np.int32), np.empty(k, np.int64)
    for n in range(len(scores)):
        own, size, least = scores[n], 0, -np.inf
        for row in range(len(own)):
            if keys[row] == asked[n] and own[row] > -np.inf:
                own[row] = np.inf
            if own[row] > least and answers[row] >= 0:
                place = 0
                while place < size and answers[best[place]] != answers[row]:
                    place += 1
                if place == size:
                    size = min(size + 1, k)
                    place = size - 1
                elif own[row] <= own[best[place]]:
                    continue
                _insert(best, place, row, own)
                least = own[best[-1]] if size == k else least
        for place in range(size):
            rows[n, place, 0], places[answers[best[place]]] = best[place], place
        for row in range(len(own) if n_rows > 1 else 0):
            if answers[row] >= 0 and places[answers[row]] >= 0:
                found = rows[n, places[answers[row]]]
                if row != found[0] and (found[-1] < 0 or own[row] > own[found[-1]]):
                    _insert(found, n_rows - 1, row, own)
        for place in range(size):
            places[answers[best[place]]] = -1
    return rows


@kernel
def _insert(ranked: Array, place: int, row: int, scores: Array) -> None:
    """Drop ``ranked[place]``, and put a row where its score belongs, there or above."""
    while place and (ranked[place - 1] < 0 or scores[ranked[place - 1]] < scores[row]):
        ranked[place] = ranked[place - 1]
        place -= 1
    ranked[place] = row
