"""What a saved pipeline needs before it is shared: credits, requirements and no private paths.

``spacy package`` takes the licence, sources and requirements from ``meta.json``, and copies
``LICENSES_SOURCES``.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.util import load_config, walk_dict

from .. import __version__, bundled
from ..core.container import declared_by, find_declarations, read_header
from ..core.mapping import map_file
from ..core.record import Record
from .folder import CONFIG, META, SOURCES, SOURCES_HEADING

_OUR_REQUIREMENT = re.compile(r"spacy-nlpext\[(.*)\]")
_LICENSES = Path(bundled.__file__).with_name("licenses")


class PrepareRelease:
    """The ``before_to_disk`` callback, for ``spacy train``."""

    def __init__(self) -> None:
        self._declared: list[Record] | None = None

    def __call__(self, nlp: Language) -> Language:
        if self._declared is None:  # training changes weights, not where they came from
            stored = find_declarations(nlp.to_bytes(exclude=["vocab"]))
            self._declared = [*stored, needs_of(pipe for _, pipe in nlp.components)]
        _credit(nlp.meta, self._declared)
        _hide_paths(nlp.config, nlp.meta)
        return nlp


def prepare_folder(folder: Path, nlp: Language) -> None:
    """Complete the folder in which `nlp` has been saved."""
    config, meta = load_config(folder / CONFIG), srsly.read_json(folder / META)
    _hide_paths(config, meta)
    config.to_disk(folder / CONFIG, interpolate=False)
    srsly.write_json(folder / META, meta)
    networks = [
        found for file in folder.glob("*/model") for found in find_declarations(map_file(file))
    ]
    credit_folder(folder, [*networks, needs_of(pipe for _, pipe in nlp.components)])


def credit_folder(folder: Path, more: Iterable[Record], with_meta: bool = True) -> None:
    """Write what a pipeline's stored models declare, and `more`, into its meta and sources."""
    models = [*folder.glob("*/*.nlpext"), *folder.glob("*/kb/*.nlpext")]
    has_meta = with_meta and (folder / META).is_file()
    meta: Any = srsly.read_json(folder / META) if has_meta else {}
    _credit(meta, [*(declared_by(read_header(model)) for model in models), *more])
    if has_meta:
        srsly.write_json(folder / META, meta)
    if sources := [s for s in meta.get("sources") or () if isinstance(s, dict) and "notice" in s]:
        file = folder / SOURCES
        theirs = file.read_bytes().partition(SOURCES_HEADING.encode())[0] if file.exists() else b""
        file.write_bytes(theirs + _sources_text(sources).encode())


def needs_of(pipes: Iterable[Any]) -> Record:
    """Return the extras that pipes declare in their attribute ``extras``."""
    return Record(extras={extra for pipe in pipes for extra in getattr(pipe, "extras", ())})


def _credit(meta: dict[str, Any], declared: list[Record]) -> None:
    """Add the notices and extras to what the meta has."""
    for notice in sorted({notice for record in declared for notice in record.notices}):
        sources = [s if isinstance(s, dict) else {"name": s} for s in meta.get("sources") or ()]
        source = {"name": notice.name, "license": notice.license, "notice": notice.text}
        source |= {"url": notice.url} if notice.url else {}
        meta["sources"] = sources if source in sources else [*sources, source]
        stated = meta.get("license") or ""
        if notice.license != "unknown" and _bare(notice.license) not in _bare(stated):
            meta["license"] = " AND ".join(filter(None, [stated, notice.license]))
    if extras := {extra for record in declared for extra in record.extras}:
        others = []
        for requirement in meta.get("requirements") or ():
            if ours := _OUR_REQUIREMENT.match(requirement):
                extras.update(map(str.strip, ours[1].split(",")))
            else:
                others.append(requirement)
        meta["requirements"] = [*others, f"spacy-nlpext[{','.join(sorted(extras))}]>={__version__}"]


def _sources_text(sources: list[dict[str, str]]) -> str:
    """Return each source's credit and card, then the full text of the licences that we have."""
    parts = [SOURCES_HEADING]
    for source in sources:
        place = f", from {source['url']}" if "url" in source else ""
        parts += [f"{source['name']}{place}. Licence: {source['license']}.", source["notice"]]
    mentioned = _bare(" ".join(parts))
    for file in sorted(_LICENSES.glob("*.txt")):
        # MIT-jieba.txt, which names its holder, is wanted where both words are.
        if all(map(mentioned.__contains__, map(_bare, re.split("-(?=[a-z])", file.stem)))):
            parts += [f"# {file.stem}", file.read_text("utf-8")]
    return "\n\n".join(filter(None, map(str.strip, parts))) + "\n"


def _bare(name: str) -> str:
    """Make ``CC BY-SA 4.0`` and ``cc-by-sa-4.0`` equal."""
    return re.sub(r"\W", "", name).lower()


def _hide_paths(config: Any, meta: dict[str, Any]) -> None:
    """Null the absolute paths in ``[paths]``, and cut the others to their last name.

    One that the tokenizer or a component is built with stays, since loading needs it.
    """
    filled = config.interpolate()
    parts = [filled["nlp"], *filled["components"].values()]
    # Our architectures read their paths only in training.
    needed = {
        str(item)
        for part in parts
        for keys, value in walk_dict(part)
        if keys[0] != "model" or not _is_ours(part["model"])
        for item in (value if isinstance(value, (list, tuple)) else [value])
    }

    def hidden(value: Any, is_path: bool) -> Any:
        if isinstance(value, dict):
            return {key: hidden(item, is_path) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [hidden(item, False) for item in value]
        if not isinstance(value, (str, Path)):
            return value
        text = str(value).replace("$$", "$") if "${" in str(value) else str(value)
        is_absolute = os.path.isabs(text) and Path(text).name and (is_path or os.path.exists(text))
        if is_absolute and text not in needed:
            return None if is_path else f".../{Path(value).name}"
        return value

    for settings in (config, meta):
        settings.update({name: hidden(value, name == "paths") for name, value in settings.items()})


def _is_ours(model: Any) -> bool:
    names = [value for keys, value in walk_dict({"": model}) if keys[-1] == "@architectures"]
    return all(name.startswith(("spacy-nlpext.", "spacy.")) for name in names)
