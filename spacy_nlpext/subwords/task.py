"""``nlpext train subwords`` and its evaluation."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import DataError
from ..pipeline.task import Evaluation, Report, Task
from .corpus import is_vocabulary, read_texts
from .scorer import measure


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return () if is_vocabulary(path) else read_texts(path, encoding)


def _evaluate(asked: Evaluation) -> Report:
    """The headline score is words per piece: 1 if no word is ever cut."""
    metrics = measure(asked.component.engine, read_texts(asked.data, asked.encoding))
    if not metrics["pieces_per_word"]:
        raise DataError("there is no text to score", asked.data)
    return Report(min(1.0, 1 / metrics["pieces_per_word"]), metrics)


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate)
