"""The state that events leave a conversation in, and the part of it that policies see."""

from typing import Any, NamedTuple, Self

from .domain import LISTEN, REQUESTED_SLOT, SESSION_START, Domain
from .events import REJECTED, Event

_NO_MESSAGE: Event = {
    "intent": {},
    "entities": [],
    "text": None,
    "message_id": None,
    "metadata": {},
}
#: In the events of a rule: the slot must be empty, or no form may be running.
SHOULD_NOT_BE_SET = "should_not_be_set"
#: The same in a `State`.
UNSET = ""


class State(NamedTuple):
    """What a policy sees when it chooses an action."""

    #: The action before, or "" at the start. If it is `LISTEN`, the user has just spoken.
    action: str
    intent: str | None
    entities: list[str]
    form: str | None
    #: The features of the slots that influence the conversation.
    slots: dict[str, str]
    #: The slot that the running form has asked for.
    question: str | None = None

    @property
    def name(self) -> str:
        """What has just happened: an action, or ``/`` and the user's intent."""
        return f"/{self.intent}" if self.action == LISTEN else self.action


class Tracker:
    """Applies events as Rasa's ``DialogueStateTracker`` does. It keeps none of them."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._reset()

    def _reset(self) -> None:
        self._reset_slots()
        #: The ``parse_data`` of the user's latest message.
        self.message: dict[str, Any] = _NO_MESSAGE
        self.action: str | None = None
        self.follow_up: str | None = LISTEN
        self.paused = False
        #: The active loop: a form, or the two-stage fallback.
        self.form: str | None = None
        #: Whether it has found nothing for it in a message, and has not run since.
        self.is_rejected = False
        #: Whether it is to go on without looking at the latest message.
        self.is_interrupted = False
        self.trigger_message: dict[str, Any] | None = None
        #: The forms that another has replaced before their end, and the one that ran last.
        self.suspended: tuple[str, ...] = ()
        self.last_form: str | None = None
        self._labels: list[str] | None = None

    def _reset_slots(self) -> None:
        self.slots = self.domain.initial_slots()
        self._features: dict[str, str] | None = None

    @property
    def intent(self) -> str | None:
        """The intent of the user's latest message."""
        return self.message["intent"].get("name")

    @property
    def requested_slot(self) -> str | None:
        """The slot that the running form has asked for."""
        asked = self.slots.get(REQUESTED_SLOT)
        return asked if self.form and isinstance(asked, str) else None

    def apply(self, event: Event) -> None:
        """Change the state by one event. A rewind and an undo need the events, so they do not."""
        kind = event["event"]
        if kind == "action":
            self.action, self.follow_up, self.is_interrupted = event["name"], None, False
            self.is_rejected &= self.action != self.form
        elif kind == "slot":
            name, value = event["name"], event["value"]
            if slot := self.domain.slots.get(name):
                is_lone = slot.type == "list" and value and not isinstance(value, list)
                self.slots[name] = [value] if is_lone and value != SHOULD_NOT_BE_SET else value
                self._features = None if slot.influences else self._features
        elif kind == "user":
            self.message, self.follow_up, self._labels = event["parse_data"], None, None
        elif kind == "active_loop":
            self._change_form(event["name"])
        elif kind == REJECTED:
            self.is_rejected |= self.form is not None and event["name"] == self.form
        elif kind == "loop_interrupted":
            self.is_interrupted = bool(self.form and event["is_interrupted"])
        elif kind == "followup":
            self.follow_up = event["name"]
        elif kind == "reset_slots":
            self._reset_slots()
        elif kind in ("pause", "resume"):
            self.paused = kind == "pause"
        elif kind in ("restart", "session_started"):
            self._reset()
            self.follow_up = SESSION_START if kind == "restart" else LISTEN

    def _change_form(self, name: str | None) -> None:
        name = UNSET if name == SHOULD_NOT_BE_SET else name
        if name in self.domain.forms:
            waiting = (*self.suspended, self.form)
            self.suspended = tuple(f for f in waiting if f and f != name and f in self.domain.forms)
            self.last_form = name
        self.form, self.trigger_message = name, self.message
        self.is_rejected = self.is_interrupted = False

    def state(self) -> State:
        """Return what policies see now."""
        if self._features is None:
            self._features = {
                name: feature
                for name, slot in self.domain.influential_slots.items()
                if (value := self.slots[name]) is not None
                and (feature := UNSET if value == SHOULD_NOT_BE_SET else slot.feature(value))
                is not None
            }
        if self._labels is None:
            self._labels = self.domain.entity_labels(self.intent, self.message["entities"])
        asked = self.requested_slot
        return State(self.action or "", self.intent, self._labels, self.form, self._features, asked)

    def copy(self) -> Self:
        """Return a tracker that can change without changing this one."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), slots=dict(self.slots))
        return other
