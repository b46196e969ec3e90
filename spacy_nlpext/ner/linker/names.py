"""How names are compared, shortened and found in running text."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import regex

from ...core.record import Record
from ...core.storage import Stored

TITLES = frozenset(
    "admiral bishop capt captain chancellor col colonel dame dr doctor gen general gov governor "  # noqa: SIM905
    "judge justice king lady lord madam mayor minister miss mr mrs ms pope president prime prince "
    "princess prof professor queen rep representative rev secretary sen senator sir vice".split()
)
# Symbols stay, or C++ and C# would be one name. So do the vowel signs of Indic scripts.
_IGNORED = regex.compile(r"[\s\p{Pd}\u0300-\u036f.,_'’\"“”·()]+")
_ARTICLE_OR_POSSESSIVE = regex.compile(
    r"^(?:the|this|these|our|my)\s+(?=\S)|(?<=\S)\s*['’]s$", regex.IGNORECASE
)
_QUALIFIER = regex.compile(r"(?<=\S)\s*[(,].*")
_PERSONAL_NAME = regex.compile(r"(?:\p{Lu}[\p{L}.'’-]*\s+){1,3}(\p{Lu}[\p{L}'’-]{2,})")
_MAX_NAME_LENGTH = 32


def normalize_name(text: str) -> str:
    """Drop case, accents, spaces and light punctuation: ``U.S.`` gives ``us``."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text)).casefold()


def key_of(name: str) -> str:
    """Return what a name is looked up by: ``the U.S.'s`` gives ``us``."""
    return normalize_name(_ARTICLE_OR_POSSESSIVE.sub("", name.strip()))


def without_titles(name: str) -> str:
    """Return ``Washington`` for ``President Washington``."""
    words = name.split()
    return " ".join(words[next((i for i, w in enumerate(words) if key_of(w) not in TITLES), 0) :])


def without_qualifier(name: str) -> str:
    """Return ``Washington`` for ``Washington (state)`` and ``Washington, D.C.``."""
    return _QUALIFIER.sub("", name)


def surname(name: str) -> str | None:
    """Return the last word of what could be a person's full name."""
    match = _PERSONAL_NAME.fullmatch(_ARTICLE_OR_POSSESSIVE.sub("", name))
    return match[1] if match else None


class NameList(Stored):
    """Finds known names among a text's words, however those were split."""

    kind = "names"

    def __init__(self, needs_capital: dict[str, bool]) -> None:
        self._needs_capital = needs_capital
        self._keys = sorted(needs_capital)

    @classmethod
    def of(cls, names: Iterable[str]) -> Self:
        """List names. One that is always written with a capital is found only with one."""
        needs_capital: dict[str, bool] = {}
        for name in names:
            for key in {normalize_name(name), key_of(name)} - {""}:
                needs_capital[key] = needs_capital.get(key, True) and name != name.lower()
        return cls(needs_capital)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yield the start and end of the longest name at each place, with no overlaps."""
        squeezed = {word: normalize_name(word) for word in set(words)}
        done = 0
        for start in range(len(words)):
            if start < done or not squeezed[words[start]]:
                continue
            key, has_capital = "", False
            for end, word in enumerate(words[start : start + _MAX_NAME_LENGTH], start + 1):
                key += squeezed[word]
                at = bisect_left(self._keys, key)
                if at == len(self._keys) or not self._keys[at].startswith(key):
                    break
                has_capital = has_capital or word != word.lower()
                if self._keys[at] == key and has_capital >= self._needs_capital[key]:
                    closes = word == ")" and "(" in words[start:end]
                    done = end if squeezed[word] or closes else done
            if done > start:
                yield start, done

    def to_record(self) -> Record:
        record = Record()
        for name, wanted in (("capitalised", True), ("plain", False)):
            record.add_strings(name, [k for k in self._keys if self._needs_capital[k] == wanted])
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        capitalised = dict.fromkeys(record.strings("capitalised"), True)
        return cls(capitalised | dict.fromkeys(record.strings("plain"), False))
