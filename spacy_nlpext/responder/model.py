"""The responder: retrieval, a generator, and the policy that chooses between them and silence."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from ..core.arrays import Array, batches, utf8
from ..core.errors import DataError, NlpextError, NotTrainedError, require
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..learn.softmax import softmax
from .entries import Entry, EntryLike, Question, Response, as_entries, candidate, source_text
from .formats import Paths, read_entries
from .generator.decoding import Decoding
from .generator.model import Generator, Output
from .generator.schedule import check_steps
from .generator.shape import Shape
from .metrics import tokens
from .policy import Trust
from .reading import stage

if TYPE_CHECKING:
    from .reading.reader import Reader
    from .retrieval.retriever import Retriever

_BATCH_CHARACTERS = 1 << 18


class Responder(Stored):
    """Gives the stored answer to a question that means the same, else generates one, else None.

    It generates only if the generator has earned `trust`; with no retriever, it always does. With
    a `reader`, it gives the words of a passage that answer the question, not the whole passage.
    """

    kind = "responder"

    def __init__(
        self, retriever: "Retriever | None" = None, generator: Generator | None = None
    ) -> None:
        self.retriever, self.generator = retriever, generator
        self.reader: Reader | None = None
        self.trust: Trust | None = None
        self._reads_history = False
        # Digests of the answers that the generator has seen, or that were removed. Only retrieval
        # may give those, so that a refused or removed answer cannot come back from the network.
        self._taught: set[int] = set()

    @classmethod
    def from_entries(
        cls,
        entries: Iterable[EntryLike],
        encoder: PathLike | None = None,
        reader: PathLike | bool = False,
    ) -> Self:
        """Build a responder with no generator. `encoder` and `reader` name pretrained models.

        ``reader=True`` takes the default one, for English.
        """
        from .retrieval.retriever import Retriever

        listed = as_entries(entries)
        responder = cls(Retriever.empty(encoder))
        responder.reader = stage.load_reader(reader) if reader else None
        responder.add_many(listed)
        return responder

    @classmethod
    def from_file(
        cls,
        data: Paths,
        *,
        encoding: str = "utf-8",
        encoder: PathLike | None = None,
        reader: PathLike | bool = False,
    ) -> Self:
        """Build a responder with no generator, from files or folders of pairs or passages."""
        entries = read_entries(data, None, encoding, to_read=bool(reader))
        return cls.from_entries(entries, encoder, reader)

    @classmethod
    def train(
        cls,
        entries: Iterable[EntryLike],
        *,
        always_generate: bool = False,
        encoder: PathLike | None = None,
        shape: Shape | None = None,
        vocab_size: int = 8000,
        steps: int = 1500,
        batch_size: int = 650,
        rate: float = 0.002,
        dropout: float = 0.1,
        seed: int = 0,
    ) -> Self:
        """Store entries (unless it is always to generate), and train a generator on them."""
        require("torch", "torch")
        from .training import Course

        check_steps(steps)
        listed = as_entries(entries)
        responder = cls() if always_generate else cls.from_entries(listed, encoder)
        responder.add_generator(listed, shape or Shape(), vocab_size, seed)
        Course(responder, listed, steps, seed).run(batch_size, rate, dropout)
        return responder

    @property
    def always_generates(self) -> bool:
        """Whether it stores no entries and writes every output, as for translation."""
        return self.retriever is None

    @property
    def entries(self) -> Sequence[Entry]:
        """The stored entries."""
        return () if self.retriever is None else self.retriever.entries

    def respond(
        self,
        text: str,
        *,
        history: Sequence[str] = (),
        choices: Sequence[str] = (),
        passage: str | None = None,
        **options: Any,
    ) -> Response:
        """Respond to one text. The options are those of `respond_many`."""
        return self.respond_many([Question(text, history, choices, passage)], **options)[0]

    def respond_many(
        self,
        questions: Iterable[str | Question],
        *,
        n_best: int = 5,
        threshold: float | None = None,
        decoding: Decoding | None = None,
        attention: bool = False,
    ) -> list[Response]:
        """Respond to each question. `threshold` replaces the one set for stored answers."""
        if n_best < 1:
            raise NlpextError(f"n_best must be at least 1, got {n_best}")
        responses: list[Response] = []
        for batch in batches(questions, _BATCH_CHARACTERS, lambda q: len(getattr(q, "text", q))):
            asked = [one if isinstance(one, Question) else Question(one) for one in batch]
            open_ones = [question for question in asked if not question.choices]
            answers = iter(self._answer(open_ones, n_best, threshold, decoding, attention))
            chosen = iter(self._choose([question for question in asked if question.choices]))
            responses += [next(chosen if question.choices else answers) for question in asked]
        return responses

    def generate_many(
        self,
        questions: Iterable[str | Question],
        decoding: Decoding | None = None,
        *,
        attention: bool = False,
    ) -> list[list[Output]]:
        """Return the generator's outputs for each question, trusted or not, best first."""
        if isinstance(questions, str):
            raise TypeError("expected an iterable of texts, got a single string: put it in a list")
        sources = map(self._source, questions)
        return self._generator().generate_many(sources, decoding, attention=attention)

    def score_many(self, pairs: Sequence[tuple[str | Question, str]]) -> tuple[Array, Array]:
        """Return each answer's log-probability under the generator, and its number of pieces."""
        return self._generator().score_many([(self._source(q), answer) for q, answer in pairs])

    def add(
        self,
        question: str | None,
        answer: str,
        *,
        id: str | None = None,
        meta: dict[str, Any] | None = None,
    ) -> str:
        """Store a pair, or with no question a passage, for use at once. Return its id."""
        return self.add_many([Entry(question, answer, id, meta or {})])[0]

    def add_many(self, entries: Iterable[EntryLike]) -> list[str]:
        """Store entries; return their ids."""
        parts = None if self.reader is None else stage.in_parts
        return self._retriever().add(as_entries(entries), parts)

    def remove(self, *ids: str) -> None:
        """Forget the entries with these ids."""
        removed = self._retriever().remove(ids)
        if self.generator is not None:
            self.note_taught(entry.answer for entry in removed)

    def add_generator(
        self, entries: Sequence[Entry], shape: Shape, vocab_size: int, seed: int
    ) -> None:
        """Make an untrained generator for these entries."""
        pairs = [(source_text(e.key, e.history), e.answer) for e in entries if e.question]
        if not pairs:
            raise DataError("a generator needs question and answer pairs, not only passages")
        self.generator = Generator.untrained(pairs, shape, vocab_size, seed)
        self._reads_history = any(entry.history for entry in entries)

    def adopt_generator(self, other: "Responder") -> None:
        """Take over another responder's generator, to train it further."""
        self.generator, self._reads_history = other._generator(), other._reads_history
        self._taught = set(other._taught)

    def note_taught(self, answers: Iterable[str]) -> None:
        """Keep the generator from ever giving these answers."""
        if not self.always_generates:
            self._taught.update(map(_digest, answers))

    def to_record(self) -> Record:
        """Return the entries, the generator and the thresholds."""
        meta = {"trust": self.trust and asdict(self.trust), "reads_history": self._reads_history}
        record = Record(meta, {"taught": np.array(sorted(self._taught), np.uint64)})
        for name in ("retriever", "generator", "reader"):
            if (part := getattr(self, name)) is not None:
                record.add_part(name, part.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        responder = cls()
        if "retriever" in record.meta:
            from .retrieval.retriever import Retriever

            responder.retriever = Retriever.from_record(record.part("retriever"))
        if "generator" in record.meta:
            responder.generator = Generator.from_record(record.part("generator"))
        if "reader" in record.meta:
            from .reading.reader import Reader

            responder.reader = Reader.from_record(record.part("reader"))
        responder.trust = record.meta["trust"] and Trust(**record.meta["trust"])
        responder._reads_history = bool(record.meta["reads_history"])
        responder._taught = set(record.array("taught", np.uint64).tolist())
        return responder

    def _answer(
        self,
        questions: list[Question],
        n_best: int,
        threshold: float | None,
        decoding: Decoding | None,
        attention: bool,
    ) -> list[Response]:
        if self.reader is None and any(question.passage is not None for question in questions):
            raise NotTrainedError("a passage can only be given to a responder with a --reader")
        if self.retriever is None:
            outputs = self.generate_many(questions, decoding, attention=attention)
            return [_generated(ranked[:n_best]) for ranked in outputs]
        found = self.retriever.search_many(questions, n_best, threshold)
        responses = [Response(one.answer, one.ranking) for one in found]
        if self.reader is not None:
            responses = stage.respond_many(self.reader, questions, found, n_best, threshold)
        if self.trust is not None:
            unsure = [
                i
                for i, (question, response) in enumerate(zip(questions, responses, strict=True))
                if response.text is None and question.passage is None
            ]
            outputs = self.generate_many(
                [questions[i] for i in unsure], decoding, attention=attention
            )
            for i, ranked in zip(unsure, outputs, strict=True):
                is_new = ranked and _digest(ranked[0].text) not in self._taught
                if is_new and self.trust.admits(ranked[0], found[i].familiarity):
                    text, ranking, weights = _generated(ranked[:1])
                    responses[i] = Response(
                        text, (ranking + responses[i].ranking)[:n_best], weights
                    )
        return responses

    def _choose(self, questions: list[Question]) -> list[Response]:
        """Rank choices by the stored entries' support, or with none by their likelihood."""
        responses = []
        if questions and self.retriever is not None:
            weighed = self.retriever.chooser.weigh(questions)
        else:
            weighed = []
            for question in questions:
                log_probs, lengths = self.score_many([(question, c) for c in question.choices])
                weighed.append((log_probs / lengths, [None] * len(lengths)))
        for question, (scores, evidence) in zip(questions, weighed, strict=True):
            shares = softmax(scores)
            ranking = [
                candidate(question.choices[i], shares[i], "choice", evidence[i])
                for i in np.argsort(-scores, kind="stable")
            ]
            responses.append(Response(ranking[0]["text"], ranking))
        return responses

    def _source(self, question: str | Question) -> str:
        if isinstance(question, str):
            return question
        reads_history = self._reads_history and question.text.strip()
        return source_text(question.text, question.history if reads_history else ())

    def _generator(self) -> Generator:
        if self.generator is None:
            raise NotTrainedError("this responder has no generator: 'nlpext train' makes one")
        return self.generator

    def _retriever(self) -> "Retriever":
        if self.retriever is None:
            raise NlpextError("a responder that always generates stores no entries")
        return self.retriever


def _generated(outputs: list[Output]) -> Response:
    if not outputs:
        return Response(None, [])
    ranking = [candidate(output.text, output.confidence, "generated") for output in outputs]
    return Response(outputs[0].text, ranking, outputs[0].attention)


def _digest(answer: str) -> int:
    return xxh3_64_intdigest(utf8(" ".join(tokens(answer))).data)
