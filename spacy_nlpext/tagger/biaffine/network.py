"""Two BiLSTMs and the output layers, on ONNX Runtime. The arrays have torch's names."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array
from ...layers import lexicon as columns
from ...layers.lexicon import Lexicon
from ...layers.runtime.graph import FUSED, Graph
from ...layers.runtime.onnx_network import with_biases
from ...layers.runtime.quantization import Weights, check_array, dequantize
from .labels import Labels

#: The sizes of the tables of common words and of classes.
N_WORDS, WORD_WIDTH, CLASS_WIDTH, CHARACTER_WIDTH = 3000, 48, 16, 128
MIXED_WIDTH, WIDTH, ARC_WIDTH, RELATION_WIDTH = 256, 384, 160, 96
#: A head that is further away scores as one this far does.
MAX_DISTANCE = 16
# torch's gates are input, forget, cell, output. ONNX's are input, output, forget, cell.
_GATES = [0, 3, 1, 2]


class Scores(NamedTuple):
    """The outputs for a padded batch, each float32 ``[sentences, words, …]``."""

    tags: Array
    names: Array
    #: The score of each head. A word is the root if it chooses itself.
    arcs: Array
    #: What a word shows to `Network.relations`, as a dependent and as a head.
    dependents: Array
    heads: Array


def input_width(lexicon: Lexicon) -> int:
    """Return the width of a word's embedding."""
    learned = WORD_WIDTH + 3 * CHARACTER_WIDTH + columns.N_CLASSES * CLASS_WIDTH
    return int(lexicon.vectors.shape[1]) + learned


def shapes_of(lexicon: Lexicon, labels: Labels) -> dict[str, tuple[int, ...]]:
    """Return the name and shape of each weight."""
    layers = {
        "mix": (MIXED_WIDTH, input_width(lexicon)),
        "norm": (MIXED_WIDTH,),
        "tags": (len(labels.tags), WIDTH + MIXED_WIDTH),
        "names": (len(labels.names), WIDTH + MIXED_WIDTH),
        "roles": (2 * ARC_WIDTH + 2 * RELATION_WIDTH, WIDTH),
        "bilinear": (ARC_WIDTH, ARC_WIDTH),
        "distances": (2 * MAX_DISTANCE + 1, ARC_WIDTH),
        "relations": (len(labels.relations), 3 * RELATION_WIDTH),
    }
    shapes = with_biases(layers) | {
        "characters.weight": (lexicon.n_characters, CHARACTER_WIDTH),
        "words.weight": (N_WORDS, WORD_WIDTH),
        "classes.weight": (columns.N_CLASSES * columns.CLASS_SIZE, CLASS_WIDTH),
    }
    for lstm, width in (("lower", MIXED_WIDTH), ("upper", WIDTH)):
        parts = {"weight_ih": (width,), "weight_hh": (WIDTH // 2,), "bias_ih": (), "bias_hh": ()}
        for part, shape in parts.items():
            shapes |= dict.fromkeys(_both_ways(lstm, part), (2 * WIDTH, *shape))
    return shapes


class Network:
    """Scores sentences. It never changes, and many threads may use it."""

    def __init__(self, lexicon: Lexicon, labels: Labels, weights: Weights) -> None:
        for name, shape in shapes_of(lexicon, labels).items():
            check_array(weights, name, shape)
        self._lexicon, self._weights = lexicon, dequantize(weights)
        self._session: Any = None

    def scores(self, features: Array, lengths: Array) -> Scores:
        """Score a padded batch of `Lexicon.features`: ``[sentences, words, columns]``."""
        if self._session is None:
            self._session = self._graph().session()
        inputs = {"words": self._embed(features.swapaxes(0, 1)), "lengths": lengths}
        *outputs, distances = self._session.run([*Scores._fields, "distances"], inputs)
        scores, places = Scores(*outputs), np.arange(features.shape[1])
        steps = (places - places[:, None]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        return scores._replace(arcs=scores.arcs + distances[:, places[:, None], steps])

    def relations(self, dependents: Array, heads: Array) -> Array:
        """Score the relations between pairs of words, given their rows of `Scores`."""
        pairs = np.concatenate([dependents, heads, dependents * heads], 1)
        return pairs @ self._weights["relations.weight"].T + self._weights["relations.bias"]

    def _embed(self, features: Array) -> Array:
        weights, rows = self._weights, features[..., columns.WORD]
        characters = weights["characters.weight"][features[..., columns.FIRST : columns.CLASSES]]
        parts = [
            self._lexicon.vectors_of(rows),
            weights["words.weight"][rows * (rows < N_WORDS)],
            characters[..., 0, :],
            characters[..., 1, :],
            (characters[..., 2, :] + characters[..., 3, :]) / 2,
            weights["classes.weight"][features[..., columns.CLASSES :]].reshape(*rows.shape, -1),
        ]
        return np.concatenate(parts, -1)

    def _graph(self) -> Graph:
        """The LSTMs take ``[words, sentences, width]``, and the outputs have sentences first."""
        graph, weights = Graph(), self._weights

        def linear(name: str, x: str) -> str:
            product = graph.add("MatMul", x, weights[f"{name}.weight"].T)
            return graph.add("Add", product, weights[f"{name}.bias"])

        lengths = graph.add("Cast", graph.input("lengths", "int64"), to=6)  # int32
        mixed = linear("mix", graph.input("words"))
        mixed = graph.add("LayerNormalization", mixed, weights["norm.weight"], weights["norm.bias"])
        mixed = graph.add(FUSED + "Gelu", mixed)
        lower = self._bilstm(graph, "lower", mixed, lengths)
        states = graph.add("Add", lower, self._bilstm(graph, "upper", lower, lengths))
        states, mixed = (graph.add("Transpose", x, perm=[1, 0, 2]) for x in (states, mixed))
        both = graph.add("Concat", states, mixed, axis=-1)
        roles = graph.add("Relu", linear("roles", states))
        bounds = np.cumsum([0, ARC_WIDTH, ARC_WIDTH, RELATION_WIDTH, RELATION_WIDTH])[:, None]
        children, parents, dependents, heads = (
            graph.add("Slice", roles, start, end, np.array([2])) for start, end in pairwise(bounds)
        )
        wanted = linear("bilinear", children)
        arcs = graph.add(FUSED + "FusedMatMul", wanted, parents, transB=1, alpha=ARC_WIDTH**-0.5)
        outputs = linear("tags", both), linear("names", both), arcs, dependents, heads
        for name, value in zip(Scores._fields, outputs, strict=True):
            graph.output(name, value)
        graph.output("distances", linear("distances", children))
        return graph

    def _bilstm(self, graph: Graph, name: str, x: str, lengths: str) -> str:
        def gates(part: str) -> Array:
            both = np.stack([self._weights[key] for key in _both_ways(name, part)])
            return both.reshape(2, 4, -1)[:, _GATES].reshape(both.shape)

        biases = np.hstack([gates("bias_ih"), gates("bias_hh")])
        inputs = x, gates("weight_ih"), gates("weight_hh"), biases, lengths
        states = graph.add("LSTM", *inputs, hidden_size=WIDTH // 2, direction="bidirectional")
        states = graph.add("Transpose", states, perm=[0, 2, 1, 3])
        return graph.add("Reshape", states, np.array([0, 0, WIDTH]))


def _both_ways(lstm: str, part: str) -> list[str]:
    return [f"{lstm}.{part}_l0", f"{lstm}.{part}_l0_reverse"]
