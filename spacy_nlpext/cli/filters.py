"""What the filters (``segment``, ``encode``, ``score``, ``parse``, ``annotate``) share.

A filter's module imports its model inside the command, so that ``--help`` stays quick.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ..formats.files import name_of, read_line_batches

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Files to read. Default: standard input."),
]
Encoding = Annotated[str, typer.Option(help="Encoding of the files read, such as gb18030.")]
Lang = Annotated[str, typer.Option(help="The language of the bundled model: en or zh.")]
Threads = Annotated[int, typer.Option(min=1, help="Threads to work on.")]


@dataclass(frozen=True)
class Batch:
    """Lines that follow each other in one input."""

    source: str
    first_line: int
    lines: list[str]


def read_batches(files: list[Path] | None, encoding: str, size: int = 1 << 18) -> Iterator[Batch]:
    """Yield the input in batches of about `size` bytes; from a pipe, as soon as lines arrive."""
    for path in files or [Path("-")]:
        first_line = 1
        for lines in read_line_batches(path, encoding, size):
            yield Batch(name_of(path), first_line, lines)
            first_line += len(lines)


def write_lines(lines: Iterable[str]) -> None:
    """Write a batch of results as UTF-8, or as a terminal wants it, and pass it on at once."""
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode(encoding, "backslashreplace"))
    sys.stdout.buffer.flush()
