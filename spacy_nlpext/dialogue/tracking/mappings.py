"""Slot mappings, as Rasa's ``action_extract_slots`` applies them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..conversation import Conversation
from ..domain import Domain, Mapping


class Match(NamedTuple):
    """A value for a slot, or a ``custom`` mapping whose action is to run."""

    slot: str
    mapping: Mapping
    value: Any = None


def mappings_in_force(
    conversation: Conversation, name: str, despite_rejection: bool = False
) -> Iterator[Mapping]:
    """Yield the mappings of a slot that apply to the latest intent, form and question."""
    domain, intent = conversation.domain, conversation.intent
    form, requested = conversation.form, conversation.requested_slot
    ignored = domain.forms[form].ignored_intents if form in domain.forms else []
    # After a rejection, another action has had the last word, so the question is no longer open.
    is_closed = conversation.is_rejected and requested == name and not despite_rejection
    for mapping in domain.slots[name].mappings:
        in_form = not mapping.conditions or any(loop == form for loop, _ in mapping.conditions)
        if mapping.intents:
            is_wanted = intent in mapping.intents
        else:
            is_wanted = intent not in mapping.not_intents and not (in_form and intent in ignored)
        if mapping.type == "from_trigger_intent":
            holds = bool(form) and in_form
        else:
            holds = mapping.holds(form, requested) and not (is_closed and mapping.conditions)
        if is_wanted and holds:
            yield mapping


def mapped_values(conversation: Conversation, tracked: dict[str, str] | None = None) -> list[Match]:
    """Return what the latest message gives each slot. `tracked` is from the learned tracker."""
    domain, message, matches = conversation.domain, conversation.message, []
    form = domain.forms.get(conversation.form or "")
    own = form.required_slots if form else []
    for name, slot in domain.slots.items():
        for mapping in mappings_in_force(conversation, name) if slot.mappings else ():
            values = []
            if mapping.type == "custom":
                matches += [Match(name, mapping)] if mapping.action else []
            elif mapping.type == "from_entity":
                values = [e.get("value") for e in message["entities"] if mapping.takes(e)]
                is_unasked = name in own and name != conversation.requested_slot
                values = (
                    [] if values and is_unasked and _is_shared(domain, own, mapping) else values
                )
            elif mapping.type == "from_dialogue":
                values = [tracked[name]] if tracked and name in tracked else []
            elif mapping.type == "from_text":
                values = [message["text"]] if (message["text"] or "").strip() else []
            else:
                values = [mapping.value]
            if values and (values[-1] is not None or conversation.slots[name] is not None):
                matches.append(Match(name, mapping, values if slot.type == "list" else values[-1]))
                break
    return matches


def _is_shared(domain: Domain, names: list[str], mapping: Mapping) -> bool:
    return sum(domain.slots[name].mappings.count(mapping) for name in names) > 1
