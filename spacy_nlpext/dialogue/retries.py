"""Running a custom action at most once, however often the user repeats the request.

A conversation notes each call before it is made, under the action's name and the values that the
user has given. A turn that fails leaves its notes behind, and the retry finds them.
"""

import json
import time
from zlib import crc32

from .actions import ActionError, ActionRejectedError, UnknownOutcomeError
from .conversation import Conversation
from .events import Event
from .turn import Turn

#: For how many seconds a note holds: that a call has begun, that it has ended in a turn which
#: then failed, and that the user has been told of its unknown outcome.
_STARTED, _FINISHED, _REPORTED = "started", "finished", "reported"
_MAX_SECONDS = {_STARTED: 3600, _FINISHED: 600, _REPORTED: 600}


class UnconfirmedError(ActionError):
    """An earlier call may have done this work, and its result is lost."""


def call_once(turn: Turn, name: str, conversation: Conversation) -> list[Event]:
    """Return a custom action's events, from a call for the same request if there was one."""
    key, now = _key(name, conversation), time.time()
    calls = turn.conversation.calls = {
        key: note
        for key, note in turn.conversation.calls.items()
        if now - note["time"] < _MAX_SECONDS[note["status"]]
    }

    def note(status: str) -> None:
        where = {"intent": conversation.intent, "turn": conversation.turns}
        calls[key] = {"status": status, "time": time.time(), **where}

    earlier = calls.get(key, {})
    status = earlier.get("status")
    try:
        if status == _FINISHED and (
            earlier["intent"] == conversation.intent and earlier["turn"] < conversation.turns
        ):
            events = []
        elif status in (_STARTED, _REPORTED):
            result = turn.runner.collect(name, turn.context.sender, key)
            if result is None:
                if status == _STARTED:
                    note(_REPORTED)
                raise UnconfirmedError(f"{name} may have run already, so it was not run again")
            events = turn.events_of(name, result, conversation)
        else:
            note(_STARTED)
            if turn.context.checkpoint is not None:
                turn.context.checkpoint(turn.rolled_back().to_json())
            events = turn.call(name, conversation, key)
    except (UnknownOutcomeError, UnconfirmedError):
        raise
    except (ActionError, ActionRejectedError):
        del calls[key]
        raise
    note(_FINISHED)
    return events


def settle(conversation: Conversation) -> None:
    """Forget the calls that have ended in this turn, which has succeeded."""
    conversation.calls = {
        key: note
        for key, note in conversation.calls.items()
        if (note["status"], note["turn"]) != (_FINISHED, conversation.turns)
    }


def _key(name: str, conversation: Conversation) -> str:
    domain = conversation.domain
    asked = {slot for form in domain.forms.values() for slot in form.required_slots}
    given = {
        slot: value
        for slot, value in conversation.slots.items()
        if slot in asked or any(mapping.entity for mapping in domain.slots[slot].mappings)
    }
    values = json.dumps({k: v for k, v in given.items() if v is not None}, sort_keys=True)
    return f"{name} {crc32(values.encode()):x}"
