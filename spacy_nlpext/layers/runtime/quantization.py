"""Weights in 8 bits: symmetric quantization, with a scale for each row of a matrix.

A row is an output channel of a linear layer, or one vector of an embedding table. The int8 matrix
keeps its name, and its float16 scales are stored under ``name + SCALES``.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.record import Record

#: A network's arrays, named as ``transformers`` names them.
Weights: TypeAlias = dict[str, Array]

SCALES = ".scales"
# A smaller matrix costs too little to be worth its rounding errors.
_MIN_SIZE = 1 << 14
_ROWS_AT_ONCE = 1 << 10
_MIN_SCALE = 2.0**-20


def quantize(arrays: Iterable[tuple[str, Array]]) -> Weights:
    """Return named arrays with each large float matrix in 8 bits."""
    weights: Weights = {}
    for name, array in arrays:
        if array.ndim != 2 or array.size < _MIN_SIZE or array.dtype.kind != "f":
            weights[name] = array
            continue
        largest = np.maximum(array.max(1), -array.min(1))
        scales = np.maximum(largest / 127, _MIN_SCALE).astype(np.float16)
        if not np.isfinite(scales).all():
            raise ValueError(f"array {name!r} holds a value that is not finite")
        values = np.empty(array.shape, np.int8)
        for start in range(0, len(array), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            values[rows] = np.rint(array[rows] / scales[rows, None].astype("f4")).clip(-127, 127)
        weights[name], weights[name + SCALES] = values, scales
    return weights


def dequantize(weights: Weights) -> Weights:
    """Return the weights with each 8-bit matrix in float32."""
    return {name: rows_of(weights, name) for name in weights if not name.endswith(SCALES)}


def rows_of(weights: Weights, name: str, rows: Array | slice | None = None) -> Array:
    """Return an array, or some rows of it, dequantized if it is in 8 bits."""
    chosen = ... if rows is None else rows
    if name + SCALES not in weights:
        return weights[name][chosen]
    return weights[name][chosen] * weights[name + SCALES][chosen][..., None].astype(np.float32)


def check_array(weights: Weights, name: str, shape: tuple[int, ...]) -> None:
    """Raise `ValueError` or `KeyError` unless an array is there, finite and of this shape."""
    record = Record(arrays=weights)
    if name + SCALES in weights and len(shape) == 2:
        record.array(name, np.int8, shape)
        record.array(name + SCALES, np.float16, shape[:1], finite=True)
    else:
        record.array(name, np.float32, shape, finite=True)
