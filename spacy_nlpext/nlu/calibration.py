"""From evidence to probabilities, fitted on held-out folds.

An intent's confidence is the chance that the text is in scope, times the chance of that intent
if it is. A slot's is its certainty after Platt scaling. Each fit is pulled towards values that
suit most data, so that ten examples cannot lead it far astray.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.record import Record
from ..learn.calibration import Prior, fit_logistic, fit_softmax, logit, sigmoid, with_bias
from .joint import SCORE, SIMILARITY, SLOT_SCORE, UNKNOWN_WORDS

#: The mean and deviation of each weight. Those of `scope` follow the order of `_scope_features`.
_PRIORS = {
    "intent": Prior([9.0, 5.0, 0.04, 0.3], [3.0, 2.0, 0.05, 0.4]),
    "scope": Prior([12.0, 14.0, 1.0, 5.0, 1.0, -8.0], [2.0, 4.0, 1.0, 3.0, 0.7, 6.0]),
    "slot": Prior([0.4, -0.3], [0.3, 0.5]),
}
#: The share of the unrelated texts that are taken to be in scope after all.
_LABEL_NOISE = 0.1
_THRESHOLDS = np.arange(10, 71) / 100
#: Unrelated texts are taken to come with this share of the in-scope ones, and this many more.
_UNRELATED_SHARE, _UNRELATED_EXTRA = 0.08, 100
#: Refusals may cost this share of the model's own errors, and at most this share of its answers.
_LOSS_OF_ERRORS, _LOSS_OF_ANSWERS = 0.15, 0.005
#: The answers that may be lost beyond that share: a small sample always has a few odd ones.
_MAX_OUTLIERS = 6
#: With no unrelated texts in the project's language, this share of the in-scope ones is refused.
_REFUSED_SHARE = 0.04


class HeldOut(NamedTuple):
    """What models make of texts that they were not trained on."""

    #: The `Evidence.features` of in-scope texts, and which of the ranked intents is the true one.
    features: Array
    is_right: Array
    #: The features of unrelated texts, and of the gibberish among them.
    unrelated: Array
    gibberish: Array
    #: The certainty of each slot that was found, and whether it is right.
    certainties: Array
    slot_right: Array

    @property
    def unrelated_weight(self) -> float:
        """How many texts each unrelated one stands for. Little data leaves more uncovered."""
        count = len(self.features)
        return (_UNRELATED_SHARE * count + min(count / 2, _UNRELATED_EXTRA)) / len(self.unrelated)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The weights (float64) of three small logistic models."""

    intent: Array
    scope: Array
    slot: Array

    @classmethod
    def fit(cls, held: HeldOut) -> Self:
        """Find the likeliest weights."""
        intent = fit_softmax(held.features[:, :, :UNKNOWN_WORDS], held.is_right, _PRIORS["intent"])
        inside, outside = (
            _scope_features(held.features, intent)[1],
            _scope_features(held.unrelated, intent)[1],
        )
        is_inside = np.arange(len(inside) + len(outside)) < len(inside)
        scope = fit_logistic(
            np.concatenate([inside, outside]),
            is_inside,
            _PRIORS["scope"],
            sample_weights=np.where(is_inside, 1, held.unrelated_weight),
            noise=_LABEL_NOISE,
        )
        slot = fit_logistic(with_bias(logit(held.certainties)), held.slot_right, _PRIORS["slot"])
        return cls(intent, scope, slot)

    def intent_confidences(self, features: Array) -> tuple[Array, Array]:
        """Return the probability of each ranked intent, and their sum: that of being in scope."""
        probabilities, signs = _scope_features(features, self.intent)
        in_scope = sigmoid(signs @ self.scope)
        return probabilities * in_scope[:, None], in_scope

    def slot_confidences(self, certainties: Array) -> Array:
        """Return the probability that each slot is right."""
        return sigmoid(self.slot[0] * logit(certainties) + self.slot[1])

    def best_threshold(self, held: HeldOut) -> float:
        """Return the threshold with the fewest right answers lost and unrelated texts accepted.

        A model that is seldom wrong should seldom refuse, so only as many answers may be lost as
        add a small part to its own errors. Gibberish is refused whatever that costs.
        """
        confidences, in_scope = self.intent_confidences(held.features)
        is_right = held.is_right[np.arange(len(in_scope)), confidences.argmax(axis=1)]
        unrelated = self.intent_confidences(held.unrelated)[1]
        # Counting a near miss as a part of an error keeps a few texts from deciding the result.
        lost = sigmoid((_THRESHOLDS[:, None] - in_scope[is_right]) / 0.05).sum(axis=1)
        accepted = sigmoid((unrelated - _THRESHOLDS[:, None]) / 0.05).sum(axis=1)
        errors = lost + held.unrelated_weight * accepted
        n_errors, n_answers = np.count_nonzero(~is_right), len(is_right)
        allowed = 1 + min(_LOSS_OF_ERRORS * n_errors, _LOSS_OF_ANSWERS * n_answers + _MAX_OUTLIERS)
        errors[lost > allowed] = np.inf
        best = _THRESHOLDS[np.argmin(errors)] if len(in_scope) else 0.5
        return self._above_gibberish(best, held)

    def at_fixed_cost(self, held: HeldOut) -> tuple[Self, float]:
        """Return a calibration and a threshold that refuse `_REFUSED_SHARE` of in-scope texts.

        Unrelated texts in another language are too easy to refuse, and make the fitted model sure
        that anything in the project's own is in scope. So its bias is lowered to suit the quantile.
        """
        if not len(held.features):
            return self, self.best_threshold(held)
        logits = _scope_features(held.features, self.intent)[1] @ self.scope
        cut = float(np.quantile(logits, _REFUSED_SHARE))
        shifted = replace(self, scope=np.append(self.scope[:-1], self.scope[-1] - max(cut, 0)))
        threshold = max(float(sigmoid(np.minimum(cut, 0))), _THRESHOLDS[0])
        return shifted, shifted._above_gibberish(threshold, held)

    def _above_gibberish(self, threshold: float, held: HeldOut) -> float:
        floor = np.quantile(self.intent_confidences(held.gibberish)[1], 0.9) + 0.1
        return round(float(max(threshold, min(floor, 0.9))), 2)

    def to_record(self) -> Record:
        """Return the weights, for `Record.add_part`."""
        return Record(arrays=dict(vars(self)))

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        shapes = {name: (len(means),) for name, (means, _) in _PRIORS.items()}
        return cls(*(record.array(name, np.float64, shapes[name], finite=True) for name in shapes))


@kernel
def _scope_features(features: Array, weights: Array) -> tuple[Array, Array]:
    """Return each ranked intent's probability if a text is in scope, and the signs that it is."""
    n_texts, n_ranks, _ = features.shape
    probabilities, signs = np.zeros((n_texts, n_ranks)), np.ones((n_texts, 6))
    for text in range(n_texts):
        own, best = probabilities[text], 0
        for rank in range(n_ranks):
            for column in range(len(weights)):
                own[rank] += features[text, rank, column] * weights[column]
            if own[rank] > own[best]:
                best = rank
        top, total = own[best], 0.0
        for rank in range(n_ranks):
            own[rank] = np.exp(own[rank] - top)
            total += own[rank]
        for rank in range(n_ranks):
            own[rank] /= total
        signs[text, 0] = features[text, best, SCORE]
        signs[text, 1] = features[text, best, SIMILARITY]
        # A long text has many slots whatever it is about, so their score levels off.
        signs[text, 2] = np.log1p(min(max(features[text, best, SLOT_SCORE], 0.0), 100.0))
        # A text that two intents share scores less with each.
        signs[text, 3] = max(features[text, 1, SCORE], 0.0) if n_ranks > 1 else 0.0
        signs[text, 4] = -np.log1p(features[text, best, UNKNOWN_WORDS])
    return probabilities, signs
