"""The matrix product of a linear layer, in 8-bit integers where its weights are.

The input is quantized as it comes, with a scale for each token (Yao et al. 2022, "ZeroQuant").
With one scale for a whole batch, a text's vectors would depend on the texts beside it.
"""

from enum import Enum, auto
from functools import cache

import numpy as np

from ...core.arrays import Array
from .graph import FUSED, Graph
from .quantization import FACTORS, SCALES, Weights

_MIN_RANGE = np.float32(1e-12)
# A GELU is never below -0.17, so most levels go to its positive values.
_GELU_ZERO = 16
_MIN_GELU_RANGE = np.float32(0.171 * (255 - _GELU_ZERO) / _GELU_ZERO)


class Source(Enum):
    """What gave a product's input, which tells how its values are spread."""

    #: A normalization or a gate, after which a few channels are far larger than the rest.
    OUTLIERS = auto()
    GELU = auto()
    OTHER = auto()


def product(graph: Graph, x: str, source: Source, weights: Weights, name: str) -> str:
    """Multiply `x` by the matrix of this name, which is ``[outputs, inputs]``."""
    matrix = weights[name].T
    if matrix.dtype != np.int8:
        if source is Source.OUTLIERS:
            graph.to_smooth[name] = x
        return graph.add("MatMul", x, matrix)
    scales = weights[name + SCALES].astype(np.float32)
    if name + FACTORS in weights:
        x = graph.add("Mul", x, weights[name + FACTORS].astype(np.float32))
    if source is Source.GELU:
        zero, least, sizes = _GELU_ZERO, _MIN_GELU_RANGE, x
    else:
        zero, least, sizes = 128, _MIN_RANGE, graph.add("Abs", x)
    ranges = graph.add("Max", graph.add("ReduceMax", sizes, axes=[-1]), least)
    step, origin = np.float32(1 / (255 - zero)), np.uint8(zero)
    levels = graph.add("QuantizeLinear", graph.add("Div", x, ranges), step, origin)
    found = _integer_product(graph, levels, step, origin, matrix, scales, saturates())
    return graph.add("Mul", found, ranges)


@cache
def saturates() -> bool:
    """Say whether this processor clips sums of unsigned times signed bytes, as plain AVX2 does.

    Without VNNI, ONNX Runtime adds each two such products in 16 bits. Its kernel for unsigned
    weights is slower, and exact everywhere.
    """
    size, graph = 64, Graph()
    matrix, scales = np.full((size, size), 127, np.int8), np.ones(size, np.float32)
    levels = graph.input("levels", "uint8")
    sums = _integer_product(graph, levels, np.float32(1), np.uint8(0), matrix, scales, False)
    graph.output("sums", sums)
    [found] = graph.session().run(None, {levels: np.full((8, size), 255, np.uint8)})
    return bool((found != 255 * 127 * size).any())


def _integer_product(
    graph: Graph,
    levels: str,
    step: np.generic,
    origin: np.generic,
    matrix: Array,
    scales: Array,
    unsigned: bool,
) -> str:
    operator = FUSED + "MatMulIntegerToFloat"
    if unsigned:
        shifted = matrix.view(np.uint8) ^ np.uint8(128)
        return graph.add(operator, levels, shifted, step, scales, origin, np.uint8(128))
    return graph.add(operator, levels, matrix, step, scales, origin)
