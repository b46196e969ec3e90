"""Corpora of running text: plain files, JSON Lines with ``text``, or a folder of them."""

from collections.abc import Iterator

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import list_files, name_of, read_jsonl, read_line_batches, suffix_of

JSON_LINES = (".jsonl", ".ndjson", ".json")
# A .json file in a folder is more often a note on the corpus than a part of it.
_IN_A_FOLDER = (".txt", ".jsonl", ".ndjson")


def read_texts(path: PathLike, encoding: str = "utf-8", *, by_line: bool = False) -> Iterator[str]:
    """Yield each line of plain text, blank ones too, and each record's text or its lines."""
    for file in list_files(path, _IN_A_FOLDER):
        if suffix_of(file) not in JSON_LINES:
            for lines in read_line_batches(file, encoding):
                yield from lines
            continue
        for number, record in read_jsonl(file, encoding):
            text = record.get("text")
            if not isinstance(text, str):
                raise DataError('the object has no "text" that is a string', name_of(file), number)
            yield from text.split("\n") if by_line else [text]
