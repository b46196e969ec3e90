"""``nlpext train segmenter`` and its evaluation."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import NlpextError
from ..pipeline.task import Evaluation, Report, Task


def _texts(path: Path, encoding: str) -> Iterable[str]:
    from .corpus import read_sentences

    return map("".join, read_sentences(path, encoding))


def _evaluate(evaluation: Evaluation) -> Report:
    from .corpus import read_sentences
    from .scoring import score

    if evaluation.folds or evaluation.target:
        raise NlpextError("the segmenter is scored on one held-out file: no --folds or --target")
    segmenter = evaluation.component.engine
    segmenter.mode = evaluation.settings.get("mode", segmenter.mode)
    metrics = score(segmenter, read_sentences(evaluation.data, evaluation.encoding))
    return Report(metrics["f1"] or 0.0, metrics)


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, _evaluate, ["mode"], lang="zh")
