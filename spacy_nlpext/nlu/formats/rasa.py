"""Rasa's NLU YAML, versions 2 and 3. A ``domain`` in an intent's ``metadata`` is its domain."""

import re
import warnings
from collections.abc import Iterator

from ...core.errors import DataError, NlpextWarning
from ...core.paths import PathLike
from ...formats.yaml import YamlMap, read_yaml
from ..data import TrainingData, make_utterance, warn_of
from .markup import parse_markup

_KINDS = ("intent", "synonym", "regex", "lookup")


def read_rasa(path: PathLike, encoding: str, data: TrainingData) -> None:
    """Add a file's ``nlu`` items to `data`. A file of rules, stories or a domain has none."""
    root = read_yaml(path, encoding)
    if root.get("version") is not None and root.text("version").split(".")[0] not in ("2", "3"):
        raise root.error(f"Rasa's formats 2 and 3 are read, not {root['version']}", "version")
    for key in root:
        if key != "nlu" and key.lower() == "nlu":
            raise root.error(f"write the key {key!r} as 'nlu'", key)
    items = root.sequence("nlu")
    for index in range(len(items)):
        item = items.mapping(index)
        kinds = [kind for kind in _KINDS if kind in item]
        if len(kinds) != 1:
            raise item.error(f"an item of 'nlu' needs exactly one of {', '.join(_KINDS)}")
        _add_item(item, kinds[0], data)


def _add_item(item: YamlMap, kind: str, data: TrainingData) -> None:
    name = item.text(kind).strip()
    examples = list(_examples(item))
    if not examples:
        _warn(item.error(f"the {kind} {name!r} has no examples"))
    for line, text, domain in examples:
        if kind == "intent":
            plain, entities = parse_markup(text, item.path, line)
            data.utterances.append(make_utterance(plain, name, entities, domain, item.path, line))
        elif kind == "lookup":
            data.lookups.setdefault(name, []).append(text)
        elif kind == "regex":
            try:
                re.compile(text)
            except (re.error, OverflowError, ValueError) as error:
                raise DataError(f"not a valid pattern: {error}", item.path, line) from None
            data.regexes.setdefault(name, []).append(text)
        else:
            if (earlier := data.synonyms.pop(text, name)) != name:
                cause = f"{text!r} was a synonym of {earlier!r}, and is now one of {name!r}"
                _warn(DataError(cause, item.path, line))
            data.synonyms[text] = name


def _examples(item: YamlMap) -> Iterator[tuple[int, str, str | None]]:
    """Yield the line, text and domain of each of an item's examples."""
    domain = _domain(item)
    if isinstance(item.get("examples"), str):
        yield from ((line, text, domain) for line, text in _block_lines(item))
        return
    examples = item.sequence("examples")
    for index, example in enumerate(examples):
        if isinstance(example, YamlMap):
            yield example.line_of("text"), example.text("text").strip(), _domain(example) or domain
        else:
            yield examples.line_of(index), examples.text(index).strip(), domain


def _block_lines(item: YamlMap) -> Iterator[tuple[int, str]]:
    if item.style_of("examples") == ">" and " - " in item["examples"]:
        raise item.error("'examples: >' joins the lines into one: write 'examples: |'", "examples")
    skipped = []
    for line, text in enumerate(item["examples"].split("\n"), item.line_of("examples")):
        text = text.strip()
        if text.startswith("-"):
            if text[1:]:
                yield line, text[1:].lstrip()
        elif text and not text.startswith("#"):
            skipped.append(DataError(repr(text), item.path, line))
    warn_of("skipped lines of examples that do not start with '-'", skipped)


def _domain(item: YamlMap) -> str | None:
    metadata = item.get("metadata")
    if isinstance(metadata, YamlMap) and isinstance(metadata.get("domain"), (str, int)):
        return metadata.text("domain").strip()
    return None


def _warn(fault: DataError) -> None:
    warnings.warn(str(fault), NlpextWarning, stacklevel=2)
