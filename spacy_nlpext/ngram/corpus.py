"""The files that n-gram models are trained and evaluated on."""

from collections.abc import Iterator
from pathlib import Path

from ..formats.files import read_lines
from ..formats.texts import read_texts


def read_sentences(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a text file, of each ``text`` in JSON Lines, or of a folder of them."""
    return read_texts(path, encoding, by_line=True)


def read_words(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the first field of each line, so that a lexicon serves as a word list."""
    for line in read_lines(path, encoding):
        yield from line.split()[:1]
