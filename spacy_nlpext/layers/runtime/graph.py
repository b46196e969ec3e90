"""Writing an ONNX graph, and opening a session of ONNX Runtime on it.

The few protobuf messages are encoded here, with the field numbers of ``onnx.proto``, because
importing the ``onnx`` package takes longer than loading an encoder.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.arrays import Array

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_IR_VERSION, _OPSET, _EXTERNAL = 8, 17, 1
#: The prefix of ONNX Runtime's own fused operators.
FUSED = "com.microsoft."
# Larger constants are handed over as arrays, since a protobuf message holds at most 2 GB.
_MAX_INLINE_BYTES = 1 << 10


class Graph:
    """Collects inputs, nodes and outputs. A value is referred to by its name."""

    def __init__(self) -> None:
        self._fields: list[bytes] = [_field(2, "network")]
        self._external: dict[str, Array] = {}
        #: The float matrices whose input has outlier channels, each with that input.
        self.to_smooth: dict[str, str] = {}

    def input(self, name: str, dtype: str = "float32") -> str:
        """Declare an input of any shape."""
        self._fields.append(_field(11, _value_info(name, dtype)))
        return name

    def output(self, name: str, value: str) -> None:
        """Give a float32 value out under a name."""
        self._fields.append(_field(1, _field(1, value) + _field(2, name) + _field(4, "Identity")))
        self._fields.append(_field(12, _value_info(name, "float32")))

    def add(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        """Add a node, and return its output. An input is a value, a constant, or "" for none."""
        return self._node(operator, inputs, attributes, 1)[0]

    def split(self, value: str, n_parts: int) -> list[str]:
        """Cut a value into equal parts along its last axis."""
        return self._node("Split", [value], {"axis": -1}, n_parts)

    def to_bytes(self) -> bytes:
        """Return the ``ModelProto``, without the large constants."""
        opsets = [_field(2, _OPSET), _field(1, FUSED.rstrip(".")) + _field(2, 1)]
        imports = b"".join(_field(8, opset) for opset in opsets)
        return _field(1, _IR_VERSION) + _field(7, b"".join(self._fields)) + imports

    def session(self) -> Any:
        """Return an ``InferenceSession``. It has no threads of its own, so it survives a fork."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The graph is fused already, and a memory plan would be kept for every shape of input.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, self._external.values()))
        options.add_external_initializers(list(self._external), values)
        return onnxruntime.InferenceSession(self.to_bytes(), options, ["CPUExecutionProvider"])

    def _node(
        self, operator: str, inputs: Sequence[Any], attributes: dict[str, Any], n_outputs: int
    ) -> list[str]:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        outputs = [f"value{len(self._fields)}.{i}" for i in range(n_outputs)]
        domain, _, kind = operator.rpartition(".")
        node = [*(_field(1, name) for name in names), *(_field(2, name) for name in outputs)]
        node += [_field(4, kind), _field(7, domain)]
        node += [_field(5, _attribute(*item)) for item in attributes.items()]
        self._fields.append(_field(1, b"".join(node)))
        return outputs

    def _constant(self, value: Array | np.generic) -> str:
        array, name = np.asarray(value, order="C"), f"constant{len(self._fields)}"
        tensor = [_field(1, size) for size in array.shape]
        tensor += [_field(2, _ELEMENT_TYPES[array.dtype.name]), _field(8, name)]
        if array.nbytes <= _MAX_INLINE_BYTES:
            tensor.append(_field(9, array.tobytes()))
        else:
            self._external[name] = array
            tensor += [_field(13, _field(1, "location") + _field(2, name)), _field(14, _EXTERNAL)]
        self._fields.append(_field(5, b"".join(tensor)))
        return name


def _value_info(name: str, dtype: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES[dtype])))


def _attribute(name: str, value: float | str | Sequence[int]) -> bytes:
    if isinstance(value, str):
        return _field(1, name) + _field(4, value) + _field(20, 3)
    if isinstance(value, float):
        return _field(1, name) + _field(2, value) + _field(20, 1)
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, 2)
    return _field(1, name) + b"".join(_field(8, number) for number in value) + _field(20, 7)


def _field(number: int, value: float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % (1 << 64))
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])
