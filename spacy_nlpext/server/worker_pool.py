"""Worker processes for long requests, which would otherwise hold the GIL and stall the others."""

import asyncio
import multiprocessing
import shutil
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import ModelError
from . import worker
from .operations import Operation
from .replies import HttpError
from .settings import Settings
from .snapshots import PipelineSnapshot

#: A worker that has not dropped a cancelled request after this long is killed.
MAX_CANCEL_SECONDS = 2.0
#: Each worker holds a copy of the model, so another starts only after a request waits this long.
MAX_QUEUE_SECONDS = 1.0
_POLL_SECONDS = 0.05


class _Worker:
    """The server's end of one worker process, which starts when it is needed. Its calls block."""

    def __init__(self, snapshot: PipelineSnapshot, settings: Settings) -> None:
        self._snapshot, self._settings = snapshot, settings
        self._process: Any = None
        self._guard = threading.RLock()
        self._is_closed = self._is_ready = False

    def call(self, operation: Operation, texts: list[str], cancelled: threading.Event) -> Any:
        """Return the worker's answer, or None if the request was cancelled."""
        try:
            self._start()
            if not self._is_ready:
                if not self._has_answered(cancelled):
                    return None
                self._is_ready = bool(self._connection.recv())
            self._connection.send((operation, texts))
            if not self._has_answered(cancelled):
                self._connection.send(None)
                if not self._connection.poll(MAX_CANCEL_SECONDS):
                    self._kill()
                    return None
            return self._connection.recv()
        except (EOFError, OSError, ModelError) as error:
            self._kill()
            cause = str(error) or "it stopped"
            return HttpError(503, f"the worker for long requests failed: {cause}")

    def close(self) -> None:
        """End the process for good, also while another thread is in `call`."""
        self._is_closed = True
        self._kill()

    def _has_answered(self, cancelled: threading.Event) -> bool:
        while not cancelled.is_set():
            if self._connection.poll(_POLL_SECONDS):
                return True
        return False

    def _start(self) -> None:
        with self._guard:
            if self._is_closed:
                raise EOFError
            if self._process is not None and self._process.is_alive():
                return
            self._kill()
            spawn, settings = multiprocessing.get_context("spawn"), self._settings
            self._folder = Path(tempfile.mkdtemp(prefix="nlpext-worker-"))
            try:
                name = self._snapshot.restore(self._folder)
                self._connection, theirs = spawn.Pipe()
                with theirs:
                    arguments = theirs, name, self._folder, settings.code, settings.gpu_id
                    process = spawn.Process(target=worker.main, args=arguments, daemon=True)
                    process.start()
            except BaseException:
                shutil.rmtree(self._folder, ignore_errors=True)
                raise
            self._process, self._is_ready = process, False

    def _kill(self) -> None:
        with self._guard:
            if self._process is not None:
                self._process.kill()
                self._process.join()
                self._process = None
                shutil.rmtree(self._folder, ignore_errors=True)


class WorkerPool:
    """Runs operations in other processes, for requests on the event loop."""

    def __init__(self, snapshot: PipelineSnapshot, settings: Settings) -> None:
        self._workers = [_Worker(snapshot, settings) for _ in range(settings.workers)]
        self._unused = self._workers[1:]
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        self._idle.put_nowait(self._workers[0])
        self._threads = ThreadPoolExecutor(settings.workers, "nlpext-workers")

    async def run(self, operation: Operation, texts: list[str]) -> list[Any]:
        """Return each text's result. Cancelling this stops the work."""
        chosen, cancelled = await self._acquire(), threading.Event()
        loop = asyncio.get_running_loop()
        call = loop.run_in_executor(self._threads, chosen.call, operation, texts, cancelled)
        call.add_done_callback(lambda _: self._idle.put_nowait(chosen))
        try:
            answer = await asyncio.shield(call)
        finally:
            cancelled.set()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        """End the processes, whatever they are doing."""
        for one in self._workers:
            one.close()
        self._threads.shutdown(wait=False)

    async def _acquire(self) -> _Worker:
        with suppress(TimeoutError):
            async with asyncio.timeout(MAX_QUEUE_SECONDS if self._unused else None):
                return await self._idle.get()
        return self._unused.pop() if self._unused else await self._idle.get()
