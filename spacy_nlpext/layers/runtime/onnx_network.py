"""What the networks on ONNX Runtime share.

A graph is written from the config whenever a network is loaded, so a stored model holds only
arrays. Embeddings are looked up in NumPy, which leaves the largest array where it is mapped.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ...core.arrays import Array
from .config import Config
from .graph import Graph
from .network import VOCABULARY_BLOCK, Network, Output
from .products import Source, product
from .quantization import Weights, check_array, owner_of, rows_of
from .smoothing import smoothing_factors

Shapes: TypeAlias = dict[str, tuple[int, ...]]
#: A language model's outputs at some places: the states that its output layer reads, and the log
#: of the sum of the exponentials of that layer's logits.
_PLACES, _STATES, _LOG_SUMS = "places", "states", "log_sums"


class OnnxNetwork(Network):
    """Takes the weights that its architecture names, and checks them."""

    #: The name of the table of pieces, which is also a language model's output layer.
    table: ClassVar[str]

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        super().__init__(config, self.select(config, weights, head), head)
        for name, shape in self.shapes(config, head).items():
            check_array(self.weights, name, shape)
        self.n_pieces = len(self.weights[self.table])
        self._session: Any = None

    @classmethod
    @abstractmethod
    def supports(cls, config: Config, head: str) -> bool:
        """Say whether this class computes a config's network exactly."""

    @classmethod
    @abstractmethod
    def shapes(cls, config: Config, head: str) -> Shapes:
        """Return the name and shape of every weight. Raises `ValueError` for a bad config."""

    @classmethod
    def select(cls, config: Config, weights: Weights, head: str) -> Weights:
        """Return the weights that are used, named without a prefix such as ``bert.``."""
        prefix = next((k.removesuffix(cls.table) for k in weights if k.endswith(cls.table)), "")
        renamed = {
            # Checkpoints from TensorFlow have other names for a normalization's weights.
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): array
            for name, array in weights.items()
        }
        names = cls.shapes(config, head)
        if missing := names.keys() - renamed.keys():
            raise ValueError(f"its weights lack {min(missing)}")
        return {name: a for name, a in renamed.items() if owner_of(name) in names}

    @abstractmethod
    def graph(self) -> Graph:
        """Return the graph, whose outputs are named as `run` is asked for them."""

    @abstractmethod
    def inputs(self, ids: Array, segments: Array | None) -> dict[str, Array]:
        """Return the graph's inputs for a batch."""

    def run(self, ids: Array, outputs: Sequence[Output], segments: Array | None) -> list[Array]:
        return self._open().run([str(output) for output in outputs], self.inputs(ids, segments))

    def log_probs(self, ids: Array, places: Array, targets: Array, rough: bool) -> Array:
        inputs = self.inputs(ids, None) | {_PLACES: places}
        states, log_sums = self._open().run([_STATES, _LOG_SUMS], inputs)
        logits = (states * rows_of(self.weights, self.table, targets)).sum(1)
        return np.minimum(logits + self._output_bias()[targets] - log_sums[:, 0], 0)

    def input_factors(self, probe: Array) -> Weights:
        graph = self.graph()
        for name, value in graph.to_smooth.items():
            graph.output(name, value)
        samples = graph.session().run(list(graph.to_smooth), self.inputs(probe[None], None))
        # The special pieces at the ends are unlike any other.
        return {
            name: smoothing_factors(sample[0, 1:-1], self.weights[name])
            for name, sample in zip(graph.to_smooth, samples, strict=True)
        }

    def _open(self) -> Any:
        # Two threads may both open a session. That is harmless, and a lock could be held at a fork.
        if self._session is None:
            self._session = self.graph().session()
        return self._session

    def _module(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _product(self, graph: Graph, x: str, source: Source, module: str) -> str:
        return product(graph, x, source, self.weights, f"{module}.weight")

    def _output_bias(self) -> Array:
        return np.zeros(self.n_pieces, np.float32)

    def _at_places(self, graph: Graph, x: str) -> str:
        """Keep only the states from which `log_probs` predicts a piece."""
        return graph.add("GatherND", x, graph.input(_PLACES, "int64"))

    def _add_output_layer(self, graph: Graph, states: str) -> None:
        sums, bias = [], self._output_bias()
        for start in range(0, self.n_pieces, VOCABULARY_BLOCK):
            block = slice(start, start + VOCABULARY_BLOCK)
            rows = rows_of(self.weights, self.table, block)
            logits = graph.add("Gemm", states, rows, bias[block], transB=1)
            # The largest logit less its log-probability. ReduceLogSumExp is not vectorized.
            tops = (
                graph.add("ReduceMax", x, axes=[1])
                for x in (logits, graph.add("LogSoftmax", logits))
            )
            sums.append(graph.add("Sub", *tops))
        graph.output(_STATES, states)
        joined = graph.add("Concat", *sums, axis=1)
        graph.output(_LOG_SUMS, graph.add("ReduceLogSumExp", joined, axes=[1]))


def with_biases(modules: Shapes) -> Shapes:
    """Return the weight and the bias of each module, given the weight's shape."""
    weights = {f"{module}.weight": shape for module, shape in modules.items()}
    return weights | {f"{module}.bias": shape[:1] for module, shape in modules.items()}
