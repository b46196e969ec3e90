"""Conversation repair: what is done about a message for which the project has nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..text.dates.reader import DateReader
from . import domain as names
from .default_actions import clear_form, repeat_question
from .domain import COMMANDS, NLU_FALLBACK, OUT_OF_SCOPE
from .events import REJECTED, Event, event, slot_set
from .forms import FormRun
from .message import Message
from .model import Dialogue
from .phrases import is_question
from .templates import bot_uttered
from .tracking.answers import Answer
from .tracking.contextual import HIGH_CONFIDENCE
from .tracking.mappings import Match, mapped_values
from .tracking.partial_times import complete_time
from .turn import Turn

if TYPE_CHECKING:
    from ..responder.model import Responder

_REFUSED = (NLU_FALLBACK, OUT_OF_SCOPE)


class Repair(NamedTuple):
    """How a turn begins."""

    #: The values to set; None sets none, and runs no custom mapping.
    matches: list[Match] | None
    #: An action to run before the policies are asked, and what gives its events.
    action: str | None = None
    events: Callable[[], list[Event]] | None = None


def responder_wins(message: Message, score: float) -> bool:
    """Say whether a stored question that matches with this score goes before the NLU's intent."""
    return message.intent in _REFUSED or message.confidence <= max(score, HIGH_CONFIDENCE)


@dataclass(frozen=True)
class Repairs:
    """Chooses the repair, if any, for a turn whose message has just been logged."""

    dialogue: Dialogue
    responder: "Responder | None"
    dates: DateReader

    def choose(self, turn: Turn) -> Repair:
        """Return how the turn begins."""
        conversation, message = turn.conversation, turn.message
        mapped = turn.typed(mapped_values(conversation, message.tracked))
        if conversation.paused or message.intent in COMMANDS:
            return Repair(mapped)
        if answer := self._answer(turn, mapped):
            return _undone(names.ANSWER, lambda: [*answer, *repeat_question(turn)])
        if not turn.repairs:
            return Repair(mapped)
        if conversation.form in turn.domain.forms:
            return self._in_form(turn, str(conversation.form), mapped)
        if message.act == "restart" and not self._project_answers(turn, mapped):
            said = turn.utter("utter_start_again")
            return Repair(None, names.START_AGAIN, lambda: [*said, event("restart")])
        return Repair(mapped)

    def _answer(self, turn: Turn, mapped: list[Match]) -> list[Event]:
        """Return the responder's answer to a side question, or the questions that it suggests."""
        message, form = turn.message, turn.conversation.form
        if self.responder is None or message.is_payload or message.act or not message.text.strip():
            return []
        is_refused = message.intent in _REFUSED
        if not (is_question(message.text) or (is_refused and not form)):
            return []
        response = self.responder.respond(message.text, n_best=1)
        is_taken = any(match.slot == turn.conversation.requested_slot for match in mapped)
        if response.text is not None:
            if responder_wins(message, response.ranking[0]["score"]) or (
                form and not is_taken and not self._project_answers(turn, mapped)
            ):
                return [bot_uttered({"text": response.text})]
        elif is_refused and not is_taken and response.suggestions:
            draft = turn.draft("utter_suggestions", turn.conversation, {})
            if draft and not self._project_answers(turn, mapped, even_if_refused=True):
                buttons = [{"title": text, "payload": text} for text in response.suggestions]
                return [bot_uttered(draft | {"buttons": buttons})]
        return []

    def _project_answers(
        self, turn: Turn, mapped: list[Match], even_if_refused: bool = False
    ) -> bool:
        """Say whether a rule or a story has an action for the message, once any form has passed."""
        conversation, message = turn.conversation, turn.message
        if message.intent in _REFUSED and not even_if_refused:
            return False
        events = [slot_set(m.slot, m.value) for m in mapped if m.mapping.type != "custom"]
        if conversation.form and not conversation.is_rejected:
            events.append(event(REJECTED, name=conversation.form))
        policy = self.dialogue.policies.predict(
            conversation.after(*events), message.is_reply
        ).policy
        return policy is not None and (policy != "StoryPolicy" or not message.entities)

    def _in_form(self, turn: Turn, form: str, mapped: list[Match]) -> Repair:
        conversation, message = turn.conversation, turn.message
        answer = Answer(
            conversation,
            message,
            self.dialogue.lexicon,
            self.dialogue.policies.trigger_intents.get(form, []),
        )
        kept = answer.without_asides(mapped)
        is_taken, action = answer.gives_form(kept) and not conversation.is_rejected, None
        slot = None if is_taken else answer.named_slot()
        # The NLU has no examples of naming a slot, so its guess counts for little there.
        is_guess = slot is not None and (
            conversation.is_rejected or message.confidence < HIGH_CONFIDENCE
        )
        if not (is_taken or is_guess) and self._project_answers(turn, kept):
            matches = kept
        elif answer.gives_form(matches := answer.completed(kept) + answer.dont_care()):
            action = form if conversation.is_rejected else None
        else:
            return self._without_values(turn, form, slot) or Repair(kept)
        matches = [
            complete_time(m, message, conversation, self.dates) if answer.gives_form([m]) else m
            for m in matches
        ]
        turn.corrected = {
            match.slot: conversation.slots[match.slot]
            for match in matches
            if answer.changes(match) and not message.is_payload
        }
        return Repair(matches, action)

    def _without_values(self, turn: Turn, form: str, slot: str | None) -> Repair | None:
        conversation, act = turn.conversation, turn.message.act
        go_on = event("followup", name=form)
        if act == "cancel":
            return Repair(None, names.STOP_FORM, lambda: stop_form(turn, "utter_form_stopped"))
        if act == "restart":
            cleared = *clear_form(turn, conversation), go_on
            return _undone(names.START_AGAIN, lambda: turn.utter("utter_start_again"), *cleared)
        if act in ("dontcare", "unsure", "wait"):
            name = "utter_take_your_time" if act == "wait" else "utter_value_needed"
            return _undone(names.ASK_AGAIN, lambda: [*turn.utter(name), *repeat_question(turn)])
        if slot is not None:
            return _undone(names.CHANGE_SLOT, list, slot_set(slot, None), go_on)
        if conversation.is_rejected and turn.message.intent not in _REFUSED:
            return Repair(
                None, form, lambda: FormRun(turn, form, conversation).events(resumes=True)
            )
        return None


def stop_form(turn: Turn, response: str) -> list[Event]:
    """Return the events that say a response, clear the running form's slots and end it."""
    cleared = clear_form(turn, turn.conversation)
    return [*turn.utter(response), *cleared, event("active_loop", name=None)]


def _undone(action: str, said: Callable[[], list[Event]], *then: Event) -> Repair:
    """Return a repair that leaves no trace of the message in what rules and stories see."""
    return Repair(None, action, lambda: [*said(), event("rewind"), *then])
