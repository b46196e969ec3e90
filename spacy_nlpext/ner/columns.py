"""Files with a token and its tag on each line: CoNLL-2003, WNUT, Universal NER and their kin."""

import csv
from collections.abc import Iterator
from itertools import islice

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.bio import TAG, Block, read_token_blocks, spans_from_tags, split_fields
from ..formats.files import name_of, read_lines, suffix_of
from ..formats.tables import Header, find_header
from .passages import Passage, make_passage

_TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "text")
_TAG_NAMES = (
    "ner",
    "ner_tag",
    "ner_tags",
    "entity",
    "bio",
    "iob",
    "tag",
    "tags",
    "label",
    "labels",
)


def read_columns(path: PathLike, encoding: str = "utf-8") -> Iterator[Passage]:
    """Yield each sentence. A header row may name the columns; otherwise their content does."""
    if header := find_header(path, [_TOKEN_NAMES, _TAG_NAMES], encoding):
        blocks = _named_blocks(path, header, encoding)
        columns = 0, 1
    else:
        split = _csv_fields if suffix_of(path) == ".csv" else split_fields
        blocks = list(read_token_blocks(path, encoding, split))
        columns = _find_columns([fields for block in blocks for _, fields in block.rows])
    name, (token, tag) = name_of(path), columns
    given = [fields[tag] for block in blocks for _, fields in block.rows if len(fields) > tag]
    # Stanford's files have bare labels, where a run of one label is one entity.
    is_bare = "O" in given and not any(TAG.fullmatch(text) and len(text) > 1 for text in given)
    for notes, rows in blocks:
        tags = []
        for line, fields in rows:
            has_both = len(fields) > max(token + 1, tag) and fields[token] and fields[tag]
            if not has_both or not (is_bare or TAG.fullmatch(fields[tag])):
                cause = f"expected a token and its tag (O, B-name or I-name), got {fields}"
                raise DataError(cause[:300], name, line)
            tags.append(fields[tag] if TAG.fullmatch(fields[tag]) else f"I-{fields[tag]}")
        tokens, line = [fields[token] for _, fields in rows], rows[0][0]
        yield make_passage(
            *spans_from_tags(tokens, tags, name, line, notes.get("text")), name, line
        )


def _find_columns(rows: list[list[str]]) -> tuple[int, int]:
    """Return where the token and the tag are.

    After a column of numbers, the first column of tags counts: later ones hold nested entities.
    Otherwise the last does: earlier ones hold chunks.
    """
    is_numbered = 2 * sum(len(row) > 2 and row[0].isdigit() for row in rows) > len(rows)
    if not is_numbered:
        return 0, -1
    places = range(2, max(map(len, rows)))
    counts = [sum(len(row) > i and bool(TAG.fullmatch(row[i])) for row in rows) for i in places]
    return 1, next(i for i, count in zip(places, counts, strict=True) if 2 * count >= max(counts))


def _csv_fields(line: str, separator: str | None = None) -> list[str]:
    # With tabs, a quotation mark is a token, unless the last cell shows that all are quoted.
    if separator == "\t" and not line.rstrip().endswith('"'):
        return [field.strip() for field in line.split("\t")]
    if separator is None:  # whichever comes before the tag
        separator = max(",;", key=(line.rstrip(",;") or line).rfind)
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _named_blocks(path: PathLike, header: Header, encoding: str) -> list[Block]:
    """Return rows of a token and a tag. A blank row or a new sentence ID starts a sentence."""
    names = header.names
    wanted = [
        next(names.index(name) for name in choices if name in names)
        for choices in (_TOKEN_NAMES, _TAG_NAMES)
    ]
    ids = [i for i, name in enumerate(names) if name.startswith(("sent", "doc"))]
    blocks, last_ids = [Block({}, [])], [""] * len(ids)
    for line, text in islice(enumerate(read_lines(path, encoding), 1), header.line, None):
        cells = _csv_fields(text, header.separator)
        if any(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells and the header {len(names)}"
            raise DataError(cause, name_of(path), line)
        cells += [""] * len(names)
        own_ids = [cells[i] or last for i, last in zip(ids, last_ids, strict=True)]
        if not any(cells) or own_ids != last_ids:
            blocks.append(Block({}, []))
        if any(cells) and [cell.lower() for cell in cells[: len(names)]] != names:
            blocks[-1].rows.append((line, [cells[i] for i in wanted]))
        last_ids = own_ids
    return [block for block in blocks if block.rows]
