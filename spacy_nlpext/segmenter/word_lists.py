"""Word lists: jieba's dictionary format, plain lists, and two-column tables.

A line is ``word [frequency] [tag]``. A word may hold spaces, so the fields are taken from the
right. Tabs, or the commas or semicolons of a spreadsheet, separate them without any doubt. A
line that starts with ``# `` is a comment.
"""

import csv
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from ..core.arrays import Array
from ..core.errors import DataError, NlpextError
from ..core.paths import PathLike
from ..formats.files import name_of, read_lines, suffix_of
from .user_words import check_word

#: Words, (word, frequency) pairs, or a mapping from words to frequencies.
Words: TypeAlias = Iterable[str] | Iterable[tuple[str, float]] | Mapping[str, float]

_NUMBER = re.compile(
    r"[-+]?(\d+(?:\.\d*)?|\.\d+)([eE][-+]?\d+)?|\d{1,3}(,\d{3})+|NaN|-?(Infinity|inf)"
)
_TAG = re.compile(r"[A-Za-z_]+")
# After a Latin word, only these count as a tag: "machine learning" is one word.
_JIEBA_TAG = re.compile(r"[a-z]|n[rstzwx]|nrt|nrfg|v[dngiq]|a[dng]|mq|eng")
_COUNT_FIRST = re.compile(r"\s*(\d+)\s+(\D.*)")
_WORD_HEADER = re.compile(r"(?i)words?|terms?|tokens?|[单單]?[词詞][语語条條汇彙]?")
_FREQUENCY_HEADER = re.compile(r"(?i)freq\w*|counts?|weights?|[词詞][频頻]|[频頻次][率次数數]")
_TAG_HEADER = re.compile(r"(?i)tags?|pos|[词詞]性")
_SEVERAL_WORDS = re.compile(r"[\u3400-\u9fff][\s、]+[\u3400-\u9fff]")
_SNIFFED_LINES = 50
_FIRST_CJK = 0x2E80
# Past this the `csv` module raises an error of its own; a word so long is refused anyway.
_MAX_ROW_LENGTH = 100_000


def count_words(words: Words, *, keep_zeros: bool = False) -> tuple[list[str], Array]:
    """Return checked words and their frequencies (float64), which are 1 where none is given."""
    if isinstance(words, (str, bytes)):
        raise TypeError("expected an iterable of words, got a single string: put it in a list")
    texts, counts = [], []
    for item in words.items() if isinstance(words, Mapping) else words:
        word, count = (item, 1.0) if isinstance(item, str) else item[:2]
        if (_checked_frequency(word, count) or keep_zeros) and word != "" and not str.isspace(word):
            texts.append(check_word(word))
            counts.append(count)
    return texts, np.array(counts, np.float64)


def read_word_list(path: PathLike, encoding: str = "utf-8") -> list[tuple[str, float]]:
    """Return each word of a file with its frequency, or with 1 if it has none."""
    numbered = enumerate(read_lines(path, encoding), 1)
    lines = ((n, line) for n, line in numbered if line.strip() and not line.startswith("# "))
    head = list(islice(lines, _SNIFFED_LINES))
    split = _splitter([line for _, line in head], suffix_of(path))
    columns = None
    for index, (_, line) in enumerate(head[:5]):  # a title may stand above the header
        if columns := _named_columns(split(line)):
            head = head[index + 1 :]
            break
    words = []
    for number, line in chain(head, lines):
        if any(fields := split(line)):
            if columns:
                fields = [fields[i] if i < len(fields) else "" for i in columns]
            try:
                words.append(_entry(fields))
            except NlpextError as error:
                raise DataError(str(error), name_of(path), number) from None
    if not words:
        raise DataError("the file holds no words", name_of(path))
    return words


def _splitter(lines: list[str], suffix: str) -> Callable[[str], list[str]]:
    """Return the function that splits a file's lines into fields, given its first lines."""
    untabbed = [line for line in lines if "\t" not in line]
    for separator in ";,，":
        if 2 * sum(separator in line for line in untabbed) > len(lines):
            return partial(_split_cells, separator)
    if suffix == ".csv" and untabbed == lines:
        return partial(_split_cells, ",")
    if len(lines) > 1 and all(map(_COUNT_FIRST.fullmatch, lines)):  # as `uniq -c` writes them
        return lambda line: line.strip().split(None, 1)[::-1]
    return _split_line


def _split_cells(separator: str, line: str) -> list[str]:
    cells = line.split(separator)
    if line.count('"') > 1:
        cells = next(
            csv.reader([line[:_MAX_ROW_LENGTH]], delimiter=separator, skipinitialspace=True)
        )
    return [cell.strip() for cell in cells]


def _split_line(line: str) -> list[str]:
    line = line.strip()
    if "\t" in line:
        return _split_cells("\t", line)
    fields = line.rsplit(None, 2)
    if len(fields) == 3 and _NUMBER.fullmatch(fields[1]) and _TAG.fullmatch(fields[2]):
        return fields
    word, *last = line.rsplit(None, 1)
    if not last or _NUMBER.fullmatch(last[0]):
        return [word, *last]
    is_tag = _JIEBA_TAG.fullmatch(last[0]) or (
        _TAG.fullmatch(last[0]) and last[0].islower() and ord(word[-1]) >= _FIRST_CJK
    )
    return [word, *last] if is_tag else [line]


def _named_columns(fields: list[str]) -> list[int] | None:
    """If this row is a header, return the word's column and, if there is one, the frequency's."""
    names = fields if len(fields) > 1 else fields[0].split()
    word, frequency, tag = (
        [i for i, name in enumerate(names) if pattern.fullmatch(name)][:1]
        for pattern in (_WORD_HEADER, _FREQUENCY_HEADER, _TAG_HEADER)
    )
    return word + frequency if word and (frequency or tag) else None


def _entry(fields: list[str]) -> tuple[str, float]:
    """Return a row's word and its one number, or 1 if it has only a tag."""
    word, *others = fields
    if _SEVERAL_WORDS.search(word):
        raise NlpextError(f"put one word on each line, got {word[:20]!r}")
    for index, field in enumerate(filter(None, others)):
        if _NUMBER.fullmatch(field):
            return check_word(word), _checked_frequency(word, float(field.replace(",", "")))
        if index == 0 and not _TAG.fullmatch(field):
            raise NlpextError(f"expected a frequency or a tag after the word, got {field[:20]!r}")
    return check_word(word), 1.0


def _checked_frequency(word: str, frequency: float) -> float:
    if not 0 <= frequency < 1e30:
        raise NlpextError(f"a frequency must be 0 or more and finite, got {frequency} for {word!r}")
    return frequency
