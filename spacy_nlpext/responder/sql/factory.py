"""The names that this folder registers with spaCy, which every spaCy program imports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "nlpext_sql",
    assigns=["doc._.sql", "doc._.sql_rows"],
    default_config={"database": None, "threshold": 0.1, "max_seconds": 5.0, "max_rows": 1000},
    default_score_weights={"sql_accuracy": 1.0},
)
def make_sql(
    nlp: Language,
    name: str,
    database: str | None,
    threshold: float,
    max_seconds: float,
    max_rows: int,
) -> Any:
    """Answer a question from a SQLite database, with a query that can only read.

    Args:
        database: The SQLite file to answer from. By default, the one of training.
        threshold: The score from which a query is run.
        max_seconds: How long one query may run.
        max_rows: The most rows to give.

    Sets:
        doc._.sql: The query that ran, or None.
        doc._.sql_parameters: The values bound to it.
        doc._.sql_columns: Its result's columns.
        doc._.sql_rows: Its rows.
        doc._.sql_truncated: Whether it had more than `max_rows`.
        doc._.sql_refusal: Why there is no answer.
        doc._.sql_candidates: Up to three queries that fit, best first.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> pipe = nlp.add_pipe("nlpext_sql")
        >>> pipe.initialize(data="assets/sql/questions.csv", networks=1, steps=20)
        >>> nlp("How much does caviar cost?")._.sql_refusal
        'unknown words: caviar'
    """
    from .component import SqlPipe

    options = {"threshold": threshold, "max_seconds": max_seconds, "max_rows": max_rows}
    return SqlPipe(nlp, name, database, **options)


@registry.readers("spacy-nlpext.SqlQuestions.v1")
def make_reader(
    path: Path | None, encoding: str = "utf-8", part: str = "dev", split: str = "question"
) -> Callable[..., Any]:
    """A corpus of questions, each with its query in ``reference.user_data["sql"]``."""
    from .component import read_examples

    return partial(read_examples, path=path, encoding=encoding, part=part, split=split)
