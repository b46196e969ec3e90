"""Aspect terms with their polarity, from SemEval's XML (as MAMS has it) or from JSON Lines.

A polarity is a link from an aspect to itself.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from unicodedata import normalize
from xml.parsers import expat

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.exports import Annotated, read_annotated
from ..formats.files import list_files, name_of, read_text, suffix_of
from ..formats.spans import Record, Span, checked_offsets, record_of
from ..formats.texts import JSON_LINES
from ..relations.jsonl import sample_from
from ..relations.samples import Link, Sample
from .variants import variants

_POLARITY_KEYS = ("polarity", "sentiment")


def read_aspects(path: PathLike, encoding: str = "utf-8") -> Iterator[Sample]:
    """Yield the samples of a file, or of a folder's files."""
    has_aspects = False
    for file in list_files(path, (".xml", ".jsonl", ".ndjson")):
        read = _read_json if suffix_of(file) in JSON_LINES else _read_xml
        for record in checked_offsets(read(file, encoding)):
            sample = sample_from(record, _POLARITY_KEYS)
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


def _read_json(path: PathLike, encoding: str) -> Iterator[Record]:
    """Read objects with ``spans`` or ``aspects``, or runs of them with one ``aspect`` each."""
    examples = read_annotated(path, encoding)
    for _, run in groupby(examples, lambda e: e.fields.get("text") if _is_flat(e) else object()):
        first, *others = run
        fields = first.fields
        if _is_flat(first):
            fields = fields | {"aspects": [e.fields | {"text": None} for e in (first, *others)]}
        yield record_of(fields, first.path, first.line, ["aspects", "spans"])


def _is_flat(example: Annotated) -> bool:
    return bool(example.fields.keys() & {"aspect", "term"})


def _read_xml(path: PathLike, encoding: str) -> list[Record]:
    """Read each ``sentence``: its ``text``, and its ``aspectTerm`` or ``Opinion`` elements."""
    parser, name = expat.ParserCreate("utf-8"), name_of(path)
    records: list[Record] = []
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
            line = parser.CurrentLineNumber
            records.append(Record(whole, spans, {"sentences": [0]}, "aspects", None, name, line))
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
    return records


def _term(text: str, fields: dict[str, str], path: str, line: int) -> Span:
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
    return Span(start, end, polarity, {})
