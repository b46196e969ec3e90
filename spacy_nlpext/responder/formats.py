"""Reading entries: tables of pairs, parallel text, conversations and passages."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TypeAlias

from ..core.errors import DataError, NlpextWarning
from ..core.paths import PathLike
from ..formats.files import list_files, read_lines, suffix_of
from ..formats.rows import TABLE_SUFFIXES, MissingColumnError, TableRow, read_rows
from ..formats.yaml import read_yaml
from .entries import Entry
from .passages.splitting import MARKUP_SUFFIXES, read_passages
from .reading.squad import has_squad_rows, is_squad, read_squad

Paths: TypeAlias = PathLike | Sequence[PathLike]

_PAIR_COLUMNS = {
    "question": ("q", "query", "prompt", "mr", "input", "source", "src", "问题", "text"),
    "answer": ("a", "response", "reply", "ref", "output", "target", "tgt", "答案", "回答"),
    "id": (),
    "history": (),
    "choices": ("options",),
}
_PASSAGE_COLUMNS = {"passage": ("text", "fact", "context", "paragraph"), "id": ()}
_CONTEXT_COLUMNS = {"passage": ("context", "paragraph"), "question": ("q", "query", "问题")}
_CONVERSATION_SUFFIXES = (".yml", ".yaml")
_SUFFIXES = (*TABLE_SUFFIXES, ".txt", *MARKUP_SUFFIXES, *_CONVERSATION_SUFFIXES)


def read_entries(
    data: Paths, target: PathLike | None = None, encoding: str = "utf-8", *, to_read: bool = False
) -> list[Entry]:
    """Read files and folders; or, with `target`, two files that are parallel line by line.

    With `to_read`, a table of questions about passages gives just the passages, as SQuAD does.
    """
    paths = _listed(data)
    if target is not None:
        if len(paths) != 1:
            raise DataError("a target file goes with one source file", target)
        entries = list(_parallel(paths[0], target, encoding))
    else:
        entries = [
            entry
            for path in paths
            for file in list_files(path, _SUFFIXES)
            for entry in (to_read and _contexts(file, encoding))
            or _file(file, Path(path), encoding)
        ]
    if not entries:
        raise DataError("there are no entries to read", ", ".join(map(str, paths)))
    return entries


def read_pairs(data: Paths, target: PathLike | None = None, encoding: str = "utf-8") -> list[Entry]:
    """Read entries that must all have a question."""
    entries = read_entries(data, target, encoding)
    if any(entry.question is None for entry in entries):
        raise DataError(
            "expected pairs: a table with the columns question and answer, or a text file whose "
            "parallel file is named with --target",
            str(data),
        )
    return entries


def files_of(data: Paths) -> list[Path]:
    """Return the files that `read_entries` reads."""
    return [file for path in _listed(data) for file in list_files(path, _SUFFIXES)]


def has_squad(data: Paths, encoding: str = "utf-8") -> bool:
    """Say whether any of the files is in SQuAD's format, or holds its rows."""
    return any(is_squad(f, encoding) or has_squad_rows(f, encoding) for f in files_of(data))


def _listed(data: Paths) -> list[PathLike]:
    return [data] if isinstance(data, (str, os.PathLike)) else list(data)


def _contexts(path: Path, encoding: str) -> list[Entry]:
    """Return the distinct passages of a table that has questions beside them."""
    if suffix_of(path) in TABLE_SUFFIXES and not is_squad(path, encoding):
        with suppress(MissingColumnError):
            rows = read_rows(path, _CONTEXT_COLUMNS, encoding=encoding)
            lines = {row.text("passage"): row.line for row in reversed(list(rows))}
            return [
                Entry(None, text, f"{path.name}:{lines[text]}")
                for text in sorted(lines, key=lines.__getitem__)
            ]
    return []


def _file(path: Path, root: Path, encoding: str) -> list[Entry]:
    suffix = suffix_of(path)
    name = path.name if path == root else path.relative_to(root).as_posix()
    if suffix in _CONVERSATION_SUFFIXES:
        return list(_conversations(path, encoding))
    if is_squad(path, encoding):
        return read_squad(path, encoding)[0]
    if suffix in MARKUP_SUFFIXES:  # a table in it is part of the text
        return read_passages(path, name, encoding)
    read = partial(read_rows, path, optional=("id", "history", "choices"), encoding=encoding)
    try:
        return [_entry(row, row.text("question"), "answer") for row in read(_PAIR_COLUMNS)]
    except MissingColumnError:
        if suffix == ".txt":
            return _tabbed_pairs(path, encoding) or read_passages(path, name, encoding)
        with suppress(MissingColumnError):
            rows = list(read(_PASSAGE_COLUMNS))
            # Beside a column of questions, the texts are answers under an unknown name.
            names = {column.lower().rstrip("s:") for row in rows[:1] for column in row.values}
            if not names & {"question", "q", "问题"}:
                return [_entry(row, None, "passage") for row in rows]
        raise


def _entry(row: TableRow, question: str | None, answer_column: str) -> Entry:
    known = ("question", answer_column, "id", "history")
    meta = {name: value for name, value in row.values.items() if name not in known}
    if isinstance(meta.get("meta"), dict):
        meta.update(meta.pop("meta"))
    if "choices" in meta:
        meta["choices"] = _texts(row, "choices")
    identity = None if row.values.get("id") is None else row.text("id")
    return Entry(question, row.text(answer_column), identity, meta, tuple(_texts(row, "history")))


def _texts(row: TableRow, column: str) -> list[str]:
    """Return a JSON list of texts, or those in a cell with ``|`` between them."""
    value = row.values.get(column) or []
    texts = value.split("|") if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(t, (str, int, float)) for t in texts):
        raise row.error(f"the {column} must be a list of texts")
    return [str(text).strip() for text in texts]


def _parallel(source: PathLike, target: PathLike, encoding: str) -> Iterator[Entry]:
    sides = zip_longest(read_lines(source, encoding), read_lines(target, encoding), fillvalue="")
    for line, (question, answer) in enumerate(sides, 1):
        question, answer = question.strip(), answer.strip()
        if question and answer:
            yield Entry(question, answer)
        elif question or answer:
            lacking, other = (target, source) if question else (source, target)
            cause = f"the line is blank or missing, but has text in {other}: the files must match"
            raise DataError(cause, lacking, line)


def _tabbed_pairs(path: Path, encoding: str) -> list[Entry]:
    """Return the pairs of a file that is mostly lines of a question, a tab and an answer."""
    lines = enumerate(map(str.strip, read_lines(path, encoding)), 1)
    rows = {number: re.split(r"\s*\t\s*", line) for number, line in lines if line}
    if 2 * sum(len(cells) == 2 for cells in rows.values()) <= len(rows):
        return []
    for number, cells in rows.items():
        if len(cells) != 2:
            raise DataError(
                "expected a question, one tab and an answer, like the rest", path, number
            )
    return [Entry(question, answer) for question, answer in rows.values()]


def _conversations(path: Path, encoding: str) -> Iterator[Entry]:
    """Read ChatterBot's format: each turn of a conversation answers the one before."""
    document = read_yaml(path, encoding)
    if "conversations" not in document:
        raise document.error("expected a list named conversations, each a list of turns")
    conversations = document.sequence("conversations")
    for index in range(len(conversations)):
        if isinstance(conversations[index], str) and conversations[index].count(" - ") == 1:
            # With the first turn's dash forgotten, YAML folds both turns into one text.
            slip = conversations.error("a dash is missing; read as two turns", index)
            warnings.warn(str(slip), NlpextWarning, stacklevel=2)
            turns = conversations[index].split(" - ")
        else:
            listed = conversations.sequence(index)
            turns = [listed.text(turn).strip() for turn in range(len(listed))]
        if len(turns) < 2:
            raise conversations.error("a conversation needs at least two turns", index)
        for turn in range(1, len(turns)):
            history = tuple(turns[max(turn - 3, 0) : turn - 1])
            yield Entry(turns[turn - 1], turns[turn], history=history)
