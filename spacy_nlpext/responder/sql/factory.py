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
    """Answer a question from a SQLite database, with a query that can only read."""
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
