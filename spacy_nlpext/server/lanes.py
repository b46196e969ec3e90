"""Where the pipeline runs, so that a long request does not stall the short ones.

Short requests share one thread, which takes all that are waiting as one batch. Long ones go to a
process with its own copy of the pipeline: spaCy's tokenizer holds the GIL for a whole text, so a
second thread would not do.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any

from ..pipeline.annotation.runner import Runner
from ..pipeline.loading import load_pipeline
from .operations import Operation
from .replies import HttpError

_SHORT_CHARACTERS = 2000
_BATCH_REQUESTS = 256

_child_runner: Runner


class Lanes:
    """Runs operations on the pipeline, for requests on the event loop."""

    def __init__(self, pipeline: str) -> None:
        self._pipeline = pipeline
        self.runner = Runner(load_pipeline(pipeline))
        # No request should wait for kernels to load, or be the one to find a model missing.
        self.runner.nlp("Are 2 owls here today?")
        self._thread = ThreadPoolExecutor(1)
        self._process: ProcessPoolExecutor | None = None
        self._waiting: dict[Operation, list[tuple[list[str], asyncio.Future[list[Any]]]]] = {}
        self._batching: asyncio.Task[None] | None = None

    async def run(self, operation: Operation, texts: list[str]) -> list[bytes]:
        """Return each text's result as JSON."""
        if sum(map(len, texts)) + len(texts) > _SHORT_CHARACTERS:
            results = await self._run_long(operation, texts)
        else:
            future = asyncio.get_running_loop().create_future()
            self._waiting.setdefault(operation, []).append((texts, future))
            if self._batching is None or self._batching.done():
                self._batching = asyncio.create_task(self._run_batches())
            results = await future
        for index, result in enumerate(results):
            if isinstance(result, Exception):
                raise HttpError(422, f"text {index}: {result}" if len(texts) > 1 else str(result))
        return results

    def close(self) -> None:
        """Let go of the thread and the process."""
        self._thread.shutdown()
        if self._process is not None:
            self._process.shutdown(cancel_futures=True)

    async def _run_batches(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            operation = next(iter(self._waiting))
            requests = self._waiting.pop(operation)
            if requests[_BATCH_REQUESTS:]:
                self._waiting[operation] = requests[_BATCH_REQUESTS:]
                del requests[_BATCH_REQUESTS:]
            batch = [text for texts, _ in requests for text in texts]
            try:
                done = await loop.run_in_executor(self._thread, _run, self.runner, operation, batch)
            except Exception as error:
                for _, future in requests:
                    if not future.done():
                        future.set_exception(error)
                continue
            results = iter(done)
            for texts, future in requests:
                own = [next(results) for _ in texts]
                if not future.done():
                    future.set_result(own)

    async def _run_long(self, operation: Operation, texts: list[str]) -> list[Any]:
        if self._process is None:
            spawn = multiprocessing.get_context("spawn")
            self._process = ProcessPoolExecutor(1, spawn, _start_child, (self._pipeline,))
        process = self._process
        try:
            return await asyncio.wrap_future(process.submit(_run_in_child, operation, texts))
        except BrokenExecutor:
            if self._process is process:
                self._process = None
            raise HttpError(503, "the worker for long requests stopped: try again") from None


def _run(runner: Runner, operation: Operation, texts: list[str]) -> list[Any]:
    with runner.zone():
        return operation(runner, texts)


def _start_child(pipeline: str) -> None:
    global _child_runner
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _child_runner = Runner(load_pipeline(pipeline))


def _end_with_parent() -> None:
    """A killed server must not leave its worker behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_child(operation: Operation, texts: list[str]) -> list[Any]:
    return _run(_child_runner, operation, texts)
