"""Getting a transformer and its tokenizer from Hugging Face, a folder, or stored settings.

Weights come only from safetensors files, and a model's own code is never run.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import ModelError, NlpextError, require
from ..core.paths import PathLike

transformers = require("transformers", "encoder")

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SENTENCE_MODELS = ("all-", "paraphrase-", "multi-qa-")
_MAX_WINDOW = 512
_DROPPED_SETTINGS = (
    *("_name_or_path", "auto_map", "_implementation", "_internal"),
    *("return_dict", "chunk_size_feed_forward"),
)


class Pretrained(NamedTuple):
    """The parts of an encoder."""

    network: Any
    tokenizer_json: str
    #: The most pieces that the network reads at once.
    window: int
    #: How a text's vector is made: ``mean`` or ``first``.
    pooling: str


def default_name(lang: str) -> str:
    """Return the encoder that suits a language."""
    return ENGLISH if lang == "en" else MULTILINGUAL


def fetch(name: PathLike, n_layers: int | None = None, head: str = "AutoModel") -> Pretrained:
    """Load a model, or its first layers, by its name on Hugging Face or from a folder.

    `head` names the class of ``transformers`` that builds it.
    """
    source = str(name)
    if source.startswith(_SENTENCE_MODELS) and "/" not in source and not Path(source).exists():
        source = f"sentence-transformers/{source}"
    try:
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder-decoder; choose a model such as BERT or MiniLM")
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        config = _config(config.to_dict())
        if n_layers is not None:
            if not 1 <= n_layers <= config.num_hidden_layers:
                raise ValueError(f"it has {config.num_hidden_layers} layers, not {n_layers}")
            config.num_hidden_layers = n_layers
        network = _network(source, config, head)
        tokenizer_json = tokenizer.backend_tokenizer.to_str()
    except (OSError, ValueError, AttributeError) as error:
        cause = " ".join(str(error).split())
        role = "encoder" if head == "AutoModel" else "model"
        raise ModelError(f"cannot load the {role} {source!r}: {cause}") from error
    # What sentence-transformers keeps beside a model: how it was pooled, and on what lengths.
    trained_length = _settings(source, "sentence_bert_config.json").get("max_seq_length")
    from_first = _settings(source, "1_Pooling/config.json").get("pooling_mode_cls_token")
    window = min(trained_length or tokenizer.model_max_length, longest_window(network))
    return Pretrained(network, tokenizer_json, window, "first" if from_first else "mean")


def tokenizer_of(tokenizer_json: str) -> Any:
    """Return a tokenizer that neither pads nor truncates, and that is seen to work."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is plain text
        # The library looks for its special pieces, and the unknown one, only when it needs them.
        tokenizer.encode("a \U00029f7e")
        tokenizer.encode("a", "a")
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the library is not an Exception
        raise NlpextError(f"the model's tokenizer cannot be read: {error}") from error
    return tokenizer


def first_position(network: Any) -> int:
    """Return the position of a window's first piece. RoBERTa's kin skip the first few."""
    positions = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return 0 if padding is None else padding + 1


def longest_window(network: Any) -> int:
    """Return how many positions a network can read."""
    total = getattr(network.config, "max_position_embeddings", _MAX_WINDOW)
    return min(total - first_position(network), _MAX_WINDOW)


def settings_of(network: Any) -> dict[str, Any]:
    """Return the JSON from which `build` makes a network of the same shape."""
    return _inert(json.loads(network.config.to_json_string(use_diff=False)))


def build(settings: dict[str, Any], head: str = "AutoModel") -> Any:
    """Make a network whose weights are yet to be filled in."""
    with require("transformers.initialization", "encoder").no_init_weights():
        try:
            config = _config(settings)
            return getattr(transformers, head).from_config(config, trust_remote_code=False)
        except Exception as error:  # the library checks settings with errors of every kind
            raise ValueError(f"no network has these settings: {error}") from error


def _network(source: str, config: Any, head: str) -> Any:
    """Load the weights, without the library's report on the task heads that are left out."""
    verbosity = transformers.logging.get_verbosity()
    hides_bar = transformers.logging.is_progress_bar_enabled() and not sys.stderr.isatty()
    transformers.logging.set_verbosity_error()
    if hides_bar:
        transformers.logging.disable_progress_bar()
    try:
        network, report = getattr(transformers, head).from_pretrained(
            source,
            config=config,
            dtype="float32",
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    finally:
        transformers.logging.set_verbosity(verbosity)
        if hides_bar:
            transformers.logging.enable_progress_bar()
    for name in sorted(report["missing_keys"]):
        if not name.startswith("pooler."):
            raise ValueError(f"its weights lack {name}")
        network.get_parameter(name).data.zero_()  # unused, and would be random in a saved model
    return network


def _config(settings: dict[str, Any]) -> Any:
    config = transformers.AutoConfig.for_model(**_inert(settings))
    # No weight's shape depends on the count, so the library would fail only at the first text.
    if isinstance(heads := getattr(config, "num_attention_heads", 1), int) and heads < 1:
        raise ValueError(f"it has {heads} attention heads")
    for name, value in settings.items():
        if isinstance(value, float) and math.isnan(value):  # it passes the library's range checks
            raise ValueError(f"its setting {name} is not a number")
    return config


def _inert(settings: dict[str, Any]) -> dict[str, Any]:
    """Drop the model's path, and the settings that name code to download or change its calls."""
    return {
        key: _inert(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if not str(key).endswith(_DROPPED_SETTINGS)
    }


def _settings(source: str, file: str) -> dict[str, Any]:
    path = transformers.utils.cached_file(
        source,
        file,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return json.loads(Path(path).read_bytes()) if path else {}
