"""Dynamic batching: short requests share one thread, which runs all that wait as one batch."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .operations import Operation, Pipeline

#: A batch takes no more requests once it has this many characters.
MAX_BATCH_CHARACTERS = 20_000

_Waiting = tuple[list[str], asyncio.Future[list[Any]]]


class Batcher:
    """Runs operations in this process, for requests on the event loop."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._thread = ThreadPoolExecutor(1, "nlpext-batches")
        self._waiting: dict[Operation, list[_Waiting]] = {}
        self._task: asyncio.Task[None] | None = None

    async def run(self, operation: Operation, texts: list[str]) -> list[Any]:
        """Return each text's result. A request that is cancelled while it waits never runs."""
        future = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(operation, []).append((texts, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run_batches())
        return await future

    def close(self) -> None:
        """End the thread after its current batch."""
        self._thread.shutdown(wait=False)

    async def _run_batches(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            operation = next(iter(self._waiting))
            requests = self._take_batch(operation)
            batch = [text for texts, _ in requests for text in texts]
            try:
                done = await loop.run_in_executor(self._thread, self._apply, operation, batch)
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

    def _take_batch(self, operation: Operation) -> list[_Waiting]:
        requests = [one for one in self._waiting.pop(operation) if not one[1].done()]
        size = 0
        for index, (texts, _) in enumerate(requests):
            if size >= MAX_BATCH_CHARACTERS:
                self._waiting[operation] = requests[index:]
                return requests[:index]
            size += sum(map(len, texts)) + len(texts)
        return requests

    def _apply(self, operation: Operation, texts: list[str]) -> list[Any]:
        with self._pipeline.zone():
            return operation(self._pipeline, texts)
