"""Mentions and their entities in CoNLL-U: the ``Entity=`` brackets of CorefUD and GUM.

``(3-person-…`` opens a mention of entity 3 and ``3)`` closes it. A ``# global.Entity`` comment
names the fields that follow the entity's ID.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ..core.errors import DataError, NlpextWarning
from ..core.paths import PathLike
from .conllu import Sentence, Word, read_documents
from .files import name_of

_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
#: The ID of one part of a discontinuous mention: ``e5[1/2]``.
_PART = re.compile(r"(.+)\[(\d+)/\d+\]")


class EntityMention(NamedTuple):
    """A mention, in words from the document's start. One with gaps includes them."""

    start: int
    end: int
    entity: str
    #: The fields after the ID, by lower-case name, with percent escapes undone.
    fields: dict[str, str]


class EntityDocument(NamedTuple):
    """A document's words and its mentions, sorted by start and end."""

    words: list[Word]
    spaces: list[bool]
    #: The first word of each sentence.
    sentences: list[int]
    mentions: list[EntityMention]
    path: str


def read_entity_documents(path: PathLike, encoding: str = "utf-8") -> Iterator[EntityDocument]:
    """Yield the documents of a file or folder. A mention of empty nodes alone is left out."""
    names: list[str] = []
    n_mentions = n_empty = 0
    for sentences in read_documents(path, encoding):
        if declared := sentences[0].comments.get("global.Entity"):
            names = declared.lower().split("-")[1:]
        document = EntityDocument([], [], [], [], sentences[0].path)
        for sentence in sentences:
            found = _mentions(sentence, len(document.words), names)
            document.mentions.extend(mention for mention in found if mention.start < mention.end)
            n_mentions += len(found)
            n_empty += sum(mention.start == mention.end for mention in found)
            document.sentences.append(len(document.words))
            document.words.extend(sentence.words)
            document.spaces.extend(sentence.spaces())
        document.mentions.sort(key=lambda mention: mention[:2])
        yield document
    if not n_mentions:
        raise DataError("no word has Entity= in its last column", name_of(path))
    if n_empty:
        cause = f"{name_of(path)}: {n_empty} mentions have no word, and are left out"
        warnings.warn(cause, NlpextWarning, stacklevel=2)


def _mentions(sentence: Sentence, offset: int, names: list[str]) -> list[EntityMention]:
    opened: dict[str, list[tuple[int, dict[str, str], Word]]] = defaultdict(list)
    mentions: list[EntityMention] = []
    first_parts: dict[str, int] = {}
    for word in sorted(sentence.words + sentence.empty_nodes, key=lambda word: word.line):
        number, is_empty, _ = word.id.partition(".")
        end = offset + int(number)
        brackets = word.note("Entity") or ""
        if _BRACKET.sub("", brackets):
            raise sentence.error(f"Entity={brackets[:60]} is not in bracket notation", word)
        for opening, closes, closing in _BRACKET.findall(brackets):
            entity, *values = (opening or closing).split("-")
            if opening:
                fields = dict(zip(names, map(unquote, values), strict=False))
                opened[entity].append((end - (not is_empty), fields, word))
                if not closes:
                    continue
            if not opened[entity]:
                raise sentence.error(f"entity {entity} is closed, but was not opened", word)
            start, fields, _ = opened[entity].pop()
            part = _PART.fullmatch(entity)
            if part and part[2] != "1" and (first := first_parts.get(part[1])) is not None:
                mentions[first] = mentions[first]._replace(end=end)
                continue
            if part:
                first_parts[part[1]] = len(mentions)
            mentions.append(EntityMention(start, end, part[1] if part else entity, fields))
    for entity, unclosed in opened.items():
        if unclosed:
            raise sentence.error(f"entity {entity} is not closed in its sentence", unclosed[0][2])
    return mentions
