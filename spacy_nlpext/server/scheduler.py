"""An assistant's background work: reminders, messages still to deliver, and retention.

All of it is found by polling the store, so it survives a restart, and any replica may do it.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from ..dialogue.assistant import Assistant
from ..dialogue.processor import Envelope
from ..dialogue.stores import Store
from .monitoring import Monitor
from .outbox import Outbox
from .replies import HttpError
from .turns import Turns

log = logging.getLogger(__name__)

#: The most reminders, and the most deliveries, that one replica works on at once.
MAX_JOBS = 32
_POLL_SECONDS = 0.5
_EXPIRY_SECONDS = 600.0
_PAUSE_AFTER_ERROR_SECONDS = 5.0

_Job = Callable[[], Awaitable[object]]


class Scheduler:
    """Runs until it is cancelled."""

    def __init__(
        self,
        store: Store,
        turns: Turns,
        outbox: Outbox,
        monitor: Monitor,
        retention_days: float | None,
    ) -> None:
        self._store, self._turns, self._outbox, self._monitor = store, turns, outbox, monitor
        self._retention = None if retention_days is None else retention_days * 24 * 3600
        self._reminders: dict[object, asyncio.Task[None]] = {}
        self._deliveries: dict[object, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Do what is due, again and again."""
        expire = partial(self._turns.in_thread, self._store.expire, self._retention)
        try:
            await asyncio.gather(
                _repeat(self._poll, _POLL_SECONDS), _repeat(expire, _EXPIRY_SECONDS)
            )
        finally:
            for task in (*self._reminders.values(), *self._deliveries.values()):
                task.cancel()

    async def _poll(self) -> None:
        in_thread = self._turns.in_thread
        for sender in await in_thread(self._store.senders_with_due_reminders):
            await _start(self._reminders, sender, partial(self._remind, sender))
        for recipient in await in_thread(self._outbox.due):
            deliver = partial(in_thread, self._outbox.deliver, *recipient, False)
            await _start(self._deliveries, recipient, deliver)

    async def _remind(self, sender: str) -> None:
        with suppress(HttpError):  # the queue is full, and the reminder stays due
            outcome = await self._turns.play(Assistant.handle_reminders, Envelope(sender))
            if outcome.turn is not None and outcome.turn.events:
                self._monitor.reminders.inc()
            if outcome.outbox is not None:
                await self._turns.in_thread(self._outbox.deliver, sender, outcome.outbox)


async def _start(running: dict[object, asyncio.Task[None]], key: object, job: _Job) -> None:
    """Start a job unless it is running. If too many are, wait a little for one to end."""
    if key not in running and len(running) >= MAX_JOBS:
        first = asyncio.FIRST_COMPLETED
        await asyncio.wait(running.values(), timeout=_POLL_SECONDS / 50, return_when=first)
    if key not in running and len(running) < MAX_JOBS:
        running[key] = asyncio.create_task(_logged(job))
        running[key].add_done_callback(lambda _: running.pop(key))


async def _repeat(job: _Job, seconds: float) -> None:
    while True:
        await _logged(job)
        await asyncio.sleep(seconds)


async def _logged(job: _Job) -> None:
    try:
        await job()
    except Exception as error:
        log.error("Background work failed, and will be tried again: %s", error)
        await asyncio.sleep(_PAUSE_AFTER_ERROR_SECONDS)
