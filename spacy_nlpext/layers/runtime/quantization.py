"""Weights in 8 bits: symmetric quantization, with a scale for each row of a matrix.

A row is an output channel of a linear layer, or one vector of an embedding table. The int8 matrix
keeps its name. Its float16 scales are stored under ``name + SCALES``, and any factors of its
columns, from `smoothing`, under ``name + FACTORS``.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.record import Record

#: A network's arrays, named as ``transformers`` names them.
Weights: TypeAlias = dict[str, Array]

SCALES, FACTORS = ".scales", ".factors"
# A smaller matrix costs too little to be worth its rounding errors.
_MIN_SIZE = 1 << 14
_ROWS_AT_ONCE = 1 << 10
_MIN_SCALE = 2.0**-20


def quantize(weights: Weights, factors: Mapping[str, Array]) -> Weights:
    """Return float weights with each large matrix in 8 bits, after dividing by any `factors`."""
    rounded: Weights = {}
    for name, array in weights.items():
        if array.ndim != 2 or array.size < _MIN_SIZE or array.dtype.kind != "f":
            rounded[name] = array.copy()
            continue
        if name in factors:
            array, rounded[name + FACTORS] = array / factors[name], factors[name]
        largest = np.maximum(array.max(1), -array.min(1))
        scales = np.maximum(largest / 127, _MIN_SCALE).astype(np.float16)
        values = np.empty(array.shape, np.int8)
        for start in range(0, len(array), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            values[rows] = np.rint(array[rows] / scales[rows, None].astype("f4")).clip(-127, 127)
        rounded[name], rounded[name + SCALES] = values, scales
    return rounded


def dequantize(weights: Weights) -> Weights:
    """Return the weights with each 8-bit matrix in float32."""
    return {name: rows_of(weights, name) for name in weights if name == owner_of(name)}


def owner_of(name: str) -> str:
    """Return the name of the matrix that some scales or factors belong to, or else `name`."""
    return name.removesuffix(SCALES).removesuffix(FACTORS)


def rows_of(weights: Weights, name: str, rows: Array | slice | None = None) -> Array:
    """Return an array, or some rows of it, dequantized if it is in 8 bits."""
    chosen = ... if rows is None else rows
    if name + SCALES not in weights:
        return weights[name][chosen]
    found = weights[name][chosen] * weights[name + SCALES][chosen][..., None].astype(np.float32)
    return found * weights[name + FACTORS] if name + FACTORS in weights else found


def check_array(weights: Weights, name: str, shape: tuple[int, ...]) -> None:
    """Raise `ValueError` or `KeyError` unless an array is there, finite and of this shape."""
    record = Record(arrays=weights)
    if name + SCALES not in weights or len(shape) != 2:
        record.array(name, np.float32, shape, finite=True)
        return
    record.array(name, np.int8, shape)
    record.array(name + SCALES, np.float16, shape[:1], finite=True)
    if name + FACTORS in weights:
        record.array(name + FACTORS, np.float16, shape[1:], finite=True)
