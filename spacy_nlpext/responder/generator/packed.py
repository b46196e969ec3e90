"""The network of `network`, packed for searching on a CPU. It needs no torch.

Sources lie end to end, a row for each piece, so that nothing is padded.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, offsets_of
from ...core.errors import ModelError
from .activations import attend, gru_step, layer_norm, lstm_step, point, softmax
from .products import Linear
from .shape import MISFIT, N_HEADS, NEVER_COPY, Shape

_Layer = Callable[[Array], Array]


class _Weights(NamedTuple):
    """Makes layers of the stored weights. The kernels trust their shapes, so all are checked."""

    arrays: dict[str, Array]
    width: int

    def take(self, name: str, *shape: int) -> Array:
        if name not in self.arrays or self.arrays[name].shape != shape:
            raise ModelError(MISFIT)
        return np.array(self.arrays[name], np.float32, order="C")

    def affine(self, name: str, n_outputs: int, n_inputs: int = 0) -> tuple[Array, Array]:
        weights = self.take(f"{name}.weight", n_outputs, n_inputs or self.width)
        return weights, self.take(f"{name}.bias", n_outputs)

    def norm(self, name: str) -> _Layer:
        gain, bias = (self.take(f"{name}.{part}", self.width) for part in ("weight", "bias"))

        def normalize(rows: Array) -> Array:
            out = np.empty_like(rows)
            layer_norm(rows, gain, bias, out)
            return out

        return normalize


class _Cell:
    """One direction of a recurrent layer, whose outputs are added to its part of the stream."""

    def __init__(self, weights: _Weights, name: str, cell: str, side: int, n_sides: int) -> None:
        size, is_gru = weights.width // n_sides, cell == "gru"
        n_gates = size * (3 if is_gru else 4)
        both = weights.affine(f"{name}.inputs", n_sides * n_gates)
        self.project = Linear(*(np.split(part, n_sides)[side] for part in both))
        self._carry = Linear(weights.take(f"{name}.weights", n_sides, size, n_gates)[side].T)
        self._step, self._column = gru_step if is_gru else lstm_step, side * size
        self.state_size = size * (1 if is_gru else 2)

    def advance(self, inputs: Array, states: Array, places: Array, stream: Array) -> None:
        carried = self._carry(states[: len(places)])
        self._step(inputs, carried, states, places, stream, self._column)


class _DecoderLayer:
    def __init__(self, weights: _Weights, shape: Shape, number: int) -> None:
        name, width, depth = f"decoder.{number}", shape.width, shape.decoder_depth
        self.recurrent_norm = weights.norm(f"{name}.recurrent_norm")
        self.cell = _Cell(weights, f"{name}.recurrent", shape.cell, 0, 1)
        self.query_norm = weights.norm(f"{name}.query_norm")
        self.query = Linear(*(2 * part for part in weights.affine(f"{name}.query", width // 2)))
        self.heads = 4 * weights.take(f"{name}.heads", N_HEADS + 1, width // 2)
        self.slopes = -4 * weights.take(f"{name}.slopes", N_HEADS + 1)[:, None]
        self.keys, self.values = (
            Linear(factor * np.split(weights.take(stored, depth * size, width), depth)[number])
            for stored, size, factor in (
                ("keys.weight", width // 2, 2),
                ("values.weight", width, 1),
            )
        )
        bridges = weights.affine("bridge", depth * self.cell.state_size)
        self.bridge = Linear(*(np.split(part, depth)[number] for part in bridges))


class PackedNetwork:
    """A `Searchable` of these weights, which it copies."""

    #: Few enough that a step's scores stay in the processor's cache.
    batch_pieces = 1 << 11

    @np.errstate(over="ignore", invalid="ignore")  # the search reports weights that overflow
    def __init__(self, shape: Shape, n_pieces: int, n_outputs: int, arrays: dict[str, Array]):
        weights, width = _Weights(arrays, shape.width), shape.width
        self.n_pieces = n_pieces
        table = weights.take("table", n_pieces, width)
        self.embeddings = table * np.float32(width**0.5)
        self.encoder = [
            (
                weights.norm(f"encoder_norms.{number}"),
                [_Cell(weights, f"encoder.{number}", shape.cell, side, 2) for side in (0, 1)],
            )
            for number in range(shape.encoder_depth)
        ]
        self.memory_norm = weights.norm("memory_norm")
        self.decoder = [_DecoderLayer(weights, shape, n) for n in range(shape.decoder_depth)]
        self.readout_norm = weights.norm("readout_norm")
        self.readout_in = Linear(*weights.affine("readout_in", 2 * width))
        self.readout_out = Linear(*weights.affine("readout_out", width, 2 * width))
        self.output_norm = weights.norm("output_norm")
        switches, offsets = weights.affine("switches", 3)
        if not shape.copy:
            switches[0], offsets[0] = 0, NEVER_COPY
        self.switches = Linear(switches, offsets)
        self.logits = Linear(table[:n_outputs], weights.take("output_bias", n_outputs))

    def start(self, sources: Sequence[Array]) -> "_Steps":
        """Encode the sources."""
        pieces, offsets = np.concatenate(sources), offsets_of(sources)
        starts, lengths = offsets[:-1], np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        steps = np.arange(lengths.max())[:, None]
        n_reading = (steps < lengths).sum(1).tolist()
        both_ways = starts[order] + steps, offsets[1:][order] - 1 - steps
        stream = self.embeddings[pieces]
        for norm, cells in self.encoder:
            normalized = norm(stream)
            for cell, places in zip(cells, both_ways, strict=True):
                inputs = cell.project(normalized)
                states = np.zeros((len(sources), cell.state_size), np.float32)
                for step, n_rows in enumerate(n_reading):
                    cell.advance(inputs, states, places[step, :n_rows], stream)
        return _Steps(self, pieces, np.column_stack([starts, lengths]), self.memory_norm(stream))


class _Steps:
    """A search under way. `spans` holds where each hypothesis's source starts, and its length."""

    def __init__(self, network: PackedNetwork, pieces: Array, spans: Array, encoded: Array) -> None:
        self._network, self._pieces, self._spans = network, pieces, spans
        self._memory = [(layer.keys(encoded), layer.values(encoded)) for layer in network.decoder]
        means = np.array([encoded[start : start + n].sum(0) / n for start, n in spans.tolist()])
        self._states = [np.tanh(layer.bridge(means)) for layer in network.decoder]
        self._places = np.arange(spans[:, 1].max(), dtype=np.float32)

    def advance(self, recent: Array, step: int) -> tuple[Array, Array, Array]:
        network, spans, shape = self._network, self._spans, recent.shape[:2]
        recent = recent.reshape(-1, 2).copy()
        stream, rows = network.embeddings[recent[:, 1]], np.arange(len(recent))
        distances = np.log1p((self._places - step) ** 2 / 9)
        pointer = np.zeros((len(rows), len(distances)), np.float32)
        for layer, states, memory in zip(network.decoder, self._states, self._memory, strict=True):
            inputs = layer.cell.project(layer.recurrent_norm(stream))
            layer.cell.advance(inputs, states, rows, stream)
            queries, nearness = layer.query(layer.query_norm(stream)), layer.slopes * distances
            scratch = np.empty_like(nearness)
            attend(queries, *memory, spans, layer.heads, nearness, scratch, stream, pointer)
        readout = network.readout_in(network.readout_norm(stream))
        stream += network.readout_out(np.maximum(readout, 0, out=readout))
        hidden = network.output_norm(stream)
        switches, probabilities = network.switches(hidden), network.logits(hidden)
        point(pointer, self._pieces, spans, recent, switches)
        softmax(probabilities)
        gates = switches[:, 0].reshape(shape).copy()
        return probabilities.reshape(*shape, -1), gates, pointer.reshape(*shape, -1)

    def keep(self, sources: Array, hypotheses: Array) -> None:
        self._states = [states[hypotheses] for states in self._states]
        self._spans = self._spans[hypotheses]
