"""What ``nlpext train textcat`` and ``nlpext evaluate`` do."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import DataError, NlpextWarning, warn_of
from ..pipeline.task import Evaluation, Report, Task
from .formats import read_labelled
from .model import TextClassifier
from .scoring import score_labels

_COLUMNS = ("text_column", "label_column")


def read_texts(path: Path, encoding: str) -> Sequence[str]:
    """Return a file's texts. Training reads it again, with its options, and says what is wrong."""
    try:
        with warnings.catch_warnings(action="ignore", category=NlpextWarning):
            return read_labelled(path, encoding).texts
    except DataError:
        return ()


def evaluate(asked: Evaluation) -> Report:
    """Score the pipe on test data, or cross-validate its settings on training data.

    The baseline gives every text the label that was commonest in training.
    """
    model: TextClassifier = asked.component.engine
    options = {"multi_label": model.multi_label, "known": model.labels, **_columns(asked)}
    data = read_labelled(asked.data, asked.encoding, **options)
    labels = sorted({*model.labels, *(label for own in data.labels for label in own)})
    parts: Iterable[tuple[Any, TextClassifier, Any]]
    if asked.folds:
        parts = TextClassifier.cross_validate(data, asked.folds, model.settings)
    else:
        unknown = [DataError(label, asked.data) for label in labels if label not in model.labels]
        warn_of("labels that the model does not know, counted as errors", unknown)
        parts = [(np.arange(len(data.texts)), model, model.probabilities(data.texts))]
    truths, places = data.targets(labels), {label: i for i, label in enumerate(labels)}
    found, commonest = np.zeros((2, *truths.shape), bool)
    threshold, scores = asked.settings.get("threshold", asked.component.threshold), []
    for rows, own, probabilities in parts:
        columns = np.array([places[label] for label in own.labels])
        found[np.ix_(rows, columns)] = own.choose(probabilities, threshold)
        commonest[rows, columns[own.counts.argmax()]] = True
        scores.append(score_labels(labels, truths[rows], found[rows], data.multi_label).score)
    report = score_labels(labels, truths, found, data.multi_label)
    more: dict[str, Any] = {
        "baseline": score_labels(labels, truths, commonest, data.multi_label).score
    }
    if asked.folds:
        more |= {"fold_deviation": float(np.std(scores, ddof=1)), "fold_scores": scores}
    return replace(report, metrics=report.metrics | more)


def _columns(asked: Evaluation) -> dict[str, Any]:
    """Return the columns that are set, or else those that were named in training."""
    blocks = asked.nlp.config.interpolate()["initialize"]["components"]
    trained = blocks.get(asked.component.name, {}).get("columns") or {}
    return {name: asked.settings.get(name, trained.get(name)) for name in _COLUMNS}


TASK = Task(
    Path(__file__).with_name("config.cfg"),
    read_texts,
    evaluate,
    settings=(*_COLUMNS, "threshold"),
    options=("folds",),
)
