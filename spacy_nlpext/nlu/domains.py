"""The domain of an intent, or of a text where its intent belongs to several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.record import Record
from ..learn.svm import Svm
from ..text.tfidf import Rows
from .data import Utterance


def default_domain(intent: str) -> str:
    """Return the domain of an intent that has none: ``faq`` for ``faq/hours``, else its name."""
    return re.split("[/.:]", intent)[0] or intent


@dataclass(frozen=True, eq=False)
class Domains:
    """The domains that each intent was seen with, and a model to choose among several."""

    names: Sequence[str]
    of_intent: Sequence[Sequence[int]]
    svm: Svm | None

    @classmethod
    def train(
        cls,
        utterances: Sequence[Utterance],
        intents: Sequence[str],
        rows: Rows,
        width: int,
        vectors: Array,
        seed: int,
    ) -> Self:
        """Learn from utterances, given their TF-IDF rows and their vectors."""
        seen: dict[str | None, dict[str, None]] = {}
        for utterance in utterances:
            if utterance.domain is not None:
                seen.setdefault(utterance.intent, {})[utterance.domain] = None
        named = {intent: list(seen.get(intent, [default_domain(intent)])) for intent in intents}
        numbers = {
            name: i for i, name in enumerate(sorted({d for own in named.values() for d in own}))
        }
        svm = None
        if any(len(own) > 1 for own in named.values()):
            classes = np.array([numbers.get(u.domain or "", -1) for u in utterances], np.int64)
            svm = Svm.train(rows, width, vectors, classes, len(numbers), cost=0.3, seed=seed)
        return cls(list(numbers), [[numbers[d] for d in own] for own in named.values()], svm)

    def predict(self, intents: Sequence[int], rows: Rows, vectors: Array) -> list[str]:
        """Return the domain of each text, given its intent."""
        if self.svm is None:
            return [self.names[self.of_intent[intent][0]] for intent in intents]
        return [
            self.names[max(self.of_intent[intent], key=scores.__getitem__)]
            for intent, scores in zip(intents, self.svm.scores(rows, vectors).tolist(), strict=True)
        ]

    def to_record(self) -> Record:
        """Return the domains, for `Record.add_part`."""
        record = Record({"names": self.names, "of_intent": self.of_intent})
        if self.svm is not None:
            record.add_part("svm", self.svm.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record, n_intents: int, width: int, vector_width: int) -> Self:
        """Load what `to_record` gave."""
        names, of_intent = record.meta["names"], record.meta["of_intent"]
        known = set(range(len(names)))
        if len(of_intent) != n_intents or not all(own and set(own) <= known for own in of_intent):
            raise ValueError("the domains do not fit the intents")
        svm = None
        if "svm" in record.meta:
            svm = Svm.from_record(record.part("svm"), width, vector_width, len(names))
        return cls(names, of_intent, svm)
