"""The ``kenlm`` module's names: ``from spacy_nlpext.ngram import kenlm`` replaces its import."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ..core.errors import NlpextError
from .model import NgramModel, holds_tokenizer
from .state import FullScoreReturn, State

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
    "install",
]

#: The values of a `Config`'s ``load_method`` and ``arpa_complain``.
LoadMethod = IntEnum(
    "LoadMethod", "LAZY POPULATE_OR_LAZY POPULATE_OR_READ READ PARALLEL_READ", start=0
)
ARPALoadComplain = IntEnum("ARPALoadComplain", "ALL EXPENSIVE NONE", start=0)


@dataclass
class Config:
    """KenLM's loading options and their defaults. They do not apply: a large model is mapped."""

    load_method: int = LoadMethod["POPULATE_OR_READ"]
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain["ALL"]


class UnreadableModelError(OSError, NlpextError):
    """A `Model` could not be loaded. KenLM raises `OSError` whatever the cause."""


class Model(NgramModel):
    """An `NgramModel` that is built from the path of a KenLM, ARPA or stored model.

    As in KenLM, the first two split text at whitespace, whatever lies beside the file.
    """

    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path, name = os.fsencode(os.path.abspath(path)), os.fsdecode(path)
        try:
            tokenizer = None if holds_tokenizer(name) else "whitespace"
            self.__dict__.update(NgramModel.from_file(name, tokenizer=tokenizer).__dict__)
        except NlpextError as error:
            raise UnreadableModelError(str(error)) from error

    def full_scores(  # type: ignore[override]
        self, sentence: str, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Yield each word's log10 probability, its n-gram's length, and whether it is unknown."""
        return iter(super().full_scores(sentence, bos, eos))

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return type(self), (self.path,)


LanguageModel = Model


def install() -> None:
    """Make ``import kenlm`` give this module, for libraries that are imported afterwards."""
    sys.modules["kenlm"] = sys.modules[__name__]
