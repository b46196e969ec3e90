"""A text classifier: linear SVMs on TF-IDF and on a vector for each text.

It knows nothing of intents or slots. `Classifier` also says how near a text is to the examples
of a class, which tells unrelated text from text that is merely hard.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..core.arrays import Array, unit_length
from ..core.kernel import kernel
from ..core.record import Record
from ..text.tfidf import Rows, Tfidf
from .svm import Svm
from .whitening import Whitening, class_means

#: Of a larger class, this many examples are kept to measure similarity.
_MAX_EXAMPLES = 300
#: A class can overtake the best only from among this many, and from this close behind.
_MAX_RIVALS, _MAX_RIVAL_GAP = 3, 0.5
_COST = 1.0
#: The weight of a constant, beside a text's TF-IDF.
_BIAS_WEIGHT = 0.8


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """Scores texts against classes numbered from 0.

    A text has a second view, such as its delexicalized form, of which only the words count.
    """

    #: One for the texts, and one for their second views.
    tfidfs: tuple[Tfidf, Tfidf]
    svm: Svm
    second_view_weight: ClassVar[float] = 0.7

    @classmethod
    def train_svm(
        cls,
        tfidfs: tuple[Tfidf, Tfidf],
        texts: Sequence[str],
        second_views: Sequence[str],
        vectors: Array,
        classes: Array,
        n_classes: int,
        seed: int,
    ) -> Svm:
        """Fit the weights, with `classes` as `Svm.train` takes them."""
        left, right = tfidfs[0].transform_many(texts), tfidfs[1].transform_many(second_views)
        rows = _side_by_side(left, right, len(tfidfs[0]), cls.second_view_weight)
        width = 1 + sum(map(len, tfidfs))
        return Svm.train(rows, width, vectors, classes, n_classes, cost=_COST, seed=seed)

    def features(self, texts: Sequence[str], second_views: Sequence[str]) -> Rows:
        """Return the TF-IDF rows of one batch."""
        first, second = self.tfidfs
        left, right = first.settings.count(texts), second.settings.count(second_views)
        return _side_by_side(
            first.weigh(left), second.weigh(right), len(first), self.second_view_weight
        )

    def to_record(self) -> Record:
        """Return the classifier, for `Record.add_part`."""
        record = Record()
        record.add_part("texts", self.tfidfs[0].to_record())
        record.add_part("outlines", self.tfidfs[1].to_record())
        record.add_part("svm", self.svm.to_record())
        return record

    @staticmethod
    def parts_of(record: Record, width: int, n_classes: int) -> tuple[tuple[Tfidf, Tfidf], Svm]:
        """Load what `to_record` gave, for vectors this wide."""
        tfidfs = Tfidf.from_record(record.part("texts")), Tfidf.from_record(record.part("outlines"))
        n_terms = sum(map(len, tfidfs))
        return tfidfs, Svm.from_record(record.part("svm"), 1 + n_terms, width, n_classes)


@dataclass(frozen=True, eq=False)
class Classifier(LinearClassifier):
    """Ranks the classes of a text, and measures how near it is to their examples."""

    #: The vectors of each class's examples in turn (float32), and where each class's start.
    examples: Array
    starts: Array
    #: The metric in which vectors are compared, if one was learned.
    whitening: Whitening | None = None

    @classmethod
    def train(
        cls,
        texts: Sequence[str],
        second_views: Sequence[str],
        vectors: Array,
        classes: Array,
        n_classes: int,
        *,
        vector_weight: float = 1.0,
        prototype_weight: float = 0.0,
        seed: int = 0,
    ) -> Self:
        """Learn from texts, their unit vectors (float32) and their classes (-1: none of them).

        A text may stand as its own second view. A `prototype_weight` suits few examples: a metric
        is learned, and that share of a score is the cosine to the class's mean (Snell et al. 2017).
        """
        tfidfs = Tfidf.train(texts, char_ngrams=(2, 4)), Tfidf.train(second_views, char_ngrams=None)
        whitening = Whitening.fit(vectors, classes, n_classes) if prototype_weight else None
        if whitening is not None:
            vectors = whitening.transform(vectors)
        weighted = vector_weight * vectors
        svm = cls.train_svm(tfidfs, texts, second_views, weighted, classes, n_classes, seed)
        svm = Svm(svm.sparse, vector_weight * svm.dense)
        if prototype_weight:
            prototypes = unit_length(class_means(vectors, classes, n_classes))
            svm = svm.mixed_with(prototypes.T, prototype_weight)
        order = np.random.default_rng(seed).permutation(len(texts))
        kept = [order[classes[order] == c][:_MAX_EXAMPLES] for c in range(n_classes)]
        starts = np.cumsum([0, *map(len, kept)])
        return cls(tfidfs, svm, vectors[np.concatenate(kept)], starts, whitening)

    def rank(self, rows: Rows, vectors: Array, n_best: int) -> tuple[Array, Array, Array, Array]:
        """Return each text's best classes (int64), their scores and similarities, and the rivals.

        Similarity is the mean cosine to a class's three nearest examples. It is measured for the
        best class and its rivals, which are marked (bool), and the rest get the lowest of those.
        """
        if self.whitening is not None:
            vectors = self.whitening.transform(vectors)
        scores = self.svm.scores(rows, vectors)
        n_best = min(n_best, scores.shape[1])
        return _rank(scores, n_best, vectors, self.examples, self.starts)

    def to_record(self) -> Record:
        """Return the classifier, for `Record.add_part`."""
        own, record = {"examples": self.examples, "starts": self.starts}, super().to_record()
        if self.whitening is not None:
            record.add_part("whitening", self.whitening.to_record())
        return Record(record.meta, own | record.arrays)

    @classmethod
    def from_record(cls, record: Record, width: int, n_classes: int) -> Self:
        """Load what `to_record` gave, for vectors this wide."""
        tfidfs, svm = cls.parts_of(record, width, n_classes)
        examples = record.array("examples", np.float32, (None, width), finite=True)
        starts, whitening = record.offsets("starts", len(examples), n_classes), None
        if "whitening" in record.meta:
            whitening = Whitening.from_record(record.part("whitening"), width)
        return cls(tfidfs, svm, examples, starts, whitening)


@kernel
def _side_by_side(left: Rows, right: Rows, left_width: int, right_weight: float) -> Rows:
    """Join two matrices after a first column that is constant."""
    indptr = np.zeros(len(left.indptr), np.int64)
    data = np.empty(len(left.data) + len(right.data) + len(indptr) - 1, np.float32)
    indices = np.empty(len(data), np.int32)
    size = 0
    for row in range(len(indptr) - 1):
        data[size], indices[size] = _BIAS_WEIGHT, 0
        size += 1
        for i in range(left.indptr[row], left.indptr[row + 1]):
            data[size], indices[size] = left.data[i], 1 + left.indices[i]
            size += 1
        for i in range(right.indptr[row], right.indptr[row + 1]):
            data[size], indices[size] = (
                right_weight * right.data[i],
                1 + left_width + right.indices[i],
            )
            size += 1
        indptr[row + 1] = size
    return Rows(data, indices, indptr)


@kernel
def _rank(
    scores: Array, n_best: int, vectors: Array, examples: Array, starts: Array
) -> tuple[Array, Array, Array, Array]:
    classes = np.empty((len(scores), n_best), np.int64)
    best, similarity = np.empty(classes.shape), np.empty(classes.shape)
    is_rival = np.empty(classes.shape, np.bool_)
    for row in range(len(scores)):
        for c in range(scores.shape[1]):
            rank = min(c, n_best)
            while rank and best[row, rank - 1] < scores[row, c]:
                if rank < n_best:
                    best[row, rank], classes[row, rank] = (
                        best[row, rank - 1],
                        classes[row, rank - 1],
                    )
                rank -= 1
            if rank < n_best:
                best[row, rank], classes[row, rank] = scores[row, c], c
        lowest = 1.0
        for rank in range(n_best):
            c = classes[row, rank]
            is_close = best[row, 0] - best[row, rank] < _MAX_RIVAL_GAP
            is_rival[row, rank] = rank < _MAX_RIVALS and is_close
            if is_rival[row, rank]:
                similarity[row, rank] = _similarity(
                    vectors[row], examples[starts[c] : starts[c + 1]]
                )
                lowest = min(lowest, similarity[row, rank])
            else:
                similarity[row, rank] = lowest
    return classes, best, similarity, is_rival


@kernel(fastmath=True)
def _similarity(vector: Array, examples: Array) -> float:
    first = second = third = np.float32(-1)
    for example in range(len(examples)):
        cosine = np.float32(0)
        for d in range(len(vector)):
            cosine += vector[d] * examples[example, d]
        if cosine > third:
            third = min(second, cosine)
            second = max(second, min(first, cosine))
            first = max(first, cosine)
    if len(examples) < 3:
        return float(first) if len(examples) else 0.0
    return float(first + second + third) / 3
