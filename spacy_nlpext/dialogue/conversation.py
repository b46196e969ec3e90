"""One sender's conversation. It keeps a bounded past, so a turn's cost does not grow."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from .domain import ANY, LISTEN, NLU_FALLBACK, REQUESTED_SLOT, Domain

#: How many states rules and stories see, and how many events an action server sees.
MAX_STATES = 32
MAX_EVENTS = 100


class State(NamedTuple):
    """What a policy sees when it chooses an action."""

    #: The action before. If it is `LISTEN`, the user has just spoken.
    action: str
    intent: str | None
    entities: list[str]
    form: str | None
    slots: dict[str, str]

    @property
    def name(self) -> str:
        """What has just happened: an action, or ``/`` and the user's intent."""
        return f"/{self.intent}" if self.action == LISTEN else self.action


@dataclass
class Message:
    """A user's turn, as understood."""

    text: str
    intent: str = NLU_FALLBACK
    confidence: float = 1.0
    #: Each has ``entity`` and ``value``, and may have ``role``, ``group``, ``start`` and ``end``.
    entities: list[dict[str, Any]] = field(default_factory=list)
    #: The whole name of a retrieval intent, such as ``faq/hours``.
    topic: str | None = None
    #: What `stock_act` makes of the text.
    act: str | None = None
    is_payload: bool = False
    #: What the learned tracker gives the slots that it fills.
    tracked: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, intent: str, confidence: float, entities: list[dict[str, Any]]) -> Self:
        """Build a message from an intent's whole name."""
        name, slash, _ = intent.partition("/")
        return cls(text, name, confidence, entities, intent if slash else None)

    def labels(self, domain: Domain) -> list[str]:
        """Return the entities, roles and groups that rules and stories see."""
        unseen = domain.intents.get(self.intent, ())
        labels = set()
        for entity in () if ANY in unseen else self.entities:
            if (name := entity["entity"]) not in unseen:
                parts = filter(None, (entity.get("role"), entity.get("group")))
                labels.update([name, *(f"{name}#{part}" for part in parts)])
        return sorted(labels)

    def to_rasa(self) -> dict[str, Any]:
        """Return the shape of Rasa's ``latest_message``."""
        intent = {"name": self.intent, "confidence": self.confidence}
        entities = [{k: v for k, v in one.items() if v is not None} for one in self.entities]
        return {
            "text": self.text,
            "intent": intent,
            "intent_ranking": [intent],
            "entities": entities,
        }


@dataclass
class Conversation:
    """The tracked state. Values are replaced and never changed in place, so copies share them."""

    slots: dict[str, Any]
    #: The running form, those that wait for it to end, and the one that ran last.
    form: str | None = None
    suspended: list[str] = field(default_factory=list)
    last_form: str | None = None
    #: The slots that the latest turn has filled.
    just_filled: list[str] = field(default_factory=list)
    history: list[State] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)
    last_reply: str = ""
    turns: int = 0
    #: Seconds since the epoch, at the latest turn.
    time: float = 0.0
    paused: bool = False
    #: What ``/back`` returns to.
    before: dict[str, Any] | None = None

    @property
    def requested_slot(self) -> str | None:
        """The slot that the running form has asked for."""
        return self.slots.get(REQUESTED_SLOT) if self.form else None

    @property
    def is_interrupted(self) -> bool:
        """Whether a form is running, but something else had the last word."""
        return bool(self.form and self.history and self.history[-1].action != self.form)

    def state(self, action: str, message: Message, domain: Domain) -> State:
        """Return the state after an action, or after the user's message."""
        slots = domain.features(self.slots)
        if self.requested_slot:
            slots[REQUESTED_SLOT] = str(self.requested_slot).lower()
        if action == LISTEN:
            return State(action, message.intent, message.labels(domain), self.form, slots)
        return State(action, None, [], self.form, slots)

    def record(self, state: State, action: str) -> None:
        """Remember the state in which an action was chosen.

        An answer that the running form takes leaves no trace, so a form is one step of a story.
        """
        goes_on = bool(self.history) and action == self.history[-1].action == state.form
        if goes_on and state.action == LISTEN:
            self.history = self.history[:-1]
        else:
            self.history = [*self.history[1 - MAX_STATES :], state]

    def log(self, event: str, **fields: Any) -> None:
        """Keep an event for action servers, in Rasa's shape."""
        added = {"event": event, "timestamp": self.time, **fields}
        self.events = [*self.events[1 - MAX_EVENTS :], added]

    def copy(self) -> Self:
        """Return a conversation that can change without changing this one."""
        return replace(self, slots=dict(self.slots))

    def to_json(self) -> str:
        """Return the text that a store keeps."""
        return json.dumps(vars(self), separators=(",", ":"))

    @classmethod
    def from_fields(cls, fields: dict[str, Any], domain: Domain) -> Self:
        """Load stored fields, leaving out the slots and forms that the domain no longer has."""
        loaded = cls(**fields)
        loaded.history = [State(*state) for state in loaded.history]
        loaded.slots = {n: loaded.slots.get(n, s.initial_value) for n, s in domain.slots.items()}
        loaded.suspended = [form for form in loaded.suspended if form in domain.forms]
        loaded.form = loaded.form if loaded.form in domain.forms else None
        loaded.last_form = loaded.last_form if loaded.last_form in domain.forms else None
        return loaded
