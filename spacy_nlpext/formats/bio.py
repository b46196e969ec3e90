"""Tokens with a tag each (BIO, IOB1, BIOES, BILOU or BMES), and files with a token on each line.

Tokens are joined with single spaces, and with none beside a Chinese or Japanese character.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import read_lines

TAG = regex.compile(r"[Oo]|[BIESLUMbieslum][-_].+")
#: The keys of a JSON object that may hold its tags.
TAG_KEYS = ("tags", "bio", "labels", "slot_labels", "ner_tags")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff20]")
_COMMENT = regex.compile(r"#\s*(\w[\w-]*)\s*[=:]\s*(.*)")


class Block(NamedTuple):
    """The lines between two blank ones."""

    #: The ``# name = value`` comments above the tokens, by lower-case name.
    notes: dict[str, str]
    #: Each line's number and fields.
    rows: list[tuple[int, list[str]]]


def are_tags(field: str) -> bool:
    """Say whether a field holds tags and nothing else."""
    return bool(field.strip()) and all(map(TAG.fullmatch, field.split()))


def spans_from_tags(
    tokens: Sequence[str],
    tags: Sequence[str],
    path: str | None,
    line: int | None,
    text: str | None = None,
) -> tuple[str, list[tuple[int, int, str]]]:
    """Return the text, and each span's start, end (in characters) and label.

    Tags are read as conlleval does: an ``I-`` after another label starts a span. A given `text`
    is used if the tokens spell it.
    """
    if len(tokens) != len(tags):
        raise DataError(f"{len(tokens)} tokens have {len(tags)} tags", path, line)
    if not all(tokens):
        raise DataError("a token is empty", path, line)
    text, starts = _place(tokens, text)
    spans: list[tuple[int, int, str]] = []
    open_label = None
    for token, tag, start in zip(tokens, tags, starts, strict=True):
        if not TAG.fullmatch(tag):
            raise DataError(f"{tag!r} is not O, B-name or I-name", path, line)
        position, label = tag[0].upper(), tag[2:]
        if position in "IMEL" and label == open_label:
            spans[-1] = (spans[-1][0], start + len(token), label)
        elif position != "O":
            spans.append((start, start + len(token), label))
        open_label = label if position in "BIM" else None
    return text, spans


def _place(tokens: Sequence[str], text: str | None) -> tuple[str, list[int]]:
    """Return the text and where each token starts."""
    if text is None or "".join(text.split()) != "".join("".join(tokens).split()):
        text = "".join(
            token if not before or _UNSPACED.search(before[-1] + token[0]) else f" {token}"
            for before, token in zip(["", *tokens], tokens, strict=False)
        )
    starts, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0:
            return _place(tokens, None)
        starts.append(start)
        end = start + len(token)
    return text, starts


def split_fields(line: str) -> list[str]:
    """Split a line at its tabs or, if it has none, at its spaces. Empty fields are left out."""
    return list(filter(None, map(str.strip, line.split("\t" if "\t" in line else None))))


def read_token_blocks(
    path: PathLike, encoding: str, split: Callable[[str], list[str]] = split_fields
) -> Iterator[Block]:
    """Yield the blocks that have tokens. A line that `split` finds no field in is blank."""
    stripped = enumerate(map(str.strip, read_lines(path, encoding)), 1)
    lines = ((number, text, split(text)) for number, text in stripped)
    for is_filled, group in groupby(lines, lambda line: any(line[2])):
        block = Block({}, [])
        for number, text, fields in group if is_filled else ():
            if block.rows or not _is_comment(text, fields):
                if fields[0] != "-DOCSTART-":
                    block.rows.append((number, fields))
            elif comment := _COMMENT.fullmatch(text):
                block.notes[comment[1].lower()] = comment[2]
        if block.rows:
            yield block


def _is_comment(text: str, fields: list[str]) -> bool:
    """Tell a comment from a token that starts with ``#``."""
    if not text.startswith("#"):
        return False
    if "\t" in text and not text.startswith("# "):
        return bool(_COMMENT.fullmatch(text)) and not any(map(are_tags, fields[1:]))
    return bool(_COMMENT.fullmatch(text)) or not are_tags(fields[-1])
