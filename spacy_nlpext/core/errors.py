"""The errors that users can act on. The command prints each as one line."""

import warnings
from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from types import ModuleType

_MAX_LISTED = 10


class NlpextError(ValueError):
    """The base class of this package's errors, and itself that of a bad setting.

    Example:
        >>> NgramModel.train(["owls hunt"], smoothing="best")
        Traceback (most recent call last):
        spacy_nlpext.core.errors.NlpextError: ...
    """


class DataError(NlpextError):
    """Bad input data. The message reads ``file:line: cause``, as far as those are known.

    Args:
        cause: What is wrong.
        path: The file.
        line: The line's number, from 1.

    Example:
        >>> print(DataError("no text", "train.csv", 7))
        train.csv:7: no text
    """

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause if self.line is None else f"line {self.line}: {self.cause}"
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class ModelError(NlpextError):
    """A stored model is missing, damaged, of another kind or from a newer release.

    Example:
        >>> NgramModel.from_bytes(b"not a model")
        Traceback (most recent call last):
        spacy_nlpext.core.errors.ModelError: ...
    """


class NotTrainedError(NlpextError):
    """A component has no model for the job. The message says how to train one."""


class LimitError(NlpextError):
    """Input past a documented limit.

    Example:
        >>> Segmenter.from_words(["长"]).add_word("长" * 300)
        Traceback (most recent call last):
        spacy_nlpext.core.errors.LimitError: ...
    """


class ResultError(NlpextError):
    """A result was read from a Doc that does not hold it, or whose tokens have changed."""


class MissingExtraError(NlpextError, ImportError):
    """An optional dependency is not installed."""


class NlpextWarning(UserWarning):
    """Base class of this package's warnings."""


def warn_of(summary: str, faults: Sequence[DataError]) -> None:
    """Give one warning for all faults of a kind, with the places of the first few."""
    if faults:
        lines = [f"{summary} ({len(faults)}):", *map(str, faults[:_MAX_LISTED])]
        if len(faults) > _MAX_LISTED:
            lines.append(f"and {len(faults) - _MAX_LISTED} more")
        warnings.warn("\n  ".join(lines), NlpextWarning, stacklevel=3)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of spacy-nlpext'
        ) from error
