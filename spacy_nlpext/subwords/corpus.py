"""The files that a vocabulary is trained and scored on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import DataError, NlpextError
from ..formats import texts
from ..formats.files import suffix_of
from .formats import sources
from .formats.load import is_unmistakable
from .model import SubwordModel

_VOCABULARY_NAMES = ("vocab.txt", "merges.txt", "codes", "bpe_simple_vocab_16e6.txt.gz")
_IN_A_FOLDER = (*sources.IN_FOLDER, "merges.txt", "subwords.nlpext", "config.cfg")
_FIXED_BY_BASE = {"vocab_size": 32_000, "algorithm": "bpe"} | dict.fromkeys(
    ["special_tokens", "normalize", "split", "max_alphabet"]
)


def is_vocabulary(path: Path) -> bool:
    """Say whether a path or name stands for a vocabulary, and not for text to learn one from."""
    if path.is_dir():
        return any(any(path.glob(pattern)) for pattern in _IN_A_FOLDER)
    if suffix_of(path) in sources.SUFFIXES or path.name.lower() in _VOCABULARY_NAMES:
        return True
    return is_unmistakable(path) if path.is_file() else sources.is_name(path)


def read_texts(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the texts of a file or folder that are not blank."""
    return filter(str.strip, texts.read_texts(path, encoding))


def load_or_train(
    path: Path, encoding: str, extend: str | None, new_pieces: int, **settings: Any
) -> SubwordModel:
    """Load a vocabulary as it is, or learn from text: a new one, or more pieces for `extend`.

    `settings` are those of `SubwordModel.train`.
    """
    if is_vocabulary(path):
        if extend:
            raise DataError("extending a vocabulary takes text, and this is a vocabulary", path)
        return SubwordModel.from_file(path, encoding=encoding)
    if next(read_texts(path, encoding), None) is None:
        raise DataError("there is no text to learn a vocabulary from", path)
    if not extend:
        return SubwordModel.train(read_texts(path, encoding), **settings)
    if fixed := [
        name for name, usual in _FIXED_BY_BASE.items() if (settings[name] or None) != usual
    ]:
        raise NlpextError(
            f"{fixed[0]} does not go with extend, which adds new_pieces to a vocabulary"
        )
    return SubwordModel.from_file(extend).extend(
        read_texts(path, encoding), new_pieces, min_frequency=settings["min_frequency"]
    )
