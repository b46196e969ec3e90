"""Networks as modules of ``transformers``: to fine-tune them, and to run the rarer kinds."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.arrays import Array
from ..core.errors import require
from ..core.record import Record
from .runtime.config import Config, first_layers, inert
from .runtime.network import CAUSAL, MAX_WINDOW, SPAN_LOGITS, Network, Output
from .runtime.quantization import Weights, dequantize
from .torch_utils import current_device, load_module_record, module_record, prepare_threads, torch

transformers = require("transformers", "encoder")


class TorchNetwork(Network):
    """A network of a kind that ONNX Runtime is not given, such as DeBERTa or Qwen3."""

    batch_pieces = 2048
    extras = ("encoder",)

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        super().__init__(config, weights, head)
        self.module = build_module(config, dequantize(weights), head).requires_grad_(False)
        sizes = self.module.config.get_text_config()
        self.width, self.n_layers = sizes.hidden_size, sizes.num_hidden_layers
        self.n_pieces = len(self.module.get_input_embeddings().weight)
        positions = getattr(sizes, "max_position_embeddings", sys.maxsize)
        room = positions - first_position(self.module)
        self.max_window = positions if head == CAUSAL else min(room, MAX_WINDOW)

    def n_threads(self) -> int:
        return 1  # torch has threads of its own

    @torch.inference_mode()
    def run(self, ids: Array, outputs: Sequence[Output], segments: Array | None) -> list[Array]:
        prepare_threads()
        inputs = {"input_ids": ids}
        n_segments = getattr(self.module.config, "type_vocab_size", 0)
        if segments is not None and 0 < segments.max() < n_segments:
            inputs["token_type_ids"] = segments
        tensors = {name: torch.from_numpy(a).to(self.module.device) for name, a in inputs.items()}
        found = self.module(**tensors, output_hidden_states=True)
        return [self._output(found, output).cpu().numpy() for output in outputs]

    def _output(self, found: Any, output: Output) -> torch.Tensor:
        if output == SPAN_LOGITS:
            return torch.stack([found.start_logits, found.end_logits], -1)
        return found.last_hidden_state if output == self.n_layers else found.hidden_states[output]


def shortened(config: Config, n_layers: int | None) -> Config:
    """Return a config with all its defaults written out, and with only its first layers."""
    parsed = _parse(config)
    if parsed.is_encoder_decoder:
        raise ValueError("it is an encoder-decoder; choose a model such as BERT or MiniLM")
    config = inert(json.loads(parsed.to_json_string(use_diff=False)))
    if n_layers is None:
        return config
    name = "num_hidden_layers"
    config = first_layers(config | {name: parsed.num_hidden_layers}, n_layers)
    return config | {parsed.attribute_map.get(name, name): n_layers}


def read_weights(folder: Path, config: Config, head: str) -> Weights:
    """Return the weights in a folder's safetensors files, named as `build_module` wants them."""
    with _quiet():
        module, report = getattr(transformers, head).from_pretrained(
            folder,
            config=_parse(config),
            dtype="float32",
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if missing := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise ValueError(f"its weights lack {min(missing)}")
    return module_record(_without_pooler(module)).arrays


def build_module(config: Config, weights: Weights, head: str) -> Any:
    """Return a module with these float weights, in evaluation mode and on spaCy's device."""
    with require("transformers.initialization", "encoder").no_init_weights():
        try:
            builder = getattr(transformers, head).from_config
            module = builder(_parse(config), dtype=torch.float32, trust_remote_code=False)
        except Exception as error:  # the library checks settings with errors of every kind
            raise ValueError(f"no network has these settings: {error}") from error
    module.tie_weights()
    # Weights may be named as in a bare network, even if there is a head.
    own, prefix = _without_pooler(module).state_dict(), f"{module.base_model_prefix}."
    used = {
        name if name in own or prefix + name not in own else prefix + name: array
        for name, array in weights.items()
        if not name.startswith("pooler.")
    }
    load_module_record(module, Record(arrays=used))
    return module.eval().to(current_device())


def first_position(module: Any) -> int:
    """Return the position of a window's first piece. RoBERTa and its like skip the first few."""
    embeddings = getattr(module.base_model, "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return 0 if padding is None else padding + 1


def can_mask(config: Config) -> bool:
    """Say whether a config's model is a masked language model, rather than a causal one."""
    is_known = type(_parse(config)) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return is_known and not config.get("is_decoder")


def _without_pooler(module: Any) -> Any:
    """Remove the layer that BERT has for next-sentence prediction."""
    if getattr(module, "pooler", None) is not None:
        module.pooler = None
    return module


def _parse(config: Config) -> Any:
    try:
        parsed = transformers.AutoConfig.for_model(**inert(config))
    except Exception as error:  # the library checks settings with errors of every kind
        raise ValueError(f"no network has these settings: {error}") from error
    # No weight's shape depends on the count, so the library would fail only at the first text.
    if isinstance(heads := getattr(parsed, "num_attention_heads", 1), int) and heads < 1:
        raise ValueError(f"it has {heads} attention heads")
    return parsed


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back the library's report on the task heads that are left out, and its bar in a log."""
    verbosity = transformers.logging.get_verbosity()
    hides_bar = transformers.logging.is_progress_bar_enabled() and not sys.stderr.isatty()
    transformers.logging.set_verbosity_error()
    if hides_bar:
        transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if hides_bar:
            transformers.logging.enable_progress_bar()
