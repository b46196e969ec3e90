"""Telling Chinese text from other text."""

from .chinese import is_han
from .word_patterns import word_pattern

_WORD = word_pattern(letters=r"\p{L}")


def is_mostly_chinese(text: str) -> bool:
    """Say whether more of a text's words are Chinese than not."""
    words = _WORD.findall(text)
    n_characters = sum(map(is_han, words))
    # A Chinese word is about two characters long.
    return n_characters / 2 > len(words) - n_characters
