"""When to answer: thresholds that the training data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .entries import Entry, Question
from .metrics import is_exact

if TYPE_CHECKING:
    from .generator.model import Output
    from .model import Responder

_PRECISION, _TRIAL_PRECISION, _MIN_RIGHT = 0.9, 0.5, 8
_MAX_TRIED = 400


@dataclass(frozen=True)
class Trust:
    """What a generated answer must reach to be given."""

    confidence: float
    #: The share of its words that a stored question must have. A network is confident far from
    #: its data too.
    familiarity: float

    def __post_init__(self) -> None:
        if not (0 <= self.confidence <= 1 and 0 <= self.familiarity <= 1):
            raise ValueError("the generator's trust must be from 0 to 1")

    def admits(self, output: "Output", familiarity: float) -> bool:
        """Say whether an output may be given."""
        return output.confidence >= self.confidence and familiarity >= self.familiarity


def earned_trust(responder: "Responder", unseen: Sequence[Entry], lenient: bool) -> Trust | None:
    """Return the limits within which the generator wrote answers that it was never shown.

    Nine in ten must be right; with `lenient`, for a generator still in training, half.
    """
    assert responder.retriever is not None
    unseen = unseen[:: len(unseen) // _MAX_TRIED + 1]
    outputs = responder.generate_many([Question(entry.key, entry.history) for entry in unseen])
    best = [ranked[0] for ranked in outputs]
    order = np.argsort([-output.confidence for output in best])
    right = np.array([is_exact(best[i].text, [unseen[i].answer]) for i in order])
    hits = np.cumsum(right)
    precise = hits >= (_TRIAL_PRECISION if lenient else _PRECISION) * np.arange(1, len(hits) + 1)
    ends = np.flatnonzero(precise & right & (hits >= _MIN_RIGHT))
    if not len(ends):
        return None
    trusted = [unseen[i] for i in order[: ends[-1] + 1]]
    nearness = responder.retriever.familiarity_without(trusted)
    return Trust(best[order[ends[-1]]].confidence, 0.8 * float(np.quantile(nearness, 0.05)))
