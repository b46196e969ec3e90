"""The words that a negation governs, in English and Chinese (after Das and Chen 2001)."""

import re

from ..text.chinese import HAN
from ..text.word_lists import word_list

# The scope is the rest of the clause, or its first eight words or four Chinese characters.
_SCOPE = re.compile(
    rf"(?:\b(?:{'|'.join(sorted(word_list('negations', 'scope')))})"
    r"|n['\u2019]t)\b((?:\s+(?!but\b)[\w'\u2019-]+){0,8}+)",
    re.IGNORECASE,
)
_CHINESE_SCOPE = re.compile(f"[{''.join(word_list('negations', 'Chinese scope'))}]([{HAN}]{{0,4}})")


def split_negated(text: str) -> tuple[str, str]:
    """Return a text without its negated words, and those words."""
    parts = _SCOPE.split(text)
    plain, negated = " not ".join(parts[::2]), parts[1::2]
    if not text.isascii():
        parts = _CHINESE_SCOPE.split(plain)
        plain, negated = "不 ".join(parts[::2]), negated + parts[1::2]
    return plain, " ".join(negated)
