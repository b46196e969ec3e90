"""The kernels of the slot CRF. Inference over a chain is `learn.chain`'s.

An intent's tags are "outside", then four (`BEGIN`, `INSIDE`, `LAST`, `ONLY`) for each label it
takes. Weights come in blocks of four, one per place. A tag's score adds up three blocks: that
of any slot (block 0), its entity's, and its label's if it has a role or a group. So what one
intent or role teaches about cities serves the others. "Outside" scores 0.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.machine import add_four, prefetch
from ...learn.chain import FAST_SUMS, forward_backward, viterbi
from ...learn.crf import is_kept, update_transitions
from .features import BEGIN, LAST, ONLY

# A smaller gradient is not worth an update.
_MIN_GRADIENT = 5e-3
_BEAM_WIDTH = 12
# A feature's weights are fetched from memory this many features before they are added.
_AHEAD = 16
# The labels that a path has used are the bits of one number.
_MAX_TRACKED_LABELS = 63


class Layout(NamedTuple):
    """Which weights there are."""

    #: Where each feature's entries start (int32), and each entry's block (int32).
    feature_starts: Array
    entry_blocks: Array
    #: Where each intent's rows of `label_blocks` start (int64).
    label_starts: Array
    #: A label's entity block, and its own block or -1 (int32, n × 2).
    label_blocks: Array
    #: Where each intent's square of transitions starts (int64).
    transition_starts: Array


class Weights(NamedTuple):
    """The weights (float32)."""

    #: Entries × 4.
    sparse: Array
    #: (4 × blocks) × the width of a unit's vector.
    dense: Array


class Batch(NamedTuple):
    """Sequences of units, each with an intent."""

    #: Feature ids, -1 for an unknown one (int32), and where each unit's start (int64).
    ids: Array
    starts: Array
    #: Where each sequence's units start (int64).
    offsets: Array
    intents: Array
    #: The units' vectors (float32), and the row at which each sequence starts in them (int64).
    vectors: Array
    vector_starts: Array


@kernel(fastmath=FAST_SUMS, no_cpython_wrapper=True)
def _score(
    batch: Batch,
    sequence: int,
    layout: Layout,
    weights: Weights,
    salt: np.uint64,
    dropout: float,
) -> Array:
    """Return the score of each tag at each unit (float32)."""
    intent = batch.intents[sequence]
    labels = layout.label_blocks[layout.label_starts[intent] : layout.label_starts[intent + 1]]
    first, last = batch.offsets[sequence], batch.offsets[sequence + 1]
    ids, feature_starts, entry_blocks = batch.ids, layout.feature_starts, layout.entry_blocks
    sparse, dense, vectors = weights.sparse, weights.dense, batch.vectors
    threshold, scale = np.uint64(dropout * (1 << 24)), np.float32(1 / (1 - dropout))
    scores = np.zeros((last - first, 1 + 4 * len(labels)), np.float32)
    sums = np.empty(len(dense), np.float32)
    for t in range(last - first):
        for i in range(len(sums)):
            sums[i] = 0
        for i in range(batch.starts[first + t], batch.starts[first + t + 1]):
            if i + 2 * _AHEAD < len(ids):
                prefetch(feature_starts, ids[np.uint64(i + 2 * _AHEAD)])
                coming = feature_starts[np.uint64(max(ids[np.uint64(i + _AHEAD)], 0))]
                prefetch(entry_blocks, coming)
                prefetch(sparse, 4 * coming)
            feature = ids[np.uint64(i)]
            if feature >= 0 and (not dropout or is_kept(salt, i, threshold)):
                for entry in range(feature_starts[feature], feature_starts[feature + 1]):
                    add_four(sums, 4 * entry_blocks[np.uint64(entry)], sparse, 4 * entry)
        unit = batch.vector_starts[sequence] + t
        vector = vectors[unit]
        for label in range(len(labels)):
            for place in range(4):
                scores[t, 1 + 4 * label + place] = scale * sums[place]
            for side in range(2):
                block = 4 * labels[label, side]
                if block < 0:
                    continue
                # Four sums at once keep the multiplier busy, and read the vector once.
                begin = inside = end = only = np.float32(0)
                for d in range(len(vector)):
                    begin += dense[block, d] * vector[d]
                    inside += dense[block + 1, d] * vector[d]
                    end += dense[block + 2, d] * vector[d]
                    only += dense[block + 3, d] * vector[d]
                for place, product in enumerate((begin, inside, end, only)):
                    scores[t, 1 + 4 * label + place] += scale * sums[block + place] + product
    return scores


@kernel(inline="always")
def _square(flat: Array, layout: Layout, intent: int) -> Array:
    side = 2 + 4 * (layout.label_starts[intent + 1] - layout.label_starts[intent])
    start = layout.transition_starts[intent]
    return flat[start : start + side * side].reshape(side, side)


@kernel(no_cpython_wrapper=True)
def _opened(tag: int) -> int:
    """Return the bit of the label whose slot this tag opens, or 0."""
    label, place = (tag - 1) // 4, (tag - 1) % 4
    opens = tag > 0 and (place == BEGIN) | (place == ONLY)
    return 1 << label if opens and label < _MAX_TRACKED_LABELS else 0


@kernel(no_cpython_wrapper=True)
def _beam_search(scores: Array, transitions: Array, costs: Array, tags: Array) -> None:
    """Fill `tags` (int32) with the best path found when a label's second slot has a cost."""
    length, n_tags = scores.shape
    totals = np.empty((length + 1, _BEAM_WIDTH))
    # A hypothesis's last tag, the labels that it has used, and the hypothesis that it extends.
    beams = np.empty((length + 1, _BEAM_WIDTH, 3), np.int64)
    totals[0, 0], beams[0, 0, 0], beams[0, 0, 1] = 0, n_tags, 0
    size = 1
    for t in range(length):
        best, beam, filled = totals[t + 1], beams[t + 1], 0
        for parent in range(size):
            last, used = beams[t, parent, 0], beams[t, parent, 1]
            for tag in range(n_tags):
                total = totals[t, parent] + transitions[last, tag] + scores[t, tag]
                if used & _opened(tag):
                    total -= costs[(tag - 1) // 4]
                if t == length - 1:
                    total += transitions[tag, n_tags]
                if total == -np.inf or (filled == _BEAM_WIDTH and total <= best[filled - 1]):
                    continue
                # Of two paths with one last tag and the same labels, only the better can win.
                rank, labels = 0, used | _opened(tag)
                while rank < filled and (beam[rank, 0] != tag or beam[rank, 1] != labels):
                    rank += 1
                if rank == filled:
                    filled = min(filled + 1, _BEAM_WIDTH)
                    rank = filled - 1
                elif total <= best[rank]:
                    continue
                while rank and best[rank - 1] < total:
                    best[rank] = best[rank - 1]
                    for column in range(3):
                        beam[rank, column] = beam[rank - 1, column]
                    rank -= 1
                best[rank], beam[rank, 0] = total, tag
                beam[rank, 1], beam[rank, 2] = labels, parent
        size = filled
    rank = 0
    for t in range(length, 0, -1):
        tags[t - 1], rank = beams[t, rank, 0], beams[t, rank, 2]


@kernel(fastmath=FAST_SUMS)
def decode(
    batch: Batch,
    bounds: Array,
    layout: Layout,
    weights: Weights,
    transitions: Array,
    factors: Array,
    priors: Array,
    repeat_costs: Array,
) -> tuple[Array, Array, Array]:
    """Find each sequence's best slots.

    `transitions` holds each intent's square, as in `learn.chain`, and `factors` their exponentials.
    `priors` (float32, units × blocks) is added to each entity's scores, unless it has no rows.
    `repeat_costs` (float32) is what each label loses when a sequence has it again.
    Returns the slots (int64: sequence, start and end from `bounds`, row of `label_blocks`),
    each one's lowest tag probability, and each sequence's log partition.
    """
    slots = np.empty((batch.offsets[-1], 4), np.int64)
    certainties = np.empty(len(slots))
    log_partitions = np.zeros(len(batch.intents))
    ends, no_sums = np.zeros(2, np.int64), np.empty((0, 0))
    size = 0
    for sequence in range(len(batch.intents)):
        intent = batch.intents[sequence]
        ends[1] = batch.offsets[sequence + 1] - batch.offsets[sequence]
        if not ends[1]:
            continue
        scores = _score(batch, sequence, layout, weights, np.uint64(0), 0.0)
        low, high = layout.label_starts[intent], layout.label_starts[intent + 1]
        for t in range(len(scores) if len(priors) else 0):
            for tag in range(1, scores.shape[1]):
                block = layout.label_blocks[low + (tag - 1) // 4, 0]
                scores[t, tag] += priors[batch.vector_starts[sequence] + t, block]
        own, costs = _square(transitions, layout, intent), repeat_costs[low:high]
        tags = viterbi(scores, ends, own)
        used = 0
        for tag in tags:
            if used & _opened(tag) and costs[(tag - 1) // 4]:
                _beam_search(scores, own, costs, tags)
                break
            used |= _opened(tag)
        posterior = np.empty(scores.shape)
        log_partitions[sequence] = forward_backward(
            scores, _square(factors, layout, intent), posterior, no_sums
        )
        start, certainty = 0, 1.0
        for t in range(len(tags)):
            label, place = (tags[t] - 1) // 4, (tags[t] - 1) % 4
            if place in (BEGIN, ONLY):
                start, certainty = t, 1.0
            certainty = min(certainty, posterior[t, tags[t]])
            if tags[t] and place >= LAST:
                first = batch.vector_starts[sequence]
                slots[size, 0] = sequence
                slots[size, 1], slots[size, 2] = bounds[first + start, 0], bounds[first + t, 1]
                slots[size, 3] = low + label
                certainties[size] = certainty
                size += 1
    return slots[:size], certainties[:size], log_partitions


@kernel(fastmath=FAST_SUMS)
def train_epoch(
    batch: Batch,
    tags: Array,
    order: Array,
    layout: Layout,
    weights: Weights,
    squares: Weights,
    transitions: Array,
    settings: tuple[float, float, float, float],
    salt: np.uint64,
) -> None:
    """Take an AdaGrad step on each sequence. `squares` holds the sums of squared gradients.

    In `transitions`, each intent's square is followed by its own such sums.
    """
    rate, dense_rate, dropout, margin = settings
    factors = np.zeros(len(transitions) // 2)
    pair_sums, gold_pairs = np.zeros(len(factors)), np.zeros(len(factors))
    pending = np.full(len(layout.label_starts), 1 << 30)
    errors = np.empty(len(weights.dense), np.float32)
    for sequence in order:
        intent = batch.intents[sequence]
        first = batch.offsets[sequence]
        scores = _score(batch, sequence, layout, weights, salt, dropout)
        length, n_tags = scores.shape
        own_factors, own_sums = _square(factors, layout, intent), _square(pair_sums, layout, intent)
        own_pairs = _square(gold_pairs, layout, intent)
        # With many tags, moving the transitions costs more than a sentence: it can wait.
        if pending[intent] >= n_tags:
            pending[intent] = 0
            start, end = layout.transition_starts[intent], layout.transition_starts[intent + 1]
            own = transitions[2 * start : 2 * end].reshape(2, n_tags + 1, n_tags + 1)
            update_transitions(own, own_factors, own_sums, own_pairs, np.float32(rate))
        pending[intent] += length
        previous = n_tags
        for t in range(length):
            scores[t, tags[first + t]] -= margin
            own_pairs[previous, tags[first + t]] += 1
            previous = tags[first + t]
        own_pairs[previous, n_tags] += 1
        posterior = np.empty(scores.shape)
        forward_backward(scores, own_factors, posterior, own_sums)
        for t in range(length):
            posterior[t, tags[first + t]] -= 1
            if posterior[t, tags[first + t]] < -_MIN_GRADIENT:
                _block_errors(posterior[t], layout, intent, errors)
                _move_sparse(
                    batch, first + t, layout, weights, squares, errors, rate, salt, dropout
                )
                vector = batch.vectors[batch.vector_starts[sequence] + t]
                _move_dense(vector, weights.dense, squares.dense, errors, dense_rate)


@kernel(fastmath=FAST_SUMS, no_cpython_wrapper=True)
def _block_errors(tag_errors: Array, layout: Layout, intent: int, errors: Array) -> None:
    for i in range(len(errors)):
        errors[i] = 0
    for tag in range(1, len(tag_errors)):
        if abs(tag_errors[tag]) > 1e-4:
            label, place = layout.label_starts[intent] + (tag - 1) // 4, (tag - 1) % 4
            errors[place] += tag_errors[tag]
            for side in range(2):
                if layout.label_blocks[label, side] >= 0:
                    errors[4 * layout.label_blocks[label, side] + place] += tag_errors[tag]


@kernel(fastmath=True, no_cpython_wrapper=True)
def _move_sparse(
    batch: Batch,
    unit: int,
    layout: Layout,
    weights: Weights,
    squares: Weights,
    errors: Array,
    rate: float,
    salt: np.uint64,
    dropout: float,
) -> None:
    sparse, sums, threshold = weights.sparse, squares.sparse, np.uint64(dropout * (1 << 24))
    for i in range(batch.starts[unit], batch.starts[unit + 1]):
        feature = batch.ids[i]
        if feature >= 0 and is_kept(salt, i, threshold):
            for entry in range(layout.feature_starts[feature], layout.feature_starts[feature + 1]):
                at = np.uint64(entry)
                row = np.uint64(4 * layout.entry_blocks[at])
                for place in range(4):
                    error = errors[row + np.uint64(place)]
                    if error:
                        sums[at, place] += error * error
                        sparse[at, place] -= np.float32(rate) * error / np.sqrt(sums[at, place])


@kernel(fastmath=True, no_cpython_wrapper=True)
def _move_dense(vector: Array, dense: Array, sums: Array, errors: Array, rate: float) -> None:
    for row in range(4, len(errors)):
        if abs(errors[row]) > _MIN_GRADIENT:
            sums[row, 0] += errors[row] * errors[row]
            step = np.float32(rate) * errors[row] / np.sqrt(sums[row, 0])
            for d in range(len(vector)):
                dense[row, d] -= step * vector[d]
