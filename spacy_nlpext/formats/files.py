"""Reading users' text files. Every reader in the package starts here.

A file may be compressed (by its ending: .gz, .xz, .bz2), may start with a byte-order mark and
may end its lines with LF, CRLF or CR. Nothing guesses an encoding. The path ``-`` is standard
input.
"""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..core.errors import DataError
from ..core.paths import PathLike

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_AS_CSV = "save the sheet as CSV UTF-8, and give that file"
_AS_TEXT = "save it as plain text in UTF-8, and give that file"
#: By their endings, files that are often given in place of text: what each is, and what to do.
_NOT_TEXT = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls"), f"an Excel workbook: {_AS_CSV}"),
    **dict.fromkeys((".ods", ".numbers"), f"a spreadsheet: {_AS_CSV}"),
    **dict.fromkeys((".docx", ".odt", ".pages", ".pdf"), f"a formatted document: {_AS_TEXT}"),
    **dict.fromkeys((".zip", ".7z", ".rar", ".tar", ".tgz"), "an archive: unpack it first"),
}
_FENCE = re.compile(r"\s*(?:```|~~~)[`~]*\s*\w*\s*")
_MAX_LINES_ABOVE_FENCE = 3
_BINARY_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF-", b"7z\xbc\xaf", b"Rar!\x1a", b"\x1f\x8b")


def suffix_of(path: PathLike) -> str:
    """Return the lower-cased ending that names a file's format: ``.csv`` for ``a.CSV.gz``."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in _OPENERS else name).suffix


def name_of(path: PathLike) -> str:
    """Return what to call a path in a message."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


@contextmanager
def naming(path: PathLike, line: int | None = None) -> Iterator[None]:
    """Put a file's name, and a line, on the errors about its content that have none."""
    try:
        yield
    except DataError as error:
        if error.path is not None:
            raise
        raise DataError(error.cause, name_of(path), line or error.line) from None


def list_files(path: PathLike, suffixes: Collection[str]) -> list[Path]:
    """Return a file as it is, or a folder's visible files with these endings, sorted."""
    folder = Path(path)
    if not folder.is_dir():
        return [folder]
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and suffix_of(file) in suffixes
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )
    if not files:
        raise DataError(f"the folder holds no {' or '.join(sorted(suffixes))} file", path)
    return files


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedIOBase]:
    """Open a file for its decompressed bytes. Failure to read it is a `DataError`."""
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    try:
        with nullcontext(sys.stdin.buffer) if path_is_stdin(path) else opener(path, "rb") as file:
            yield file  # type: ignore[misc]
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read the file: {cause}", name_of(path)) from error


def path_is_stdin(path: PathLike) -> bool:
    """Say whether a path stands for standard input."""
    return os.fspath(path) == "-"


def refuse_binary(path: PathLike, start: bytes) -> None:
    """Raise if a file's first bytes are those of a workbook, a document or an archive."""
    if start.startswith(_BINARY_STARTS) or start.startswith((b"ustar\0", b"ustar  \0"), 257):
        renamed = "a workbook, a document or an archive, whatever its name: save its text first"
        raise DataError(
            f"this is not text but {_NOT_TEXT.get(suffix_of(path), renamed)}", name_of(path)
        )


def read_blocks(path: PathLike, encoding: str = "utf-8", size: int = 1 << 20) -> Iterator[str]:
    """Yield a file's text in blocks of whole lines, each line ending in ``\\n``.

    A block holds about `size` bytes; from a pipe, it holds the lines that have arrived.
    """
    try:
        "".encode(encoding)  # refuses the codecs that are not text encodings, too
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise DataError(f"unknown encoding {encoding!r}", name_of(path)) from None
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    n_lines = 0
    with open_bytes(path) as file:
        read = file.read1 if path_is_stdin(path) else file.read
        at_end = False
        while not at_end:
            chunk = read(size)
            at_end = not chunk
            if not n_lines and not unfinished:
                refuse_binary(path, chunk)
            try:
                text = newlines.decode(decoder.decode(chunk, at_end), at_end)
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise DataError(
                    f"the text is not {encoding}: save the file as UTF-8, or name its encoding "
                    "with --encoding (such as gb18030, utf-16 or cp1252)",
                    name_of(path),
                    n_lines + before.count(b"\n") + 1,
                ) from None
            if not n_lines and not unfinished:
                text = text.removeprefix("\ufeff")
            lines, newline, rest = text.rpartition("\n")
            if newline:
                n_lines += lines.count("\n") + 1
                yield "".join([*unfinished, lines, newline])
                unfinished = []
            if rest:
                unfinished.append(rest)
    if unfinished:
        yield "".join([*unfinished, "\n"])


def read_line_batches(
    path: PathLike, encoding: str = "utf-8", size: int = 1 << 20
) -> Iterator[list[str]]:
    """Yield a file's lines, without their ends, a block at a time."""
    for block in read_blocks(path, encoding, size):
        yield block[:-1].split("\n")


def read_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Yield every line, blank ones too, without its end: ``enumerate(…, 1)`` numbers them."""
    for lines in read_line_batches(path, encoding):
        yield from lines


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """Return a whole file's text."""
    return "".join(read_blocks(path, encoding))


def without_fence(lines: Sequence[str]) -> list[str]:
    """Blank the Markdown code fences around data that was pasted, and the prose outside them."""
    filled = [i for i, line in enumerate(lines) if line.strip()]
    top = takewhile(lambda i: '"' not in lines[i], filled[: _MAX_LINES_ABOVE_FENCE + 1])
    kept = list(lines)
    if filled and _FENCE.fullmatch(lines[filled[-1]]):
        kept[filled[-1]] = ""
    if not any(_FENCE.fullmatch(kept[i]) for i in top):
        return kept
    is_inside, n_quotes = False, 0
    for i in filled:
        # A fence within a quoted cell is that cell's text.
        is_fence = n_quotes % 2 == 0 and bool(_FENCE.fullmatch(lines[i]))
        is_inside ^= is_fence
        if is_fence or not is_inside:
            kept[i] = ""
        n_quotes += kept[i].count('"') - kept[i].count('\\"')
    return kept


def parse_json(
    text: str, path: PathLike, line: int = 1, object_hook: Callable[..., Any] | None = None
) -> Any:
    """Parse JSON that starts at `line` of a file."""
    try:
        return json.loads(text, object_hook=object_hook)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg} (column {error.colno})"
        raise DataError(cause, name_of(path), line + error.lineno - 1) from None
    except (RecursionError, ValueError) as error:
        raise DataError(f"not usable JSON: {error}", name_of(path), line) from None


def read_json(path: PathLike, encoding: str = "utf-8") -> Any:
    """Return the value in a JSON file."""
    return parse_json(read_text(path, encoding), path)


def read_jsonl(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and object of each non-blank line of a JSON Lines file."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            record = parse_json(line, path, number)
            if not isinstance(record, dict):
                raise DataError("each line must be one JSON object", name_of(path), number)
            yield number, record
