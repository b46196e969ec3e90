"""Questions over a SQLite database: a query is written, checked, and run."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np

from ...core.arrays import batches
from ...core.errors import DataError, LimitError, NlpextError, require
from ...core.paths import PathLike
from ...core.record import Record
from ...core.storage import Stored
from ..generator.decoding import Decoding
from ..generator.model import Generator, Output
from .binding import Binder
from .database import Database, QueryError
from .formats import Pair
from .notation import Notation, Reading
from .templates import MAX_MENTIONS, MAX_WORDS, templates_of
from .values import ValueIndex, Words
from .variations import Variations

THRESHOLD = 0.1
_DECODING = Decoding(beam=6, length_penalty=0.0, no_repeat=0)
_N_CANDIDATES = 3
# From few pairs a network cannot learn to build new queries, so a query that no pair has must
# then have better than even odds to reach the threshold.
_FEW_PAIRS, _UNTAUGHT_POWER = 100, 4
_BATCH_CHARACTERS = 1 << 15
# Reading the values of a database that keeps changing takes at most this share of the time.
_INDEXING_SHARE, _QUICK_INDEXING = 0.1, 0.1


class Answer(NamedTuple):
    """The rows for a question. With a `refusal`, all but that and `candidates` is None."""

    sql: str | None
    parameters: dict[str, Any] | None
    columns: list[str] | None
    rows: list[tuple[Any, ...]] | None
    #: Whether there were more rows than the limit.
    truncated: bool | None
    #: Why there is no answer.
    refusal: str | None
    #: The queries that fit the question, best first, each with ``sql``, ``parameters``, ``score``.
    candidates: list[dict[str, Any]]


class SqlAnswerer(Stored):
    """Answers questions like those that it was trained on, from a database as it now is.

    Example:
        >>> query = "SELECT price FROM product WHERE name = '{}'"
        >>> pairs = [(f"What does {x} cost?", query.format(x)) for x in ("Butter", "Yoghurt")]
        >>> model = SqlAnswerer.train(pairs, "assets/sql/shop.sqlite", networks=1, steps=150)
        >>> model.answer("What does green tea cost?").parameters
        {'v1': 'Green Tea'}
    """

    kind = "sql"

    def __init__(
        self,
        notation: Notation,
        generators: Sequence[Generator],
        database: Database,
        examples: Sequence[tuple[str, str]],
    ) -> None:
        self.notation, self.generators, self.database = notation, generators, database
        #: The training pairs in the notation, without their values.
        self.examples = examples
        self._taught = {target for _, target in examples} if len(examples) < _FEW_PAIRS else None
        self._lock = Lock()
        self._indexed: tuple[Any, float, ValueIndex, Binder] | None = None

    @classmethod
    def train(
        cls,
        pairs: Iterable[Pair | tuple[str, str]],
        database: PathLike,
        *,
        lang: str = "en",
        copy_database: bool = False,
        steps: int | None = None,
        width: int = 64,
        networks: int = 3,
        seed: int = 0,
        device: str = "cpu",
    ) -> Self:
        """Return a model learned from questions with their queries.

        Args:
            pairs: Questions, each with its SQL.
            database: The SQLite file.
            lang: The questions' language.
            copy_database: Store a copy of the database in the model, not its path.
            steps: Updates of each network. By default, 3 for each pair, from 400 to 10,000.
            width: A network's units.
            networks: How many networks vote on a query.
            seed: Makes training repeatable.
            device: torch's device.
        """
        require("torch", "torch")
        from .training import train_generator

        if networks < 1:
            raise NlpextError(f"networks must be at least 1, got {networks}")
        opened = Database(database)
        if copy_database:
            opened = Database(database, opened.snapshot())
        templates = templates_of([Pair(*pair) for pair in pairs], opened)
        if not templates:
            raise DataError("there are no questions to learn from")
        notation = Notation.train(templates, opened, lang)
        index = ValueIndex.of(opened, notation.kinds)
        variations = Variations(templates, notation, index, opened.schema())
        seeds = range(seed * networks, (seed + 1) * networks)
        generators = [train_generator(variations, steps, width, one, device) for one in seeds]
        return cls(notation, generators, opened, variations.originals())

    def use_database(self, path: PathLike) -> None:
        """Answer from another file.

        Args:
            path: A SQLite file with the same tables.
        """
        with self._lock:
            self.database, self._indexed = Database(path), None

    def answer(self, question: str, **options: Any) -> Answer:
        """Return the rows for a question, with the query, or the reason for a refusal.

        Args:
            question: A question in words.
            **options: As for `answer_many`.
        """
        return self.answer_many([question], **options)[0]

    def answer_many(
        self,
        questions: Iterable[str],
        *,
        threshold: float = THRESHOLD,
        max_seconds: float = 5.0,
        max_rows: int = 1000,
    ) -> list[Answer]:
        """Return the answer to each question.

        Args:
            questions: The questions.
            threshold: The score from which a query is run.
            max_seconds: How long one query may run.
            max_rows: The most rows to give.
        """
        if max_rows < 1 or not max_seconds > 0:
            raise NlpextError(f"the limits must be above 0, got {max_rows} and {max_seconds}")
        answers = []
        for batch in batches(questions, _BATCH_CHARACTERS):
            readings, binder = self.read_many(batch), self._current()[1]
            sources = [reading.source for reading in readings]
            written = [one.generate_many(sources, _DECODING) for one in self.generators]
            for reading, *outputs in zip(readings, *written, strict=True):
                candidates = _candidates(outputs, reading, binder, self._taught)
                if refusal := _refusal(reading, candidates, threshold):
                    answers.append(_refused(refusal, candidates))
                else:
                    answers.append(self._run(candidates, max_seconds, max_rows))
        return answers

    def read_many(self, questions: Sequence[str]) -> list[Reading]:
        """Find each question's values, and the words that training never showed.

        :meta private:
        """
        split = [Words.of(question) for question in questions]
        if (most := max((len(one.words) for one in split), default=0)) > MAX_WORDS:
            raise LimitError(f"a question may have {MAX_WORDS:,} words, got {most:,}")
        index = self._current()[0]
        return [self.notation.read(question, index) for question in split]

    def to_record(self) -> Record:
        """Return the notation, the generators, and the database's path or copy."""
        # With a copy, the folder would only tell others about the machine that trained it.
        path = self.database.path if self.database.image is None else self.database.path.name
        record = Record({"notation": self.notation.to_json(), "path": str(path)})
        record.meta["networks"] = len(self.generators)
        for number, generator in enumerate(self.generators):
            record.add_part(f"generator{number}", generator.to_record())
        record.add_strings("examples", [text for pair in self.examples for text in pair])
        if self.database.image is not None:
            record.arrays["database"] = np.frombuffer(self.database.image, np.uint8)
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        has_copy = "database" in record.arrays
        image = record.array("database", np.uint8).tobytes() if has_copy else None
        notation = Notation.from_json(record.meta["notation"])
        numbers = range(max(record.meta["networks"], 1))
        generators = [Generator.from_record(record.part(f"generator{n}")) for n in numbers]
        texts = record.strings("examples")
        examples = list(zip(texts[::2], texts[1::2], strict=True))
        return cls(notation, generators, Database(record.meta["path"], image), examples)

    def _run(self, candidates: list[dict[str, Any]], max_seconds: float, max_rows: int) -> Answer:
        sql, parameters = candidates[0]["sql"], dict(candidates[0]["parameters"])
        try:
            found = self.database.run(sql, parameters, max_seconds=max_seconds, max_rows=max_rows)
        except QueryError as error:
            return _refused(str(error), candidates)
        return Answer(sql, parameters, found.columns, found.rows, found.truncated, None, candidates)

    def _current(self) -> tuple[ValueIndex, Binder]:
        """Return the database's values and schema, read again if it has changed."""
        with self._lock:
            stamp, start = self.database.stamp(), time.monotonic()
            if self._indexed is None or (self._indexed[0] != stamp and start >= self._indexed[1]):
                schema = self.database.schema()
                for table, column in self.notation.kinds:
                    if column not in schema.get(table, ()):
                        cause = f"the database has no column {table}.{column}, as in training"
                        raise DataError(cause, self.database.path)
                index = ValueIndex.of(self.database, self.notation.kinds)
                spent = time.monotonic() - start
                again = start + (spent / _INDEXING_SHARE if spent > _QUICK_INDEXING else 0)
                self._indexed = stamp, again, index, Binder(self.notation, self.database, schema)
            return self._indexed[2:]


def _candidates(
    outputs: list[list[Output]], reading: Reading, binder: Binder, taught: set[str] | None
) -> list[dict[str, Any]]:
    """Rank the queries that fit by their mean probability under the networks."""
    scores: dict[str, float] = defaultdict(float)
    for beam in outputs:
        for output in beam:
            scores[output.text] += min(math.exp(output.log_prob), 1.0) / len(outputs)
    for text in scores.keys() - taught if taught else ():
        scores[text] **= _UNTAUGHT_POWER
    queries = (
        {**query._asdict(), "score": scores[text]}
        for text in sorted(scores, key=lambda text: -scores[text])
        if (query := binder.query(text, reading))
    )
    return list(islice(queries, _N_CANDIDATES))


def _refusal(reading: Reading, candidates: list[dict[str, Any]], threshold: float) -> str | None:
    if reading.unknown:
        return f"unknown words: {', '.join(reading.unknown)}"
    if not candidates or len(reading.mentions) > MAX_MENTIONS or reading.is_vague:
        return "no query fits the question"
    return None if candidates[0]["score"] >= threshold else "unsure of the query"


def _refused(refusal: str, candidates: list[dict[str, Any]]) -> Answer:
    return Answer(None, None, None, None, None, refusal, candidates)
