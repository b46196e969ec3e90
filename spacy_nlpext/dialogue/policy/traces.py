"""The events that a rule or a story stands for, and the states in which its actions are chosen."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ..conversation import Conversation
from ..domain import ANY, LISTEN, Domain
from ..events import Event
from ..project.stories import Step, Story
from ..state import SHOULD_NOT_BE_SET, State

#: Stands for whatever comes before a rule.
ELLIPSIS = "..."


class Decision(NamedTuple):
    """The states up to a choice, the action chosen, and the line that says so."""

    states: list[State]
    action: str
    line: int


def story_events(story: Story, domain: Domain, is_rule: bool) -> Iterator[Event]:
    """Yield a path's events as Rasa spells them out. Each action has the ``line`` that names it."""
    unset = SHOULD_NOT_BE_SET if is_rule else None
    opening = [Step("action", story.line, ELLIPSIS)] * (is_rule and not story.at_start)
    listens, line = False, story.line
    for step in (*story.conditions, *opening, *story.steps):
        line = step.line
        if step.kind == "loop":
            yield {"event": "active_loop", "name": step.name or unset}
        elif step.kind == "slots":
            for name, value in step.slots.items():
                yield {"event": "slot", "name": name, "value": unset if value is None else value}
        elif step.kind == "user":
            if not listens:
                yield {"event": "action", "name": LISTEN, "line": line}
            intent = {"name": (step.name or "").partition("/")[0]}
            yield {"event": "user", "parse_data": {"intent": intent, "entities": step.entities}}
            for name, value in _entity_slots(domain, step.entities):
                yield {"event": "slot", "name": name, "value": value}
        elif step.kind == "action" and step.name is not None:
            yield {"event": "action", "name": step.name, "line": line}
        listens = step.kind == "action" and step.name == LISTEN
    if story.then_listens and not listens:
        yield {"event": "action", "name": LISTEN, "line": line}


def _entity_slots(domain: Domain, entities: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield the slots that entities fill outside forms. A story must state the others."""
    for name, slot in domain.slots.items() if entities else ():
        mappings = [m for m in slot.mappings if not m.conditions or m.conditions[0][0] is None]
        if found := [e["value"] for m in mappings for e in entities if m.takes(e)]:
            yield name, found if slot.type == "list" and found != [ANY] else found[-1]


def trace(story: Story, domain: Domain, is_rule: bool) -> Iterator[Decision]:
    """Yield a path's decisions, each with all the states since its start."""
    played = Conversation(domain, earlier=list(story_events(story, domain, is_rule)))
    states = [step.state for step in played.steps()]
    actions = (event for event in played.applied if event["event"] == "action")
    for count, action in enumerate(actions, 1):
        if count > 1:
            yield Decision(states[:count], action["name"], action["line"])


def without_initial_values(domain: Domain) -> Domain:
    """Return the domain in which rules are traced, so that they hold only what they mention."""
    slots = {name: replace(slot, initial_value=None) for name, slot in domain.slots.items()}
    return replace(domain, slots=slots)
