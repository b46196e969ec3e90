"""Running an assistant's turns for requests on the event loop.

Each sender has a queue on the loop, so a waiting message holds no thread, and one that is
cancelled never starts. Each running turn has its own thread, so a slow action delays nobody else.
"""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from starlette.requests import Request

from ..dialogue.assistant import Assistant
from ..dialogue.processor import Envelope, Outcome
from .monitoring import Monitor
from .replies import HttpError

T = TypeVar("T")

#: The most messages of one sender that may wait, so that no sender can fill the server.
MAX_QUEUED = 64


class Turns:
    """Runs blocking work on conversations, in order for each sender."""

    def __init__(
        self, current: Callable[[], Assistant], max_requests: int, monitor: Monitor
    ) -> None:
        """`current` returns the assistant of the model in use."""
        self._current, self._max_requests, self._monitor = current, max_requests, monitor
        self._threads = ThreadPoolExecutor(max_requests, "nlpext-turns")
        self._queues: dict[str, asyncio.Lock] = {}
        self._lengths: Counter[str] = Counter()
        self._total = 0

    @property
    def assistant(self) -> Assistant:
        """The assistant of the model in use."""
        return self._current()

    async def message(self, text: str, envelope: Envelope) -> Outcome:
        """Answer a user's message. One past a limit is refused before it is queued."""
        Assistant.check_message(text, envelope.sender)
        outcome = await self.play(lambda assistant, own: assistant.handle(text, own), envelope)
        if outcome.turn is None:
            self._monitor.repeats.inc()
        elif message := outcome.turn.message:
            # A payload can name any intent, and each name would be a new time series.
            is_known = message.intent in self.assistant.dialogue.domain.intents
            is_fallback = message.intent == "nlu_fallback"
            self._monitor.intents.labels(message.intent if is_known or is_fallback else "").inc()
        return outcome

    async def play(
        self, work: Callable[[Assistant, Envelope], Outcome], envelope: Envelope
    ) -> Outcome:
        """Play a turn after the sender's earlier ones. Once begun, it is played to its end."""
        abandoned = threading.Event()
        envelope = replace(envelope, is_abandoned=abandoned.is_set)

        def counted() -> Outcome:
            outcome = work(self.assistant, envelope)
            if outcome.turn is not None:
                self._monitor.failed_turns.inc(outcome.turn.failed)
                for action in outcome.turn.actions:
                    self._monitor.actions.labels(action).inc()
            return outcome

        try:
            return await self.in_order(envelope.sender, counted)
        finally:
            abandoned.set()

    async def in_order(self, sender: str, work: Callable[[], T]) -> T:
        """Call `work` on a thread, after all that was queued for this sender."""
        if self._lengths[sender] >= MAX_QUEUED:
            raise HttpError(429, f"{MAX_QUEUED} messages of this sender are waiting already")
        if self._total >= self._max_requests:
            raise HttpError(503, "too many messages are waiting: try again shortly")
        queue = self._queues.setdefault(sender, asyncio.Lock())
        self._lengths[sender] += 1
        self._total += 1

        def finish(done: asyncio.Future[Any]) -> None:
            done.exception()  # retrieved, in case the request has gone
            queue.release()
            self._leave(sender)

        try:
            await queue.acquire()
        except asyncio.CancelledError:
            self._leave(sender)
            raise
        running = self.in_thread(work)
        running.add_done_callback(finish)
        return await asyncio.shield(running)

    def in_thread(self, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Call `work` on a thread at once."""
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    async def close(self, max_seconds: float) -> None:
        """Give the turns under way some time to end, also those whose clients have left."""
        for _ in range(round(20 * max_seconds)):
            if not self._total:
                break
            await asyncio.sleep(0.05)
        self._threads.shutdown(wait=False)

    def _leave(self, sender: str) -> None:
        self._total -= 1
        self._lengths[sender] -= 1
        if not self._lengths[sender]:
            del self._lengths[sender], self._queues[sender]


def turns_of(request: Request) -> Turns:
    """Return the server's `Turns`, or refuse the request if it serves no assistant."""
    if request.app.state.turns is None:
        raise HttpError(409, "the pipeline is no assistant: see 'nlpext train assistant'")
    return request.app.state.turns
