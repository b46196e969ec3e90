"""The training logger of the shipped configs."""

from collections.abc import Callable
from itertools import count
from typing import IO, Any

from spacy.language import Language

from ..core.progress import track

#: The key in ``nlp.meta`` of one dict per evaluation: ``step``, ``losses`` and ``scores``.
HISTORY = "training_history"


def setup_logger(
    nlp: Language, stdout: IO[str], stderr: IO[str]
) -> tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]:
    """Print each evaluation, count the steps on the progress bar, and keep the curves in the meta.

    A loss is the mean of the steps since the last evaluation. Scores are printed as they are:
    spaCy's own table multiplies them by 100 and hides those with no weight, which leaves no way to
    show a perplexity.
    """
    settings = nlp.config.interpolate()["training"]
    steps = iter(track(count(), "Training", settings["max_steps"] or None))
    is_fitted = settings["max_steps"] == 1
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
            step = [] if is_fitted else [f"step {info['step']}"]
            row = "  ".join([*step, *(f"{name} {value:.5g}" for name, value in figures.items())])
            print(row, file=stdout, flush=True)

    return log_step, lambda: None
