"""Inference on a chain of labels: Viterbi and forward-backward, on any model's scores.

`scores` (float32, positions × labels) holds a batch of sequences, which `offsets` divides.
`transitions` (float32) has one more row and column than there are labels: ``[i, j]`` scores
label j after label i, the last row scores the first label and the last column the final one.
Minus infinity forbids a label or a transition. The kernels check no shapes: their callers do.
"""

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel

#: Lets sums be vectorised, while infinities keep their meaning.
FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}
# A label this far below the best keeps a trace of probability, in case the best is a dead end.
_FLOOR = -150.0


def allowed_transitions(
    follows: Array, starts: Array | None = None, ends: Array | None = None
) -> Array:
    """Return transitions of 0 and minus infinity from boolean masks (L × L, L and L)."""
    allowed = np.ones((len(follows) + 1, len(follows) + 1), bool)
    allowed[:-1, :-1] = follows
    allowed[-1, :-1] = True if starts is None else starts
    allowed[:-1, -1] = True if ends is None else ends
    return np.where(allowed, 0, -np.inf).astype(np.float32)


@kernel(fastmath=FAST_SUMS)
def viterbi(scores: Array, offsets: Array, transitions: Array) -> Array:
    """Return the labels (int32) on the best path through each sequence."""
    n_labels = scores.shape[1]
    labels = np.empty(len(scores), np.int32)
    longest = 0
    for sequence in range(len(offsets) - 1):
        longest = max(longest, offsets[sequence + 1] - offsets[sequence])
    best = np.empty((longest, n_labels), np.float32)
    for sequence in range(len(offsets) - 1):
        start, length = offsets[sequence], offsets[sequence + 1] - offsets[sequence]
        for t in range(length):
            for j in range(n_labels):
                best[t, j] = -np.inf if t else transitions[n_labels, j]
            if t:
                for i in range(n_labels):
                    before = best[t - 1, i]
                    if before == -np.inf:
                        continue
                    for j in range(n_labels):
                        best[t, j] = max(best[t, j], before + transitions[i, j])
            # Keeping the best path at 0 keeps float32 precise on a sequence of any length.
            top = np.float32(-np.inf)
            for j in range(n_labels):
                best[t, j] += scores[start + t, j]
                top = max(top, best[t, j])
            for j in range(n_labels):
                best[t, j] -= top
        following = n_labels
        for t in range(length - 1, -1, -1):
            label, top = 0, np.float32(-np.inf)
            for i in range(n_labels):
                if best[t, i] + transitions[i, following] > top:
                    label, top = i, best[t, i] + transitions[i, following]
            labels[start + t] = following = label
    return labels


@kernel(fastmath=FAST_SUMS)
def forward_backward(scores: Array, factors: Array, posterior: Array, pair_sums: Array) -> float:
    """Fill `posterior` for one sequence that is not empty, and return its log partition.

    `factors` is ``exp(transitions)``. Unless `pair_sums` is empty, it is added to so that
    ``pair_sums * factors`` grows by each transition's expected count. All three are float64.
    """
    length, n_labels = scores.shape
    emitted = np.empty((length, n_labels))
    log_partition = 0.0
    for t in range(length):
        top = scores[t, 0]
        for j in range(n_labels):
            top = max(top, scores[t, j])
        for j in range(n_labels):
            forbidden = scores[t, j] == -np.inf
            emitted[t, j] = 0.0 if forbidden else np.exp(max(scores[t, j] - top, _FLOOR))
            posterior[t, j] = 0.0 if t else factors[n_labels, j]
        if t:
            for i in range(n_labels):
                before = posterior[t - 1, i]
                for j in range(n_labels):
                    posterior[t, j] += before * factors[i, j]
        total = 0.0
        for j in range(n_labels):
            total += posterior[t, j] * emitted[t, j]
        for j in range(n_labels):
            emitted[t, j] /= total
            posterior[t, j] *= emitted[t, j]
        log_partition += top + np.log(total)

    total = 0.0
    for j in range(n_labels):
        total += posterior[length - 1, j] * factors[j, n_labels]
    backward, ahead = np.empty(n_labels), np.empty(n_labels)
    for j in range(n_labels):
        backward[j] = factors[j, n_labels] / total
        if len(pair_sums):
            pair_sums[j, n_labels] += posterior[length - 1, j] / total
    for t in range(length - 1, -1, -1):
        for j in range(n_labels):
            posterior[t, j] *= backward[j]
            ahead[j] = backward[j] * emitted[t, j]
        if t:
            for i in range(n_labels):
                after = 0.0
                for j in range(n_labels):
                    after += factors[i, j] * ahead[j]
                backward[i] = after
                if len(pair_sums):
                    before = posterior[t - 1, i]
                    for j in range(n_labels):
                        pair_sums[i, j] += before * ahead[j]
    if len(pair_sums):
        for j in range(n_labels):
            pair_sums[n_labels, j] += ahead[j]
    return log_partition + np.log(total)
