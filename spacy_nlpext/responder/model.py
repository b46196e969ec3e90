"""The responder as its users see it: building one, asking it, changing it and saving it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from ..core.arrays import Array, batches
from ..core.errors import NlpextError, NotTrainedError, require
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.threads import one_blas_thread
from ..learn.softmax import softmax
from ..text.chinese import has_han
from .decision import THRESHOLD, Candidate, decide
from .entries import Entry, EntryLike, Question, Response, as_entries
from .formats import Paths, read_entries
from .generation import Generation
from .generator.decoding import Decoding
from .generator.model import Generator, Output
from .generator.schedule import check_steps
from .generator.shape import Shape
from .held_out import wants_generator
from .passages.search import PassageSearch, load_reranker
from .proposals import propose
from .reading import stage

if TYPE_CHECKING:
    from .choices.chooser import Chooser
    from .reading.reader import Reader
    from .retrieval.retriever import Retriever

#: Retrieval takes small batches, whose candidates are freed before the garbage collector has to
#: keep track of them. A generator gains from large ones.
_BATCH_CHARACTERS, _GENERATOR_BATCH_CHARACTERS = 1 << 14, 1 << 18


class Responder(Stored):
    """Answers a question from stored pairs or passages, suggests stored questions, or abstains.

    Retrieval, reading and generation propose candidates, each with the probability that it is
    right. The likeliest is given if that reaches the threshold.

    Example:
        >>> faq = Responder.from_entries([("What are your opening hours?", "Nine to five.")])
        >>> faq.respond("when are you open").text
        'Nine to five.'
        >>> print(faq.respond("Do you sell hats?").text)
        None
    """

    kind = "responder"

    def __init__(
        self, retriever: "Retriever | None" = None, generation: Generation | None = None
    ) -> None:
        self.retriever, self.generation = retriever, generation
        self.reader: Reader | None = None
        self.passages = None if retriever is None else PassageSearch(retriever)
        self._chooser: Chooser | None = None

    @classmethod
    def from_entries(
        cls,
        entries: Iterable[EntryLike],
        encoder: PathLike | None = "auto",
        reader: PathLike | bool = False,
        *,
        lang: str = "en",
        reranker: PathLike | None = "auto",
        sentences: int | None = None,
    ) -> Self:
        """Return a responder that stores entries, and has no generator.

        Args:
            entries: `Entry` objects, (question, answer) pairs, or dicts of an entry's fields.
            encoder: "auto", None, or a pretrained encoder's name or folder. "auto" takes the
                language's encoder, unless there are 2,000 pairs or more in English or Chinese.
            reader: A pretrained reader's name or folder, or True for the English default.
            lang: The language. Entries that are mostly Chinese are taken as "zh".
            reranker: "auto", "thorough", None, or a cross-encoder that reranks passages.
            sentences: The most sentences of a passage to answer with, or None for all of it.
        """
        from .retrieval.retriever import Retriever

        listed = as_entries(entries)
        if lang == "en" and 2 * sum(has_han(entry.key) for entry in listed) > len(listed):
            lang = "zh"  # the English encoder cannot read them
        n_pairs = sum(entry.question is not None for entry in listed)
        retriever = Retriever.empty(encoder, lang, n_pairs)
        responder = cls(retriever)
        ranker = load_reranker(reranker, listed, retriever.encoder, lang)
        responder.passages = PassageSearch(retriever, lang, ranker, sentences)
        responder.reader = stage.load_reader(reader) if reader else None
        responder.add_many(listed)
        responder.passages.build_index()
        return responder

    @classmethod
    def from_file(
        cls,
        data: Paths,
        *,
        encoding: str = "utf-8",
        encoder: PathLike | None = "auto",
        reader: PathLike | bool = False,
        lang: str = "en",
        reranker: PathLike | None = "auto",
        sentences: int | None = None,
    ) -> Self:
        """Return a responder that stores the entries of some files, and has no generator.

        Args:
            data: Files or folders of pairs or passages.
            encoding: The files' encoding.
            encoder: "auto", None, or a pretrained encoder's name or folder. "auto" takes the
                language's encoder, unless there are 2,000 pairs or more in English or Chinese.
            reader: A pretrained reader's name or folder, or True for the English default.
            lang: The language. Entries that are mostly Chinese are taken as "zh".
            reranker: "auto", "thorough", None, or a cross-encoder that reranks passages.
            sentences: The most sentences of a passage to answer with, or None for all of it.
        """
        entries = read_entries(data, None, encoding, to_read=bool(reader))
        return cls.from_entries(
            entries, encoder, reader, lang=lang, reranker=reranker, sentences=sentences
        )

    @classmethod
    def train(
        cls,
        entries: Iterable[EntryLike],
        *,
        always_generate: bool = False,
        generate: bool | str = "auto",
        encoder: PathLike | None = "auto",
        shape: Shape | None = None,
        vocab_size: int = 8000,
        steps: int = 1500,
        batch_size: int = 650,
        rate: float = 0.002,
        dropout: float = 0.1,
        seed: int = 0,
    ) -> Self:
        """Return a responder that stores entries, with a generator trained on them.

        Args:
            entries: As for `from_entries`.
            always_generate: Whether to store nothing and write every output, as for translation.
            generate: Whether to train a generator. With "auto", one is trained only if it could
                write answers that are not stored.
            encoder: As for `from_entries`.
            shape: The generator's width, depths and cell.
            vocab_size: The most subwords.
            steps: The number of updates.
            batch_size: Target pieces in an update.
            rate: Adam's peak learning rate.
            dropout: The dropout rate.
            seed: The seed of all random choices.
        """
        check_steps(steps)
        listed = as_entries(entries)
        responder = cls() if always_generate else cls.from_entries(listed, encoder)
        if not always_generate and not wants_generator(generate, listed):
            return responder
        require("torch", "torch")
        from .training import GeneratorTraining

        responder.generation = Generation.untrained(listed, shape or Shape(), vocab_size, seed)
        training = GeneratorTraining(responder.generation, responder.retriever, listed, steps, seed)
        training.run(batch_size, rate, dropout)
        return responder

    @property
    def always_generates(self) -> bool:
        """Whether it stores no entries and writes every output, as for translation."""
        return self.retriever is None

    @property
    def generator(self) -> Generator | None:
        """The encoder-decoder network, if there is one."""
        return None if self.generation is None else self.generation.generator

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
        """Return the `Response` to one text.

        Args:
            text: The question.
            history: The earlier turns, oldest first.
            choices: Texts to rank. The best is always given.
            passage: For a reader, the text to find the answer in.
            **options: Those of `respond_many`.
        """
        return self.respond_many([Question(text, history, choices, passage)], **options)[0]

    @one_blas_thread
    def respond_many(
        self,
        questions: Iterable[str | Question],
        *,
        n_best: int = 5,
        threshold: float | None = None,
        decoding: Decoding | None = None,
        attention: bool = False,
    ) -> list[Response]:
        """Return a `Response` to each question.

        Args:
            questions: Texts or `Question` objects.
            n_best: The most candidates in each ranking.
            threshold: The probability from which an answer is given. None is 0.5.
            decoding: How the generator searches.
            attention: Whether to keep a generated answer's attention weights.
        """
        if n_best < 1:
            raise NlpextError(f"n_best must be at least 1, got {n_best}")
        responses: list[Response] = []
        size = _BATCH_CHARACTERS if self.generation is None else _GENERATOR_BATCH_CHARACTERS
        for batch in batches(questions, size, lambda q: len(getattr(q, "text", q))):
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
        """Return the generator's outputs for each question, right or not, best first.

        Args:
            questions: Texts or `Question` objects.
            decoding: How the generator searches.
            attention: Whether to keep the attention weights.
        """
        if isinstance(questions, str):
            raise TypeError("expected an iterable of texts, got a single string: put it in a list")
        return self._generation().generate_many(questions, decoding, attention)

    def score_many(self, pairs: Sequence[tuple[str | Question, str]]) -> tuple[Array, Array]:
        """Return each answer's log-probability under the generator, and its number of pieces.

        Args:
            pairs: Questions, each with an answer.
        """
        return self._generation().score_many(pairs)

    def add(
        self,
        question: str | None,
        answer: str,
        *,
        id: str | None = None,
        meta: dict[str, Any] | None = None,
    ) -> str:
        """Store a pair or a passage, for use at once.

        Args:
            question: The question, or None for a passage.
            answer: The answer, or the passage.
            id: A name for the entry. With None it gets a number.
            meta: JSON values that come back with the answer.

        Returns:
            The entry's id.
        """
        return self.add_many([Entry(question, answer, id, meta or {})])[0]

    @one_blas_thread
    def add_many(self, entries: Iterable[EntryLike]) -> list[str]:
        """Store entries, for use at once.

        Args:
            entries: As for `from_entries`.

        Returns:
            Their ids.
        """
        parts = None if self.reader is None else stage.in_parts
        listed = as_entries(entries)
        with self._changing(any(entry.question is None for entry in listed)) as retriever:
            return retriever.add(listed, parts)

    def remove(self, *ids: str) -> None:
        """Forget entries.

        Args:
            *ids: Their ids. Every entry with one of them goes.
        """
        with self._changing(moves_passages=True) as retriever:
            removed = retriever.remove(ids)
        if self.generation is not None:
            self.generation.exclude(entry.answer for entry in removed)

    def to_record(self) -> Record:
        """Return the entries, the generator and the thresholds."""
        record = Record()
        if self.generation is not None:
            self.generation.add_to(record)
        for name in ("retriever", "passages", "reader"):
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
            responder.passages = (
                PassageSearch.from_record(record.part("passages"), responder.retriever)
                if "passages" in record.meta
                else PassageSearch(responder.retriever)
            )
        if "generator" in record.meta:
            responder.generation = Generation.from_record(record)
        if "reader" in record.meta:
            from .reading.reader import Reader

            responder.reader = Reader.from_record(record.part("reader"))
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
        limit = THRESHOLD if threshold is None else threshold
        pools = propose(self, questions, n_best, limit, decoding, attention)
        return [decide(pool, limit, n_best) for pool in pools]

    def _choose(self, questions: list[Question]) -> list[Response]:
        """Rank choices by the stored entries' support, or with none by their likelihood."""
        responses = []
        if questions and self.passages is not None:
            from .choices.chooser import Chooser

            with self._retriever().lock:
                self._chooser = self._chooser or Chooser(self.passages)
                weighed = self._chooser.weigh(questions)
        else:
            weighed = []
            for question in questions:
                log_probs, lengths = self.score_many([(question, c) for c in question.choices])
                weighed.append((log_probs / lengths, [None] * len(lengths)))
        for question, (scores, evidence) in zip(questions, weighed, strict=True):
            choices = zip(question.choices, softmax(scores), evidence, strict=True)
            pool = [Candidate(text, share, "choice", entry) for text, share, entry in choices]
            responses.append(decide(pool, 0, len(pool)))
        return responses

    @contextmanager
    def _changing(self, moves_passages: bool) -> Iterator["Retriever"]:
        """Hold the store's lock, and drop what was built from its entries."""
        with self._retriever().lock:
            if self.passages is not None and moves_passages:
                self.passages.invalidate()
            self._chooser = None
            yield self._retriever()

    def _generation(self) -> Generation:
        if self.generation is None:
            raise NotTrainedError(
                "there is no generator: train one with --generate true (generate=True in Python)"
            )
        return self.generation

    def _retriever(self) -> "Retriever":
        if self.retriever is None:
            raise NlpextError("a responder that always generates stores no entries")
        return self.retriever


def _generated(outputs: list[Output]) -> Response:
    if not outputs:
        return Response(None, [])
    ranking = [Candidate(one.text, one.confidence, "generated").to_json() for one in outputs]
    return Response(outputs[0].text, ranking, outputs[0].attention)
