"""Reading the files of a pretrained model. None of them is ever run as code."""

import math
import re
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..formats.files import read_json
from .runtime.config import Config, inert
from .runtime.quantization import Weights

#: The files that may hold a model's weights, in order of preference.
WEIGHT_FILES = ("model.safetensors", "model-*.safetensors", "onnx/model.onnx", "model.onnx")

# The names of sentence-transformers: the values of ``pooling_mode``, and the flags before it.
_POOLINGS = {"mean": "mean", "cls": "first", "lasttoken": "last", "max": "max"}
_POOLINGS |= {"mean_tokens": "mean", "cls_token": "first", "max_tokens": "max"}


def read_settings(folder: Path, file: str) -> dict[str, Any]:
    """Return one of a model's JSON files, or nothing if the model lacks it."""
    return read_json(folder / file) if (folder / file).is_file() else {}


def read_config(folder: Path) -> Config:
    """Return the config in a model's folder."""
    config = inert(read_settings(folder, "config.json"))
    if "model_type" not in config:
        raise ValueError("it has no config.json that gives a model_type")
    return config


def read_pooling(folder: Path) -> str:
    """Return how a sentence encoder pools its pieces. Any other model takes their mean."""
    settings = read_settings(folder, "1_Pooling/config.json")
    flag = "pooling_mode_"
    modes = settings.get("pooling_mode") or [
        name.removeprefix(flag) for name, on in settings.items() if name.startswith(flag) and on
    ]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if len(modes) > 1 or modes[0] not in _POOLINGS:
        raise ValueError(
            f"it pools by {' and '.join(modes)}, and only mean, max, cls or lasttoken is supported"
        )
    return _POOLINGS[modes[0]]


def read_window(folder: Path) -> float:
    """Return the length that a model was trained on, or infinity if its files do not say."""
    trained = read_settings(folder, "sentence_bert_config.json").get("max_seq_length")
    longest = read_settings(folder, "tokenizer_config.json").get("model_max_length")
    return trained or longest or math.inf


def read_license(folder: Path) -> str:
    """Return the licence that the front matter of a model's card names, or "unknown"."""
    card = folder / "README.md"
    parts = card.read_text("utf-8", "replace").split("---", 2) if card.is_file() else []
    found = len(parts) == 3 and re.search(r"^license:[\s'\"-]*([\w.+-]+)", parts[1], re.MULTILINE)
    return found[1] if found else "unknown"


def read_weights(folder: Path) -> Weights:
    """Return all arrays in a model's safetensors files, or else in its ONNX file."""
    files = next(filter(None, (sorted(folder.glob(pattern)) for pattern in WEIGHT_FILES)), None)
    if files is None:
        raise ValueError("it has neither model.safetensors nor model.onnx")
    weights: Weights = {}
    for file in files:
        try:
            weights |= (_read_onnx if file.suffix == ".onnx" else _read_safetensors)(file)
        except Exception as error:  # each library has errors of its own for a damaged file
            raise ValueError(f"{file.name} cannot be read: {error}") from error
    return {name: _widened(array) for name, array in weights.items()}


def _read_safetensors(file: Path) -> Weights:
    from safetensors import safe_open

    with safe_open(file, "np") as tensors:
        names = tensors.keys()
        if any(tensors.get_slice(name).get_dtype() == "BF16" for name in names):
            import_module("ml_dtypes")  # gives NumPy that type
        return {name: tensors.get_tensor(name) for name in names}


def _read_onnx(file: Path) -> Weights:
    """Take the weights out of a graph that torch exported.

    The exporter transposes a linear layer's matrix and drops its name, but keeps that of its bias.
    """
    import onnx

    graph = onnx.load(file).graph
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    products = {}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:  # equal arrays are stored once
            weights[node.output[0]] = weights[node.input[0]]
        elif node.op_type == "MatMul" and node.input[1] in weights:
            products[node.output[0]] = weights[node.input[1]]
        elif node.op_type == "Add":
            for bias, other in (node.input, node.input[::-1]):
                if bias.endswith(".bias") and other in products:
                    weights[bias.removesuffix("bias") + "weight"] = products[other].T
    return weights


def _widened(array: Array) -> Array:
    return array if array.dtype.kind in "biu" else np.asarray(array, np.float32, order="C")
