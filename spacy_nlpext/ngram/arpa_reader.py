"""Reading ARPA files, as KenLM, SRILM and others write them."""

import re
import warnings
from collections.abc import Iterator

import numpy as np

from ..core.arrays import Array
from ..core.errors import DataError, LimitError, NlpextWarning
from ..core.paths import PathLike
from ..core.progress import track
from ..core.strings import StringTable
from ..formats.files import name_of, open_bytes, read_blocks
from .arpa_lines import FAULTS, TOKENIZER_COMMENT, parse_lines
from .assembly import MAX_WORDS, Assembler, MisplacedError
from .foreign import refuse_foreign
from .tokenizers import split_fields
from .trie import MAX_ORDER, Trie
from .vocabulary import BOS, EOS, MARKERS, UNK, are_utf8, rename_words

_BLOCK = 1 << 17
_LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n)")
_DECLARATION = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")
_MISSING_UNK = -100.0  # as KenLM has it


def read_arpa(path: PathLike, encoding: str) -> tuple[StringTable, Trie, str]:
    """Return a file's words, its n-grams, and what `write_arpa` was told of its tokenizer."""
    source, tokenizer = _Source(path, encoding), "whitespace"
    while (line := source.next_line()) != "\\data\\":
        if line is None:
            source.check_encoding()
            raise DataError("not an n-gram model: an ARPA file has a \\data\\ line", source.name)
        if line.startswith(TOKENIZER_COMMENT):
            tokenizer = line.removeprefix(TOKENIZER_COMMENT)
    sizes = _read_header(source)
    table, assembler = StringTable.from_strings(MARKERS), Assembler()
    for length in track(range(1, len(sizes) + 1), "Reading the ARPA file", len(sizes)):
        source.expect(f"\\{length}-grams:")
        rows, weights, lines = _read_section(source, length, sizes[length - 1], table)
        if length == 1:
            table, rows, weights = _complete_markers(source, table, rows, weights)
        try:
            assembler.add(rows, weights)
        except MisplacedError as error:
            words = " ".join(
                table.byte_strings()[i].decode(errors="replace") for i in rows[error.row]
            )
            raise DataError(f"{words!r} {error}", source.name, int(lines[error.row])) from None
    source.expect("\\end\\")
    if source.next_line() is not None:
        raise source.error("there is more text after \\end\\")
    if not are_utf8(table):
        source.check_encoding()
        raise DataError("the words are not valid UTF-8", source.name)
    return rename_words(table, {"<UNK>": "<unk>"}), assembler.finish(), tokenizer


class _Source:
    """A file as UTF-8 in blocks of whole lines, and the place that has been reached in it."""

    def __init__(self, path: PathLike, encoding: str) -> None:
        self.path, self.name, self.encoding = path, name_of(path), encoding
        self.block, self.offset, self.line = bytearray(), 0, 0
        self._before = 0, 0
        self._blocks = self._read()

    def has_more(self) -> bool:
        """Move to the next block if this one is used up, and say whether there was one."""
        if self.offset == len(self.block):
            self.block, self.offset = next(self._blocks, bytearray()), 0
        return bool(self.block)

    def next_line(self) -> str | None:
        """Return the next line that is not blank, stripped and in lower case."""
        while self.has_more() and (match := _LINE.match(self.block, self.offset)):
            self._before = self.offset, self.line
            self.offset, self.line = match.end(), self.line + 1
            if line := match[1].decode(errors="replace").strip("\ufeff \t"):
                return line.lower()
        return None

    def unread(self) -> None:
        """Go back to before the line that `next_line` gave, if it gave one."""
        if self.block:
            self.offset, self.line = self._before

    def expect(self, wanted: str) -> None:
        line = self.next_line()
        if line != wanted:
            found = "the end of the file" if line is None else f"'{line[:40]}'"
            raise self.error(f"expected {wanted} but found {found}")

    def error(self, cause: str) -> DataError:
        return DataError(cause, self.name, self.line)

    def check_encoding(self) -> None:
        """Raise the usual error if the file is not in the encoding that was named."""
        for _ in read_blocks(self.path, self.encoding):
            pass

    def _read(self) -> Iterator[bytearray]:
        if self.encoding != "utf-8":
            yield from (bytearray(text, "utf-8") for text in read_blocks(self.path, self.encoding))
            return
        # Decoding all of it would take longer than parsing it. The words are checked instead.
        with open_bytes(self.path) as file:
            block = bytearray(file.read(_BLOCK))
            refuse_foreign(block, self.name)
            while block:
                block += file.readline()
                yield block if block.endswith(b"\n") else block + b"\n"
                block = bytearray(file.read(_BLOCK))


def _read_header(source: _Source) -> list[int]:
    """Return the declared number of n-grams of each length."""
    sizes: list[int] = []
    while (line := source.next_line()) and (match := _DECLARATION.fullmatch(line)):
        if int(match[1]) != len(sizes) + 1:
            raise source.error(f"expected the number of {len(sizes) + 1}-grams")
        sizes.append(int(match[2]))
    if len(sizes) > MAX_ORDER:
        raise LimitError(f"{source.name} has order {len(sizes)}, and the limit is {MAX_ORDER}")
    if any(length * size > MAX_WORDS for length, size in enumerate(sizes, 1)):
        raise LimitError(f"{source.name}: the n-grams of one order may hold {MAX_WORDS:,} words")
    if not sizes:
        raise source.error("expected a line such as 'ngram 1=1000' after \\data\\")
    source.unread()
    return sizes


def _read_section(
    source: _Source, length: int, size: int, table: StringTable
) -> tuple[Array, Array, Array]:
    """Return the n-grams' ids (uint32), their two weights (float32), and their line numbers."""
    try:
        rows, weights = np.empty((size, length), np.uint32), np.empty((size, 2), np.float32)
        lines = np.empty(size, np.uint32)
    except MemoryError:
        raise LimitError(f"{source.name}: {size:,} {length}-grams do not fit in memory") from None
    n_found = 0
    for ids, values, numbers in _read_blocks(source, length, table):
        part = slice(n_found, n_found := n_found + len(ids))
        if n_found <= size:
            rows[part], weights[part], lines[part] = ids, values, numbers
    if n_found != size:
        raise source.error(
            f"the header declares {size:,} {length}-grams, and there are {n_found:,}: the file "
            "was cut short or edited"
        )
    return rows, weights, lines


def _read_blocks(
    source: _Source, length: int, table: StringTable
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield what `_read_section` returns, a block at a time."""
    while source.has_more():
        data = np.frombuffer(source.block, np.uint8)[source.offset :]
        fields = data
        if b"\v" in source.block or b"\f" in source.block:  # lmplz leaves them inside words
            fields = np.where(np.isin(data, list(b"\v\f")), np.uint8(ord("?")), data)
        _, starts, ends, _ = split_fields(fields, np.array([0, len(data)]))
        room = len(starts) // (length + 1) + 1
        values, numbers = np.empty((room, 2), np.float32), np.empty(room, np.int64)
        n_rows, used, source.line, fault = parse_lines(
            data, starts, ends, length, source.line, values, numbers
        )
        if fault:
            raise DataError(FAULTS[fault].format(length), source.name, source.line + 1)
        look_up = table.add if length == 1 else table.find
        ids = look_up(data, starts[: n_rows * length], ends[: n_rows * length])
        if ids.min(initial=0) < 0:
            at = int(np.argmin(ids))
            word = data[starts[at] : ends[at]].tobytes().decode(errors="replace")
            cause = f"the word {word!r} is not among the 1-grams"
            raise DataError(cause, source.name, int(numbers[at // length]))
        yield ids.reshape(-1, length), values[:n_rows], numbers[:n_rows]
        source.offset += used
        if used < len(data):
            break


def _complete_markers(
    source: _Source, table: StringTable, rows: Array, weights: Array
) -> tuple[StringTable, Array, Array]:
    """Make sure that the unigrams hold all three markers."""
    for marker in (BOS, EOS):
        if marker not in rows:
            raise source.error(f"the 1-grams must include {MARKERS[marker]}")
    if UNK in rows:
        return table, rows, weights
    capitals = int(table.find_strings(["<UNK>"])[0])
    if capitals < 0:
        cause = f"{source.name} has no <unk>: unknown words get the log10 probability -100"
        warnings.warn(cause, NlpextWarning, stacklevel=4)
        rows = np.vstack([rows, np.array([[UNK]], np.uint32)])
        return table, rows, np.vstack([weights, np.array([[_MISSING_UNK, 0]], np.float32)])
    data, offsets = table.packed()
    order = np.array([capitals, *(i for i in range(1, len(table)) if i != capitals)])
    table = StringTable(len(order), len(data))
    table.add(data, offsets[order], offsets[order + 1])
    return table, np.where(rows == capitals, UNK, rows - (rows > capitals)), weights
