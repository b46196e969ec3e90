"""Getting a transformer and its vocabulary from Hugging Face, a folder, or a stored record."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..core.errors import MissingExtraError, ModelError
from ..core.paths import PathLike
from ..core.record import Notice, Record
from ..formats.hub import is_hub_name, model_folder
from ..subwords.formats.tokenizer_json import spec_from_json
from ..subwords.model import SubwordModel
from . import checkpoint
from .runtime.bert import BertNetwork
from .runtime.config import Config, first_layers, inert
from .runtime.gpt2 import Gpt2Network
from .runtime.modernbert import ModernBertNetwork
from .runtime.network import BARE, CAUSAL, MASKED, Network
from .runtime.onnx_network import OnnxNetwork
from .runtime.quantization import Weights, quantize
from .runtime.smoothing import PROBE
from .vocabulary import check_ids

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: The commit of each model that is some task's default. ``name@revision`` asks for another.
REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "distilbert/distilbert-base-cased-distilled-squad": "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/qnli-electra-base": "c7dea87c98b2269a935686c31336e97e837cbbeb",
}

_ONNX_CLASSES: tuple[type[OnnxNetwork], ...] = (BertNetwork, ModernBertNetwork, Gpt2Network)
_SENTENCE_MODELS = ("all-", "paraphrase-", "multi-qa-")
_SMALL_FILES = ("*.json", "vocab.txt", "merges.txt", "README.md", "1_Pooling/config.json")


def default_name(lang: str) -> str:
    """Return the encoder that suits a language."""
    return ENGLISH if lang == "en" else MULTILINGUAL


@contextmanager
def opened(name: PathLike, role: str) -> Iterator[Path]:
    """Give a model's folder, downloading it if need be. An error in the block names the model.

    name: a folder, a name on Hugging Face, or ``name@revision``.
    role: what the model is for, such as "encoder".
    """
    source = _full_name(name)
    choices = [(weights, *_SMALL_FILES) for weights in checkpoint.WEIGHT_FILES]
    try:
        yield model_folder(source, *choices, revision=REVISIONS.get(source))
    except MissingExtraError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise ModelError(f"cannot load the {role} {source!r}: {' '.join(cause.split())}") from error


def notice_of(name: PathLike, folder: Path) -> Notice:
    """Return the credit that stays with the weights of an `opened` model. It holds no path."""
    source, terms = _full_name(name), checkpoint.read_license(folder)
    if not is_hub_name(source):
        return Notice(folder.resolve().name, terms)
    source = source.partition("@")[0]
    return Notice(source, terms, f"https://huggingface.co/{source}/tree/{folder.name}")


def read_network(folder: Path, head: str = BARE, n_layers: int | None = None) -> Network:
    """Return the network in a model's folder, or its first layers, in float32."""
    config = checkpoint.read_config(folder)
    if (kind := onnx_class(config, head)) is None:
        from . import torch_network

        config = torch_network.shortened(config, n_layers)
        read = partial(torch_network.read_weights, folder, config, head)
    else:
        config = config if n_layers is None else first_layers(config, n_layers)
        read = partial(_read_weights, kind, folder, config, head)
    network = make_network(config, read(), head)
    network.read_originals = read
    return network


def quantized(network: Network, subwords: SubwordModel) -> Network:
    """Return a float network in 8 bits."""
    check_ids(subwords, network.n_pieces)
    probe = np.array(subwords.encode(PROBE, add_special=True)[: network.max_window])
    weights = quantize(network.weights, network.input_factors(probe))
    rounded = make_network(network.config, weights, network.head)
    rounded.read_originals = network.read_originals
    return rounded


def make_network(config: Config, weights: Weights, head: str = BARE) -> Network:
    """Return a network on ONNX Runtime or, if we write no graph for its kind, on torch."""
    config = inert(config)
    if (kind := onnx_class(config, head)) is None:
        return _on_torch(config, weights, head)
    network = kind(config, weights, head)
    if _uses_gpu():
        network.on_gpu = _on_torch(config, network.weights, head)
    return network


def onnx_class(config: Config, head: str) -> type[OnnxNetwork] | None:
    """Return the class that runs a config's network on ONNX Runtime, if there is one."""
    return next((kind for kind in _ONNX_CLASSES if kind.supports(config, head)), None)


def model_record(network: Network, subwords: SubwordModel) -> Record:
    """Return the stored form of a transformer and its vocabulary."""
    record = Record({"network": network.config, "head": network.head}, extras={*network.extras})
    record.add_part("subwords", subwords.to_record())
    record.add_part("weights", Record(arrays=network.weights))
    return record


def stored_network(record: Record, head: str = BARE) -> Network:
    """Return the network in a `model_record`. Weights that were stored as floats stay floats."""
    return make_network(record.meta["network"], record.part("weights").arrays, head)


def stored_subwords(record: Record) -> SubwordModel:
    """Return the vocabulary in a `model_record`. Release 0.2 stored it as ``tokenizer.json``."""
    if "subwords" in record.meta:
        return SubwordModel.from_record(record.part("subwords"))
    [text] = record.strings("tokenizer")
    return SubwordModel(spec_from_json(json.loads(text)))


def _on_torch(config: Config, weights: Weights, head: str) -> Network:
    from .torch_lm import TorchLanguageModel, TorchNetwork

    return (TorchLanguageModel if head in (CAUSAL, MASKED) else TorchNetwork)(config, weights, head)


def _uses_gpu() -> bool:
    """Say whether spaCy was told to use a GPU, and the ``encoder`` extra is there to do so."""
    thinc = sys.modules.get("thinc.backends")
    is_chosen = thinc is not None and thinc.get_current_ops().device_type == "gpu"
    return is_chosen and all(map(find_spec, ("torch", "transformers")))


def _full_name(name: PathLike) -> str:
    source = str(name)
    is_short = source.startswith(_SENTENCE_MODELS) and "/" not in source.partition("@")[0]
    return f"sentence-transformers/{source}" if is_short and is_hub_name(source) else source


def _read_weights(kind: type[OnnxNetwork], folder: Path, config: Config, head: str) -> Weights:
    return kind.select(config, checkpoint.read_weights(folder), head)
