"""The model being served, and how a new one takes its place without a dropped request."""

import asyncio
import gc
import logging
import re
from collections.abc import Callable
from typing import TypeAlias

from spacy.language import Language

from ..core.errors import ModelError
from ..dialogue.assistant import Assistant
from .batching import Batcher
from .monitoring import Monitor
from .operations import Operation, Pipeline, skipped_components
from .replies import HttpError
from .settings import Settings
from .snapshots import PipelineSnapshot, file_stamps
from .worker_pool import WorkerPool

log = logging.getLogger(__name__)

#: A request with more characters, or more punctuation, goes to a worker process. The time of
#: spaCy's tokenizer is quadratic in a word's punctuation marks.
MAX_SHORT_CHARACTERS = 2000
MAX_SHORT_PUNCTUATION = 250
_PUNCTUATION = re.compile(r"[^\w\s]|_")
_WATCH_SECONDS = 1.0

MakeAssistant: TypeAlias = Callable[[Language], Assistant | None]


class Model:
    """One version of the pipeline. Short and long requests run on the same files."""

    def __init__(
        self, snapshot: PipelineSnapshot, settings: Settings, assistant: Assistant | None
    ) -> None:
        self.snapshot, self.assistant, self.nlp = snapshot, assistant, snapshot.nlp
        self._pipeline = Pipeline(self.nlp)
        self._batcher = Batcher(self._pipeline)
        self._workers = WorkerPool(snapshot, settings)
        self.n_requests = 0

    async def run(self, operation: Operation, texts: list[str]) -> list[bytes]:
        """Return each text's result as JSON, or raise for the first text that is refused."""
        skipped = skipped_components(self.nlp, operation)
        _raise_first([self._pipeline.length_error(text, skipped) for text in texts])
        self.n_requests += 1
        try:
            executor = self._batcher if _is_short(texts) else self._workers
            results = await executor.run(operation, texts)
        finally:
            self.n_requests -= 1
        _raise_first(results)
        return results

    def close(self) -> None:
        """End the thread and the processes, and delete the copy of the files."""
        self._batcher.close()
        self._workers.close()
        self.snapshot.close()


class Models:
    """Holds the `current` model. A request keeps the model that it began with."""

    def __init__(
        self,
        snapshot: PipelineSnapshot,
        settings: Settings,
        make_assistant: MakeAssistant,
        monitor: Monitor,
    ) -> None:
        self._settings, self._make_assistant, self._monitor = settings, make_assistant, monitor
        self.current = self._model_of(snapshot)
        monitor.show_model(snapshot.id)
        self._retiring: dict[Model, asyncio.Task[None]] = {}
        self._loading = asyncio.Lock()

    async def reload(self, name: str | None = None) -> None:
        """Load a pipeline beside the current one, then switch. If that fails, nothing changes."""
        async with self._loading:
            name = name or self.current.snapshot.name
            try:
                model = await asyncio.to_thread(self._load, name)
            except Exception as error:
                self._monitor.reloads.labels("failed").inc()
                log.error("The model in use stays, because the new one fails: %s", error)
                raise ModelError(str(error)) from error
            old, self.current = self.current, model
            self._retiring[old] = asyncio.create_task(self._retire(old))
            self._monitor.reloads.labels("ok").inc()
            self._monitor.show_model(model.snapshot.id)
            log.info("Now serving %s, model %s", name, model.snapshot.id)

    async def try_reload(self) -> None:
        """Reload, and leave a failure to the log."""
        await asyncio.gather(self.reload(), return_exceptions=True)

    async def watch(self) -> None:
        """Reload whenever the pipeline's files have changed and then stayed the same a while."""
        previous = tried = None
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            stamps = await asyncio.to_thread(file_stamps, self.current.snapshot.name)
            if stamps == previous and stamps not in (None, tried, self.current.snapshot.stamps):
                tried = stamps
                await self.try_reload()
            previous = stamps

    def close(self) -> None:
        """Close every model, whatever it is doing."""
        for model in (self.current, *self._retiring):
            model.close()

    def _load(self, name: str) -> Model:
        return self._model_of(PipelineSnapshot(name, self._settings.gpu_id))

    def _model_of(self, snapshot: PipelineSnapshot) -> Model:
        return Model(snapshot, self._settings, self._make_assistant(snapshot.nlp))

    async def _retire(self, model: Model) -> None:
        while model.n_requests:
            await asyncio.sleep(0.1)
        await asyncio.to_thread(model.close)
        del self._retiring[model]
        asyncio.get_running_loop().call_later(1, _collect_frozen)


def _collect_frozen() -> None:
    """Free a retired model. ``nlpext serve`` hides its models from the garbage collector."""
    if gc.get_freeze_count():
        gc.unfreeze()
        gc.collect()
        gc.freeze()


def _is_short(texts: list[str]) -> bool:
    size = sum(map(len, texts)) + len(texts)
    if size <= MAX_SHORT_PUNCTUATION or size > MAX_SHORT_CHARACTERS:
        return size <= MAX_SHORT_CHARACTERS
    return sum(len(_PUNCTUATION.findall(text)) for text in texts) <= MAX_SHORT_PUNCTUATION


def _raise_first(results: list) -> None:
    for index, result in enumerate(results):
        if isinstance(result, Exception):
            raise HttpError(422, f"text {index}: {result}" if len(results) > 1 else str(result))
