"""The ``pcfg`` task of ``nlpext train`` and ``evaluate``."""

from collections.abc import Iterator
from pathlib import Path

from ..formats.files import suffix_of
from ..pipeline.task import Evaluation, Report, Table, Task
from .grammar import GRAMMAR_SUFFIXES
from .parseval import parseval
from .treebank import read_treebank


def _texts(path: Path, encoding: str) -> Iterator[str]:
    if suffix_of(path) in GRAMMAR_SUFFIXES:
        return iter(())
    return (" ".join(tree.leaves()) for tree in read_treebank(path, encoding))


def _evaluate(evaluation: Evaluation) -> Report:
    """PARSEVAL on the gold tokens, with the parser's own tags."""
    gold = list(read_treebank(evaluation.data, evaluation.encoding))
    metrics = parseval(gold, evaluation.component.engine.parse_many(t.leaves() for t in gold))
    columns = ["gold", "precision", "recall", "f1"]
    rows = [[label, *map(row.get, columns)] for label, row in metrics["labels"].items()]
    return Report(metrics["f1"], metrics, [Table("By label", ["label", *columns], rows)])


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate)
