"""The text classifier beside scikit-learn's TF-IDF and linear SVM, on the UCI review sentences.

python -m benchmarks.textcat
"""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from spacy_nlpext.textcat.formats import read_labelled
from spacy_nlpext.textcat.model import Settings, TextClassifier

from .harness import CORPORA, Row, compare, print_rows

PEER = "scikit-learn"


def make_peer():
    """The usual strong baseline: word and character n-grams."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), LinearSVC(C=0.5))


def rows() -> list[Row]:
    data = read_labelled(CORPORA / "uci_sentiment")
    texts, labels = data.texts, [own[0] for own in data.labels]
    ours, peer = TextClassifier.fit(data, Settings()), make_peer().fit(texts, labels)
    long = [" ".join(texts)]
    return [
        compare(
            "training, which for ours includes calibration",
            lambda: TextClassifier.fit(data, Settings()),
            PEER,
            lambda: make_peer().fit(texts, labels),
        ),
        compare(
            "a batch",
            lambda: ours.predict_many(texts),
            PEER,
            lambda: peer.predict(texts),
            target=2,
            amount=len(texts),
            unit="texts",
        ),
        compare(
            "one text at a time",
            lambda: [ours.predict(text) for text in texts[:200]],
            PEER,
            lambda: [peer.predict([text]) for text in texts[:200]],
            target=2,
            amount=200,
            unit="texts",
        ),
        compare(
            "one long text",
            lambda: ours.predict_many(long),
            PEER,
            lambda: peer.predict(long),
            target=2,
        ),
    ]


def print_accuracy() -> None:
    """Score the peer on the folds of ``nlpext evaluate --folds 10``."""
    data = read_labelled(CORPORA / "uci_sentiment")
    labels, folds = [own[0] for own in data.labels], PredefinedSplit(data.folds(10, 0))
    print(f"{PEER}: {np.mean(cross_val_score(make_peer(), data.texts, labels, cv=folds)):.4f}")


if __name__ == "__main__":
    print_rows(rows())
    print_accuracy()
