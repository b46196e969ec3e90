"""What ``nlpext train nlu`` and ``nlpext evaluate`` do."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.errors import NlpextWarning
from ..core.progress import track
from ..pipeline.task import Evaluation, Report, Task
from .data import OUT_OF_SCOPE, Frame, TrainingData, warn_of
from .formats.any_format import read_data
from .model import Nlu
from .scoring import score_frames
from .training import intent_folds


def read_texts(path: Path, encoding: str) -> Iterator[str]:
    """Yield the texts of a data file. Training reads it again, and gives the warnings."""
    with warnings.catch_warnings(action="ignore", category=NlpextWarning):
        utterances = read_data(path, encoding).utterances
    return (utterance.text for utterance in utterances)


def evaluate(evaluation: Evaluation) -> Report:
    """Score the pipe on test data, or cross-validate its settings on training data."""
    data = read_data(evaluation.data, evaluation.encoding)
    pipe = evaluation.component
    threshold = evaluation.settings.get("threshold")
    if evaluation.folds:
        frames = cross_validate(data, evaluation.folds, threshold, **pipe.engine.settings)
        return score_frames(data.utterances, frames)
    known = {*pipe.engine.intents, *OUT_OF_SCOPE}
    unknown = {u.intent: u.error(str(u.intent)) for u in data.utterances if u.intent not in known}
    warn_of("intents that the model does not know, counted as errors", list(unknown.values()))
    threshold = pipe.threshold if threshold is None else threshold
    frames = pipe.engine.parse_many((u.text for u in data.utterances), threshold=threshold)
    report = score_frames(data.utterances, frames)
    return replace(report, metrics={"threshold": threshold, **report.metrics})


def cross_validate(
    data: TrainingData, n_folds: int = 5, threshold: float | None = None, **settings: Any
) -> list[Frame]:
    """Return each utterance's frame from a model trained without it or a copy of its text.

    The `settings` are those of `Nlu.train`.
    """
    # An intent's only example goes to the first fold: it shows as the error that it would be.
    folds = intent_folds(data.utterances, n_folds, 0).clip(0).tolist()
    frames: dict[int, Frame] = {}
    for fold in track(sorted(set(folds)), "Cross-validating", len(set(folds))):
        kept = [u for u, own in zip(data.utterances, folds, strict=True) if own != fold]
        with warnings.catch_warnings(action="ignore", category=NlpextWarning):
            model = Nlu.train(replace(data, utterances=kept), **settings)
        held = [i for i, own in enumerate(folds) if own == fold]
        parsed = model.parse_many((data.utterances[i].text for i in held), threshold=threshold)
        frames.update(zip(held, parsed, strict=True))
    return [frames[i] for i in range(len(folds))]


TASK = Task(
    config=Path(__file__).with_name("config.cfg"),
    texts=read_texts,
    evaluate=evaluate,
    settings=("threshold",),
    options=("folds",),
)
