"""The bookkeeping of one step of a search, over a batch of B sources with K hypotheses each."""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .shape import END, PADDING


@kernel
def _repeats(history: Array, step: int, piece: int, size: int, source: Array) -> bool:
    """Say whether `piece` ends a run of `size` that the history has as often as it may.

    That is once, or as often as the source has it.
    """
    if size == 0 or step < size:
        return False
    in_history = in_source = 0
    for end in range(size - 1, step):
        back = 1
        while history[end] == piece and back < size and history[end - back] == history[step - back]:
            back += 1
        in_history += history[end] == piece and back == size
    if in_history == 0:
        return False
    for end in range(size - 1, len(source)):
        back = 1
        while source[end] == piece and back < size and source[end - back] == history[step - back]:
            back += 1
        in_source += source[end] == piece and back == size
    return in_history >= in_source


@kernel
def best_continuations(
    probabilities: Array,
    gates: Array,
    pointer: Array,
    sources: Array,
    histories: Array,
    log_probs: Array,
    limits: Array,
    step: int,
    width: int,
    no_repeat: int,
    copied: Array,
) -> tuple[Array, Array, Array, Array]:
    """Mix generating with copying, and pick each source's best continuations.

    probabilities: (B, K, V) float32 over the output vocabulary; overwritten.
    gates: (B, K) float32, the log-odds of generating.
    pointer: (B, K, S) float32. sources: (B, S) int64.
    histories: (B, K, step) int64. log_probs: (B, K) float64, -inf if unused.
    limits: (B,) int64, the step at which only `END` is left. copied: zeros, one for each piece.

    Returns the (B, width) parents, pieces and log-probabilities of the best continuations other
    than `END`, best first; and the (B, K) log-probability of each hypothesis if it ends here.
    """
    n_sources, n_live, n_outputs = probabilities.shape
    parents = np.zeros((n_sources, width), np.int64)
    pieces = np.zeros((n_sources, width), np.int64)
    scores = np.full((n_sources, width), -np.inf)
    endings = np.full((n_sources, n_live), -np.inf)
    for b in range(n_sources):
        source, best = sources[b], scores[b]
        for k in range(n_live):
            so_far = log_probs[b, k]
            if so_far == -np.inf:
                continue
            row, gate = probabilities[b, k], 1e-12 + 1 / (1 + np.exp(-np.float64(gates[b, k])))
            # Everything is divided by the gate, which leaves most of the row as it is.
            for s in range(len(source)):
                mass = pointer[b, k, s] * max(1 - gate, 0.0) / gate
                if source[s] >= n_outputs:
                    copied[source[s]] += mass
                elif source[s] != PADDING:
                    row[source[s]] += mass
            base = so_far + np.log(gate)
            endings[b, k] = base + np.log(max(np.float64(row[END]), 1e-300))
            floor = np.float32(np.exp(best[-1] - base))
            for start in range(0, n_outputs + len(source), 64):
                if start + 64 <= n_outputs and not _any_above(row[start : start + 64], floor):
                    continue
                for place in range(max(start, 1), min(start + 64, n_outputs + len(source))):
                    if place < n_outputs:
                        piece, mass = place, row[place]
                    else:
                        piece = max(source[place - n_outputs], 0)
                        mass, copied[piece] = copied[piece], 0
                    if mass <= floor or step >= limits[b]:
                        continue
                    score = base + np.log(mass)
                    if score <= best[-1] or _repeats(
                        histories[b, k], step, piece, no_repeat, source
                    ):
                        continue
                    rank = width - 1
                    while rank and best[rank - 1] < score:
                        best[rank] = best[rank - 1]
                        parents[b, rank] = parents[b, rank - 1]
                        pieces[b, rank] = pieces[b, rank - 1]
                        rank -= 1
                    best[rank], parents[b, rank], pieces[b, rank] = score, k, piece
                    floor = np.float32(np.exp(best[-1] - base))
    return parents, pieces, scores, endings


@kernel(inline="always")
def _any_above(values: Array, floor: np.float32) -> bool:
    found = False
    for i in range(64):  # no early exit, so that it is vectorised
        found |= values[i] > floor
    return found
