"""Reading questions with their queries: a table, or the JSON of text2sql-data (GeoQuery)."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import DataError, NlpextError
from ...core.paths import PathLike
from ...core.unicode import without_surrogates
from ...formats.files import list_files, suffix_of
from ...formats.rows import TABLE_SUFFIXES, TableRow, read_rows
from .database import SUFFIXES

_COLUMNS = {
    "question": ("q", "text", "utterance", "问题", "sentences", "nl", "input", "prompt", "query"),
    "sql": ("sql_query", "query", "answer", "target", "output", "response", "completion"),
}


class Pair(NamedTuple):
    """A question with its query, and where it was read."""

    question: str
    sql: str
    path: str | None = None
    line: int | None = None

    def error(self, cause: str) -> DataError:
        """Return an error that names this pair."""
        return DataError(
            cause if self.path else f"{self.question!r}: {cause}", self.path, self.line
        )


def read_pairs(
    path: PathLike, encoding: str = "utf-8", part: str = "train", split: str = "question"
) -> list[Pair]:
    """Read a file or folder. Of text2sql-data's JSON, read one `part` of one `split`.

    Several parts are joined by a plus sign.
    """
    if split not in ("question", "query"):
        raise NlpextError(f"split must be 'question' or 'query', got {split!r}")
    pairs = []
    for file in list_files(path, TABLE_SUFFIXES):
        for row in read_rows(file, _COLUMNS, encoding=encoding):
            if isinstance(row.values.get("question"), list) and "variables" in row.values:
                pairs += _filled_in(row, part, split)
            else:
                # Spider has the text of a query under "query", and its tree under "sql".
                column = "query" if isinstance(row.values.get("sql"), dict) else "sql"
                pairs.append(_pair(row, row.text("question"), row.text(column)))
    if not pairs:
        raise DataError(f"there are no questions to read as the {part} part", path)
    return pairs


def database_beside(path: PathLike) -> Path:
    """Return the one SQLite file in the folder of some questions."""
    folder = Path(path) if Path(path).is_dir() else Path(path).parent
    found = sorted(file for file in folder.iterdir() if suffix_of(file) in SUFFIXES)
    if len(found) != 1:
        seen = " and ".join(file.name for file in found) or "no SQLite file"
        raise DataError(f"name the database with --database: the folder holds {seen}", path)
    return found[0]


def _pair(row: TableRow, question: str, sql: str) -> Pair:
    return Pair(without_surrogates(question), without_surrogates(sql), row.path, row.line)


def _filled_in(row: TableRow, part: str, split: str) -> list[Pair]:
    """Put the variables' values into the texts and the query. Nothing else is kept of them."""
    try:
        return list(_sentences(row, row.values, part, split))
    except (LookupError, TypeError, AttributeError) as error:
        cause = f"expected text2sql-data's sql, variables and sentences ({error!r})"
        raise row.error(cause) from None


def _sentences(row: TableRow, query: dict[str, Any], part: str, split: str) -> Iterator[Pair]:
    examples = {variable["name"]: variable["example"] for variable in query["variables"]}
    for sentence in query["question"]:
        if (sentence if split == "question" else query)[f"{split}-split"] in part.split("+"):
            values = examples | {name: text for name, text in sentence["variables"].items() if text}
            texts = (_with_values(text, values) for text in (sentence["text"], query["sql"][0]))
            yield _pair(row, *texts)


def _with_values(text: str, values: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: values.get(word[0], word[0]), text)
