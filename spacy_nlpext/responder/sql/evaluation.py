"""Execution accuracy: how often a question's query gives the rows of the right one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

from ...pipeline.task import Evaluation, Report, Table
from ...text.index import TfidfIndex
from .binding import Binder, Query
from .database import Database, QueryError
from .formats import read_pairs
from .model import SqlAnswerer

#: How often a query gives each row; None if there is no query, or it fails.
Found: TypeAlias = Counter[tuple[Any, ...]] | None

_MAX_ROWS = 1_000_000
_ERRORS_SHOWN = 10


def rows_of(database: Database, seconds: float, sql: str | None, parameters: Any = None) -> Found:
    """Run a query to its end, whatever a pipe's limit on rows is."""
    try:
        found = database.run(sql or "", parameters, max_seconds=seconds, max_rows=_MAX_ROWS)
    except QueryError:
        return None
    return None if found.truncated else Counter(found.rows)


def is_right(found: Found, gold: Found) -> bool:
    """Compare rows as sets. A refusal is wrong, and so is any answer if the right query fails."""
    return found is not None and gold is not None and found.keys() == gold.keys()


def evaluate(evaluation: Evaluation) -> Report:
    """Score a pipe, beside the query of the nearest training question."""
    engine: SqlAnswerer = evaluation.component.engine
    settings, options = evaluation.settings, evaluation.component.options
    if "database" in settings:
        engine.use_database(str(settings["database"]))
    run = partial(rows_of, engine.database, options["max_seconds"])
    part, split = settings.get("part", "test"), settings.get("split", "question")
    pairs = read_pairs(evaluation.data, evaluation.encoding, part, split)
    questions = [pair.question for pair in pairs]
    answers = engine.answer_many(questions, **options)
    gold = [run(pair.sql) for pair in pairs]
    firsts = (answer.candidates[0] if answer.candidates else {} for answer in answers)
    best = [run(first.get("sql"), first.get("parameters")) for first in firsts]
    given = [None if a.refusal else rows for a, rows in zip(answers, best, strict=True)]
    nearest = [query and run(*query) for query in _nearest(engine, questions)]
    right = list(map(is_right, given, gold))
    n_answered = sum(rows is not None for rows in given)
    counts = {
        "execution_accuracy": sum(right),
        "baseline_accuracy": sum(map(is_right, nearest, gold)),
        "accuracy_with_duplicates": sum(
            r and a == b for r, a, b in zip(right, given, gold, strict=True)
        ),
        "best_candidate_accuracy": sum(map(is_right, best, gold)),
        "answered": n_answered,
    }
    metrics = {
        "questions": len(pairs),
        **{name: count / len(pairs) for name, count in counts.items()},
        "precision": sum(right) / max(n_answered, 1),
        "failing_gold_queries": gold.count(None),
    }
    wrong = [
        [question, answer.sql or answer.refusal]
        for question, answer, is_hit in zip(questions, answers, right, strict=True)
        if not is_hit
    ]
    table = Table("The first errors", ["question", "query or refusal"], wrong[:_ERRORS_SHOWN])
    return Report(metrics["execution_accuracy"], metrics, [table])


def _nearest(engine: SqlAnswerer, questions: Sequence[str]) -> Iterator[Query | None]:
    """Yield the query of the nearest training question, by TF-IDF, that takes the same values."""
    index = TfidfIndex(source for source, _ in engine.examples)
    binder = Binder(engine.notation, engine.database, engine.database.schema())
    for reading in engine.read_many(questions):
        targets = (engine.examples[row][1] for row, _ in index.search(reading.source))
        yield next(filter(None, (binder.query(one, reading) for one in targets)), None)
