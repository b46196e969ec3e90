"""One turn in progress: its conversation, and the events that responses and custom actions give."""

import logging
import re
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from ..core.arrays import utf8
from .actions import ActionError, ActionRunner, Result
from .context import Context as Context
from .conversation import Conversation
from .display import display
from .domain import DONT_CARE, LISTEN, Domain
from .events import Event, checked, event
from .message import Message
from .phrases import default_text
from .templates import bot_uttered, choose, render
from .times import range_ends
from .tracking.mappings import Match

log = logging.getLogger(__name__)


@dataclass
class Turn:
    """What one message, reminder or request does to a conversation."""

    conversation: Conversation
    context: Context
    runner: ActionRunner
    lang: str
    repairs: bool
    message: Message = field(default_factory=lambda: Message(""))
    #: The actions that have run, but for listening and the start of a session.
    actions: list[str] = field(default_factory=list)
    #: Once the turn is over: its events, and the messages among them.
    events: list[Event] = field(default_factory=list)
    messages: list[dict[str, Any]] = field(default_factory=list)
    #: Whether an action has failed.
    failed: bool = False
    #: The filled slots that the user has corrected, with their old values.
    corrected: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        #: What a failure goes back to, and the user's event if that came after it.
        self.savepoint: Conversation = self.conversation.copy()
        self.unanswered: Event | None = None

    @property
    def domain(self) -> Domain:
        """The domain of the conversation."""
        return self.conversation.domain

    def set_savepoint(self, unanswered: Event | None = None) -> None:
        """Keep what has happened so far, even if a later action fails."""
        self.savepoint, self.unanswered = self.conversation.copy(), unanswered

    def rolled_back(self, *said: Event) -> Conversation:
        """Return the conversation that is left if the turn ends here in a failure."""
        ending = [self.unanswered, *said, event("rewind")] if self.unanswered else [*said]
        is_begun = self.savepoint.action is not None
        left = self.savepoint.after(*ending, *[event("action", name=LISTEN)] * is_begun)
        left.calls = self.conversation.calls
        return left

    def typed(self, matches: list[Match]) -> list[Match]:
        """Give the entities that the NLU has found the types of their slots."""
        if self.message.is_payload or not self.repairs:
            return matches
        slots = self.domain.slots
        return [
            m._replace(value=slots[m.slot].typed(m.value)) if m.mapping.entity else m
            for m in matches
        ]

    def draft(
        self, name: str, conversation: Conversation, values: dict[str, Any]
    ) -> dict[str, Any] | None:
        """Return a response, filled in. With repairs, default texts stand in for missing ones."""
        slots, channel = conversation.slots, self.context.channel
        channels = (
            ["collector", *["rest"] * self.repairs] if channel in ("rest", "page") else [channel]
        )
        # The same conversation gets the same variants on any machine.
        draw = crc32(utf8(f"{self.context.sender} {conversation.turns} {name}").data) >> 8
        variant = choose(self.domain.responses.get(name, ()), slots, draw, channels)
        if variant is None and (text := default_text(name, self.lang)):
            variant = {"text": text}
        if variant is None:
            log.warning(
                "the response %s is not in the domain, or has no variant for this case", name
            )
            return None
        shown = {name: self.shown(name, value) for name, value in slots.items()} | values

        def show(field: str, spec: str) -> str:
            value = shown[field]
            # What an action has worded, or the user has typed as free text, stays as it is.
            is_entity = field not in values and any(
                mapping.entity for mapping in self.domain.slots[field].mappings
            )
            is_formatted = spec or is_entity or range_ends(value)
            return display(value, spec, self.lang) if is_formatted else str(value)

        return render(variant, shown, show if self.repairs else None) | {"utter_action": name}

    def shown(self, slot: str, value: Any) -> Any:
        """Return a slot's value as a response shows it."""
        is_open = value == DONT_CARE and self.domain.slots[slot].allow_dontcare
        return default_text("any", self.lang) if is_open else value

    def slot_title(self, slot: str) -> str:
        """Return what the user calls a slot."""
        titles = self.domain.slots[slot].names if slot in self.domain.slots else []
        return titles[0] if titles else re.sub("[_-]", " ", str(slot)).lower()

    def utter(
        self, name: str, conversation: Conversation | None = None, **values: Any
    ) -> list[Event]:
        """Return the event of a response. For a retrieval intent, the NLU has chosen which."""
        conversation = conversation or self.conversation
        selections = conversation.message.get("response_selector") or {}
        if selected := selections.get(name.removeprefix("utter_")):
            name = selected["response"]["utter_action"]
        draft = self.draft(name, conversation, values)
        return [] if draft is None else [bot_uttered(draft)]

    def call(self, name: str, conversation: Conversation, key: str | None = None) -> list[Event]:
        """Run a custom action on a conversation, and return its events without applying them."""
        result = self.runner.run(name, self.context, conversation, key)
        return self.events_of(name, result, conversation)

    def events_of(self, name: str, result: Result, conversation: Conversation) -> list[Event]:
        """Return the events of an action's result, those of its messages first."""
        events = []
        for response in result["responses"]:
            values = {key: value for key, value in response.items() if key != "response"}
            template = response.get("response") or response.get("template")
            draft = self.draft(str(template), conversation, values) if template else {}
            if draft is not None:
                own = {key: value for key, value in values.items() if value}
                if isinstance(own.get("buttons"), list):
                    own["buttons"] = [*(draft.get("buttons") or ()), *own["buttons"]]
                events.append(bot_uttered(draft | own))
        try:
            events += map(checked, result["events"])
        except ValueError as error:
            raise ActionError(f"{name} gave a malformed event: {error}") from None
        for one in events:
            if one["event"] == "slot" and one["name"] not in self.domain.slots:
                log.warning("%s sets the slot %r, which is not in the domain", name, one["name"])
        return events
