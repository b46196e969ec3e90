"""What a component tells ``nlpext train``, ``init-config`` and ``evaluate`` about itself."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Table:
    """Rows to show to a person. Floats are printed to four significant digits or more."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Report:
    """The result of an evaluation."""

    #: The headline figure: from 0 to 1, or a perplexity.
    score: float
    #: JSON values. Numbers at the top level are also printed as a table.
    metrics: dict[str, Any]
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Evaluation:
    """What ``nlpext evaluate`` was asked to do."""

    nlp: Any
    #: The pipe under test, or the pipeline's tokenizer.
    component: Any
    data: Path
    encoding: str = "utf-8"
    #: The other side of a parallel corpus (``--target``).
    target: Path | None = None
    #: Cross-validate on `data` with this many folds (``--folds``).
    folds: int | None = None
    #: Settings of the task's own (``--set name=value``), with JSON values.
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """A task of ``nlpext train``.

    Its config declares ``paths.train``, ``paths.dev`` (which may stay null) and
    ``vars.encoding``; where the options apply, also ``paths.target``, ``paths.dev_target`` and
    ``vars.encoder``. The command fills those in, with ``nlp.lang``.
    """

    config: Path
    #: Yields the texts of a data file, given its encoding. The first few tell its language.
    texts: Callable[[Path, str], Iterable[str]]
    evaluate: Callable[[Evaluation], Report]
    #: Names of the `Evaluation.settings` that `evaluate` reads; any other is refused.
    settings: Sequence[str] = ()
    lang: str = "en"
    #: Which of `Evaluation.folds` and `Evaluation.target` it reads, by name.
    options: Sequence[str] = ()
