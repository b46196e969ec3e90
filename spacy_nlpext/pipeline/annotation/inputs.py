"""Cutting text, JSON Lines and Parquet files into shards of records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import DataError, require
from ...formats.files import name_of, parse_json, read_line_batches, read_lines, suffix_of

FORMATS = {".txt": "text", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
#: A shard ends with the row that brings it to this size. Its Docs take about 100 bytes for each.
MAX_SHARD_CHARACTERS = 1 << 21
_PARQUET_BATCH_ROWS = 64


@dataclass(frozen=True)
class Shard:
    """Rows that follow each other in one input. They are parsed where they are annotated."""

    source: str
    first_line: int
    format: str
    #: Lines, or a Parquet file's rows as dicts.
    rows: list[Any]

    def records(self, field: str) -> Iterator[tuple[int, str | DataError, dict[str, Any]]]:
        """Yield each record's line, its text (or what is wrong with it) and its other fields."""
        for line, row in enumerate(self.rows, self.first_line):
            if self.format == "text":
                yield line, row, {}
            elif self.format == "parquet" or row.strip():
                try:
                    fields = row if self.format == "parquet" else parse_json(row, self.source, line)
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
    paths: Sequence[Path], format: str | None, encoding: str, size: int, eager: bool
) -> Iterator[Shard]:
    """Yield shards of `size` rows, or fewer if they are long.

    With `eager`, a shard waits for no line that a pipe lacks.
    """
    for path in paths:
        kind = format or FORMATS.get(suffix_of(path), "text")
        if kind == "parquet":
            batches = _read_parquet(path, size)
        elif eager:
            blocks = read_line_batches(path, encoding)
            batches = (batch for lines in blocks for batch in _cut(iter(lines), size))
        else:
            batches = _cut(read_lines(path, encoding), size)
        first_line = 1
        for rows in batches:
            yield Shard(name_of(path), first_line, kind, rows)
            first_line += len(rows)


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


def _read_parquet(path: Path, size: int) -> Iterator[list[Any]]:
    parquet = require("pyarrow.parquet", "dask")
    try:
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)  # page by page
        batches = file.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False)
        yield from _cut((row for batch in batches for row in batch.to_pylist()), size)
    except (OSError, ValueError) as error:
        raise DataError(f"cannot read the Parquet file: {error}", name_of(path)) from error
