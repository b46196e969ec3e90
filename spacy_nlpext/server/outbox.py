"""Delivery of the messages that wait in the store for a push channel.

Any replica that can reach a recipient may deliver. Messages go out in order and at least once.
"""

import logging
import time
from contextlib import suppress
from typing import Any, Protocol

from ..dialogue.stores import Store
from .monitoring import Monitor

log = logging.getLogger(__name__)

#: The longest pause between two attempts to deliver a message.
MAX_RETRY_SECONDS = 60.0


class DeliveryError(Exception):
    """A message did not arrive. If it `is_final`, trying again would not help."""

    def __init__(self, cause: str, is_final: bool = False) -> None:
        super().__init__(cause)
        self.is_final = is_final


class OutputChannel(Protocol):
    """A way to send a user a message that is not the reply to an HTTP request."""

    def reaches(self, sender: str) -> bool:
        """Say whether this replica can send to a user now."""

    def send(self, sender: str, message: dict[str, Any]) -> None:
        """Send one message, blocking, or raise `DeliveryError`."""


class Outbox:
    """Sends what is stored for the channels of this server. Its methods block."""

    def __init__(self, store: Store, monitor: Monitor) -> None:
        self._store, self._monitor = store, monitor
        self.channels: dict[str, OutputChannel] = {}

    def due(self) -> list[tuple[str, str]]:
        """Return each sender and channel that has messages for this replica to send."""
        return [
            (sender, name)
            for sender, name in (self._store.outbox_recipients() if self.channels else ())
            if name in self.channels and self.channels[name].reaches(sender)
        ]

    def deliver(self, sender: str, name: str, wait: bool = True) -> None:
        """Send a sender's waiting messages. Without `wait`, leave them if another is sending."""
        channel = self.channels.get(name)
        if channel is None or not channel.reaches(sender):
            return
        with suppress(TimeoutError), self._store.lock(sender, name, lambda: not wait):
            for outgoing in self._store.outbox(sender, name):
                try:
                    channel.send(sender, outgoing.message)
                except DeliveryError as error:
                    result = "dropped" if error.is_final else "postponed"
                    self._monitor.deliveries.labels(name, result).inc()
                    log.warning("A message for the %s channel is %s: %s", name, result, error)
                    if not error.is_final:
                        # A pause as long as the message's age is an exponential backoff.
                        pause = min(time.time() - outgoing.created, MAX_RETRY_SECONDS)
                        self._store.postpone(sender, outgoing, pause)
                        return
                else:
                    self._monitor.deliveries.labels(name, "sent").inc()
                self._store.mark_sent(sender, outgoing)

    def collect(self, sender: str, name: str) -> list[dict[str, Any]]:
        """Take a sender's waiting messages, for a client that polls."""
        with self._store.lock(sender, name):
            waiting = self._store.outbox(sender, name)
            for outgoing in waiting:
                self._store.mark_sent(sender, outgoing)
        return [outgoing.message for outgoing in waiting]
