"""What CCNet (Wenzek et al., 2020) and datatrove do to a document before they score it.

Both lower-case it, remove accents and control characters, and write Chinese and typographic
punctuation in ASCII. CCNet turns each digit into 0, and datatrove each whole number. A line end
is a control character, so a document is scored as one sentence.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from ..core.arrays import Array

NORMALIZATIONS = ("ccnet", "datatrove")

_PUNCTUATION = {
    **dict(zip("，、。∶：？！（）；～％〈〉【】", ",,.::?!();~%<>[]", strict=True)),
    **dict.fromkeys("„“”«»「」《》", '"'),
    **dict.fromkeys("´’", "'"),
    **dict.fromkeys("–━►", "-"),
    "—": " - ",
    "．": ". ",
    "…": "...",
}
_NUMBER = regex.compile(r"\p{Nd}+(?:[.,،٫⎖⎗⎘]\p{Nd}+)?")


class _Replacements(dict[int, str]):
    """A table for `str.translate` on lower-cased text, filled as characters are met."""

    def __missing__(self, point: int) -> str:
        self[point] = "".join(
            "0" if c.isdecimal() else _PUNCTUATION.get(c, c)
            for c in unicodedata.normalize("NFD", chr(point))
            if unicodedata.category(c) not in ("Mn", "Cc")
        )
        return self[point]


_REPLACEMENTS = _Replacements()


def normalize(text: str, how: str) -> str:
    """Return a text as one of `NORMALIZATIONS` has it, but for the whitespace at its ends."""
    if how == "datatrove":
        text = _NUMBER.sub("0", text)
    return text.lower().translate(_REPLACEMENTS)


def source_offsets(texts: Sequence[str], how: str) -> Array:
    """Return the offset in the joined texts (int64) of each character that `normalize` gives."""
    joined, start = "".join(texts), 0
    widths = {c: len(c.lower().translate(_REPLACEMENTS)) for c in set(joined)}
    counts = np.fromiter(map(widths.__getitem__, joined), np.int64, len(joined))
    for text in texts if how == "datatrove" else ():
        for number in _NUMBER.finditer(text):
            counts[start + number.start() + 1 : start + number.end()] = 0
        start += len(text)
    return np.repeat(np.arange(len(joined)), counts)
