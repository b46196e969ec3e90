"""Splitting text into words with a regular expression, for matching and scoring short texts.

Each Chinese character is a word, and so is each run of other letters. What is not matched is
dropped. For treebank tokens, which keep every character, see `words`.
"""

import regex

from .chinese import HAN

#: Choices of `letters`. The default, ``\w``, takes underscores and combining marks too.
ALPHANUMERIC, NOT_SPACE = r"\p{L}\p{N}", r"\S"


def word_pattern(
    *, letters: str = r"\w", numbers: str = "", suffix: str = "", symbols: str = ""
) -> regex.Pattern[str]:
    """Compile a pattern whose matches are a text's words.

    Args:
        letters: What words are made of, as the inside of a character class.
        numbers: A pattern that is tried before a run of letters, to keep ``1,000.5`` whole.
        suffix: A pattern that belongs to a word if it follows one, such as the ``++`` of C++.
        symbols: A pattern for whatever else counts as a word.
    """
    word = f"[[{letters}]--[{HAN}]]+" + (f"(?:{suffix})?" if suffix else "")
    return regex.compile("|".join(filter(None, (f"[{HAN}]", numbers, word, symbols))), regex.V1)
