"""The files that a vocabulary is trained and scored on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import DataError
from ..formats import texts
from ..formats.files import suffix_of
from .model import SubwordModel

_VOCABULARY_SUFFIXES = (".json", ".model", ".spm", ".nlpext", ".codes", ".bpe")
_VOCABULARY_NAMES = ("vocab.txt", "merges.txt", "codes")
_IN_A_FOLDER = (
    "vocab.txt",
    "merges.txt",
    "tokenizer.json",
    "*.model",
    "subwords.nlpext",
    "config.cfg",
)


def is_vocabulary(path: Path) -> bool:
    """Say, by its name, whether a path is a vocabulary rather than text."""
    if path.is_dir():
        return any(any(path.glob(pattern)) for pattern in _IN_A_FOLDER)
    return suffix_of(path) in _VOCABULARY_SUFFIXES or path.name.lower() in _VOCABULARY_NAMES


def read_texts(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the texts of a file or folder that are not blank."""
    return filter(str.strip, texts.read_texts(path, encoding))


def load_or_train(path: Path, encoding: str, **settings: Any) -> SubwordModel:
    """Load a vocabulary as it is, or train one on text with `SubwordModel.train`'s settings."""
    if is_vocabulary(path):
        return SubwordModel.from_file(path, encoding=encoding)
    if next(read_texts(path, encoding), None) is None:
        raise DataError("there is no text to learn a vocabulary from", path)
    return SubwordModel.train(read_texts(path, encoding), **settings)
