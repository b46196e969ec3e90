"""Word lists: jieba's dictionary format, plain lists, and two-column tables.

A line is ``word [frequency] [tag]`` as in jieba, ``word tag frequency`` as in HanLP, or
``word/tag``. A word may hold spaces, so the fields are taken from the right. Tabs, or the commas
or semicolons of a spreadsheet, separate them without any doubt. ``# `` starts a comment.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Array
from ..core.errors import DataError, NlpextError
from ..core.paths import PathLike
from ..formats.files import name_of, read_lines, suffix_of
from ..formats.tables import guess_header, split_cells
from ..text.chinese import FIRST_CJK, HAN, has_han
from .user_words import check_word

#: Words, (word, frequency) pairs, or a mapping from words to frequencies.
Words: TypeAlias = Iterable[str] | Iterable[tuple[str, float]] | Mapping[str, float]

_NUMBER = re.compile(
    r"[-+]?(\d+(?:\.\d*)?|\.\d+)([eE][-+]?\d+)?|\d{1,3}(,\d{3})+|NaN|-?(Infinity|inf)"
)
_TAG = re.compile(r"[A-Za-z_]+")
# After a Latin word, only these count as a tag: "machine learning" is one word.
_JIEBA_TAG = re.compile(r"[a-z]|n[rstzwx]|nrt|nrfg|v[dngiq]|a[dng]|mq|eng")
#: The tags of the Chinese Treebank and of Universal Dependencies, entity types, and morphemes.
_CAPITAL_TAG = re.compile(
    r"N[NRT]|V[ACEV]|JJ|AD|CD|OD|LC|PN|DT|FW|IJ|NOUN|PROPN|VERB|AD[JPV]|NUM|PRON|INTJ"
    r"|PER(?:SON)?|LOC|ORG|GPE|TIME|[A-Z]g"
)
#: A Chinese word, and after it tags that may each have a frequency.
_TAGGED = re.compile(
    rf"(?P<word>.*[{FIRST_CJK}-\U0003ffff])(?P<mark>\s+|/)(?P<tag>[A-Za-z_]+)"
    r"(?P<rest>(?:[\s/]+[\d.]+(?:\s+[A-Za-z]+\s+[\d.]+)*)?)"
)
# After a slash, these are more often units than tags.
_UNITS = frozenset("ghlmst")
_COUNT_FIRST = re.compile(r"\s*(\d+)\s+(\D.*)")
_WORD_HEADER = re.compile(r"(?i)words?|terms?|tokens?|[单單]?[词詞][语語条條汇彙]?")
_FREQUENCY_HEADER = re.compile(r"(?i)freq\w*|counts?|weights?|[词詞][频頻]|[频頻次][率次数數]")
_TAG_HEADER = re.compile(r"(?i)tags?|pos|[词詞]性")
_SEVERAL_WORDS = re.compile(rf"[{HAN}][\s、]+[{HAN}]")
_MAX_SAMPLED_LINES = 50


class Entry(NamedTuple):
    """A line of a word list."""

    word: str
    #: 1 if the line gives none.
    frequency: float
    tag: str | None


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
    return [(word, frequency) for word, frequency, _ in read_entries(path, encoding)]


def read_entries(path: PathLike, encoding: str = "utf-8") -> list[Entry]:
    """Return the entries of a file, which must have some."""
    if not (entries := parse_entries(read_lines(path, encoding), path)):
        raise DataError("the file holds no words", name_of(path))
    return entries


def parse_entries(text: Iterable[str], path: PathLike) -> list[Entry]:
    """Return the entries on some lines. `path` names them in errors, and tells a CSV file."""
    numbered = enumerate(text, 1)
    lines = ((n, line) for n, line in numbered if line.strip() and not line.startswith("# "))
    head = list(islice(lines, _MAX_SAMPLED_LINES))
    if not head:
        return []
    split = _splitter([line for _, line in head], suffix_of(path))
    columns, has_tag_column = None, False
    for index, (_, line) in enumerate(head[:5]):  # a title may stand above the header
        if columns := _named_columns(split(line)):
            has_tag_column = any(map(_TAG_HEADER.fullmatch, " ".join(split(line)).split()))
            head = head[index + 1 :]
            break
    words = []
    for number, line in chain(head, lines):
        if any(fields := split(line)):
            if columns:
                fields = [fields[i] if i < len(fields) else "" for i in columns]
            try:
                words.append(_entry(fields, has_tag_column))
            except NlpextError as error:
                raise DataError(str(error), name_of(path), number) from None
    # After a Latin word, a name is a tag if other lines have it as one.
    tags = {entry.tag for entry in words}
    for index, (word, frequency, tag) in enumerate(words):
        if tag is None and " " in word and (parts := word.rsplit(None, 1))[1] in tags:
            words[index] = Entry(parts[0], frequency, parts[1])
    return words


def _splitter(lines: list[str], suffix: str) -> Callable[[str], list[str]]:
    """Return the function that splits a file's lines into fields, given its first lines."""
    untabbed = [line for line in lines if "\t" not in line]
    separator = guess_header(untabbed, ",;，").separator
    is_table = 2 * sum(separator in line for line in untabbed) > len(lines)
    if is_table or (suffix == ".csv" and untabbed == lines):
        return partial(_split_cells, separator)
    if len(lines) > 1 and all(map(_COUNT_FIRST.fullmatch, lines)):  # as `uniq -c` writes them
        return lambda line: line.strip().split(None, 1)[::-1]
    n_tagged = sum(bool(_TAGGED.fullmatch(line.strip())) for line in lines)
    counted = [line for line in lines if any(map(_NUMBER.fullmatch, line.split()[1:]))]
    has_counts = 2 * len(counted) > len(lines) or any(map(has_han, counted))
    return partial(_split_line, n_tagged > max(len(lines) / 2, 1), has_counts)


def _split_cells(separator: str, line: str) -> list[str]:
    cells = split_cells(line, separator) if line.count('"') > 1 else line.split(separator)
    return [cell.strip() for cell in cells]


def _split_line(is_tagged: bool, has_counts: bool, line: str) -> list[str]:
    """Split at spaces.

    In a list that `is_tagged` throughout, a tag may have any name. Unless the list `has_counts`,
    the number in ``iPhone 15`` is part of the word.
    """
    line = line.strip()
    if "\t" in line:
        word, *others = _split_cells("\t", line)
        match = _TAGGED.fullmatch(word)
        if match and match["mark"] == "/" and _is_tag(match):
            return [match["word"], *others, match["tag"]]
        return [word, *others]
    if (match := _TAGGED.fullmatch(line)) and (is_tagged or _is_tag(match)):
        counts = re.findall(r"[\d.]*\d", match["rest"])
        return [match["word"], match["tag"], *counts]
    fields = line.rsplit(None, 2)
    if len(fields) == 3 and _NUMBER.fullmatch(fields[1]) and _TAG.fullmatch(fields[2]):
        return fields
    if len(fields) == 3 and _JIEBA_TAG.fullmatch(fields[1]) and _NUMBER.fullmatch(fields[2]):
        return fields
    word, *last = line.rsplit(None, 1)
    if last and _NUMBER.fullmatch(last[0]):
        return [word, *last] if has_counts or has_han(word) or last == ["0"] else [line]
    return [word, *last] if not last or _JIEBA_TAG.fullmatch(last[0]) else [line]


def _is_tag(match: re.Match[str]) -> bool:
    tag = match["tag"]
    if match["mark"] == "/" and tag.islower():
        return bool(_JIEBA_TAG.fullmatch(tag)) and tag not in _UNITS
    return tag.islower() or bool(_CAPITAL_TAG.fullmatch(tag))


def _named_columns(fields: list[str]) -> list[int] | None:
    """If this row is a header, return the columns of the word and of any frequency and tag."""
    names = fields if len(fields) > 1 else fields[0].split()
    word, frequency, tag = (
        [i for i, name in enumerate(names) if pattern.fullmatch(name)][:1]
        for pattern in (_WORD_HEADER, _FREQUENCY_HEADER, _TAG_HEADER)
    )
    return word + frequency + tag if word and (frequency or tag) else None


def _entry(fields: list[str], ends_in_tag: bool) -> Entry:
    """Return a row's word, with its first number and its tag. A column of tags may hold any."""
    word, *others = fields
    given = others.pop() if ends_in_tag else None
    others = list(filter(None, others))
    if _SEVERAL_WORDS.search(word):
        raise NlpextError(f"put one word on each line, got {word[:20]!r}")
    number = next(filter(_NUMBER.fullmatch, others), "1")
    tag = next((field for field in others if field != number and _TAG.fullmatch(field)), None)
    if others and others[0] not in (number, tag):
        raise NlpextError(f"expected a frequency or a tag after the word, got {others[0][:20]!r}")
    return checked_entry(word, float(number.replace(",", "")), given or tag)


def checked_entry(word: str, frequency: float, tag: str | None) -> Entry:
    """Return an entry, or raise if its word or frequency cannot be one."""
    return Entry(check_word(word), _checked_frequency(word, frequency), tag)


def _checked_frequency(word: str, frequency: float) -> float:
    if not 0 <= frequency < 1e30:
        raise NlpextError(f"a frequency must be 0 or more and finite, got {frequency} for {word!r}")
    return frequency
