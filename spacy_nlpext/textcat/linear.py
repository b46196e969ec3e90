"""The NLU's classifier, with a text's negated words as its second view.

Each term is boosted by how unevenly it is spread over the labels, as in NBSVM (Wang and Manning
2012), which matters most in long texts.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ..core.arrays import Array, batches
from ..core.keytable import KeyTable
from ..learn.linear import LinearClassifier
from ..text.tfidf import Tfidf
from .features import BATCH_CHARACTERS, Features

#: Past this many characters of training text, their n-grams cost much memory and add nothing.
_MAX_CHARACTERS = 20_000_000
#: From this many on, a term that is in one text only is left out.
_MANY_CHARACTERS = 1_000_000
#: There is a weight for each term and label. Past this many, only the commonest terms are kept.
_MAX_WEIGHTS = 1 << 25
_MIN_BOOST = 0.1


class Linear(LinearClassifier):
    """Scores features: about 1 for a label that fits, and 0 or less for one that does not."""

    second_view_weight = 0.3

    @classmethod
    def train(cls, features: Features, targets: Array, seed: int) -> Self:
        """Learn from features and their labels (bool ``[texts, labels]``)."""
        size = sum(map(len, features.texts))
        shared = {"min_df": 1 + (size >= _MANY_CHARACTERS), "count_unseen": False}
        characters = (2, 5) if size <= _MAX_CHARACTERS else None
        tfidfs = (
            _boosted(features.texts, targets, char_ngrams=characters, punctuation=True, **shared),
            _boosted(features.negated, targets, char_ngrams=None, word_ngrams=(1, 1), **shared),
        )
        return cls(tfidfs, cls.train_svm(tfidfs, *features, targets, targets.shape[1], seed))

    def scores(self, features: Features) -> Array:
        """Return each label's score for each of a batch's texts (float32)."""
        return self.svm.scores(self.features(features.texts, features.negated), features.vectors)

    def scores_in_batches(self, features: Features) -> Array:
        """Return `scores` of any number of texts."""
        parts = batches(
            range(len(features.texts)), BATCH_CHARACTERS, lambda i: len(features.texts[i])
        )
        return np.concatenate([self.scores(features.take(np.array(rows))) for rows in parts])


def _boosted(texts: Sequence[str], targets: Array, **settings: Any) -> Tfidf:
    """Collect terms, and boost each by the root of its largest log ratio for a label."""
    tfidf = Tfidf.train(texts, **settings)
    if len(tfidf) > (most := _MAX_WEIGHTS // targets.shape[1]):
        kept = np.sort(np.argsort(-tfidf.df, kind="stable")[:most])
        table = KeyTable(tfidf.table.keys[kept])
        tfidf = Tfidf(tfidf.settings, table, tfidf.df[kept], tfidf.n_texts)
    present = tfidf.transform_many(texts).to_scipy(len(tfidf))
    ratios = np.zeros(len(tfidf))
    # Of two labels that exclude each other, each has the other's ratios.
    is_binary = targets.shape[1] == 2 and (targets.sum(axis=1) == 1).all()
    for has_label in targets.T[int(is_binary) :]:
        own = np.bincount(present[np.flatnonzero(has_label)].indices, minlength=len(tfidf))
        inside, outside = own + 1, tfidf.df - own + 1
        ratio = inside / outside * (outside.sum() / max(inside.sum(), 1))
        ratios = np.maximum(ratios, np.abs(np.log(ratio)))
    boosts = np.maximum(np.sqrt(ratios), _MIN_BOOST).astype(np.float16)
    return Tfidf(tfidf.settings, tfidf.table, tfidf.df, tfidf.n_texts, boosts)
