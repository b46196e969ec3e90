"""The task ``sql``."""

from collections.abc import Iterable
from pathlib import Path

from ...pipeline.task import Task
from .evaluation import evaluate
from .formats import read_pairs


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return (pair.question for pair in read_pairs(path, encoding))


TASK = Task(Path(__file__).parent / "config.cfg", _texts, evaluate, ("part", "split", "database"))
