"""Ranking the choices of a multiple-choice question by the support of the stored entries.

An entry supports a choice if it mentions both what the question does and what the choice adds.
Several measures of that are summed, with weights from ``scripts/evaluate/choices.py``.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ...text.index import TfidfIndex
from ..entries import Entry, Question
from ..passages.search import PassageSearch
from ..passages.terms import FUNCTION_WORDS
from ..retrieval.words import split
from .words import WordIndex

PLAIN_WEIGHTS = (1.09, 2.17, 4.85, 4.41, 7.43, 0.11, 0.77, 0.68, -0.32, -0.59, 0.54)
ENCODER_WEIGHTS = (
    *(1.26, 1.48, 4.59, 0.53, 4.63, 0.11, 0.31, 0.17, -0.32, -0.61, 0.53),
    *(3.27, 8.17, 6.64, 8.17, -1.95),
)
_MAX_WORDS = 200


class Chooser:
    """Reads each entry whole, question and answer together."""

    def __init__(self, passages: PassageSearch) -> None:
        store, self._passages = passages.store, passages
        self.entries, self.encoder = list(store.entries), store.encoder
        texts = [f"{entry.question or ''} {entry.answer}" for entry in self.entries]
        self._words = WordIndex(texts, store.static)
        self._sparse = TfidfIndex(texts, word_ngrams=(1, 2), char_ngrams=(4, 4))

    def weigh(self, questions: Sequence[Question]) -> list[tuple[Array, list[Entry | None]]]:
        """Return the log-odds of each question's choices, and each choice's best evidence."""
        if not self.entries:
            return [(np.zeros(len(one.choices)), [None] * len(one.choices)) for one in questions]
        weights = PLAIN_WEIGHTS if self.encoder is None else ENCODER_WEIGHTS
        return [(measures @ weights, evidence) for measures, evidence in self.measure(questions)]

    def measure(self, questions: Sequence[Question]) -> list[tuple[Array, list[Entry | None]]]:
        """Return each question's (choices, measures) matrix, and each choice's best evidence."""
        measured = [self._by_words(question) for question in questions]
        if self.encoder is None:
            return measured
        texts = [
            text
            for one in questions
            for text in (one.text, *one.choices, *(f"{one.text} {c}" for c in one.choices))
        ]
        ends = np.cumsum([1 + 2 * len(question.choices) for question in questions])
        vectors = np.split(self.encoder.embed_many(texts), ends[:-1])
        return [
            (np.hstack([measures, self._by_encoder(own)]), evidence)
            for (measures, evidence), own in zip(measured, vectors, strict=True)
        ]

    def _by_words(self, question: Question) -> tuple[Array, list[Entry | None]]:
        index, asked = self._words, split(question.text)[-_MAX_WORDS:]
        choices = [split(choice)[:_MAX_WORDS] for choice in question.choices]
        common = set(asked) | set.intersection(*map(set, choices)) | FUNCTION_WORDS
        topic = index.bag([word for word in asked if word not in FUNCTION_WORDS] or asked)
        added = [
            index.bag([word for word in words if word not in common] or words) for words in choices
        ]
        # The end of a long question is what it asks; the start only sets the scene.
        late = topic.weights * np.linspace(0.4, 1, len(topic.words), dtype=np.float32)
        about = index.mentions(topic) @ (late / (late.sum() or 1))
        has = np.stack([index.mentions(bag) @ bag.weights for bag in added])
        means, topic_mean = np.stack([bag.mean() for bag in added]), topic.mean()
        near_topic, near_choice = index.means @ topic_mean, means @ index.means.T
        sparse = self._sparse.scores_many([question.text, *question.choices])
        support = about * has
        attention = np.exp(20 * (near_topic + about - (near_topic + about).max()))
        measures = [
            support.max(1) / (about.max() + 0.1),
            _top_mean(about * support, 5) / (about.max() ** 2 + 0.05),
            (near_topic.clip(0) ** 2 * has).max(1),
            _top_mean(near_topic.clip(0) ** 2 * near_choice, 3),
            np.sqrt(sparse[0] * sparse[1:]).max(1),
            np.log(has @ attention / attention.sum() + 0.01),
            near_choice @ attention / attention.sum(),
            means @ topic_mean,
            np.log1p(has.sum(1)),
            near_choice.max(1),
            np.log1p([len(words) for words in choices]),
        ]
        rows = support.argmax(1)
        evidence = [self.entries[r] if support[i, r] else None for i, r in enumerate(rows)]
        return np.stack(measures, 1), evidence

    @cached_property
    def _encoded(self) -> Array:
        """The encoder's vectors of the stored questions, and of any passages that it has read."""
        assert self.encoder is not None
        questions = self.encoder.embed_many(e.question for e in self.entries if e.question)
        index = self._passages.index
        if index.is_encoded:
            return np.vstack([questions, index.vectors])
        return questions if len(questions) else np.zeros((1, self.encoder.width), np.float32)

    def _by_encoder(self, vectors: Array) -> Array:
        """Measure with the vectors of the question, each choice, and the question with each."""
        choices = np.split(vectors[1:], 2)[0]
        cosines = vectors @ self._encoded.T
        near_topic, (near_choice, near_both) = cosines[0], np.split(cosines[1:], 2)
        attention = np.exp(20 * (near_topic - near_topic.max()))
        measures = [
            choices @ vectors[0],
            near_both.max(1),
            _top_mean(near_both, 10),
            _top_mean(near_topic.clip(0) ** 2 * near_choice, 3),
            near_choice @ attention / attention.sum(),
        ]
        return np.stack(measures, 1)


def _top_mean(values: Array, k: int) -> Array:
    k = min(k, values.shape[1])
    return np.partition(values, -k, axis=1)[:, -k:].mean(1)
