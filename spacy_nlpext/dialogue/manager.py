"""The dialogue manager: it logs a message, then chooses and runs actions until it listens.

With repairs off, it gives the events that Rasa's ``MessageProcessor`` gives.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core.errors import NlpextError
from ..nlu.model import Nlu
from ..text.dates.reader import DateReader
from . import retries, snapshots
from .actions import (
    DEFAULT_TIMEOUT,
    ActionError,
    ActionRejectedError,
    ActionRunner,
    UnknownOutcomeError,
)
from .context import Context
from .conversation import MAX_EVENTS, MAX_LOCAL_EVENTS, Conversation, due_time
from .default_actions import run_action
from .domain import (
    BUILT_IN_INTENTS,
    LISTEN,
    REPAIR_ACTIONS,
    REQUESTED_SLOT,
    SESSION_METADATA,
    SESSION_START,
    STOP_FORM,
)
from .events import REJECTED, Event, checked, entity_list, event, slot_set, user_uttered
from .forms import FormRun, extract_slots
from .message import Message
from .model import Dialogue
from .policy.ensemble import Prediction
from .repairs import Repairs, stop_form
from .templates import message_of
from .turn import Turn
from .understanding import Understanding

if TYPE_CHECKING:
    from ..responder.model import Responder

log = logging.getLogger(__name__)
#: The most actions in one turn, with repairs and as in Rasa. Rules in a circle end there.
MAX_ACTIONS, MAX_RASA_ACTIONS = 30, 10
_REPAIR = "Repairs"


class Manager:
    """Plays the turns of any number of conversations, on any number of threads.

    It keeps no conversation and changes none that it is given: each `Turn` holds the new state.
    """

    def __init__(
        self,
        dialogue: Dialogue,
        nlu: Nlu,
        responder: "Responder | None" = None,
        *,
        action_url: str | None = None,
        action_timeout: float = DEFAULT_TIMEOUT,
        action_headers: Mapping[str, str] | None = None,
        dates: DateReader | None = None,
        threshold: float | None = None,
        repairs: bool | None = None,
    ) -> None:
        """`dates` says what "tomorrow" means. `repairs` overrules the domain's own setting."""
        self.dialogue, self.domain = dialogue, dialogue.domain
        self.repairs = self.domain.repairs if repairs is None else repairs
        self.runner = ActionRunner(self.domain, action_url, action_timeout, action_headers)
        dates = dates or DateReader(lang=dialogue.lang)
        self.understanding = Understanding(dialogue, nlu, dates, threshold, self.repairs)
        self._repairs = Repairs(dialogue, responder, dates)

    def load(self, stored: str | None) -> Conversation:
        """Return a stored conversation as it fits this domain, or for None a new one."""
        return snapshots.load(stored, self.domain)

    def parse(self, text: str) -> dict[str, Any]:
        """Return what a text means on its own, in the shape of Rasa's ``/model/parse``."""
        return self.understanding.parse(text)

    def read(self, text: str, conversation: Conversation) -> Message:
        """Return what a text means at this point of a conversation."""
        is_over = self._has_expired(conversation)
        return self.understanding.read(text, Conversation(self.domain) if is_over else conversation)

    def slots(self, conversation: Conversation) -> dict[str, Any]:
        """Return a conversation's slots, or those that its next session would start with."""
        if not self._has_expired(conversation):
            return conversation.slots
        carried = conversation.slots | {REQUESTED_SLOT: None}
        return carried if self.domain.carry_over_slots else self.domain.initial_slots()

    def handle_message(
        self, conversation: Conversation, message: str | Message, context: Context
    ) -> Turn:
        """Play the turn that a user's message starts."""
        with self._turn(conversation, context) as turn:
            self._update_session(turn)
            if isinstance(message, str):
                message = self.read(message, turn.conversation)
            turn.message = message
            fields = {"metadata": context.metadata, "message_id": context.message_id}
            parsed = turn.message.to_rasa()
            said = user_uttered(turn.message.text, parsed, input_channel=context.channel, **fields)
            self._respond(turn, said)
        return turn

    def trigger_intent(
        self, conversation: Conversation, name: str, entities: Any, context: Context
    ) -> Turn:
        """Play a turn as if the user had given this intent, with a list or a map of entities."""
        if name not in self.domain.intents and name not in BUILT_IN_INTENTS:
            raise NlpextError(f"the intent {name!r} is not in the domain")
        with _as_bad_input():
            listed = entity_list(entities)
        with self._turn(conversation, context) as turn:
            self._trigger(turn, name, listed)
        return turn

    def fire_reminders(self, conversation: Conversation, context: Context) -> Turn:
        """Trigger the intents of the reminders that are due, the earliest first."""
        due = [one for one in conversation.reminders if due_time(one) <= time.time()]
        with self._turn(conversation, context) as turn:
            for reminder in sorted(due, key=due_time):
                if reminder in (pending := turn.conversation.reminders):
                    turn.conversation.reminders = [one for one in pending if one != reminder]
                    turn.set_savepoint()
                    if reminder["intent"] in (*self.domain.intents, *BUILT_IN_INTENTS):
                        self._trigger(turn, reminder["intent"], entity_list(reminder["entities"]))
                    else:
                        log.warning(
                            "a reminder's intent %r is not in the domain", reminder["intent"]
                        )
        return turn

    def append_events(
        self,
        conversation: Conversation,
        events: Sequence[Any],
        context: Context,
        start_session: bool = True,
    ) -> Turn:
        """Apply events in Rasa's shapes, after starting a new conversation's session.

        With `start_session` off they rebuild a past conversation, and keep their times.
        """
        with _as_bad_input():
            given = list(map(checked, events))
        for new, old in zip(given, events, strict=True) if not start_session else ():
            if isinstance(old.get("timestamp"), (int, float)):
                new["timestamp"] = old["timestamp"]
        with self._turn(conversation, context) as turn:
            if start_session and not (conversation.events or conversation.earlier):
                self._update_session(turn)
            turn.conversation.add(*given)
        return turn

    def execute(self, conversation: Conversation, name: str, context: Context) -> Turn:
        """Run one action, and none after it."""
        if not self.domain.is_action(name):
            raise NlpextError(f"the action {name!r} is not in the domain")
        with self._turn(conversation, context) as turn:
            self._update_session(turn)
            turn.set_savepoint()
            self.run(turn, Prediction(name))
        return turn

    @contextmanager
    def _turn(self, conversation: Conversation, context: Context) -> Iterator[Turn]:
        """Give a new turn. If an action fails, undo all since the last one that did its work."""
        own = conversation.copy()
        own.turns += 1
        turn = Turn(own, context, self.runner, self.dialogue.lang, self.repairs)
        try:
            yield turn
            retries.settle(turn.conversation)
        except ActionError as error:
            log.error("%s (sender %r)", error, context.sender, exc_info=error.__cause__)
            _fail_turn(turn, error)
        turn.events, turn.conversation.unlogged = turn.conversation.unlogged, []
        new = turn.events[len(conversation.unlogged) :]
        turn.messages = [message_of(one) for one in new if one["event"] == "bot"]
        turn.conversation.trim(MAX_EVENTS if self.runner.is_remote else MAX_LOCAL_EVENTS)

    def _has_expired(self, conversation: Conversation) -> bool:
        since = conversation.message_time
        return since is not None and 0 < self.domain.session_minutes < (time.time() - since) / 60

    def _update_session(self, turn: Turn) -> None:
        conversation = turn.conversation
        is_new = conversation.action is None if self.repairs else not conversation.applied
        if is_new or self._has_expired(conversation):
            if turn.context.metadata:
                conversation.add(slot_set(SESSION_METADATA, turn.context.metadata))
            self.run(turn, Prediction(SESSION_START))
            conversation.message_time = None

    def _trigger(self, turn: Turn, intent: str, entities: list[dict[str, Any]]) -> None:
        self._update_session(turn)
        text, channel = f"EXTERNAL: {intent}", turn.conversation.channel
        turn.message = Message(text, intent, entities=entities, is_payload=True)
        parsed = {"intent": {"name": intent}, "entities": entities}
        fields = {"input_channel": channel, "metadata": {"is_external": True}}
        self._respond(turn, user_uttered(text, parsed, **fields))

    def _respond(self, turn: Turn, said: Event) -> None:
        conversation = turn.conversation
        is_held = conversation.paused and turn.message.intent != "restart"
        if self.repairs and conversation.action != LISTEN and not is_held:
            conversation.add(
                event("action", name=LISTEN)
            )  # a pause or a client has cut a turn short
        turn.set_savepoint(said)
        conversation.add(said)
        repair = self._repairs.choose(turn)
        if repair.matches is not None:
            conversation.add(*extract_slots(turn, conversation, repair.matches))
        if repair.action is not None:
            self.run(turn, Prediction(repair.action, _REPAIR, True), repair.events)
        self._run_until_listening(turn)

    def _run_until_listening(self, turn: Turn) -> None:
        conversation, limit = turn.conversation, MAX_ACTIONS if self.repairs else MAX_RASA_ACTIONS
        for _ in range(2 * MAX_ACTIONS):  # an action that rejects does not count
            if conversation.paused and conversation.intent != "restart":
                return
            if len(turn.actions) >= limit:
                break
            prediction, events = self.predict(turn), None
            if prediction.action == LISTEN and (form := self._form_to_resume(turn, prediction)):
                prediction = Prediction(form, _REPAIR, True)
                events = partial(FormRun(turn, form, conversation).events, resumes=True)
            self.run(turn, prediction, events)
            if prediction.action in (LISTEN, SESSION_START):
                return
        if self.repairs:
            raise ActionError(
                f"{limit} actions ran without a pause, the last {conversation.action}"
            )

    def predict(self, turn: Turn) -> Prediction:
        """Return the action that is to run next."""
        conversation = turn.conversation
        # A rewind leads back to where the assistant once listened, so nothing is to run again.
        is_rewound = self.repairs and conversation.events[-1]["event"] == "rewind"
        name = conversation.follow_up
        if name and name != conversation.rejected_action and not is_rewound:
            if self.domain.is_action(name):
                return Prediction(name, "followup_action")
            log.warning("the follow-up action %r is not in the domain", name)
        if conversation.action in REPAIR_ACTIONS:
            return Prediction(LISTEN, _REPAIR, True)
        prediction = self.dialogue.policies.predict(conversation, turn.message.is_reply)
        if is_rewound and LISTEN not in (conversation.action, prediction.action):
            return Prediction(LISTEN, _REPAIR)
        return prediction

    def _form_to_resume(self, turn: Turn, listening: Prediction) -> str | None:
        """Return the form that the one just ended had replaced, if no story covers that."""
        conversation = turn.conversation
        if not (self.repairs and conversation.suspended) or conversation.form:
            return None
        if self.dialogue.policies.switches_forms or listening.policy == "MemoizationPolicy":
            return None
        has_ended = any(one["event"] == "active_loop" for one in conversation.unlogged)
        return conversation.suspended[-1] if has_ended else None

    def run(
        self, turn: Turn, prediction: Prediction, work: Callable[[], list[Event]] | None = None
    ) -> None:
        """Run an action and apply its events. `work` gives them, in place of the action's own."""
        conversation, name = turn.conversation, prediction.action
        try:
            if work is not None or name == LISTEN:
                events = work() if work else []
            else:
                events = run_action(turn, name, conversation.after(*prediction.events))
        except ActionRejectedError:
            conversation.add(event(REJECTED, name=name, policy=prediction.policy, confidence=1.0))
            return
        except ActionError as error:
            if self.repairs or isinstance(error, (UnknownOutcomeError, retries.UnconfirmedError)):
                raise
            log.error("%s (sender %r)", error, turn.context.sender, exc_info=error.__cause__)
            turn.failed, events = True, []
        kinds = {one["event"] for one in events}
        if REJECTED not in kinds:
            conversation.add(*prediction.executed())
            turn.actions += [name] * (name not in (LISTEN, SESSION_START))
        now = time.time()
        conversation.add(*(one | {"timestamp": now} for one in events))
        if "user" in kinds:
            conversation.add(*extract_slots(turn, conversation))
        if name in self.domain.actions:
            turn.set_savepoint()


def _fail_turn(turn: Turn, error: ActionError) -> None:
    """End a turn in which an action has failed."""
    is_unconfirmed = isinstance(error, retries.UnconfirmedError)
    response = "utter_action_unconfirmed" if is_unconfirmed else "utter_action_failed"
    if is_unconfirmed and turn.savepoint.form in turn.domain.forms:
        # The form ends, so that no later "yes" submits it again.
        turn.conversation = turn.rolled_back()
        stopped = event("action", name=STOP_FORM, hide_rule_turn=True), *stop_form(turn, response)
        turn.conversation.add(event("undo"), *stopped, event("action", name=LISTEN))
    else:
        turn.conversation = turn.rolled_back(*turn.utter(response, turn.savepoint))
    turn.failed = True


@contextmanager
def _as_bad_input() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise NlpextError(str(error)) from None
