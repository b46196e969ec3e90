"""What a responder stores, is asked and gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ..core.errors import DataError, LimitError
from .generator.model import Attention

MAX_CHARACTERS = 1_000_000
_TURNS_READ = 2


@dataclass(frozen=True)
class Entry:
    """A question with its answer, or a passage, which has no question."""

    question: str | None
    answer: str
    #: Names the entry in responses and for removal. With none, it is given a number.
    id: str | None = None
    #: JSON values that come back with the answer.
    meta: dict[str, Any] = field(default_factory=dict)
    #: The turns before the question, oldest first.
    history: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, text in (("question", self.question), ("answer", self.answer)):
            is_text = isinstance(text, str) and text.strip()
            if not is_text and not (name == "question" and text is None):
                raise DataError(f"an entry's {name} must be text that is not blank, got {text!r}")

    @property
    def key(self) -> str:
        """The text that questions are compared with."""
        return self.answer if self.question is None else self.question


EntryLike: TypeAlias = Entry | tuple[str, str] | Mapping[str, Any]


def as_entries(items: Iterable[EntryLike]) -> list[Entry]:
    """Accept (question, answer) pairs, and dicts of an entry's fields, beside entries."""
    entries = []
    for item in items:
        if isinstance(item, str):
            raise TypeError("expected entries or (question, answer) pairs, got a string")
        if isinstance(item, Mapping):
            entries.append(Entry(**item))
        else:
            entries.append(item if isinstance(item, Entry) else Entry(*item))
    return entries


@dataclass(frozen=True)
class Question:
    """A text to respond to, with the turns before it and the choices to rank, if any."""

    text: str
    history: Sequence[str] = ()
    choices: Sequence[str] = ()
    #: For a reader: the text to find the answer in, instead of the stored passages.
    passage: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.history, str) or isinstance(self.choices, str):
            raise TypeError("history and choices are lists of strings, not one string")
        if not isinstance(self.passage, str | None):
            raise TypeError(f"a passage is one string, got {type(self.passage).__name__}")
        size = len(self.text) + sum(map(len, self.choices)) + len(self.passage or "")
        if size > MAX_CHARACTERS:
            raise LimitError(f"a question may have {MAX_CHARACTERS:,} characters, got {size:,}")


class Response(NamedTuple):
    """`text` is None when the responder does not know; `ranking` is there even then."""

    text: str | None
    #: Best first, each with ``text``, ``score``, ``source``, ``id`` and ``meta``; and if it
    #: was read, ``passage``, ``start`` and ``end``.
    ranking: list[dict[str, Any]]
    #: For a generated text, if it was asked for.
    attention: Attention | None = None
    #: With no `text`: up to three stored questions that may be the one meant, likeliest first.
    suggestions: tuple[str, ...] = ()

    @property
    def citation(self) -> str | None:
        """Where the answer is from: a passage's file and section, or an entry's ``source``."""
        return None if self.text is None else self.ranking[0].get("citation") or None


def source_text(question: str, history: Sequence[str]) -> str:
    """Return what the generator reads: the latest turns and the question, a line each."""
    return "\n".join([*history[-_TURNS_READ:], question])
