"""The linker's files: a table of entities, and texts whose names are linked."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import DataError
from ...core.paths import PathLike
from ...core.unicode import without_surrogates
from ...formats import conllu
from ...formats.corefud import EntityDocument, EntityMention, read_entity_documents
from ...formats.files import list_files, name_of, read_text, suffix_of
from ...formats.records import read_records
from ...formats.rows import TABLE_SUFFIXES, TableRow, read_rows
from ...formats.spans import checked_offsets
from ...formats.texts import JSON_LINES
from ...relations.jsonl import sample_from
from ...relations.samples import Mention, Sample
from .names import key_of, without_qualifier

#: spaCy's ID for a name that is not in the knowledge base.
NIL = "NIL"
_COLUMNS = {
    "name": ("title", "label", "entity name", "名称"),
    "id": ("kb_id", "qid", "entity_id", "entity id", "entity", "identifier", "uri"),
    "aliases": ("alias", "synonym", "aka", "other name", "别名"),
    "description": ("desc", "definition", "summary", "abstract", "描述"),
    "type": ("category", "kind", "类型"),
    "count": ("frequency", "freq", "popularity"),
}
_SPAN_LISTS = ("links", "spans")
_ID_KEYS = ("kb_id", "entity_id", "qid", "entity", "link", "id")
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
#: In JSON, a key of spans or of their offsets, or a span as a list.
_SPAN = re.compile(
    r'(?i)(?<!\\)"\s*(?:spans|start(?:_offset|_char)?)\s*"\s*:|\[\s*\d+\s*,\s*\d+\s*,\s*"'
)
_OPTIONAL = _COLUMNS.keys() - {"name"}


@dataclass
class Entity:
    """One entry of a knowledge base."""

    id: str
    name: str
    aliases: list[str] = field(default_factory=list)
    description: str = ""
    type: str = ""
    #: How common it is beside other entities of the same name.
    count: float = 1.0


def read_sources(
    data: PathLike, kb: PathLike | None = None, encoding: str = "utf-8"
) -> tuple[list[Entity], list[Sample]]:
    """Return the entities and the linked texts in `data`, with the entities of the table `kb`."""
    files = list_files(data, (*TABLE_SUFFIXES, *conllu.SUFFIXES))
    texts = [file for file in files if _holds_texts(file, encoding)]
    tables = [file for file in files if file not in texts] + ([] if kb is None else [Path(kb)])
    entities = read_entities(tables, encoding)
    samples = [sample for file in texts for sample in read_linked(file, encoding)]
    if not entities and all(span.label == NIL for sample in samples for span in sample.spans):
        raise DataError("there is no entity: no row of a table, and no linked name", name_of(data))
    return entities, samples


def read_entities(paths: list[Path], encoding: str = "utf-8") -> list[Entity]:
    """Read tables of entities. Further rows with the same ID add names and description."""
    entities: dict[str, Entity] = {}
    for path in paths:
        for row in read_rows(path, _COLUMNS, optional=_OPTIONAL, encoding=encoding):
            entity = _entity(row)
            if (first := entities.setdefault(entity.id, entity)) is entity:
                continue
            differs = (first.description, first.type) != (entity.description, entity.type)
            if differs and (entity.description or entity.type) and "id" not in row.values:
                raise row.error(f"two entities are named {entity.name!r}: give each an id")
            if entity.description not in first.description:
                first.description = f"{first.description} {entity.description}".strip()
            first.aliases += [entity.name, *entity.aliases]
            first.type, first.count = first.type or entity.type, max(first.count, entity.count)
    return list(entities.values())


def read_linked(path: PathLike, encoding: str = "utf-8") -> Iterator[Sample]:
    """Yield texts in which each name is a span, labelled with its entity's ID or `NIL`."""
    for file in list_files(path, (".jsonl", ".ndjson", *conllu.SUFFIXES)):
        if suffix_of(file) in conllu.SUFFIXES:
            yield from map(_sample, read_entity_documents(file, encoding))
        elif suffix_of(file) in JSON_LINES:
            yield from _json_samples(file, encoding)
        else:
            raise DataError("linked texts must be in a .jsonl or .conllu file", name_of(file))


def _json_samples(path: Path, encoding: str) -> Iterator[Sample]:
    """Read the shared format. Where spans have a key for IDs, their labels are types."""
    records = list(checked_offsets(read_records(path, encoding, keys=_SPAN_LISTS)))
    spans = [span.fields for record in records for span in record.spans]
    # A whole number under "id" only numbers the spans.
    used = {k for span in spans for k in span if k != "id" or type(span[k]) is str}
    key = next(filter(used.__contains__, _ID_KEYS), None)
    for record in records:
        ids = [span.fields.get(key) if key else span.label for span in record.spans]
        named = [
            span._replace(fields={"kb_id": NIL if own in (None, "") else own})
            for span, own in zip(record.spans, ids, strict=True)
        ]
        fields = {**record.fields, "relations": []}
        yield sample_from(record._replace(spans=named, fields=fields), ["kb_id"])


def _holds_texts(path: Path, encoding: str) -> bool:
    if suffix_of(path) in JSON_LINES:
        return bool(_SPAN.search(read_text(path, encoding)))
    return suffix_of(path) in conllu.SUFFIXES


def _entity(row: TableRow) -> Entity:
    cells = {
        name: row.text(name)
        for name in ("id", "description", "type", "count")
        if row.values.get(name) is not None
    }
    name, aliases = row.text("name"), row.values.get("aliases") or []
    if not isinstance(aliases, list):
        aliases = _aliases(row.text("aliases"), name)
    if not all(isinstance(alias, str) for alias in aliases):
        raise row.error("each alias must be text")
    if not key_of(name):
        raise row.error(f"the name {name!r} is only punctuation")
    cells["id"] = without_surrogates(cells.get("id", name))
    if cells["id"] == NIL:
        raise row.error(f"{NIL} cannot be an id: spaCy gives it to names that have no link")
    try:
        count = float(cells.pop("count", 1))
    except ValueError:
        count = math.nan
    if not 0 <= count < 1e30:
        raise row.error(f"the count must be a plain number, 0 or more, not {row.text('count')!r}")
    return Entity(
        name=name, aliases=[a.strip() for a in aliases if key_of(a)], count=count, **cells
    )


def _aliases(cell: str, name: str) -> list[str]:
    """Split a cell of names, which may be a list as JSON or pandas writes one."""
    if cell.startswith("[") and cell.endswith("]") and (quoted := _QUOTED.findall(cell)):
        return [alias for _, alias in quoted]
    if len(aliases := re.split(r"[|;；、\n]", cell)) > 1:
        return aliases
    parts = re.split("[,，]", cell)
    # "Paris, Texas" and "Curie, Marie" are one name each.
    is_one = key_of(without_qualifier(name)) in (key_of(parts[0]), key_of("".join(parts[::-1])))
    return [cell] if is_one else parts


def _sample(document: EntityDocument) -> Sample:
    spans = {
        mention[:2]: Mention(mention.start, mention.end, mention.fields.get("identity") or NIL)
        for mention in document.mentions
        if _is_name(mention, document)
    }
    words = [word.form for word in document.words]
    return Sample.from_words(
        words, list(spans.values()), [], document.spaces, document.sentences, document.path,
        document.words[0].line,
    )  # fmt: skip


def _is_name(mention: EntityMention, document: EntityDocument) -> bool:
    """Say whether a mention's head is a proper noun. GUM links pronouns too, by coreference."""
    words = document.words[mention.start : mention.end]
    inside = range(int(words[0].id), int(words[-1].id) + 1)
    head = next((word for word in words if word.head not in inside), words[0])
    return head.upos in ("PROPN", None)
