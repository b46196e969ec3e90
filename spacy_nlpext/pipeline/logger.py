"""The training logger of the shipped configs."""

import sys
import time
from collections.abc import Callable
from itertools import count
from typing import IO, Any

from spacy.language import Language

from ..core.progress import describe_progress, track

#: The key in ``nlp.meta`` of one dict per evaluation: ``step``, ``losses`` and ``scores``.
HISTORY = "training_history"


def setup_logger(
    nlp: Language, stdout: IO[str], stderr: IO[str]
) -> tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]:
    """Print each evaluation with the time left, track the steps, and keep the curves in meta.

    A loss is the mean of the steps since the last evaluation. Scores are printed as they are:
    spaCy's own table multiplies them by 100 and hides those with no weight, which leaves no way to
    show a perplexity.
    """
    settings = nlp.config.interpolate()["training"]
    total, start = settings["max_steps"] or None, time.monotonic()
    is_fitted = total == 1
    steps = iter(count() if is_fitted else track(count(), "Training", total))
    next(steps)  # a step is counted when the next one is asked for
    history = nlp.meta[HISTORY] = []

    def log_step(info: dict[str, Any] | None) -> None:
        next(steps)
        if info is None:
            return
        scores = {
            name: score
            for name in settings["score_weights"]
            if isinstance(score := info["other_scores"].get(name), (int, float))
        }
        n_steps = info["step"] - (history[-1]["step"] if history else -1)
        summed = {} if is_fitted else info["losses"]
        losses = {name: float(loss) / n_steps for name, loss in summed.items()}
        history.append({"step": info["step"], "losses": losses, "scores": scores})
        figures = {**{f"loss {name}": loss for name, loss in losses.items()}, **scores}
        if figures:
            done = min(info["step"] + 1, total or sys.maxsize)  # spaCy counts from 0 to max_steps
            progress = describe_progress(done, total, time.monotonic() - start)
            step = [] if is_fitted else [f"step {progress}"]
            row = "  ".join([*step, *(f"{name} {value:.5g}" for name, value in figures.items())])
            print(row, file=stdout, flush=True)

    return log_step, lambda: None
