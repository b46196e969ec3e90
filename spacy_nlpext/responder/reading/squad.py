"""Questions about passages, from SQuAD's JSON or from a table with a column of passages."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import read_blocks, read_json, suffix_of
from ...formats.rows import TableRow, read_rows
from ...formats.texts import JSON_LINES
from ..entries import Entry

_COLUMNS = {
    "question": ("q", "query", "问题"),
    "answer": ("a", "答案", "回答"),
    "passage": ("context", "paragraph"),
}
# A list or an object, as a data frame writes it in a cell.
_WRITTEN_OUT = re.compile(r"""\[?\{['"]|\[['"]|\[\]$""")


class Asked(NamedTuple):
    """A question with its right answers, of which it may have none."""

    question: str
    answers: list[str]
    passage: str | None


def is_squad(path: PathLike, encoding: str = "utf-8") -> bool:
    """Say whether a file starts as SQuAD's does."""
    if suffix_of(path) != ".json":
        return False
    start = next(read_blocks(path, encoding), "")
    return bool(re.match(r'\s*\{[^[]*"data"\s*:\s*\[[^[]*"paragraphs"\s*:', start))


def has_squad_rows(path: PathLike, encoding: str = "utf-8") -> bool:
    """Say whether a file starts as SQuAD's rows from Hugging Face's ``datasets`` do."""
    if suffix_of(path) not in JSON_LINES:
        return False
    start = next(read_blocks(path, encoding), "")
    return bool(re.search(r'"answers"\s*:\s*[{[]', start) and '"answer_start"' in start)


def read_squad(path: PathLike, encoding: str = "utf-8") -> tuple[list[Entry], list[Asked]]:
    """Return a file's passages, which hold nothing of its questions, and the questions."""
    passages, questions = [], []
    place = "data"
    try:
        for number, article in enumerate(read_json(path, encoding)["data"]):
            meta = {"title": article["title"]} if "title" in article else {}
            for index, paragraph in enumerate(article["paragraphs"]):
                place = f"data[{number}].paragraphs[{index}]"
                text, name = paragraph["context"], article.get("title") or number + 1
                passages.append(Entry(None, text, f"{name}:{index + 1}", meta))
                for asked in paragraph.get("qas", ()):
                    answers = [answer["text"].strip() for answer in asked.get("answers", ())]
                    questions.append(Asked(asked["question"].strip(), answers, text))
    except (KeyError, TypeError, AttributeError, DataError) as error:
        if getattr(error, "path", None):
            raise
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(f"not SQuAD's format, at or after {place}: {cause}", path) from None
    return passages, questions


def read_questions(path: PathLike, encoding: str = "utf-8") -> list[Asked]:
    """Read the questions that a reader is tested on."""
    if is_squad(path, encoding):
        return read_squad(path, encoding)[1]
    return [
        Asked(
            row.text("question"),
            list(_answers(row)),
            row.values.get("passage") and row.text("passage"),
        )
        for row in read_rows(path, _COLUMNS, optional=("passage",), encoding=encoding)
    ]


def _answers(row: TableRow) -> Iterator[str]:
    """Yield a cell's text, its list of texts, or the ``text`` of its objects."""
    value: Any = row.values.get("answer")
    if isinstance(value, str) and _WRITTEN_OUT.match(value):
        try:
            value = ast.literal_eval(re.sub(r"array\((\[.*?\])(?:,\s*dtype=\w+)?\)", r"\1", value))
        except (SyntaxError, ValueError, TypeError, RecursionError):
            raise row.error("the answer is neither plain text nor a list of texts") from None
    value = value.get("text") if isinstance(value, dict) else value
    for answer in value if isinstance(value, list) else [] if value is None else [value]:
        text = answer.get("text") if isinstance(answer, dict) else answer
        yield row._replace(values={"answer": text}).text("answer")
