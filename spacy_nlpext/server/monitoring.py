"""Prometheus metrics and the access log. Neither holds a message, a sender's name or a token."""

import os
import sys
import time
from datetime import UTC, datetime
from typing import IO

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.paths import PathLike
from ..pipeline.annotation.runner import to_json_line

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"}


class Monitor:
    """One server's metrics, in a registry of their own, and its access log."""

    def __init__(self, access_log: PathLike | None) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"nlpext_{name}", meaning, labels, registry=registry)

        self._requests = counter("requests", "Requests answered.", "method", "route", "status")
        self._seconds = Histogram(
            "nlpext_request_seconds",
            "Time to answer.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self.in_progress = Gauge("nlpext_requests_in_progress", "Requests now.", registry=registry)
        self._model = Gauge("nlpext_model_info", "The model in use.", ["id"], registry=registry)
        self.reloads = counter("reloads", "Attempts to load a new model.", "result")
        self.intents = counter("intents", "Messages by their intent.", "intent")
        self.actions = counter("actions", "Actions that were chosen.", "action")
        self.failed_turns = counter("failed_turns", "Turns in which an action failed.")
        self.repeats = counter("repeated_messages", "Retries that got a stored reply.")
        self.reminders = counter("reminder_turns", "Turns that reminders started.")
        self.deliveries = counter("deliveries", "Attempts to push a message.", "channel", "result")
        self._log: IO[bytes] | None = None
        if access_log is not None:
            is_stdout = os.fspath(access_log) == "-"
            target = sys.stdout.fileno() if is_stdout else access_log
            self._log = open(target, "ab", buffering=0, closefd=not is_stdout)  # noqa: SIM115

    def show_model(self, model_id: str) -> None:
        """Name the model in use."""
        self._model.clear()
        self._model.labels(model_id).set(1)

    def record(self, method: str, route: str, status: int, start: float, scope: Scope) -> None:
        """Count and log a request that began at `start` on the performance counter."""
        seconds = time.perf_counter() - start
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        if self._log is not None:
            entry = {
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "client": (scope.get("client") or [None])[0],
                "method": method,
                "route": route,
                "status": status,
                "ms": round(1000 * seconds, 1),
            }
            self._log.write(to_json_line(entry))

    def close(self) -> None:
        """Close the access log."""
        if self._log is not None:
            self._log.close()
            self._log = None


class Monitoring:
    """ASGI middleware that records each request under its route's pattern, never its path."""

    def __init__(self, app: ASGIApp, monitor: Monitor) -> None:
        self.app, self._monitor = app, monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status = time.perf_counter(), 500

        async def reply(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        self._monitor.in_progress.inc()
        try:
            await self.app(scope, receive, reply)
        finally:
            self._monitor.in_progress.dec()
            method = scope["method"] if scope["method"] in _METHODS else "OTHER"
            route = getattr(scope.get("route"), "path_format", "other")
            self._monitor.record(method, route, status, start, scope)
