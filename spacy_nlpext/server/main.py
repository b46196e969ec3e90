"""Running the application as a program of its own, under Uvicorn."""

import asyncio
import gc
import signal
import socket

import uvicorn
from fastapi import FastAPI

#: After SIGTERM or Ctrl-C, how long the requests under way may go on. Docker allows 10 seconds.
MAX_DRAIN_SECONDS = 8


class _Server(uvicorn.Server):
    """Also reloads the model on SIGHUP."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        loop, models = asyncio.get_running_loop(), self.config.app.state.models  # type: ignore[union-attr]

        def reload() -> None:
            self._reloading = loop.create_task(models.try_reload())

        if hasattr(signal, "SIGHUP"):
            loop.add_signal_handler(signal.SIGHUP, reload)
        await super().startup(sockets)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve on a listening socket until a signal ends it."""
    # Otherwise each full collection walks the whole pipeline, and every request waits for it.
    gc.freeze()
    # Uvicorn's own access log would hold senders' names, and any token sent as ?token=.
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=MAX_DRAIN_SECONDS,
        ws_max_size=app.state.settings.max_body_bytes,
    )
    _Server(config).run([listener])
