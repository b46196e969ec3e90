"""What lies between the matrix products of a search on a CPU. All arrays are contiguous.

Each kernel treats a row on its own, and reads no padding, so the batch changes no result.
"""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .shape import END, N_HEADS

_F = np.float32
# A loop has a vector and a scalar form, and the arrays' addresses can decide which one runs.
# Full fast math would let the two round differently.
_FLAGS = {"contract", "nnan", "nsz"}
_inlined = kernel(fastmath=_FLAGS, _nrt=False, forceinline=True)
_elementwise = kernel(fastmath=_FLAGS, _nrt=False)
_summing = kernel(fastmath=_FLAGS | {"reassoc"}, _nrt=False)


@_inlined
def _exp(value: np.float32) -> np.float32:
    """The exponential to six digits, as a power of two times a series. It stays within e±60."""
    x = min(max(value, _F(-60)), _F(60))
    power = np.rint(x * _F(1.442695))
    x -= power * _F(0.6931472)
    series = _F(1 / 6) + x * (_F(1 / 24) + x * (_F(1 / 120) + x * _F(1 / 720)))
    series = _F(1) + x * (_F(1) + x * (_F(0.5) + x * series))
    return series * np.int32((np.int32(power) + 127) << 23).view(np.float32)


@_inlined
def _sigmoid(value: np.float32) -> np.float32:
    return _F(1) / (_F(1) + _exp(-value))


@_inlined
def _tanh(value: np.float32) -> np.float32:
    return _F(2) * _sigmoid(_F(2) * value) - _F(1)


@_inlined
def _in_order(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer that compares as the float does, or back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@_summing
def _softmax(row: Array) -> None:
    highest = np.int32(-1 << 31)  # a maximum of floats is not vectorised
    for i in range(len(row)):
        highest = max(highest, _in_order(_F(row[i]).view(np.int32)))
    top, total = np.int32(_in_order(highest)).view(np.float32), _F(0)
    for i in range(len(row)):
        row[i] = _exp(row[i] - top)
        total += row[i]
    for i in range(len(row)):
        row[i] *= _F(1) / total


@_elementwise
def softmax(rows: Array) -> None:
    """Turn each row of scores into probabilities."""
    for row in range(len(rows)):
        _softmax(rows[row])


@_summing
def layer_norm(rows: Array, gain: Array, bias: Array, out: Array) -> None:
    """Write each row to `out` with a mean of 0 and a variance of 1, times `gain` plus `bias`."""
    for row in range(len(rows)):
        values, written, mean, variance = rows[row], out[row], _F(0), _F(0)
        for i in range(len(gain)):
            mean += values[i]
        mean /= _F(len(gain))
        for i in range(len(gain)):
            variance += (values[i] - mean) * (values[i] - mean)
        scale = _F(1) / np.sqrt(variance / _F(len(gain)) + _F(1e-5))
        for i in range(len(gain)):
            written[i] = (values[i] - mean) * scale * gain[i] + bias[i]


@_elementwise
def gru_step(
    inputs: Array, carried: Array, states: Array, places: Array, stream: Array, column: int
) -> None:
    """Advance the first states, one for each row of `carried`, their product with the weights.

    State i reads ``inputs[places[i]]``, and adds its output to that row of `stream` at `column`.
    """
    size = states.shape[1]
    for row in range(len(carried)):
        given, gates, state = inputs[places[row]], carried[row], states[row]
        for i in range(2 * size):
            gates[i] = _sigmoid(given[i] + gates[i])
        update, recalled, new = gates[size:], gates[2 * size :], given[2 * size :]
        out = stream[places[row], column:]
        for i in range(size):
            candidate = _tanh(_F(0.5) * (new[i] + gates[i] * recalled[i]))
            state[i] = candidate + update[i] * (state[i] - candidate)
            out[i] += state[i]


@_elementwise
def lstm_step(
    inputs: Array, carried: Array, states: Array, places: Array, stream: Array, column: int
) -> None:
    """As `gru_step`. A state is the output beside the memory."""
    size = states.shape[1] // 2
    for row in range(len(carried)):
        given, gates, state = inputs[places[row]], carried[row], states[row]
        for i in range(4 * size):
            gates[i] += given[i]
        admit, emit, new = gates[size:], gates[2 * size :], gates[3 * size :]
        memory, out = state[size:], stream[places[row], column:]
        for i in range(size):
            memory[i] = _sigmoid(gates[i]) * memory[i] + _sigmoid(-admit[i]) * _tanh(new[i])
            state[i] = _sigmoid(emit[i]) * _tanh(memory[i])
            out[i] += state[i]


@_summing
def attend(
    queries: Array,
    keys: Array,
    values: Array,
    spans: Array,
    heads: Array,
    nearness: Array,
    scores: Array,
    stream: Array,
    pointer: Array,
) -> None:
    """Add to each row of `stream` what its heads read, and write the last head's to `pointer`.

    keys, values: a row for each piece of all sources. spans: (rows, 2) int64, where each row's
    source starts, and its length. nearness: (heads + 1, S), added to the scores. scores: scratch
    of the same shape.
    """
    size = stream.shape[1] // N_HEADS
    for row in range(len(queries)):
        query, start, length = queries[row], spans[row, 0], spans[row, 1]
        for s in range(length):
            key = keys[start + s]
            first = second = third = fourth = last = _F(0)  # in one loop, they stay in registers
            for i in range(len(query)):
                unit = _sigmoid(query[i] + key[i])
                first += unit * heads[0, i]
                second += unit * heads[1, i]
                third += unit * heads[2, i]
                fourth += unit * heads[3, i]
                last += unit * heads[4, i]
            scores[0, s], scores[1, s], scores[2, s], scores[3, s] = first, second, third, fourth
            pointer[row, s] = last + nearness[N_HEADS, s]
        for head in range(N_HEADS):
            weights, out = scores[head, :length], stream[row, head * size :]
            for s in range(length):
                weights[s] += nearness[head, s]
            _softmax(weights)
            for s in range(length):
                value, weight = values[start + s, head * size :], weights[s]
                for i in range(size):
                    out[i] += weight * value[i]


@_elementwise
def point(pointer: Array, pieces: Array, spans: Array, recent: Array, switches: Array) -> None:
    """Turn the pointer's scores into probabilities, favouring a copy that goes on where it was.

    recent: (rows, 2) int64, the last two pieces written. switches: (rows, 3), the gate, and the
    bonuses for following one of them and both.
    """
    for row in range(len(pointer)):
        start, length = spans[row, 0], spans[row, 1]
        before_last = last = END
        for s in range(length):
            if last == recent[row, 1]:
                pointer[row, s] += switches[row, 1]
                if before_last == recent[row, 0]:
                    pointer[row, s] += switches[row, 2]
            before_last, last = last, pieces[start + s]
        _softmax(pointer[row, :length])
