"""Finding values in a question: the database's own texts, numbers, dates and quotations."""

import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple, Self

import regex

from ...core.errors import LimitError
from ...text.chinese import HAN
from ...text.word_patterns import word_pattern
from .database import Column, Database

MAX_VALUES = 5_000_000
_MAX_VALUE_LENGTH, _MAX_WORDS = 200, 24
_WORD = word_pattern(
    numbers=rf"(?:(?<![\w.])-)?(?:\d+(?:[-/.,:]\d+)*|(?<![\w.])\.\d+)(?![\w--[{HAN}]])",
    suffix=r"\+\+?|#",
    symbols="[<>!]?=|[<>%]",
)
_NUMBER = regex.compile(r"-?(?:(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,30})(?:\.\d+)?|\.\d+)")
_QUOTATION = regex.compile(
    r"""(?x) (?<![a-zA-Z\d]) (?| "([^"]{1,200})" | '(.{1,200}?)' | [“‘「](.{1,200}?)[”’」] )
    (?![a-zA-Z\d])"""
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "千": 3, "万": 4, "亿": 8}
# Not "one", which is more often a pronoun.
_SPELLED = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DATE = regex.compile(r"\d{4}(?:-\d\d){1,2}")


class Words(NamedTuple):
    """A text in NFKC, its folded words, and where each starts and ends."""

    text: str
    words: list[str]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> Self:
        """Split a text."""
        text = unicodedata.normalize("NFKC", text)
        found = list(_WORD.finditer(text))
        return cls(text, [word[0].casefold() for word in found], [word.span() for word in found])

    def key(self, start: int = 0, end: int | None = None) -> str:
        """Return some words as values are looked up by."""
        return " ".join(self.words[start:end])

    def typed(self, start: int, end: int) -> str:
        """Return some words as they were written."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]


class Mention(NamedTuple):
    """Words ``start:end`` of a question, as a value."""

    start: int
    end: int
    #: The number that they spell, or else their text.
    value: str | int | float
    #: How each column that has the value spells it.
    stored: dict[Column, str]

    @property
    def is_numeric(self) -> bool:
        """Whether it is a number, a date or a time, which need not be in the database."""
        return not isinstance(self.value, str) or not regex.search(r"\p{L}", self.value)

    @property
    def form(self) -> str:
        """How a numeric value is written. Those of different forms do not compare rightly."""
        if not isinstance(self.value, str) or self.value.isdecimal():
            return "number"
        return regex.sub(r"\d", "0", self.value) if _DATE.fullmatch(self.value) else "other"


class ValueIndex:
    """Texts by their words."""

    def __init__(self, values: Iterable[tuple[Column, str]]) -> None:
        self._entries: dict[str, list[tuple[Column, str]]] = {}
        for entry in islice(values := iter(values), MAX_VALUES):
            words = _WORD.findall(unicodedata.normalize("NFKC", entry[1]))
            self._entries.setdefault(" ".join(words).casefold(), []).append(entry)
        if next(values, None):
            raise LimitError(f"the columns that questions name hold over {MAX_VALUES:,} texts")

    @classmethod
    def of(cls, database: Database, columns: Iterable[Column]) -> Self:
        """Read some columns' texts."""
        return cls((c, text) for c in columns for text in database.texts(*c, _MAX_VALUE_LENGTH))

    def columns_by_value(self) -> Iterator[set[Column]]:
        """Yield the columns that have each value."""
        return ({column for column, _ in entries} for entries in self._entries.values())

    def mentions(self, question: Words) -> list[Mention]:
        """Return every run of words that may be a value, the longest first. They may overlap."""
        found: dict[tuple[int, int], Mention] = {}
        n_words = len(question.words)
        for start in range(n_words):
            for end in range(start + 1, min(start + _MAX_WORDS, n_words) + 1):
                if stored := self._stored(question, start, end):
                    found[start, end] = Mention(start, end, question.typed(start, end), stored)
        for start, end, value in (*_quotations(question), *_numbers(question)):
            found[start, end] = Mention(start, end, value, self._stored(question, start, end))
        for start, end, value in _numbers_with_letters(question):  # "Seven" may be a film
            found.setdefault((start, end), Mention(start, end, value, {}))
        return sorted(found.values(), key=lambda one: (one.start - one.end, one.start))

    def _stored(self, question: Words, start: int, end: int) -> dict[Column, str]:
        key = question.key(start, end)
        entries = self._entries.get(key)
        if not entries and key.endswith("s") and question.typed(start, end).islower():  # a plural
            singulars = key[:-1], key.removesuffix("es"), key.removesuffix("ies") + "y"
            entries = next(filter(None, map(self._entries.get, singulars)), None)
        if not entries:
            return {}
        # Of texts with the same words, such as A and A-, the longest that was typed comes last.
        rest = question.text[question.spans[start][0] :]
        folded = rest.casefold()

        def fit(entry: tuple[Column, str]) -> tuple[int, bool]:
            text = entry[1]
            return len(text) * folded.startswith(text.casefold()), rest.startswith(text)

        return dict(sorted(entries, key=fit))


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """Keep each mention that overlaps no earlier one; return them in the question's order."""
    kept: list[Mention] = []
    for mention in mentions:
        if all(mention.end <= other.start or other.end <= mention.start for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def _quotations(question: Words) -> Iterator[tuple[int, int, str]]:
    for match in _QUOTATION.finditer(question.text):
        inside = [
            i for i, span in enumerate(question.spans) if match.start() < span[0] < match.end()
        ]
        if inside:
            yield inside[0], inside[-1] + 1, match[1]


def _numbers(question: Words) -> Iterator[tuple[int, int, str | int | float]]:
    """Yield numbers; and as text, dates, times and codes with a leading zero."""
    for i, word in enumerate(question.words):
        if _NUMBER.fullmatch(word):
            scale = _SCALES.get(question.key(i + 1, i + 2), 0)
            number = Decimal(word.replace(",", "")).scaleb(scale)
            is_whole = number == number.to_integral_value() and abs(number) < 2**63
            yield i, i + 1 + bool(scale), int(number) if is_whole else float(number)
        elif regex.fullmatch(r"\d+(?:[-/:]\d+)*", word):
            yield i, i + 1, word


def _numbers_with_letters(question: Words) -> Iterator[tuple[int, int, int]]:
    """Yield the likes of ``five``, ``two million`` and ``70k``."""
    for i, word in enumerate(question.words):
        if word in _SPELLED:
            scale = _SCALES.get(question.key(i + 1, i + 2), 0)
            yield i, i + 1 + bool(scale), (_SPELLED.index(word) + 2) * 10**scale
        elif regex.fullmatch(r"[1-9]\d{0,5}k", word):
            yield i, i + 1, int(word[:-1]) * 1000
