"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

It is trained by AdaGrad (Duchi, Hazan and Singer 2011), with feature dropout and a softmax
margin (Gimpel and Smith 2010) as options. Inference is in `chain`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.progress import track
from ..core.record import Record
from .chain import FAST_SUMS, forward_backward

# A position whose gold label is this near to certain teaches nothing worth an update.
_MIN_GRADIENT = 1e-3


@dataclass(frozen=True, eq=False)
class Features:
    """The active features at each position of a batch of sequences."""

    #: The feature ids of all positions, one position after another (int32).
    ids: Array
    #: Where each position's features start in `ids`, then their number (int64).
    starts: Array
    #: Where each sequence's positions start, then their number (int64).
    offsets: Array

    def check(self, n_features: int) -> None:
        """Raise `ValueError` unless the arrays fit together and every id is in range."""
        record = Record(arrays=vars(self))
        record.array("ids", np.int32, within=(0, n_features))
        record.offsets("offsets", len(record.offsets("starts", len(self.ids))) - 1)


@dataclass(frozen=True, eq=False)
class Crf:
    """Weights for each feature and label, and for each pair of neighbouring labels."""

    #: float32, features × labels.
    weights: Array
    #: As in `chain`: float32, with a last row and column for the two ends.
    transitions: Array

    @classmethod
    def blank(cls, n_features: int, transitions: Array) -> Self:
        """Return a model to `fit`, given what `chain.allowed_transitions` returned."""
        return cls(np.zeros((n_features, len(transitions) - 1), np.float32), transitions)

    def fit(
        self,
        features: Features,
        labels: Array,
        *,
        epochs: int = 10,
        learning_rate: float = 0.1,
        dropout: float = 0.0,
        margin: float = 0.0,
        seed: int = 0,
    ) -> Self:
        """Return a model trained on a label for each position, starting from this one.

        `dropout` is the share of features hidden at each visit, and `margin` is added to the score
        of each wrong label.
        """
        features.check(len(self.weights))
        labels = np.require(labels, np.int32, ["C", "W"])
        self._check_labels(labels, features.offsets)
        if not 0 <= dropout < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, got {dropout}")
        # A weight and its sum of squared gradients lie side by side, to share a cache line.
        table = np.stack([self.weights, np.full_like(self.weights, 1e-2)], axis=1)
        transitions = np.stack([self.transitions, np.full_like(self.transitions, 1e-2)])
        sequences = np.flatnonzero(np.diff(features.offsets))
        random = np.random.default_rng(seed)
        for _ in track(range(epochs), "Training the CRF", epochs):
            _train_epoch(
                (features.ids, features.starts, features.offsets),
                labels,
                random.permutation(sequences),
                table,
                transitions,
                (float(learning_rate), float(dropout), float(margin)),
                np.uint64(random.integers(1 << 62)),
            )
        return type(self)(table[:, 0].copy(), transitions[0].copy())

    def _check_labels(self, labels: Array, offsets: Array) -> None:
        edge = self.weights.shape[1]
        record = Record(arrays={"labels": labels})
        record.array("labels", np.int32, (int(offsets[-1]),), within=(0, edge))
        path = np.insert(labels, np.unique(offsets), edge)
        if np.isinf(self.transitions[path[:-1], path[1:]]).any():
            raise ValueError("the training labels hold a transition that is not allowed")


@kernel(inline="always")
def is_kept(salt: np.uint64, entry: int, threshold: np.uint64) -> bool:
    """Draw dropout from a hash, so that scoring and updating agree without a stored mask."""
    mixed = (salt + np.uint64(entry)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return bool(mixed >> np.uint64(40) >= threshold)


@kernel(fastmath=FAST_SUMS)
def _train_epoch(
    features: tuple[Array, Array, Array],
    labels: Array,
    order: Array,
    table: Array,
    transitions: Array,
    settings: tuple[float, float, float],
    salt: np.uint64,
) -> None:
    ids, starts, offsets = features
    rate, dropout, margin = np.float32(settings[0]), settings[1], np.float32(settings[2])
    threshold, scale = np.uint64(dropout * (1 << 24)), np.float32(1 / (1 - dropout))
    n_labels = table.shape[2]
    factors = np.zeros((n_labels + 1, n_labels + 1))
    pair_sums, gold_pairs = np.zeros(factors.shape), np.zeros(factors.shape)
    errors = np.empty(n_labels, np.float32)
    pending = n_labels
    for sequence in order:
        # With many labels, moving the transitions costs more than a sentence: it can wait.
        if pending >= n_labels:
            update_transitions(transitions, factors, pair_sums, gold_pairs, rate)
            pending = 0
        start, length = offsets[sequence], offsets[sequence + 1] - offsets[sequence]
        pending += length
        scores = np.empty((length, n_labels), np.float32)
        previous = n_labels
        for t in range(length):
            for j in range(n_labels):
                scores[t, j] = margin
            scores[t, labels[start + t]] = 0
            for entry in range(starts[start + t], starts[start + t + 1]):
                value = scale * np.float32(is_kept(salt, entry, threshold))
                feature = np.uint64(ids[entry])
                for j in range(n_labels):
                    scores[t, j] += value * table[feature, 0, j]
            gold_pairs[previous, labels[start + t]] += 1
            previous = labels[start + t]
        gold_pairs[previous, n_labels] += 1

        posterior = np.empty((length, n_labels))
        forward_backward(scores, factors, posterior, pair_sums)
        for t in range(length):
            if not posterior[t, labels[start + t]] < 1 - _MIN_GRADIENT:
                continue
            for j in range(n_labels):
                errors[j] = posterior[t, j] if posterior[t, j] > 1e-9 else 0  # no denormals
            errors[labels[start + t]] -= 1
            for entry in range(starts[start + t], starts[start + t + 1]):
                if is_kept(salt, entry, threshold):
                    feature = np.uint64(ids[entry])
                    for j in range(n_labels):
                        gradient = scale * errors[j]
                        table[feature, 1, j] += gradient * gradient
                        table[feature, 0, j] -= rate * gradient / np.sqrt(table[feature, 1, j])
    update_transitions(transitions, factors, pair_sums, gold_pairs, rate)


@kernel(fastmath=FAST_SUMS)
def update_transitions(
    transitions: Array, factors: Array, pair_sums: Array, gold_pairs: Array, rate: np.float32
) -> None:
    """Apply and clear the counts gathered so far, and bring `factors` up to date."""
    for i in range(len(factors)):
        for j in range(len(factors)):
            if transitions[0, i, j] != -np.inf:
                gradient = pair_sums[i, j] * factors[i, j] - gold_pairs[i, j]
                transitions[1, i, j] += gradient * gradient
                transitions[0, i, j] -= rate * gradient / np.sqrt(transitions[1, i, j])
                factors[i, j] = np.exp(transitions[0, i, j])
            pair_sums[i, j] = gold_pairs[i, j] = 0
