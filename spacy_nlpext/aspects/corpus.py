"""Aspect terms with their polarity, from SemEval's XML (as MAMS has it) or from JSON Lines.

A polarity is a link from an aspect to itself.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any
from unicodedata import normalize
from xml.parsers import expat

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.files import list_files, name_of, read_text, suffix_of
from ..formats.rows import TableRow, is_rejected, plain_keys, read_rows
from ..formats.texts import JSON_LINES
from ..relations.jsonl import checked_offsets, sample_of
from ..relations.samples import Link, Mention, Sample
from .variants import variants

_POLARITY_KEYS = ("polarity", "sentiment", "label")


def read_aspects(path: PathLike, encoding: str = "utf-8") -> Iterator[Sample]:
    """Yield the samples of a file, or of a folder's files."""
    has_aspects = False
    for file in list_files(path, (".xml", ".jsonl", ".ndjson")):
        read = _read_json if suffix_of(file) in JSON_LINES else _read_xml
        for sample in checked_offsets(read(file, encoding)):
            has_aspects |= bool(sample.spans)
            yield _with_self_links(sample)
    if not has_aspects:
        raise DataError("the file holds no aspect terms", name_of(path))


def read_with_variants(path: PathLike, encoding: str = "utf-8") -> list[Sample]:
    """Return a file's samples and their variants, to train on."""
    samples = list(read_aspects(path, encoding))
    return [*samples, *variants(samples)]


def _with_self_links(sample: Sample) -> Sample:
    """Turn each span's label into a link, since the pipe would read a label as input."""
    linked = {link.head: link.label for link in sample.links if link.head == link.child}
    links = []
    for i, (start, end, label) in enumerate(sample.spans):
        if not (polarity := linked.get(i) or label):
            raise sample.error(f"the aspect {sample.text[start:end]!r:.60} has no polarity")
        links.append(Link(i, i, normalize("NFKC", polarity).strip(" .").lower()))
    return replace(sample, spans=[span._replace(label="") for span in sample.spans], links=links)


def _read_json(path: PathLike, encoding: str) -> Iterator[Sample]:
    """Read objects with ``spans`` or ``aspects``, or runs of them with one ``aspect`` each."""
    rows = (
        row._replace(values=plain_keys(row.values))
        for row in read_rows(path, {}, encoding=encoding)
    )
    accepted = (row for row in rows if not is_rejected(row.values))
    for _, run in groupby(
        accepted, lambda row: row.values.get("text") if _is_flat(row) else object()
    ):
        first, *others = run
        if _is_flat(first):
            entries: Any = [_located(row.values | {"text": None}, row) for row in (first, *others)]
        elif isinstance(entries := first.values.get("aspects", first.values.get("spans")), list):
            entries = [
                _located(plain_keys(e), first) if isinstance(e, dict) else e for e in entries
            ]
        yield sample_of(first.values | {"spans": entries}, first.path, first.line, _POLARITY_KEYS)


def _is_flat(row: TableRow) -> bool:
    return bool(row.values.keys() & {"aspect", "term"})


def _located(entry: dict[str, Any], row: TableRow) -> dict[str, Any]:
    """Give an aspect that has only its words their offsets."""
    term = str(entry.get("term") or entry.get("aspect") or entry.get("text") or "").strip()
    if not term or "start" in entry:
        return entry
    text = str(row.values.get("text", ""))
    # Not \b, since Chinese has no spaces to end a word.
    found = list(re.finditer(rf"(?<![a-z]){re.escape(term)}(?![a-z])", text, re.I))
    if len(found) != 1:
        raise row.error(f'the text has {term!r:.60} {len(found)} times: give its "start" and "end"')
    return entry | {"start": found[0].start(), "end": found[0].end(), "text": None}


def _read_xml(path: PathLike, encoding: str) -> list[Sample]:
    """Read each ``sentence``: its ``text``, and its ``aspectTerm`` or ``Opinion`` elements."""
    parser, name = expat.ParserCreate("utf-8"), name_of(path)
    samples: list[Sample] = []
    text: list[str] = []
    terms: list[tuple[dict[str, str], int]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.lower() == "text":
            parser.CharacterDataHandler = text.append
        elif tag.lower() in ("aspectterm", "opinion"):
            terms.append(({k.lower(): v for k, v in attributes.items()}, parser.CurrentLineNumber))

    def end(tag: str) -> None:
        parser.CharacterDataHandler = None
        if tag.lower() == "sentence":
            whole = "".join(text)
            # An opinion whose target is NULL is about the sentence as a whole.
            spans = [_term(whole, f, name, line) for f, line in terms if f.get("target") != "NULL"]
            samples.append(Sample(whole, spans, [], None, [0], name, parser.CurrentLineNumber))
            text.clear()
            terms.clear()

    def refuse(*_: object) -> None:
        raise DataError("XML that declares entities is not read", name, parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse
    source = read_text(path, encoding)
    body = source.lstrip()
    try:
        # The declaration must come first, so what stood before it goes after it.
        parser.Parse(body.replace(">", ">" + source[: -len(body)], 1), True)
    except expat.ExpatError as error:
        cause = f"not XML ({expat.ErrorString(error.code)}); JSON Lines needs the ending .jsonl"
        raise DataError(cause, name, error.lineno) from None
    return samples


def _term(text: str, fields: dict[str, str], path: str, line: int) -> Mention:
    """Return an aspect. If its offsets do not spell its term, the text must have that just once."""
    term = fields.get("term", fields.get("target", "")).strip()
    try:
        start, end, polarity = int(fields["from"]), int(fields["to"]), fields["polarity"].strip()
    except (KeyError, ValueError):
        raise DataError(
            "an aspect needs a polarity, and numbers in from and to", path, line
        ) from None
    if term and text[start:end].split() != term.split():
        if text.count(term) != 1:
            cause = f"characters {start}-{end} are {text[start:end]!r:.60}, not {term!r:.60}"
            raise DataError(cause, path, line)
        start = text.index(term)
        end = start + len(term)
    return Mention(start, end, polarity)
