"""Matrix products in 16-bit integers, with the weights packed once.

Each row of the input and of the weights is scaled to a length of 32,000 and rounded. By the
Cauchy-Schwarz inequality no sum can then overflow 32 bits, and a row of 256 keeps about 12 bits a
number. Sums of integers are exact, so a row's result does not depend on the rest of its batch.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...core.arrays import Array
from ...core.kernel import kernel

_LENGTH = 32_000
#: The outputs in a panel of weights, which stays in the first cache while a block of rows passes.
_PANEL = 32
_BLOCK = 96
#: A tile has this many rows with AVX-512's registers, and a third of them without.
_TILE = 6
_I32 = ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_I32, _PANEL), ir.VectorType(ir.FloatType(), _PANEL)


class Linear:
    """``x @ weights.T + bias``, for (outputs, inputs) weights with an even number of inputs."""

    def __init__(self, weights: Array, bias: Array | None = None) -> None:
        self._n_outputs, n_inputs = weights.shape
        spare = -self._n_outputs % _PANEL
        steps = np.sqrt(np.einsum("ij,ij->i", weights, weights, dtype=np.float64)) / _LENGTH
        rounded = np.rint(weights / (steps[:, None] + 1e-300)).astype(np.int16)
        pairs = np.pad(rounded, ((0, spare), (0, 0))).reshape(-1, _PANEL, n_inputs // 2, 2)
        self._panels = _aligned(pairs.transpose(0, 2, 1, 3))
        self._steps = np.pad(steps, (0, spare)).astype(np.float32)
        self._bias = np.pad(np.zeros(len(steps), np.float32) if bias is None else bias, (0, spare))

    def __call__(self, x: Array) -> Array:
        """Multiply contiguous float32 rows. Columns beyond the number of inputs are ignored."""
        width = self._n_outputs
        rounded = np.empty((_BLOCK, 2 * self._panels.shape[1]), np.int16)
        flat = np.empty((len(x) + _TILE) * width + _PANEL, np.float32)
        steps = np.empty(_BLOCK, np.float32)
        _multiply(x, self._panels, self._steps, self._bias, rounded, steps, flat, width)
        return flat[: len(x) * width].reshape(len(x), width)


def _aligned(array: Array) -> Array:
    """Return a contiguous copy that starts on a cache line."""
    buffer = np.empty(array.nbytes + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    copy = buffer[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def _spread(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, _PANEL)(None)
    first = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(first, empty, _SUMS(None))


def _pair_sums(builder: Any, left: Any, right: Any) -> Any:
    """Multiply 16-bit halves and add each pair, in the form that LLVM knows as ``pmaddwd``."""
    halves, wide = (ir.VectorType(ir.IntType(bits), 2 * _PANEL) for bits in (16, 32))
    products = builder.mul(*(builder.sext(builder.bitcast(v, halves), wide) for v in (left, right)))
    lanes = (_SUMS(list(range(first, 2 * _PANEL, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, some) for some in lanes))


@intrinsic
def _tile(
    typing_context: Any,
    rounded: Any,
    row_steps: Any,
    panel: Any,
    steps: Any,
    bias: Any,
    out: Any,
    width: Any,
) -> Any:
    """Multiply the first few rows by a panel, into rows of `width` in `out`; return how many."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rounded, row_steps, panel, steps, bias, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:-1], args[:-1], strict=True)
        )
        width, n_pairs = args[-1], builder.extract_value(panel.shape, 0)
        index = width.type

        def address(array: Any, kind: Any, place: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [place])

        def load(array: Any, kind: Any, place: Any) -> Any:
            return builder.load(address(array, kind, place), align=2)

        n_rows = _TILE if "+avx512bw" in context.codegen().magic_tuple()[2] else _TILE // 3
        sums = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(n_rows)]
        with cgutils.for_range(builder, n_pairs) as loop:
            weights = load(panel, _SUMS, loop.index)
            for row, total in enumerate(sums):
                place = builder.add(builder.mul(n_pairs, index(row)), loop.index)
                added = _pair_sums(builder, _spread(builder, load(rounded, _I32, place)), weights)
                builder.store(builder.add(builder.load(total), added), total)
        steps, bias = load(steps, _FLOATS, index(0)), load(bias, _FLOATS, index(0))
        for row, total in enumerate(sums):
            values = builder.fmul(builder.sitofp(builder.load(total), _FLOATS), steps)
            row_step = _spread(builder, load(row_steps, ir.FloatType(), index(row)))
            start = address(out, ir.FloatType(), builder.mul(width, index(row)))
            values = builder.fadd(builder.fmul(values, row_step), bias)
            builder.store(values, builder.bitcast(start, _FLOATS.as_pointer()), align=4)
        return index(n_rows)

    return types.int64(rounded, row_steps, panel, steps, bias, out, types.int64), generate


@kernel(fastmath={"reassoc", "contract"}, _nrt=False)
def _multiply(
    x: Array,
    panels: Array,
    steps: Array,
    bias: Array,
    rounded: Array,
    row_steps: Array,
    out: Array,
    width: int,
) -> None:
    for block in range(0, len(x), _BLOCK):
        n_rows = min(len(x) - block, _BLOCK)
        for row in range(n_rows):
            values, integers, squares = x[block + row], rounded[row], np.float32(1e-30)
            for i in range(len(integers)):
                squares += values[i] * values[i]
            row_steps[row] = np.sqrt(squares) / np.float32(_LENGTH)
            scale = np.float32(1) / row_steps[row]
            for i in range(len(integers)):
                integers[i] = np.int32(np.rint(values[i] * scale))
        # The last panel may run over into the next row, so the first is written after it.
        for panel in range(len(panels) - 1, -1, -1):
            first, row = panel * _PANEL, 0
            while row < n_rows:
                row += _tile(
                    rounded[row],
                    row_steps[row:],
                    panels[panel],
                    steps[first:],
                    bias[first:],
                    out[(block + row) * width + first :],
                    width,
                )
