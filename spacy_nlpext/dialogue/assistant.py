"""`Assistant`: conversations with many senders, on a trained pipeline's models."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ..core.errors import LimitError, ModelError
from ..core.paths import PathLike
from ..nlu.model import Nlu
from ..text.dates.reader import DateReader
from .actions import DEFAULT_TIMEOUT
from .context import Context
from .conversation import Conversation
from .events import Event, after_restart, applied_events
from .manager import Manager
from .model import Dialogue
from .stores import Snapshot, Store, Update, open_store
from .stores.base import hash_key
from .templates import rest_items
from .transcripts import whole_log
from .turn import Turn

if TYPE_CHECKING:
    from spacy.language import Language

    from ..responder.model import Responder

#: The longest message and the longest sender's name, in characters.
MAX_MESSAGE = 100_000
MAX_SENDER = 1_000
#: The NLU's memory grows with a message, so longer ones than this are read one at a time.
MAX_SHORT_MESSAGE = 2000
MAX_SHORT_READERS = 4
#: For this long, a repeat of a message whose reply was never taken counts as a retry.
MAX_RETRY_SECONDS = 600
#: In an `Envelope`, the channel of the user's latest message.
LATEST_CHANNEL = "latest"
#: The channels that can reach a user who has not just spoken.
PUSH_CHANNELS = ("socketio", "callback", "page")

_Step = Callable[[Conversation, Context], Turn]
_VIEWS: dict[str, Callable[[list[Event]], list[Event] | None]] = {
    "ALL": list,
    "AFTER_RESTART": after_restart,
    "APPLIED": applied_events,
    "NONE": lambda events: None,
}


@dataclass(frozen=True)
class Envelope:
    """Who a turn is for, and how it came."""

    sender: str
    metadata: dict[str, Any] = field(default_factory=dict)
    channel: str = "rest"
    #: An idempotency key: the same request with the same id is played only once.
    message_id: str | None = None
    #: The push channel for which the replies are stored, in the turn's own transaction.
    outbox: str | None = None
    #: Says whether the caller has stopped waiting. A turn that has not begun is then dropped.
    is_abandoned: Callable[[], bool] = field(default=lambda: False)


class Outcome(NamedTuple):
    """What came of a request."""

    messages: list[dict[str, Any]]
    #: None if nothing was played, as for a retry that got the stored messages.
    turn: Turn | None = None
    #: The push channel for which the messages were stored, if any.
    outbox: str | None = None


class Assistant:
    """Tracks each sender's conversation and replies. Any number of threads may share it."""

    def __init__(
        self,
        dialogue: Dialogue,
        nlu: Nlu,
        responder: "Responder | None" = None,
        *,
        store: PathLike | Store | None = None,
        action_url: str | None = None,
        action_timeout: float = DEFAULT_TIMEOUT,
        action_headers: dict[str, str] | None = None,
        dates: DateReader | None = None,
        threshold: float | None = None,
        repairs: bool | None = None,
    ) -> None:
        """Put an assistant together from its models.

        store: a SQLite file, a ``postgresql://`` URL, or None for memory.
        action_url, action_timeout, action_headers: a ``rasa-sdk`` server, the seconds that any
            custom action may take, and the headers of each request to that server.
        dates: says what "tomorrow" means.
        threshold: the NLU's confidence below which a message is not understood.
        repairs: whether corrections and the like are built in. None is the project's setting.
        """
        self.dialogue = dialogue
        self.manager = Manager(
            dialogue,
            nlu,
            responder,
            action_url=action_url,
            action_timeout=action_timeout,
            action_headers=action_headers,
            dates=dates,
            threshold=threshold,
            repairs=repairs,
        )
        self.store = store if isinstance(store, Store) else open_store(store)
        self._short_readers = threading.Semaphore(MAX_SHORT_READERS)
        self._long_reader = threading.Semaphore(1)

    @classmethod
    def load(cls, path: PathLike, **options: Any) -> Self:
        """Load what ``nlpext train assistant`` wrote. The options are the constructor's."""
        from ..pipeline.loading import load_pipeline

        return cls.from_pipeline(load_pipeline(os.fspath(path)), **options)

    @staticmethod
    def serves(nlp: "Language") -> bool:
        """Say whether a pipeline is an assistant's."""
        return bool(_pipes(nlp, "assistant"))

    @classmethod
    def from_pipeline(cls, nlp: "Language", **options: Any) -> Self:
        """Use a pipeline's models. No turn touches the pipeline itself, or its vocabulary."""
        dialogues, nlus = _pipes(nlp, "assistant"), _pipes(nlp, "nlu")
        if not dialogues or not nlus:
            raise ModelError(
                "an assistant needs nlpext_dialogue and nlpext_nlu in its pipeline: train one "
                "with 'nlpext train assistant FOLDER --output DIR'"
            )
        responder = next((pipe.engine for pipe in _pipes(nlp, "responder")), None)
        options = {"dates": nlus[0].dates, "threshold": nlus[0].threshold, **options}
        return cls(dialogues[0].engine, nlus[0].engine, responder, **options)

    def reply(self, text: str, sender: str = "default") -> list[str]:
        """Return the texts with which the assistant answers a message."""
        return [item["text"] for item in self.respond(text, sender) if "text" in item]

    def respond(
        self,
        text: str,
        sender: str = "default",
        metadata: dict[str, Any] | None = None,
        message_id: str | None = None,
    ) -> list[dict[str, Any]]:
        """Return the answer with its buttons and images, as the items of Rasa's REST webhook.

        A message that is sent again with the same `message_id` only gets its answer again.
        """
        envelope = Envelope(sender, metadata or {}, message_id=message_id)
        return rest_items(self.handle(text, envelope).messages, sender)

    def trigger_intent(
        self, name: str, entities: dict[str, Any] | None = None, sender: str = "default"
    ) -> list[dict[str, Any]]:
        """Act on an intent and its entities' values as if the user had said so. See `respond`."""
        envelope = Envelope(sender, channel=LATEST_CHANNEL)
        return rest_items(self.handle_intent(name, entities, envelope).messages, sender)

    def fire_reminders(self) -> list[dict[str, Any]]:
        """Act on the reminders that are due, and return what is said, as `respond` does."""
        return [
            item
            for sender in self.store.senders_with_due_reminders()
            for item in rest_items(self.handle_reminders(Envelope(sender)).messages, sender)
        ]

    def slots(self, sender: str = "default") -> dict[str, Any]:
        """Return a sender's slots. ``requested_slot`` names the one that was asked for."""
        return self.manager.slots(self.manager.load(self.store.load(sender).conversation))

    def events(self, sender: str = "default", until: float | None = None) -> list[Event]:
        """Return a sender's whole conversation as Rasa's events, or those up to a time."""
        events = whole_log(self.store, sender)[1]
        return events if until is None else [one for one in events if one["timestamp"] <= until]

    def tracker(
        self,
        sender: str = "default",
        include_events: str = "AFTER_RESTART",
        until: float | None = None,
    ) -> dict[str, Any]:
        """Return Rasa's JSON for a sender's tracker, as it is now or was at a time.

        include_events: ``ALL``, ``AFTER_RESTART``, ``APPLIED`` or ``NONE``.
        """
        if until is not None:
            events, context = self.events(sender, until), Context(sender)
            new = self.manager.load(None)
            turn = self.manager.append_events(new, events, context, start_session=False)
            conversation = turn.conversation
        elif include_events == "NONE":
            events, conversation = [], self.manager.load(self.store.load(sender).conversation)
        else:
            snapshot, events = whole_log(self.store, sender)
            conversation = self.manager.load(snapshot.conversation)
        return conversation.tracker_state(sender) | {"events": _VIEWS[include_events](events)}

    def forget(self, sender: str) -> bool:
        """Delete all that is stored of a sender, and say whether there was anything."""
        return self.store.delete(sender)

    def close(self) -> None:
        """Close the store."""
        self.store.close()

    @staticmethod
    def check_message(text: str, sender: str) -> None:
        """Raise `LimitError` for a message or a sender's name that is too long."""
        if not isinstance(text, str) or not isinstance(sender, str):
            raise TypeError("the message and its sender must be strings")
        for what, length, limit in (
            ("message", len(text), MAX_MESSAGE),
            ("sender's name", len(sender), MAX_SENDER),
        ):
            if length > limit:
                raise LimitError(f"the {what} has {length:,} characters; the limit is {limit:,}")

    def handle(self, text: str, envelope: Envelope) -> Outcome:
        """Play and store the turn of a user's message. This is `respond` for a channel."""
        self.check_message(text, envelope.sender)

        def step(conversation: Conversation, context: Context) -> Turn:
            is_short = len(text) <= MAX_SHORT_MESSAGE
            with self._short_readers if is_short else self._long_reader:
                _stop_if_abandoned(envelope)
                message = self.manager.read(text, conversation)
            return self.manager.handle_message(conversation, message, context)

        return self._play_once(step, ["message", text], envelope)

    def handle_intent(self, name: str, entities: Any, envelope: Envelope) -> Outcome:
        """Play and store the turn of an intent. This is `trigger_intent` for a channel."""

        def step(conversation: Conversation, context: Context) -> Turn:
            return self.manager.trigger_intent(conversation, name, entities, context)

        return self._play_once(step, ["intent", name, json.dumps(entities)], envelope)

    def handle_events(
        self, events: list[Event], envelope: Envelope, replace: bool = False
    ) -> Outcome:
        """Append Rasa's events to a conversation or, with `replace`, make them all of it."""

        def step(conversation: Conversation, context: Context) -> Turn:
            start = self.manager.load(None) if replace else conversation
            return self.manager.append_events(start, events, context, start_session=not replace)

        return self._play_once(step, ["events", json.dumps(events)], envelope, replace)

    def handle_reminders(self, envelope: Envelope) -> Outcome:
        """Fire a sender's due reminders, unless another server has. They use the latest channel."""
        with self._locked(envelope) as snapshot:
            if snapshot.next_reminder is None or snapshot.next_reminder > time.time():
                return Outcome([])
            latest = Envelope(envelope.sender, channel=LATEST_CHANNEL, outbox=LATEST_CHANNEL)
            return self._play(self.manager.fire_reminders, snapshot, latest)

    @contextmanager
    def _locked(self, envelope: Envelope) -> Iterator[Snapshot]:
        self.check_message("", envelope.sender)
        with self.store.lock(envelope.sender, gives_up=envelope.is_abandoned):
            _stop_if_abandoned(envelope)
            yield self.store.load(envelope.sender)

    def _play_once(
        self, step: _Step, content: list[str], envelope: Envelope, replaces_log: bool = False
    ) -> Outcome:
        """Play a turn, or return the stored messages if the request is a retry."""
        request = hash_key(envelope.message_id or "", *content)
        with self._locked(envelope) as snapshot:
            is_recent = time.time() - snapshot.updated < MAX_RETRY_SECONDS
            is_owed = snapshot.unacknowledged == request and is_recent
            if envelope.message_id or is_owed:
                messages = self.store.replies(envelope.sender, request)
                if messages is not None:
                    if is_owed:
                        same = Update(str(snapshot.conversation), snapshot.next_reminder)
                        self.store.save(snapshot, same)
                    return Outcome(messages)
            return self._play(step, snapshot, envelope, request, replaces_log)

    def _play(
        self,
        step: _Step,
        snapshot: Snapshot,
        envelope: Envelope,
        request: int | None = None,
        replaces_log: bool = False,
    ) -> Outcome:
        """Play a turn and commit it. The caller holds the sender's lock."""

        def checkpoint(state: str) -> None:
            nonlocal snapshot
            snapshot = self.store.save(snapshot, Update(state, snapshot.next_reminder))

        conversation = self.manager.load(snapshot.conversation)
        latest = conversation.channel or "rest"
        channel = latest if envelope.channel == LATEST_CHANNEL else envelope.channel
        outbox = latest if envelope.outbox == LATEST_CHANNEL else envelope.outbox
        outbox = outbox if outbox in PUSH_CHANNELS else None
        context = Context(
            envelope.sender, envelope.metadata, outbox or channel, envelope.message_id, checkpoint
        )
        turn = step(conversation, context)
        is_acknowledged = not envelope.is_abandoned()
        update = Update(
            turn.conversation.to_json(),
            turn.conversation.next_reminder,
            turn.events,
            replaces_log,
            turn.messages,
            request if envelope.message_id or not is_acknowledged else None,
            is_acknowledged,
            outbox,
        )
        self.store.save(snapshot, update)
        return Outcome(turn.messages, turn, outbox)


def _stop_if_abandoned(envelope: Envelope) -> None:
    if envelope.is_abandoned():
        raise TimeoutError("the caller has stopped waiting")


def _pipes(nlp: "Language", task: str) -> list[Any]:
    return [pipe for _, pipe in nlp.pipeline if getattr(pipe, "task", None) == task]
