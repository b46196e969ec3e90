"""What an assistant knows of: intents, slots, forms, responses and actions."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import Any
from zlib import crc32

from .templates import placeholders

LISTEN = "action_listen"
RESTART = "action_restart"
SESSION_START = "action_session_start"
BACK = "action_back"
FALLBACK = "action_default_fallback"
TWO_STAGE_FALLBACK = "action_two_stage_fallback"
DEACTIVATE = "action_deactivate_loop"
CLEAR_FORM = "action_clear_form"
ASK_AFFIRMATION = "action_default_ask_affirmation"
ASK_REPHRASE = "action_default_ask_rephrase"
REVERT_FALLBACK = "action_revert_fallback_events"
EXTRACT_SLOTS = "action_extract_slots"
VALIDATE_MAPPINGS = "action_validate_slot_mappings"
BUILT_IN_ACTIONS = (
    *(LISTEN, RESTART, SESSION_START, BACK, FALLBACK, TWO_STAGE_FALLBACK, DEACTIVATE, CLEAR_FORM),
    *(ASK_AFFIRMATION, ASK_REPHRASE, REVERT_FALLBACK, EXTRACT_SLOTS),
    *("action_unlikely_intent", "action_send_text"),
)
#: The actions that make repairs. No project names them.
ANSWER, ASK_AGAIN = "action_answer", "action_ask_again"
STOP_FORM, START_AGAIN = "action_stop_form", "action_start_again"
CHANGE_SLOT = "action_change_slot"
#: After these the assistant listens, unless they say what follows.
REPAIR_ACTIONS = (ANSWER, ASK_AGAIN, STOP_FORM, START_AGAIN, CHANGE_SLOT)
OUT_OF_SCOPE = "out_of_scope"
NLU_FALLBACK = "nlu_fallback"
#: The intents that run an action of their own.
COMMANDS = {"restart": RESTART, "back": BACK, "session_start": SESSION_START}
BUILT_IN_INTENTS = frozenset({NLU_FALLBACK, OUT_OF_SCOPE, *COMMANDS})
REQUESTED_SLOT = "requested_slot"
SESSION_METADATA = "session_started_metadata"
KNOWLEDGE_BASE_SLOTS = tuple(
    f"knowledge_base_{name}" for name in ("listed_objects", "last_object", "last_object_type")
)
BUILT_IN_SLOTS = (REQUESTED_SLOT, SESSION_METADATA, *KNOWLEDGE_BASE_SLOTS)
#: The value of a slot about which the user does not mind.
DONT_CARE = "dontcare"
#: In a condition: any form, or any value but none.
ANY = "*"


@dataclass
class Mapping:
    """One way in which a message fills a slot."""

    type: str
    entity: str | None = None
    role: str | None = None
    group: str | None = None
    value: Any = None
    action: str | None = None
    intents: list[str] = field(default_factory=list)
    not_intents: list[str] = field(default_factory=list)
    #: Alternatives of the running form (or `ANY`) and the requested slot (None: whichever).
    conditions: list[tuple[str | None, str | None]] = field(default_factory=list)

    def holds(self, form: str | None, requested: str | None) -> bool:
        """Say whether the conditions hold in this form and after this question."""
        return not self.conditions or any(
            loop in (form, ANY) and (slot in (requested, None) or loop is None)
            for loop, slot in self.conditions
        )

    def takes(self, entity: dict[str, Any]) -> bool:
        """Say whether an entity has the mapping's name, role and group."""
        found = entity["entity"], entity.get("role"), entity.get("group")
        return found == (self.entity, self.role, self.group)


@dataclass
class Slot:
    """A named value that the conversation keeps."""

    type: str = "any"
    mappings: list[Mapping] = field(default_factory=list)
    initial_value: Any = None
    influences: bool = False
    values: list[Any] = field(default_factory=list)
    min_value: float | None = None
    max_value: float | None = None
    allow_dontcare: bool = False
    #: What users call the slot, if not by its own name. Replies use the first.
    names: list[str] = field(default_factory=list)

    def feature(self, value: Any) -> str | None:
        """Return as much of a value as rules and stories can tell apart."""
        if self.type in ("text", "any") or value is None:
            return None if value is None else "set"
        if value == ANY:
            return ANY
        if self.type == "list":
            return "set" if value else None
        text = str(value).lower()
        if self.type == "categorical":
            return text if text in (str(own).lower() for own in self.values) else "__other__"
        number = as_number(value)
        if self.type == "bool":
            truth = text.strip() if number is None else str(number == 1).lower()
            return truth if truth in ("true", "false") else None
        high = 1 if self.max_value is None else self.max_value
        return None if number is None else f"{min(max(number, self.min_value or 0), high):g}"

    def typed(self, value: Any) -> Any:
        """Return an entity's text as a number, or in the slot's own spelling, by its type."""
        if (
            self.type == "float"
            and isinstance(value, str)
            and (number := as_number(value)) is not None
        ):
            return int(number) if number.is_integer() else number
        return next((own for own in self.values if str(own).lower() == str(value).lower()), value)

    def is_in_range(self, value: Any) -> bool:
        """Say whether a value is within the bounds. If policies see the slot, they only scale."""
        if self.influences or (number := as_number(value)) is None:
            return True
        too_low = self.min_value is not None and number < self.min_value
        return not (too_low or (self.max_value is not None and number > self.max_value))

    def allows(self, value: Any) -> bool:
        """Say whether a value that was stored under another domain may stay."""
        if value is None or value == DONT_CARE:
            return value is None or self.allow_dontcare or value in self.values
        if self.type == "float":
            return as_number(value) is not None and self.is_in_range(value)
        if self.type == "categorical" and self.values:
            return self.feature(value) != "__other__"
        if self.type == "bool":
            return self.feature(value) is not None or any(m.value == value for m in self.mappings)
        return True


def as_number(value: Any) -> float | None:
    """Return the finite number that a value is or spells in digits, if any."""
    try:
        return number if isfinite(number := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


@dataclass
class Form:
    """Slots to ask for, in order."""

    required_slots: list[str]
    ignored_intents: list[str] = field(default_factory=list)


@dataclass
class Domain:
    """A project's ``domain.yml``."""

    #: Each intent with the entities that rules and stories do not see with it (`ANY`: all).
    intents: dict[str, list[str]] = field(default_factory=dict)
    entities: list[str] = field(default_factory=list)
    slots: dict[str, Slot] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    responses: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    #: The custom actions.
    actions: list[str] = field(default_factory=list)
    #: Minutes of silence that end a session; 0 for never.
    session_minutes: float = 60
    carry_over_slots: bool = True
    #: Whether the assistant makes repairs where the project says nothing.
    repairs: bool = True
    #: The intents, entities, slots, forms and actions as the files have them, for action servers.
    written: dict[str, Any] = field(default_factory=dict)

    def own_intents(self) -> list[str]:
        """Return the intents that are not built in."""
        return [name for name in self.intents if name not in BUILT_IN_INTENTS]

    def add_built_in_slots(self) -> None:
        """Add the slots that Rasa keeps for itself."""
        has_knowledge_base = "action_query_knowledge_base" in self.actions
        for name in BUILT_IN_SLOTS if has_knowledge_base else (REQUESTED_SLOT, SESSION_METADATA):
            self.slots.setdefault(name, Slot()).mappings = []

    @cached_property
    def influential_slots(self) -> dict[str, Slot]:
        """The slots that rules and stories see."""
        return {name: slot for name, slot in self.slots.items() if slot.influences}

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of what decides which stored values and forms are allowed."""
        slots = {
            name: vars(slot) | {"mappings": None, "names": None}
            for name, slot in self.slots.items()
        }
        return crc32(json.dumps([slots, list(self.forms)]).encode())

    def initial_slots(self) -> dict[str, Any]:
        """Return the slots of a new conversation."""
        return {name: slot.initial_value for name, slot in self.slots.items()}

    def entity_labels(self, intent: str | None, entities: list[dict[str, Any]]) -> list[str]:
        """Return the entities, roles and groups of a message that rules and stories see."""
        unseen, labels = self.intents.get(intent or "", ()), set()
        for entity in () if ANY in unseen else entities:
            name = entity["entity"]
            if name not in unseen and (name in self.entities or intent not in self.intents):
                parts = filter(None, (entity.get("role"), entity.get("group")))
                labels.update([name, *(f"{name}#{part}" for part in parts)])
        return sorted(labels)

    def is_response(self, name: str) -> bool:
        """Say whether a name is a response's, or stands for those of a retrieval intent."""
        return name in self.responses or any(own.startswith(f"{name}/") for own in self.responses)

    def is_action(self, name: str) -> bool:
        """Say whether a policy may choose this name."""
        known = (self.actions, self.forms, BUILT_IN_ACTIONS)
        return any(name in own for own in known) or self.is_response(name)

    def question(self, form: str, slot: str) -> str | None:
        """Return the action or response with which a form asks for a slot."""
        for ending in (f"ask_{form}_{slot}", f"ask_{slot}"):
            for name in (f"action_{ending}", f"utter_{ending}"):
                if name in self.actions or name in self.responses:
                    return name
        return None

    def is_confirmation(self, form: str, slot: str) -> bool:
        """Say whether only intents fill a slot, whose name or question shows that it confirms."""
        if slot not in self.slots or {m.type for m in self.slots[slot].mappings} != {"from_intent"}:
            return False
        shown = set(placeholders(self.responses.get(self.question(form, slot) or "", [])))
        required = self.forms[form].required_slots if form in self.forms else ()
        return "confirm" in slot.lower() or not shown.isdisjoint(required)

    def to_rasa(self) -> dict[str, Any]:
        """Return the domain as Rasa sends it to action servers."""
        slots = {name: slot for name, slot in self.slots.items() if name not in BUILT_IN_SLOTS}
        return {
            "version": "3.1",
            "intents": list(self.intents),
            "entities": self.entities,
            "slots": {name: _slot_json(slot) for name, slot in slots.items()},
            "forms": {name: vars(form) for name, form in self.forms.items()},
            "responses": self.responses,
            "actions": self.actions,
            "session_config": {
                "session_expiration_time": self.session_minutes,
                "carry_over_slots_to_new_session": self.carry_over_slots,
            },
            **self.written,
        }


def _slot_json(slot: Slot) -> dict[str, Any]:
    mappings = []
    for mapping in slot.mappings:
        fields = dict(vars(mapping))
        fields["intent"], fields["not_intent"] = fields.pop("intents"), fields.pop("not_intents")
        fields["conditions"] = [
            {"active_loop": loop, REQUESTED_SLOT: asked} for loop, asked in mapping.conditions
        ]
        mappings.append({key: value for key, value in fields.items() if value not in (None, [])})
    return {
        "type": slot.type,
        "mappings": mappings,
        "initial_value": slot.initial_value,
        "influence_conversation": slot.influences,
        **({"values": slot.values} if slot.values else {}),
    }
