"""The generator as a source of candidates, and the validation that lets it answer at all."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from ..core.arrays import Array, utf8
from ..core.errors import DataError
from ..core.record import Record
from .decision import Candidate
from .entries import Entry, Question, source_text
from .generator.decoding import Decoding
from .generator.model import Generator, Output
from .generator.shape import Shape
from .held_out import MIN_RIGHT
from .metrics import is_exact, tokens

if TYPE_CHECKING:
    from .retrieval.retriever import Retriever

_MIN_PRECISION, _MIN_INTERIM_PRECISION = 0.9, 0.5
_MAX_TRIED = 400


@dataclass(frozen=True)
class GeneratorThresholds:
    """The region within which nine in ten of the generator's held-out answers were right."""

    confidence: float
    #: The share of its words that a stored question must have. A network is confident far from
    #: its data too.
    familiarity: float

    def __post_init__(self) -> None:
        if not (0 <= self.confidence <= 1 and 0 <= self.familiarity <= 1):
            raise ValueError("the generator's thresholds must be from 0 to 1")


class Generation:
    """A generator, with what its training has shown of when it is right."""

    def __init__(self, generator: Generator, reads_history: bool) -> None:
        self.generator, self.reads_history = generator, reads_history
        #: None if it has not been shown to write new answers rightly.
        self.thresholds: GeneratorThresholds | None = None
        # Digests of the answers that the generator has seen, or that were removed. Only retrieval
        # may give those, so that a refused or removed answer cannot come back from the network.
        self._excluded: set[int] = set()

    @classmethod
    def untrained(cls, entries: Sequence[Entry], shape: Shape, vocab_size: int, seed: int) -> Self:
        """Make an untrained generator for these entries."""
        pairs = [(source_text(e.key, e.history), e.answer) for e in entries if e.question]
        if not pairs:
            raise DataError("a generator needs question and answer pairs, not only passages")
        generator = Generator.untrained(pairs, shape, vocab_size, seed)
        return cls(generator, any(entry.history for entry in entries))

    def generate_many(
        self,
        questions: Iterable[str | Question],
        decoding: Decoding | None = None,
        attention: bool = False,
    ) -> list[list[Output]]:
        """Return the outputs for each question, best first."""
        sources = map(self._source, questions)
        return self.generator.generate_many(sources, decoding, attention=attention)

    def score_many(self, pairs: Sequence[tuple[str | Question, str]]) -> tuple[Array, Array]:
        """Return each answer's log-probability, and its number of pieces."""
        return self.generator.score_many([(self._source(q), answer) for q, answer in pairs])

    def candidates_many(
        self,
        questions: Sequence[Question],
        retrieved: Sequence[Sequence[Candidate]],
        decoding: Decoding | None,
        attention: bool,
    ) -> list[list[Candidate]]:
        """Propose each question's best output, if it is new and within the `thresholds`."""
        if (least := self.thresholds) is None:
            return [[] for _ in questions]
        return [
            [
                Candidate(best.text, _MIN_PRECISION, "generated", attention=best.attention)
                for best in outputs[:1]
                if best.confidence >= least.confidence
                and _familiarity(question.text, near) >= least.familiarity
                and _digest(best.text) not in self._excluded
            ]
            for outputs, question, near in zip(
                self.generate_many(questions, decoding, attention),
                questions,
                retrieved,
                strict=True,
            )
        ]

    def exclude(self, answers: Iterable[str]) -> None:
        """Keep these answers from ever being proposed."""
        self._excluded.update(map(_digest, answers))

    def validate(
        self, retriever: "Retriever", unseen: Sequence[Entry], is_interim: bool
    ) -> GeneratorThresholds | None:
        """Return the limits within which the generator writes answers that it was never shown.

        Nine in ten must be right; with `is_interim`, for a generator still in training, half.
        """
        unseen = unseen[:: len(unseen) // _MAX_TRIED + 1]
        outputs = self.generate_many([Question(entry.key, entry.history) for entry in unseen])
        best = [ranked[0] for ranked in outputs]
        order = np.argsort([-output.confidence for output in best])
        right = np.array([is_exact(best[i].text, [unseen[i].answer]) for i in order])
        hits = np.cumsum(right)
        precision = _MIN_INTERIM_PRECISION if is_interim else _MIN_PRECISION
        precise = hits >= precision * np.arange(1, len(hits) + 1)
        ends = np.flatnonzero(precise & right & (hits >= MIN_RIGHT))
        if not len(ends):
            return None
        trusted = [unseen[i] for i in order[: ends[-1] + 1]]
        found = retriever.search_many([Question(entry.key) for entry in trusted])
        nearness = [
            _familiarity(entry.key, [one for one in near if one.text != entry.answer])
            for entry, near in zip(trusted, found, strict=True)
        ]
        familiarity = 0.8 * float(np.quantile(nearness, 0.05))
        return GeneratorThresholds(best[order[ends[-1]]].confidence, familiarity)

    def add_to(self, record: Record) -> None:
        """Write the generator and its state into a responder's record."""
        record.meta["trust"] = self.thresholds and asdict(self.thresholds)
        record.meta["reads_history"] = self.reads_history
        record.arrays["taught"] = np.array(sorted(self._excluded), np.uint64)
        record.add_part("generator", self.generator.to_record())

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Read what `add_to` wrote."""
        meta = record.meta
        self = cls(Generator.from_record(record.part("generator")), bool(meta["reads_history"]))
        self.thresholds = meta["trust"] and GeneratorThresholds(**meta["trust"])
        self._excluded = set(record.array("taught", np.uint64).tolist())
        return self

    def _source(self, question: str | Question) -> str:
        if isinstance(question, str):
            return question
        reads_history = self.reads_history and question.text.strip()
        return source_text(question.text, question.history if reads_history else ())


def _familiarity(question: str, retrieved: Sequence[Candidate]) -> float:
    """Return the largest share of a question's words that one retrieved question has."""
    words = tokens(question)
    stored = (
        set(tokens(one.entry.question)) for one in retrieved if one.entry and one.entry.question
    )
    return max((sum(word in own for word in words) for own in stored), default=0) / max(
        len(words), 1
    )


def _digest(answer: str) -> int:
    return xxh3_64_intdigest(utf8(" ".join(tokens(answer))).data)
