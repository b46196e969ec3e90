"""Utterances a row each: ``intent, tokens, tags`` as SNIPS has them, or columns under a header."""

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.bio import TAG_KEYS, are_tags
from ...formats.files import name_of, parse_json, read_lines
from ...formats.tables import find_header, read_table
from ..data import TrainingData, Utterance
from .bio import read_columns, utterance_from_tags
from .records import INTENT_KEYS, TEXT_KEYS, utterance_from_dict

_TEXT_COLUMNS = (*TEXT_KEYS, "tokens", "words")
_TAG_COLUMNS = ("tags", "slots", "bio")


def read_rows(path: PathLike, encoding: str, data: TrainingData) -> None:
    """Add a file's utterances to `data`. One with a token on each line is read as such."""
    name = name_of(path)
    if header := find_header(path, [_TEXT_COLUMNS, INTENT_KEYS], encoding):
        rows = read_table(path, header, encoding)
        data.utterances += [_utterance(row, name, line) for line, row in rows]
        return
    lines = [(n, text) for n, text in enumerate(read_lines(path, encoding), 1) if text.strip()]
    cells = [text.strip().split("\t") for _, text in lines]
    if any(len(row) == 3 and " " in row[2].strip() and are_tags(row[2]) for row in cells):
        for (line, _), row in zip(lines, cells, strict=True):
            if len(row) != 3:
                raise DataError("expected an intent, tokens and tags, between tabs", name, line)
            tokens, tags = row[1].split(), row[2].split()
            data.utterances.append(utterance_from_tags(row[0], tokens, tags, name, line))
    elif any(are_tags(text.split()[-1]) for _, text in lines):
        read_columns(path, encoding, data)
    elif lines:
        raise DataError("the first row must name the columns, such as 'text' and 'intent'", name)


def _utterance(row: dict[str, str], path: str, line: int) -> Utterance:
    text = next(row[key] for key in _TEXT_COLUMNS if key in row)
    column = next(key for key in INTENT_KEYS if key in row)
    if not (intent := row[column]):
        raise DataError("the example has no intent", path, line)
    tags = next((row[key] for key in _TAG_COLUMNS if row.get(key)), "")
    if tags and not tags.startswith("["):
        domain = row.get("domain") or None
        return utterance_from_tags(intent, text.split(), tags.split(), path, line, domain=domain)
    listed = row.get("entities") or tags
    entities = parse_json(listed, path, line) if listed else None
    record = {"text": text, column: intent, "domain": row.get("domain"), "entities": entities}
    return utterance_from_dict({key: row.get(key) for key in TAG_KEYS} | record, path, line)
