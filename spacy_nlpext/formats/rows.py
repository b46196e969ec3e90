"""Rows with named columns, from CSV, TSV, JSON Lines or a JSON list of objects alike."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import name_of, read_lines, suffix_of, without_fence
from .objects import read_objects
from .tables import find_header, guess_header, read_table, split_cells

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
#: Each wanted column, with the other names that it may have in a file.
Columns: TypeAlias = Mapping[str, Sequence[str]]
_Records: TypeAlias = Iterator[tuple[int, dict[str, Any]]]

_PLAINLY_TEXT = re.compile(r"[?？!！。]|\S \S+ \S|[^\x00-\u2e7f]{5}")


class MissingColumnError(DataError):
    """A table lacks a wanted column."""


class TableRow(NamedTuple):
    """One row. A wanted column is under its own name, any other under the file's name for it."""

    path: str
    line: int
    values: dict[str, Any]

    def text(self, column: str) -> str:
        """Return a cell that must hold text (or a number), without the spaces around it."""
        value = self.values.get(column)
        if isinstance(value, (list, dict)):
            raise self.error(f"the {column} must be text, not a list or an object")
        if value is None or not str(value).strip():
            raise self.error(f"the row has no {column}")
        return value.strip() if isinstance(value, str) else json.dumps(value)

    def error(self, cause: str) -> DataError:
        """Return an error that names this row."""
        return DataError(cause, self.path, self.line)


def read_rows(
    path: PathLike, columns: Columns, *, optional: Collection[str] = (), encoding: str = "utf-8"
) -> Iterator[TableRow]:
    """Yield the non-blank rows of a table that has all `columns` but the `optional` ones.

    A file with no header is read if it has just the required columns, in order, and its first
    cell is plainly text rather than a column's name. Empty cells are left out of a row's values.
    """
    required = {name: others for name, others in columns.items() if name not in optional}
    if suffix_of(path) in (".jsonl", ".ndjson", ".json"):
        records = read_objects(path, partial(_has_columns, required), encoding)
    else:
        records = _delimited(path, required, encoding)
    renamings: dict[tuple[str, ...], list[str]] = {}
    name = name_of(path)
    for line, record in records:
        keys = tuple(record)
        if keys not in renamings:
            renamings[keys] = _renamed(keys, columns)
            if len(renamings) == 1 and not required.keys() <= set(renamings[keys]):
                raise _missing(required, keys, path, line)
        values = zip(renamings[keys], record.values(), strict=True)
        yield TableRow(name, line, {key: value for key, value in values if value != ""})


def _spellings(column: str, others: Sequence[str]) -> list[str]:
    return [name + ending for name in (column, *others) for ending in ("", "s", ":")]


def _renamed(names: Sequence[str], columns: Columns) -> list[str]:
    """Give each wanted column its own name. Of several candidates, the first listed wins."""
    plain = [name.strip().lower() for name in names]
    renamed = list(names)
    for column, others in columns.items():
        if found := [name for name in _spellings(column, others) if name in plain]:
            renamed[plain.index(found[0])] = column
    return renamed


def _missing(required: Columns, found: Sequence[str], path: PathLike, line: int) -> DataError:
    seen = ", ".join(repr(name[:40]) for name in found[:8])
    cause = f"expected columns named {' and '.join(required)}, but found {seen}"
    return MissingColumnError(cause, name_of(path), line)


def _has_columns(required: Columns, record: dict[str, Any]) -> bool:
    """Tell a row from an object around rows, such as ``{"questions": [{…}]}``."""
    values = dict(zip(_renamed(list(record), required), record.values(), strict=True))
    if not required.keys() <= values.keys():
        return False
    cells = [values[name] for name in required]
    return not cells or not all(isinstance(c, list) and dict in map(type, c) for c in cells)


def _delimited(path: PathLike, columns: Columns, encoding: str) -> _Records:
    if header := find_header(path, [_spellings(*item) for item in columns.items()], encoding):
        return read_table(path, header, encoding)
    lines = without_fence(list(read_lines(path, encoding)))
    line, first = next(((n, text) for n, text in enumerate(lines, 1) if text.strip()), (0, ""))
    if not first:
        return iter(())
    header = guess_header(lines)
    cells = [cell.strip() for cell in split_cells(first, header.separator)]
    fits = suffix_of(path) in TABLE_SUFFIXES and len(cells) == len(columns) > 1
    if fits and _PLAINLY_TEXT.search(cells[0]) and not columns.keys() & _renamed(cells, columns):
        return read_table(path, header._replace(line=0, names=list(columns)), encoding)
    raise _missing(columns, cells, path, line)
