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
from ..passages.index import can_encode, section_of
from ..passages.search import PassageSearch
from ..passages.terms import FUNCTION_WORDS
from ..retrieval.words import split
from .library import library_support
from .words import WordIndex

#: The weights of the measures by words, by the encoder and by the library, in that order, for
#: whether there is an encoder and whether there is a library.
WEIGHTS: dict[tuple[bool, bool], tuple[float, ...]] = {
    (False, False): (1.08, 2.16, 4.86, 4.4, 7.44, 0.12, 0.77, 0.68, -0.32, -0.59, 0.54),
    (False, True): (
        *(0.61, 0.18, 3.96, 3.3, 6.59, 0.14, 0.49, -0.09, -0.19, -0.26, 1.12),
        *(2.19, 1.01, 1.3, 0.14, -0.23, 1.11, -0.12),
    ),
    (True, False): (
        *(1.4, 1.06, 4.19, -1.35, 4.12, 0.1, 0.03, 0.98, -0.29, -0.72, 0.4),
        *(1.97, 7.57, 6.58, 11.26, -0.55),
    ),
    (True, True): (
        *(0.91, -0.7, 3.4, -1.93, 3.64, 0.12, -0.19, 0.48, -0.19, -0.48, 0.92),
        *(1.23, 7.31, 6.39, 10.94, -0.6),
        *(2.03, 0.99, 1.18, 0.16, -0.19, 1.01, -0.09),
    ),
}
_MAX_WORDS = 200


class Chooser:
    """Reads each entry whole, question and answer together.

    Passages that are too many for that are a library, which is searched through its index. Those of
    them that stand alone, with no section, are still read whole.
    """

    def __init__(self, passages: PassageSearch) -> None:
        store, self._passages = passages.store, passages
        self.entries, self.encoder = list(store.entries), store.encoder
        self.has_library = not can_encode(self.entries)
        if self.has_library:
            self.entries = [e for e in self.entries if e.question or not section_of(e)]
        self._texts = texts = [f"{e.question or ''} {e.answer}" for e in self.entries] or [""]
        self._words = WordIndex(texts, store.static)
        self._sparse = TfidfIndex(texts, word_ngrams=(1, 2), char_ngrams=(4, 4))

    def weigh(self, questions: Sequence[Question]) -> list[tuple[Array, list[Entry | None]]]:
        """Return the log-odds of each question's choices, and each choice's best evidence."""
        if not self.entries and not self.has_library:
            return [(np.zeros(len(one.choices)), [None] * len(one.choices)) for one in questions]
        weights = WEIGHTS[self.encoder is not None, self.has_library]
        return [(measures @ weights, evidence) for measures, evidence in self.measure(questions)]

    def measure(self, questions: Sequence[Question]) -> list[tuple[Array, list[Entry | None]]]:
        """Return each question's (choices, measures) matrix, and each choice's best evidence."""
        measured = []
        for question, by_encoder in zip(questions, self._by_encoder_many(questions), strict=True):
            by_words, evidence = self._by_words(question)
            parts = [by_words, by_encoder]
            if self.has_library:
                by_library, places = library_support(question, self._passages.index)
                parts.append(by_library)
                for i, place in enumerate(places):
                    if evidence[i] is None and place is not None:
                        [evidence[i]] = self._passages.passages(np.array([place]))
            measured.append((np.hstack(parts), evidence))
        return measured

    def _by_encoder_many(self, questions: Sequence[Question]) -> list[Array]:
        if self.encoder is None:
            return [np.empty((len(question.choices), 0)) for question in questions]
        texts = [
            text
            for one in questions
            for text in (one.text, *one.choices, *(f"{one.text} {c}" for c in one.choices))
        ]
        ends = np.cumsum([1 + 2 * len(question.choices) for question in questions])
        return list(map(self._by_encoder, np.split(self.encoder.embed_many(texts), ends[:-1])))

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
        """The encoder's vectors of the entries, without passages that are too many for it."""
        assert self.encoder is not None
        index = self._passages.index
        with_passages = not index.is_encoded and can_encode(self.entries)
        both = zip(self.entries, self._texts, strict=False)
        vectors = self.encoder.embed_many(text for e, text in both if e.question or with_passages)
        if index.is_encoded:
            return np.vstack([vectors, index.vectors])
        return vectors if len(vectors) else np.zeros((1, self.encoder.width), np.float32)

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
