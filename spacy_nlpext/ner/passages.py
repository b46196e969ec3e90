"""A text with its entities, and cutting and joining such texts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..core.errors import DataError
from ..formats.files import naming
from ..formats.spans import make_span
from ..text.sentences import sentence_starts

#: An entity's first character, the one after its last, and its label.
Entity = tuple[int, int, str]


class Passage(NamedTuple):
    """A labelled text. Its entities are sorted, and may overlap."""

    text: str
    entities: list[Entity]
    path: str | None = None
    line: int | None = None

    def error(self, cause: str) -> DataError:
        """Return an error that names where the text came from."""
        return DataError(cause, self.path, self.line)


def make_passage(
    text: str, entities: Iterable[Entity], path: str | None, line: int | None
) -> Passage:
    """Check a text's entities, trim the space around them, and sort them."""
    with naming(path or "", line):
        trimmed = {make_span(text, *entity)[:3] for entity in entities}
    return Passage(text, sorted(trimmed), path, line)


def cut(passage: Passage, size: int) -> Iterator[Passage]:
    """Yield parts of about `size` characters that end between sentences, or else between words.

    No entity is cut.
    """
    text, entities = passage.text, passage.entities
    if len(text) <= size:
        yield passage
        return
    inside = {place for start, end, _ in entities for place in range(start + 1, end)}
    sentences = [place for place in sentence_starts(text) if place not in inside]
    start = 0
    while start < len(text):
        end = sentences[bisect_right(sentences, start + size) - 1]
        if start + size >= len(text):
            end = len(text)
        elif end <= start:
            end = text.rfind(" ", start, start + size) + 1 or start + size
            while end in inside:
                end += 1
        own = entities[bisect_left(entities, (start,)) : bisect_left(entities, (end,))]
        yield passage._replace(text=text[start:end], entities=shifted(own, -start))
        start = end


def shifted(entities: Iterable[Entity], distance: int) -> list[Entity]:
    """Return the entities, moved by so many characters."""
    return [(start + distance, end + distance, label) for start, end, label in entities]
