"""``nlpext train aspects`` and its evaluation."""

from collections.abc import Iterable
from pathlib import Path

from ..pipeline.task import Evaluation, Report, Task
from ..relations.scoring import (
    label_table,
    macro_f,
    micro,
    predict,
    span_score,
)
from .corpus import read_aspects


def evaluate(evaluation: Evaluation) -> Report:
    """Score polarities with the aspects given, beside the most frequent one; then from raw text."""
    nlp, pipe = evaluation.nlp, evaluation.component
    key = pipe.group_key
    samples = list(read_aspects(evaluation.data, evaluation.encoding))
    tallies = pipe.tally(predict(nlp, samples, key))
    counts = [score.tp + score.fn for score in tallies.values()]
    raw = predict(nlp, samples, key, given=False)
    found = span_score(raw, key)
    metrics = {
        "accuracy": micro(tallies).recall,
        "macro_f": macro_f(tallies),
        "baseline_accuracy": max(counts) / sum(counts),
        "raw_text_term_f": found.fscore,
        "raw_text_term_and_polarity_f": micro(pipe.tally(raw)).fscore,
    }
    return Report(metrics["accuracy"], metrics, [label_table(tallies)])


def _texts(path: Path, encoding: str) -> Iterable[str]:
    return (sample.text for sample in read_aspects(path, encoding))


TASK = Task(Path(__file__).with_name("config.cfg"), _texts, evaluate)
