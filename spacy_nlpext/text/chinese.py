"""What counts as a Chinese character."""

import re

#: Unicode's Han script, as the inside of a character class for `re` or `regex`. The space from
#: U+20000 on is reserved for it, and is taken whole.
HAN = (
    "\u2e80-\u2fd5\u3005\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufad9"
    "\U00016fe2\U00016fe3\U00016ff0-\U00016ff6\U00020000-\U00037fff"
)
#: The first code point of the Chinese, Japanese and Korean blocks, which hold punctuation too.
#: ``character >= FIRST_CJK`` is a quick test for text that has no spaces between its words.
FIRST_CJK = "\u2e80"

#: Matches a run of Chinese characters.
HAN_RUN = re.compile(f"[{HAN}]+")


def is_han(text: str) -> bool:
    """Say whether a text is one or more Chinese characters and nothing else."""
    return HAN_RUN.fullmatch(text) is not None


def has_han(text: str) -> bool:
    """Say whether a text holds a Chinese character."""
    return HAN_RUN.search(text) is not None
