"""Reading a model's ``config.json``."""

import math
from typing import Any, TypeAlias

Config: TypeAlias = dict[str, Any]

MAX_LAYERS = 1000
_DROPPED_SETTINGS = (
    *("_name_or_path", "auto_map", "_implementation", "_internal"),
    *("return_dict", "chunk_size_feed_forward"),
)
#: What some models call BERT's settings.
_OTHER_NAMES = {
    "distilbert": {
        "hidden_size": "dim",
        "intermediate_size": "hidden_dim",
        "num_attention_heads": "n_heads",
        "num_hidden_layers": "n_layers",
        "hidden_act": "activation",
    },
    "gpt2": {
        "hidden_size": "n_embd",
        "intermediate_size": "n_inner",
        "num_attention_heads": "n_head",
        "num_hidden_layers": "n_layer",
        "hidden_act": "activation_function",
        "max_position_embeddings": "n_positions",
    },
}


def inert(config: Config) -> Config:
    """Drop the model's path, and the settings that name code to download or change its calls."""
    for name, value in config.items():
        if isinstance(value, float) and math.isnan(value):  # it would pass every range check
            raise ValueError(f"its setting {name} is not a number")
    return {
        key: inert(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not str(key).endswith(_DROPPED_SETTINGS)
    }


def setting(config: Config, name: str, default: Any = None) -> Any:
    """Return the setting that BERT's config has under this name."""
    value = config.get(_own_name(config, name))
    return default if value is None else value


def size(
    config: Config, name: str, default: int | None = None, low: int = 1, high: int = 1 << 31
) -> int:
    """Return a whole-number `setting`, and raise `ValueError` unless ``low <= value < high``."""
    value = setting(config, name, default)
    if type(value) is not int or not low <= value < high:
        raise ValueError(f"its setting {_own_name(config, name)} cannot be {value!r:.40}")
    return value


def attention_heads(config: Config) -> int:
    """Return the number of attention heads, which must divide the width."""
    width, n_heads = size(config, "hidden_size"), size(config, "num_attention_heads")
    if width % n_heads:
        raise ValueError(f"its width of {width} cannot be split into {n_heads} attention heads")
    return n_heads


def first_layers(config: Config, n_layers: int) -> Config:
    """Return the config of a model's first layers."""
    total = size(config, "num_hidden_layers")
    if not 1 <= n_layers <= total:
        raise ValueError(f"it has {total} layers, not {n_layers}")
    # Such a list, as ``layer_types``, has a setting for each layer.
    lists = {
        name: value[:n_layers]
        for name, value in config.items()
        if isinstance(value, list) and len(value) == total and "layer" in name
    }
    return config | lists | {_own_name(config, "num_hidden_layers"): n_layers}


def _own_name(config: Config, name: str) -> str:
    return _OTHER_NAMES.get(config["model_type"], {}).get(name, name)
