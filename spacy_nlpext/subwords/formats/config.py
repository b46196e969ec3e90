"""The files that transformers keeps beside a vocabulary, such as ``tokenizer_config.json``."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.errors import DataError, NlpextWarning
from ...formats.files import read_json
from ..spec import Settings, Spec, added_token
from .tokenizer_json import add_tokens

SIDE_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
_ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
_TOKEN_SETTINGS = added_token(0, "").keys()


def read_config(path: Path) -> Settings:
    """Return the settings beside a vocabulary's file, if there are any."""
    config, roles = (_beside(path, name) for name in SIDE_FILES[:2])
    return roles | {name: value for name, value in config.items() if value is not None}


def tokenizer_class(config: Settings) -> str:
    """Return the family of a configuration's tokenizer, such as ``Qwen2``, or an empty string."""
    return str(config.get("tokenizer_class", "")).removesuffix("Fast").removesuffix("Tokenizer")


def token_named(config: Settings, role: str, usual: Any = None) -> Any:
    """Return the text of the token with a role, such as ``pad_token``."""
    token = config.get(role) or usual
    return token["content"] if isinstance(token, dict) else token


def special_names(config: Settings) -> list[str]:
    """Return the tokens that a configuration calls special."""
    more = config.get("additional_special_tokens") or config.get("extra_special_tokens") or []
    named = {role: config.get(role) for role in _ROLES}
    named |= more if isinstance(more, dict) else {str(i): token for i, token in enumerate(more)}
    return [token_named(named, role) for role in named if named[role]]


def listed_tokens(path: Path, usual: tuple[str, ...] = ()) -> dict[int, Settings]:
    """Return the added tokens that are listed beside a file, in order of id."""
    config = read_config(path)
    special = {*usual, *special_names(config)}
    listed = {
        piece_id: added_token(
            piece_id, name, special=name in special, normalized=name not in special
        )
        for name, piece_id in _beside(path, "added_tokens.json").items()
    }
    for key, token in config.get("added_tokens_decoder", {}).items():
        listed[int(key)] = {name: token[name] for name in token.keys() & _TOKEN_SETTINGS}
    return dict(sorted(listed.items()))


def with_padding(spec: Spec, path: Path) -> Spec:
    """Apply the padding token, and the sides to pad and truncate, that are set beside a file."""
    config = read_config(path)
    sides = {name: config[name] for name in ("padding_side", "truncation_side") if name in config}
    spec = replace(spec, batching=spec.batching | sides)
    pad = token_named(config, "pad_token")
    if pad is not None and pad not in spec.pieces:
        new = {i: token for i, token in listed_tokens(path).items() if i >= len(spec.pieces)}
        pieces = list(spec.pieces)
        added, unused = add_tokens(pieces, list(new.values()))
        if pad in pieces and unused == list(new):
            spec = replace(
                spec, pieces=pieces, added=spec.added + added, unused=spec.unused + unused
            )
        else:
            message = (
                f"{path}: the pad_token {pad!r} that is set beside it is not in the vocabulary"
            )
            warnings.warn(message, NlpextWarning, stacklevel=2)
    return replace(spec, pad_id=spec.pieces.index(pad)) if pad and pad in spec.pieces else spec


def _beside(path: Path, name: str) -> Settings:
    file = path.with_name(name)
    settings = read_json(file) if file.is_file() else {}
    if not isinstance(settings, dict):
        raise DataError("expected a JSON object", file)
    return settings
