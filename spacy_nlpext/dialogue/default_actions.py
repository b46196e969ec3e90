"""Rasa's default actions, the two-stage fallback among them. Each returns its events."""

from collections.abc import Callable

from . import domain as names
from .actions import registry
from .conversation import Conversation
from .domain import LISTEN, NLU_FALLBACK, OUT_OF_SCOPE, REQUESTED_SLOT
from .events import Event, after_restart, event, slot_set, user_uttered
from .forms import FormRun, ask, extract_slots
from .retries import call_once
from .templates import bot_uttered
from .turn import Turn


def run_action(turn: Turn, name: str, conversation: Conversation) -> list[Event]:
    """Return the events of any action. A custom one replaces a default action or form."""
    if name in turn.domain.actions:
        if name == names.SESSION_START and name in registry:
            *opening, listen = _start_session(turn, conversation)
            return [*opening, *turn.call(name, conversation.after(*opening)), listen]
        if name in names.BUILT_IN_ACTIONS:
            return turn.call(name, conversation)
        return call_once(turn, name, conversation)
    if name in turn.domain.forms:
        return FormRun(turn, name, conversation).events()
    if name in names.BUILT_IN_ACTIONS:
        return DEFAULT_ACTIONS[name](turn, conversation) if name in DEFAULT_ACTIONS else []
    return turn.utter(name, conversation)


def repeat_question(turn: Turn) -> list[Event]:
    """Return the running form's question, if that was the last thing asked before this turn."""
    form, slot = turn.savepoint.form, turn.savepoint.requested_slot
    if form not in turn.domain.forms or slot is None or turn.savepoint.is_rejected:
        return []
    return [one for one in ask(turn, form, slot, turn.savepoint) if one["event"] == "bot"]


def clear_form(turn: Turn, conversation: Conversation) -> list[Event]:
    """Give the slots of the running form, or of the last one, their initial values."""
    domain = turn.domain
    if conversation.last_form is None:
        return []
    form = conversation.form if conversation.form in domain.forms else conversation.last_form
    slots = domain.forms[str(form)].required_slots
    cleared = [slot_set(name, domain.slots[name].initial_value) for name in slots]
    return [*cleared, slot_set(REQUESTED_SLOT, None)]


def _if_defined(turn: Turn, name: str, conversation: Conversation) -> list[Event]:
    return turn.utter(name, conversation) if name in turn.domain.responses else []


def _start_session(turn: Turn, conversation: Conversation) -> list[Event]:
    applied = conversation.applied if turn.domain.carry_over_slots else []
    slots = [slot_set(one["name"], one["value"]) for one in applied if one["event"] == "slot"]
    return [event("session_started"), *slots, event("action", name=LISTEN)]


def _fall_back(turn: Turn, conversation: Conversation) -> list[Event]:
    if not turn.repairs:
        return [*_if_defined(turn, "utter_default", conversation), event("rewind")]
    return [*turn.utter("utter_default", conversation), *repeat_question(turn), event("rewind")]


def _ask_affirmation(turn: Turn, conversation: Conversation) -> list[Event]:
    intent, ranking = conversation.intent, conversation.message.get("intent_ranking") or []
    if intent == NLU_FALLBACK and len(ranking) > 1:
        intent = ranking[1]["name"]
    choices = {"Yes": f"/{intent}", "No": f"/{OUT_OF_SCOPE}"}
    buttons = [{"title": title, "payload": payload} for title, payload in choices.items()]
    message = {"text": f"Did you mean '{intent}'?", "buttons": buttons}
    return [bot_uttered(message | {"utter_action": names.ASK_AFFIRMATION})]


def _ask_rephrase(turn: Turn, conversation: Conversation) -> list[Event]:
    say = turn.utter if turn.repairs else lambda *given: _if_defined(turn, *given)
    return say("utter_ask_rephrase", conversation)


def _two_stage_fallback(turn: Turn, conversation: Conversation) -> list[Event]:
    """Ask whether the likeliest intent was meant, then for other words, and then give up."""
    is_new = conversation.form != names.TWO_STAGE_FALLBACK
    events = [event("active_loop", name=names.TWO_STAGE_FALLBACK)] * is_new
    turns = [e for e in after_restart(conversation.events) if e["event"] in ("user", "rewind")]

    def last(count: int) -> list[str | None]:
        return [e["parse_data"]["intent"].get("name") for e in turns[-count:] if "text" in e]

    if last(2) == [NLU_FALLBACK] * 2 or last(3) == [OUT_OF_SCOPE, NLU_FALLBACK, OUT_OF_SCOPE]:
        ending = run_action(turn, names.FALLBACK, conversation)
    elif conversation.intent not in (NLU_FALLBACK, OUT_OF_SCOPE):
        ending = [event("rewind"), *_said_again(conversation)]
    else:
        asks = is_new or conversation.intent == NLU_FALLBACK
        question = names.ASK_AFFIRMATION if asks else names.ASK_REPHRASE
        return [*events, *run_action(turn, question, conversation)]
    return [*events, event("active_loop", name=None), *ending]


def _said_again(conversation: Conversation) -> list[Event]:
    """Return the events that put the latest message, now certain, in the place of undone turns."""
    message = conversation.message
    parsed = message | {"intent": message["intent"] | {"confidence": 1.0}}
    fields = {key: message.get(key) for key in ("message_id", "metadata") if message.get(key)}
    said = user_uttered(message["text"], parsed, input_channel=conversation.channel, **fields)
    return [event("action", name=LISTEN), said]


def _revert_fallback(turn: Turn, conversation: Conversation) -> list[Event]:
    done = [e["name"] for e in conversation.applied if e["event"] == "action"]
    done = [name for name in done if name != LISTEN]
    if done[-1:] == [names.ASK_REPHRASE]:
        count = 3
    elif done[-1:] == [names.ASK_AFFIRMATION]:
        count = 4 if done[-2:-1] == [names.ASK_REPHRASE] else 2
    else:
        return []
    return [*(event("rewind") for _ in range(count)), *_said_again(conversation)]


DEFAULT_ACTIONS: dict[str, Callable[[Turn, Conversation], list[Event]]] = {
    names.RESTART: lambda turn, own: [*_if_defined(turn, "utter_restart", own), event("restart")],
    names.BACK: lambda turn, own: [
        *_if_defined(turn, "utter_back", own),
        *(event("rewind"), event("rewind")),
    ],
    names.DEACTIVATE: lambda *_: [event("active_loop", name=None), slot_set(REQUESTED_SLOT, None)],
    names.SESSION_START: _start_session,
    names.FALLBACK: _fall_back,
    names.TWO_STAGE_FALLBACK: _two_stage_fallback,
    names.ASK_AFFIRMATION: _ask_affirmation,
    names.ASK_REPHRASE: _ask_rephrase,
    names.REVERT_FALLBACK: _revert_fallback,
    names.EXTRACT_SLOTS: extract_slots,
    names.CLEAR_FORM: clear_form,
}
