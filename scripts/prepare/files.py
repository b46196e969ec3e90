"""What the converters share."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

#: A prepared corpus: each file's name and uncompressed content.
Files = Iterator[tuple[str, bytes]]
#: Takes the folder of each of a corpus's sources.
Converter = Callable[..., Files]

SPLITS = ("train", "dev", "test")


def unchanged(source: Path) -> Files:
    """Only compress each file."""
    for path in sorted(source.rglob("*")):
        if path.is_file():
            yield f"{path.name}.gz", path.read_bytes()


def only_member(archive: Path) -> bytes:
    """Return the one file in a zip archive, macOS's resource forks aside."""
    with zipfile.ZipFile(archive) as members:
        (name,) = (n for n in members.namelist() if not n.startswith("__MACOSX") and n[-1] != "/")
        return members.read(name)


def as_lines(lines: Iterable[str]) -> bytes:
    """Return a text file's content."""
    return "".join(f"{line}\n" for line in lines).encode()


def as_jsonl(records: Iterable[dict[str, Any]]) -> bytes:
    """Return a JSON Lines file's content."""
    return as_lines(json.dumps(record, ensure_ascii=False) for record in records)
