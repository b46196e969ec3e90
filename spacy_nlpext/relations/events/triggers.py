"""The user's event types, and finding their triggers in any inflection."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...core.errors import NlpextError
from ...text.inflections import inflections
from ..roles.tree import Tree
from . import words
from .scene import Scene, head_of


class Trigger(NamedTuple):
    """The words that name an event."""

    start: int
    end: int
    #: The word that the participants depend on.
    head: int
    type: str | None = None


class EventTypes:
    """Maps each type to its triggers, or to ``{"triggers": […], "roles": {role: new name}}``."""

    def __init__(self, types: Mapping[str, Any], split: Callable[[str], list[str]]) -> None:
        #: Each type's own names for roles and prepositions, in lower case.
        self.roles: dict[str | None, dict[str, str]] = {}
        self._by_first: dict[str, list[tuple[str, list[set[str]]]]] = {}
        for name, settings in types.items():
            triggers, self.roles[name] = _checked(name, settings)
            for trigger in triggers:
                first, *rest = map(inflections, split(" ".join(trigger.lower().split())))
                for form in first:
                    self._by_first.setdefault(form, []).append((name, rest))

    def find(self, tree: Tree, lemmas: Sequence[str]) -> Iterator[Trigger]:
        """Yield the longest trigger at each word, once for each type that lists it."""
        covered_to = 0
        for start, word in enumerate(tree.words):
            entries = self._by_first.get(word) or self._by_first.get(lemmas[start].lower(), [])
            found = [(end, name) for name, rest in entries if (end := _end(tree, start, rest))]
            if found and start >= covered_to:
                end = max(end for end, _ in found)
                head = head_of(tree, range(start, end))
                names = dict.fromkeys(name for its_end, name in found if its_end == end)
                yield from (Trigger(start, end, head, name) for name in names)
                covered_to = end


def untyped_triggers(scene: Scene) -> Iterator[Trigger]:
    """Yield each verb that names no state, with its particle, and each noun for an event."""
    tree = scene.tree
    for word, text in enumerate(tree.words):
        if scene.is_verb(word):
            is_predicate = scene.pos[word] == "VERB" or word in scene.roles
            is_event = is_predicate and text not in words.STATES
        else:
            is_event = text in words.EVENT_NOUNS
        if is_event and tree.kind(word) not in ("amod", "case", "compound"):
            has_particle = word + 1 in tree.children(word, "compound:prt")
            yield Trigger(word, word + 1 + has_particle, word)


def _end(tree: Tree, start: int, rest: Sequence[set[str]]) -> int | None:
    """Return where a trigger ends. A verb's particle may come later: "took the firm over"."""
    end = start + 1 + len(rest)
    following = tree.words[start + 1 : end]
    if len(following) == len(rest) and all(map(set.__contains__, rest, following)):
        return end
    particles = {tree.words[child] for child in tree.children(start, "compound:prt", "advmod")}
    return start + 1 if len(rest) == 1 and particles & rest[0] else None


def _checked(name: str, settings: Any) -> tuple[list[str], dict[str, str]]:
    fields = dict(settings) if isinstance(settings, Mapping) else {"triggers": settings}
    triggers, roles = fields.pop("triggers", None), fields.pop("roles", {})
    triggers = [triggers] if isinstance(triggers, str) else triggers
    if fields:
        raise NlpextError(f"the event type {name!r} has triggers and roles, and no {min(fields)!r}")
    if not (triggers and isinstance(triggers, (list, tuple)) and all(map(_is_text, triggers))):
        raise NlpextError(f'the event type {name!r} needs a list of triggers, such as ["buy"]')
    if not (isinstance(roles, Mapping) and all(map(_is_text, [*roles, *roles.values()]))):
        raise NlpextError(f'the roles of {name!r} must map names, such as {{"ARG0": "buyer"}}')
    return list(triggers), {role.strip().lower(): new for role, new in roles.items()}


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())
