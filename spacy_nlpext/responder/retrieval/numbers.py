"""The exact check of numbers: "5 degrees" is not "-5 degrees", nor "2 inch" "1/2 inch"."""

import re
from collections import Counter

from ...text.terms import fold

_NAMES = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLINGS = {name: str(value) for value, name in enumerate(_NAMES) if name != "one"}
_SPELLINGS |= {"minus": "-", "negative": "-", "plus": "+", "负": "-", "零下": "-"}
_SPELLINGS |= {"\u2212": "-", "\u2013": "-", "\u2044": "/", "÷": "/", "\u00d7": "*"}
_DATE_NAME = re.compile(
    r"\b((?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|ju(?:ne|ly)|august"
    r"|(?:septem|octo|novem|decem)ber)s?\b"
)
_SPELLED = re.compile(
    rf"\b(?:{'|'.join(filter(str.isascii, _SPELLINGS))})\b|"
    + "|".join(word for word in _SPELLINGS if not word.isascii())
)
_DIGIT = re.compile(r"\d")
_NUMBER = r"(?:\d+(?:[.,]\d+)*|(?<!\w)\.\d+)"
# A hyphen after a letter, as in COVID-19, is no sign.
_EXPRESSION = re.compile(rf"(?:(?<![a-z])- ?[$€£¥]?)?{_NUMBER}(?: ?[-+*/^:] ?-?{_NUMBER})*")
_REDUNDANT = re.compile(r"[ $€£¥]|,(?=\d{3}\b)|[.:]0+\b")


def numbers_of(text: str) -> list[str]:
    """Return a text's numbers with their signs, then its weekdays and months.

    A fraction, a range or a sum is one item.
    """
    plain = _SPELLED.sub(lambda match: _SPELLINGS[match[0]], fold(text))
    numbers = _EXPRESSION.findall(plain) if _DIGIT.search(plain) else ()
    return [_REDUNDANT.sub("", found) for found in numbers] + _DATE_NAME.findall(plain)


def conflict(asked: list[str], stored: list[str]) -> bool:
    """Say whether each of two lists of numbers has one that the other lacks."""
    if not asked or not stored:
        return False
    ours, theirs = Counter(asked), Counter(stored)
    return bool(ours - theirs and theirs - ours)
