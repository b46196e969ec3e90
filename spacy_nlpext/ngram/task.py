"""``nlpext train ngram`` and its evaluation."""

from collections.abc import Iterable
from pathlib import Path

from ..formats.files import naming
from ..pipeline.task import Evaluation, Report, Task
from .corpus import read_sentences
from .model import is_model_file


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return () if is_model_file(path) else filter(str.strip, read_sentences(path, encoding))


def _evaluate(asked: Evaluation) -> Report:
    model = asked.component.engine
    keep_blank = asked.settings.get("keep_blank", model.facts.get("keep_blank", False))
    with naming(asked.data):
        metrics = model.evaluate(read_sentences(asked.data, asked.encoding), keep_blank=keep_blank)
    return Report(metrics["perplexity"], metrics)


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate, settings=["keep_blank"])
