"""Lists of negations, function words and abbreviations, read from the files in this folder.

A file has sections, each headed ``[name]``, of words with whitespace between them. A line that
starts with ``#`` is a comment.
"""

import re
from functools import cache
from importlib.resources import files


def word_list(file: str, *sections: str) -> frozenset[str]:
    """Return the words in some sections of a file, as in ``word_list("negations", "scope")``."""
    return frozenset(word for section in sections for word in _sections(file)[section].split())


@cache
def _sections(file: str) -> dict[str, str]:
    text = (files(__name__) / f"{file}.txt").read_text("utf-8")
    parts = re.split(r"(?m)^\[(.+)\]$", re.sub(r"(?m)^#.*", "", text))
    return dict(zip(parts[1::2], parts[2::2], strict=True))
