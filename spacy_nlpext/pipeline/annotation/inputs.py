"""Cutting text, JSON Lines, CSV and Parquet files into shards of records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

from ...core.errors import DataError, require
from ...formats.files import (
    name_of,
    parse_json,
    path_is_stdin,
    read_line_batches,
    read_lines,
    suffix_of,
)
from ...formats.tables import find_header, plain_name, read_table

#: The endings that a folder is searched for.
FORMATS = {".txt": "text", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_TABLES = {".csv": "csv", ".tsv": "csv"}
#: A shard ends with the row that brings it to this size. Its Docs take about 100 bytes for each.
MAX_SHARD_CHARACTERS = 1 << 21
_PARQUET_BATCH_ROWS = 64


@dataclass(frozen=True)
class Shard:
    """Rows that follow each other in one input. They are parsed where they are annotated."""

    source: str
    #: The number of each row's line, from 1.
    lines: Sequence[int]
    format: str
    #: Lines, or a table's rows as dicts.
    rows: list[Any]

    def records(self, field: str) -> Iterator[tuple[int, str | DataError, dict[str, Any]]]:
        """Yield each record's line, its text (or what is wrong with it) and its other fields."""
        for line, row in zip(self.lines, self.rows, strict=True):
            if self.format == "text":
                yield line, row, {}
            elif self.format != "jsonl" or row.strip():
                try:
                    fields = row if self.format != "jsonl" else parse_json(row, self.source, line)
                    key = _text_key(fields, field)
                except DataError as error:
                    yield line, error, {}
                else:
                    yield line, fields[key], {k: v for k, v in fields.items() if k != key}


def _text_key(fields: Any, field: str) -> str:
    if not isinstance(fields, dict):
        raise DataError("the line is not a JSON object")
    keys = [field] if field in fields else [k for k in fields if k.strip().lower() == field.lower()]
    if len(keys) != 1:
        raise DataError(f"no field {field!r}: name the one that holds the text with --field")
    if not isinstance(fields[keys[0]], str):
        raise DataError(f"the field {field!r} is not a string")
    return keys[0]


def read_shards(
    paths: Sequence[Path], format: str | None, field: str, encoding: str, size: int, eager: bool
) -> Iterator[Shard]:
    """Yield shards of `size` rows, or fewer if they are long.

    With `eager`, a shard waits for no line that a pipe lacks.
    """
    for path in paths:
        kind = format or (FORMATS | _TABLES).get(suffix_of(path), "text")
        numbers: Iterator[int] = count(1)
        if kind == "parquet":
            batches = _read_parquet(path, size)
        elif kind == "csv":
            table = _read_csv(path, field, encoding)
            numbers, batches = iter(table), _cut(iter(table.values()), size)
        elif eager:
            blocks = read_line_batches(path, encoding)
            batches = (batch for lines in blocks for batch in _cut(iter(lines), size))
        else:
            batches = _cut(read_lines(path, encoding), size)
        for rows in batches:
            yield Shard(name_of(path), list(islice(numbers, len(rows))), kind, rows)


def _cut(rows: Iterator[Any], size: int) -> Iterator[list[Any]]:
    batch, n_characters = [], 0
    for row in rows:
        batch.append(row)
        n_characters += len(str(row))
        if len(batch) == size or n_characters >= MAX_SHARD_CHARACTERS:
            yield batch
            batch, n_characters = [], 0
    if batch:
        yield batch


def _read_csv(path: Path, field: str, encoding: str) -> dict[int, dict[str, str]]:
    """Return the rows by their lines."""
    header = None if path_is_stdin(path) else find_header(path, [[plain_name(field)]], encoding)
    if header is None:
        raise DataError(
            f"a table must be a file with a column {field!r}: name another with --field, or read "
            "whole lines with --input-format text",
            name_of(path),
        )
    return dict(read_table(path, header, encoding))


def _read_parquet(path: Path, size: int) -> Iterator[list[Any]]:
    parquet = require("pyarrow.parquet", "dask")
    try:
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)  # page by page
        batches = file.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False)
        yield from _cut((row for batch in batches for row in batch.to_pylist()), size)
    except (OSError, ValueError) as error:
        raise DataError(f"cannot read the Parquet file: {error}", name_of(path)) from error
