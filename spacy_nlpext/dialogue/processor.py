"""Playing a turn under its sender's lock and committing it, once however often it is retried."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import LimitError
from .context import Context
from .conversation import Conversation
from .events import Event
from .manager import Manager
from .message import Message
from .stores import Snapshot, Store, Update
from .stores.base import hash_key
from .turn import Turn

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


class MessageProcessor:
    """What channels call: it joins a dialogue manager to a store. Threads may share it."""

    def __init__(self, manager: Manager, store: Store) -> None:
        self.manager, self.store = manager, store
        self._short_readers = threading.Semaphore(MAX_SHORT_READERS)
        # One thread, since malloc would keep a long message's memory for each that read one.
        self._long_reader = ThreadPoolExecutor(1, "nlpext-long-messages")

    @staticmethod
    def check_message(text: str, sender: str) -> None:
        """Raise `LimitError` for a message or a sender's name that is too long.

        :meta private:
        """
        if not isinstance(text, str) or not isinstance(sender, str):
            raise TypeError("the message and its sender must be strings")
        for what, length, limit in (
            ("message", len(text), MAX_MESSAGE),
            ("sender's name", len(sender), MAX_SENDER),
        ):
            if length > limit:
                raise LimitError(f"the {what} has {length:,} characters; the limit is {limit:,}")

    def handle(self, text: str, envelope: Envelope) -> Outcome:
        """Play and store the turn of a user's message.

        :meta private:
        """
        self.check_message(text, envelope.sender)

        def read(conversation: Conversation) -> Message:
            _stop_if_abandoned(envelope)
            return self.manager.read(text, conversation)

        def step(conversation: Conversation, context: Context) -> Turn:
            if len(text) > MAX_SHORT_MESSAGE:
                message = self._long_reader.submit(read, conversation).result()
            else:
                with self._short_readers:
                    message = read(conversation)
            return self.manager.handle_message(conversation, message, context)

        return self._play_once(step, ["message", text], envelope)

    def handle_intent(self, name: str, entities: Any, envelope: Envelope) -> Outcome:
        """Play and store the turn of an intent.

        :meta private:
        """

        def step(conversation: Conversation, context: Context) -> Turn:
            return self.manager.trigger_intent(conversation, name, entities, context)

        return self._play_once(step, ["intent", name, json.dumps(entities)], envelope)

    def handle_events(
        self, events: list[Event], envelope: Envelope, replace: bool = False
    ) -> Outcome:
        """Append Rasa's events to a conversation or, with `replace`, make them all of it.

        :meta private:
        """

        def step(conversation: Conversation, context: Context) -> Turn:
            start = self.manager.load(None) if replace else conversation
            return self.manager.append_events(start, events, context, start_session=not replace)

        return self._play_once(step, ["events", json.dumps(events)], envelope, replace)

    def handle_reminders(self, envelope: Envelope) -> Outcome:
        """Fire a sender's due reminders, unless another server has. They use the latest channel.

        :meta private:
        """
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
