"""Labelled spans and pairs of them, as every reader gives them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ..core.errors import DataError
from ..core.unicode import without_surrogates

#: The label of a span that is only the end of a link, and so stays out of the span group.
ENDPOINT = "\0endpoint"
#: The layer of links that ``doc._.relations`` shows.
MAIN = "relations"


class Mention(NamedTuple):
    """A span of characters."""

    start: int
    end: int
    label: str = ""


class Link(NamedTuple):
    """Two spans, by their indices. The label None says that they have no relation."""

    head: int
    child: int
    label: str | None
    layer: str = MAIN


@dataclass(frozen=True)
class Sample:
    """A text with its spans and their links. Making one checks its offsets."""

    text: str
    spans: Sequence[Mention]
    links: Sequence[Link]
    #: The first character of each gold token, and the one after its last.
    words: Sequence[tuple[int, int]] | None = None
    #: The first character of each sentence.
    sentences: Sequence[int] | None = None
    path: str | None = None
    line: int | None = None

    def __post_init__(self) -> None:
        self._replace_surrogates()
        for start, end, _ in self.spans:
            if not 0 <= start < end <= len(self.text):
                raise self.error(f"the span {start}-{end} is not within 0-{len(self.text)}")
            if self.text[start:end].isspace():
                raise self.error(f"the span {start}-{end} holds only whitespace")
        for link in self.links:
            for index in link[:2]:
                if index not in range(len(self.spans)):
                    raise self.error(f"a relation names span {index}, of {len(self.spans)} spans")
        if not all(0 <= start <= len(self.text) for start in self.sentences or ()):
            raise self.error("a sentence starts outside the text")

    @classmethod
    def from_words(
        cls,
        words: Sequence[str],
        spans: Iterable[Mention],
        links: Sequence[Link],
        spaces: Sequence[bool] | None = None,
        sentences: Iterable[int] | None = None,
        path: str | None = None,
        line: int | None = None,
    ) -> Self:
        """Make a sample from tokens, with spans and sentence starts that count tokens."""
        parts, bounds, at = [], [], 0
        for index, word in enumerate(words):
            if not word:
                raise DataError(f"word {index} is empty", path, line)
            spaced = index + 1 < len(words) and (spaces is None or spaces[index])
            parts.append(word + " " if spaced else word)
            bounds.append((at, at + len(word)))
            at += len(parts[-1])

        def characters(start: int, end: int) -> tuple[int, int]:
            if not 0 <= start < end <= len(words):
                cause = f"words {start}-{end} are not within 0-{len(words)}"
                raise DataError(cause, path, line)
            return bounds[start][0], bounds[end - 1][1]

        mentions = [Mention(*characters(start, end), label) for start, end, label in spans]
        starts = None if sentences is None else [characters(i, i + 1)[0] for i in sentences]
        return cls("".join(parts), mentions, links, bounds, starts, path, line)

    def error(self, cause: str) -> DataError:
        """Return an error that names where this sample was read."""
        return DataError(cause, self.path, self.line)

    def _replace_surrogates(self) -> None:
        """JSON can spell half of an emoji, which spaCy refuses in a text and in a label."""
        object.__setattr__(self, "text", without_surrogates(self.text))
        for name in ("spans", "links"):
            items = getattr(self, name)
            if not all(item.label.isascii() for item in items if item.label):
                mended = [i._replace(label=i.label and without_surrogates(i.label)) for i in items]
                object.__setattr__(self, name, mended)
