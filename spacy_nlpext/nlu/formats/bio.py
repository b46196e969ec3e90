"""Utterances as tokens with BIO (or BILOU, BIOES) tags: a row for each, or a line per token."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.bio import TAG, read_token_blocks, spans_from_tags
from ...formats.files import name_of, read_lines
from ..data import Entity, TrainingData, Utterance, make_utterance

#: The files of a folder in the layout of Goo et al. (2018): intents, tokens and tags.
PARALLEL_FILES = ("label", "seq.in", "seq.out")


def utterance_from_tags(
    intent: str,
    tokens: Sequence[str],
    tags: Sequence[str],
    path: str | None,
    line: int | None,
    *,
    text: str | None = None,
    domain: str | None = None,
) -> Utterance:
    """Return the utterance that tagged tokens spell."""
    text, spans = spans_from_tags(tokens, tags, path, line, text)
    if not intent.strip():
        raise DataError("the example has no intent", path, line)
    entities = [Entity(*span) for span in spans]
    return make_utterance(text, intent.strip(), entities, domain, path, line)


def read_parallel(folder: Path, encoding: str, data: TrainingData) -> None:
    """Add the utterances of a folder that holds `PARALLEL_FILES`."""
    files = [read_lines(folder / name, encoding) for name in PARALLEL_FILES]
    path = str(folder / "seq.in")
    for line, (intent, tokens, tags) in enumerate(zip_longest(*files, fillvalue=""), 1):
        if (intent + tokens + tags).strip():
            data.utterances.append(
                utterance_from_tags(intent, tokens.split(), tags.split(), path, line)
            )


def read_columns(path: PathLike, encoding: str, data: TrainingData) -> None:
    """Add the utterances of a file with a token on each line and a blank line between them.

    The tag is the last column. The intent is in a comment (``# intent = …``), in the third of
    four columns, or alone on the last line.
    """
    for notes, rows in read_token_blocks(path, encoding):
        data.utterances.append(_utterance_from_rows(rows, notes, name_of(path)))


def _utterance_from_rows(
    rows: list[tuple[int, list[str]]], notes: dict[str, str], path: str
) -> Utterance:
    first_line, first = rows[0]
    numbered = len(first) > 2 and first[0].isdigit()
    intent = notes.get("intent")
    if intent is None and len(rows[-1][1]) == 1:
        intent = rows.pop()[1][0]
    elif intent is None and numbered and len(first) == 4:
        intent = first[2]
    for line, fields in rows:
        if len(fields) < 2 + numbered or not TAG.fullmatch(fields[-1]):
            cause = f"expected a token and then its tag (O, B-name or I-name), got {fields}"
            raise DataError(cause, path, line)
    if intent is None:
        raise DataError("put the line '# intent = NAME' above these tokens", path, first_line)
    tokens, tags = [fields[numbered] for _, fields in rows], [fields[-1] for _, fields in rows]
    return utterance_from_tags(
        intent, tokens, tags, path, first_line, text=notes.get("text"), domain=notes.get("domain")
    )
