"""The words that a negation governs, in English and Chinese (after Das and Chen 2001)."""

import re

# The scope is the rest of the clause, or its first eight words or four Chinese characters.
_SCOPE = re.compile(
    r"(?:\b(?:no|not|never|cannot|nothing|without|hardly|(?:do|does|did|ca|wo|is|was)nt)"
    r"|n['\u2019]t)\b((?:\s+(?!but\b)[\w'\u2019-]+){0,8}+)",
    re.IGNORECASE,
)
_CHINESE_SCOPE = re.compile("[不没沒]([\u4e00-\u9fff]{0,4})")


def split_negated(text: str) -> tuple[str, str]:
    """Return a text without its negated words, and those words."""
    parts = _SCOPE.split(text)
    plain, negated = " not ".join(parts[::2]), parts[1::2]
    if not text.isascii():
        parts = _CHINESE_SCOPE.split(plain)
        plain, negated = "不 ".join(parts[::2]), negated + parts[1::2]
    return plain, " ".join(negated)
