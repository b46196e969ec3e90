"""From a task's shipped config and the command's options to a config ready to train."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import NlpextError
from ..pipeline.task import Task

if TYPE_CHECKING:
    from thinc.api import Config

# Any other encoder that a shipped config names has only read English.
_FOR_ANY_LANGUAGE = (None, "auto", "cnn", "bilstm")
_VARIABLE = re.compile(r"\$\{[\w.:]+\}")

Lang = Annotated[
    str | None, typer.Option(help="Language code. Default: zh for the segmenter, otherwise en.")
]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="auto, none, or a pretrained encoder by hub name or folder; or cnn or bilstm.",
    ),
]


def parse_value(text: str) -> Any:
    """Read a setting from the command line: JSON if it is, otherwise a string."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def parse_overrides(arguments: list[str]) -> dict[str, Any]:
    """Read ``--a.b 1``, ``--a.b=1`` and ``--flag``. A name with no dot is one of ``[vars]``."""
    overrides = {}
    remaining = list(arguments)
    while remaining:
        argument = remaining.pop(0)
        if not argument.startswith("--"):
            raise NlpextError(f"unexpected argument {argument!r}: options start with --")
        name, has_value, value = argument[2:].partition("=")
        if not has_value:
            value = remaining.pop(0) if remaining and not remaining[0].startswith("--") else "true"
        overrides[name if "." in name else f"vars.{name.replace('-', '_')}"] = parse_value(value)
    return overrides


def build_config(
    task: Task, lang: str | None, encoder: str | None, overrides: dict[str, Any]
) -> "Config":
    """Return the task's config for a language, with spaCy's defaults and these overrides."""
    from spacy.language import DEFAULT_CONFIG
    from spacy.util import dot_to_object, get_lang_class, load_config, set_dot_to_object

    shipped = load_config(task.config)
    shipped["nlp"]["lang"] = lang = lang or task.lang
    try:
        get_lang_class(lang)
    except ImportError:
        raise NlpextError(f"spaCy has no language {lang!r}: use a code such as en or zh") from None
    _choose_encoder(shipped["vars"], encoder, lang)
    if lang == "zh":
        shipped["nlp"].setdefault("tokenizer", {"@tokenizers": "spacy-nlpext.Segmenter.v1"})
    shipped.setdefault("training", {}).setdefault("logger", {"@loggers": "spacy-nlpext.Logger.v1"})
    config = DEFAULT_CONFIG.merge(shipped)
    for name, value in overrides.items():
        section, _, key = name.rpartition(".")
        try:
            settings = dot_to_object(config, section)
        except KeyError:
            settings = None
        if not isinstance(settings, dict):
            raise NlpextError(f"--{name}: the config has no section [{section}]")
        if section in ("vars", "paths") and key not in settings:
            options = ", ".join(f"--{known.replace('_', '-')}" for known in config["vars"])
            raise NlpextError(
                f"this task has no option --{key.replace('_', '-')}; it has {options}"
            )
        set_dot_to_object(config, name, _literal(value))
    return config


def _choose_encoder(variables: dict[str, Any], asked: str | None, lang: str) -> None:
    """Put the encoder that was asked for, or one that reads `lang`, in the shipped one's place."""
    if "encoder" not in variables:
        if asked not in (None, "auto", "none"):
            raise NlpextError("this task does not use a pretrained encoder: leave out --encoder")
        return
    if "base_model" in variables and asked not in (None, "auto"):
        variables["base_model"] = None
    encoder = shipped = variables["encoder"]
    reads_lang = lang == "en" or shipped in _FOR_ANY_LANGUAGE
    if asked == "none":  # a network that needs some encoder gets one that starts from scratch
        encoder = None if shipped in (None, "auto") else "cnn"
    elif asked not in (None, "auto"):
        encoder = asked
    elif not reads_lang or (asked == "auto" and shipped is None):
        from ..layers.pretrained import default_name

        encoder = default_name(lang)
    if encoder != shipped:
        # The depth that a config ships with was chosen for its own encoder.
        depth = {"n_layers": None, "frozen_layers": 0}
        variables.update({name: depth[name] for name in depth if name in variables})
        variables["encoder"] = _literal(encoder)


def _literal(value: Any) -> Any:
    """Keep ``${…}`` in a path or a setting from being read as a config variable."""
    if not isinstance(value, (str, Path)):
        return value
    # The config escapes dollar signs itself, except in a value that it takes for a template.
    return str(value).replace("$", "$$") if _VARIABLE.search(str(value)) else str(value)
