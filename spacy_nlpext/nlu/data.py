"""Labelled utterances, and the word lists that go with them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ..core.errors import DataError
from ..core.errors import warn_of as warn_of
from ..formats.spans import make_span

#: In test data, these intents mean that the right answer is a refusal.
OUT_OF_SCOPE = frozenset({None, "oos", "out_of_scope", "nlu_fallback"})
#: What the model says of a text: ``domain``, ``intent``, ``confidence``, ``ranking``, ``slots``.
Frame: TypeAlias = dict[str, Any]


class Entity(NamedTuple):
    """A labelled stretch of an utterance. Offsets are characters, the end exclusive."""

    start: int
    end: int
    name: str
    role: str | None = None
    group: str | None = None
    #: The canonical value, where it differs from the text.
    value: str | int | float | None = None


@dataclass(frozen=True)
class Utterance:
    """One labelled text. An intent of None marks it as out of scope."""

    text: str
    intent: str | None
    entities: tuple[Entity, ...] = ()
    domain: str | None = None
    path: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)

    def error(self, cause: str) -> DataError:
        """Return an error that names where this utterance came from."""
        return DataError(cause, self.path, self.line)


@dataclass
class TrainingData:
    """Everything that an NLU model learns from."""

    utterances: list[Utterance] = field(default_factory=list)
    #: From a surface form to its canonical value.
    synonyms: dict[str, str] = field(default_factory=dict)
    #: Patterns and phrases, by name. Under an entity's name, they describe its values.
    regexes: dict[str, list[str]] = field(default_factory=dict)
    lookups: dict[str, list[str]] = field(default_factory=dict)


def make_utterance(
    text: str,
    intent: str | None,
    entities: Iterable[Entity] = (),
    domain: str | None = None,
    path: str | None = None,
    line: int | None = None,
) -> Utterance:
    """Check an utterance, trim the space around its entities, and sort them."""
    if not text.strip():
        raise DataError("the example has no text", path, line)
    trimmed = []
    for entity in entities:
        try:
            start, end, *_ = make_span(text, entity.start, entity.end, entity.name)
        except DataError as error:
            raise DataError(error.cause, path, line) from None
        value = None if entity.value == text[start:end] else entity.value
        trimmed.append(entity._replace(start=start, end=end, value=value))
    trimmed.sort(key=lambda entity: (entity.start, -entity.end))
    return Utterance(text, intent, tuple(dict.fromkeys(trimmed)), domain, path, line)


def label_of(value: Any, what: str, path: str | None, line: int | None) -> str | None:
    """Return a name given as a string or a whole number, or None for null and blank."""
    if isinstance(value, bool) or not isinstance(value, (str, int, type(None))):
        raise DataError(f"{what} must be a string, got {value!r}", path, line)
    return None if value is None else str(value).strip() or None


def entity_from_dict(
    fields: Mapping[str, Any], start: int, end: int, path: str | None, line: int | None
) -> Entity:
    """Read ``entity`` (or ``name``, or ``label``), ``role``, ``group`` and ``value``."""
    given = fields.get("entity", fields.get("name", fields.get("label")))
    name = label_of(given, "an entity's name", path, line)
    if name is None:
        raise DataError(f'the annotation {dict(fields)} has no "entity"', path, line)
    role, group = (label_of(fields.get(key), f'"{key}"', path, line) for key in ("role", "group"))
    value = fields.get("value")
    if not isinstance(value, (str, int, float, type(None))):
        raise DataError(f'"value" must be a string or a number, got {value!r}', path, line)
    return Entity(start, end, name, role, group, value)
