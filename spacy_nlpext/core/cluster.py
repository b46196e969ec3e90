"""Running shards of a job on Dask. Annotation and counting both go through `map_shards`."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar

from .errors import NlpextError, require
from .threads import map_batches, results_in_order

T = TypeVar("T")
R = TypeVar("R")

_LOCAL_SETTINGS = {
    # Dask's default has malloc return memory at once, so every large array is paged in afresh.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    # These sample the workers for a dashboard that we do not start.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}

_POLL_SECONDS = 5

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def cluster(workers: int = 1, scheduler: str | None = None) -> Iterator[None]:
    """Run the sharded work in this block on `workers` local processes, or on a Dask cluster.

    With one worker and no scheduler, the work stays in this process and Dask is not needed.
    """
    if workers == 1 and scheduler is None:
        yield
        return
    if workers != 1 and scheduler is not None:
        raise NlpextError("give either a number of workers or a scheduler's address, not both")
    distributed = require("distributed", "dask")
    with ExitStack() as stack:
        if scheduler is None:
            stack.enter_context(require("dask", "dask").config.set(_LOCAL_SETTINGS))
        address = scheduler or stack.enter_context(_local_cluster(distributed, workers))
        client = distributed.Client(address, set_as_default=False)
        stack.callback(_close, client)
        stack.callback(_client.reset, _client.set(client))
        yield


def _close(client: Any) -> None:
    """Close a client. If its scheduler was lost that can fail, which must not hide the cause."""
    with suppress(NlpextError), _scheduler_errors():
        client.close()


def _local_cluster(distributed: Any, workers: int) -> Any:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Dask would pause a worker whose model takes more than an equal share of the memory.
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )


def on_cluster() -> bool:
    """Say whether `map_shards` would send its work to other processes."""
    return _client.get() is not None


def map_shards(work: Callable[[T], R], shards: Iterable[T], threads: int = 1) -> Iterator[R]:
    """Yield ``work(shard)`` in order: on the `cluster` if one is open, otherwise on threads.

    On a cluster, `work` and the shards are pickled, and a shard whose worker dies is run again,
    so `work` must have no effect but its result.
    """
    client = _client.get()
    if client is None:
        yield from map_batches(work, shards, threads)
        return

    remote = _Remote(client, work)
    yield from results_in_order(remote.submit, shards, lambda: 2 * remote.n_threads() + 1)


class _Remote:
    """Sends shards to a cluster, and says so when it has no worker or is lost."""

    def __init__(self, client: Any, work: Callable[[Any], Any]) -> None:
        self._client, self._work = client, work
        self._is_waiting = False

    def n_threads(self) -> int:
        with _scheduler_errors():
            n_threads = sum(self._client.nthreads().values())
        if not n_threads and not self._is_waiting:  # a cluster that scales starts with none
            logging.getLogger(__name__).warning(
                "The Dask scheduler has no workers. Waiting for one: start it with 'dask worker "
                "ADDRESS', or press Ctrl-C."
            )
        self._is_waiting = not n_threads
        return n_threads

    def submit(self, shard: Any) -> Any:
        # The scheduler keeps the shard, so it outlives any worker. Dask warns of that cost.
        with warnings.catch_warnings(), _scheduler_errors():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(_call, _Opaque(self._work), _Opaque(shard), pure=False)
        return SimpleNamespace(result=partial(self._result, future))

    def _result(self, future: Any) -> Any:
        while not future.done():
            with _scheduler_errors(), suppress(TimeoutError):
                future.exception(_POLL_SECONDS)
            if not future.done():
                self.n_threads()
        # An error of the work is its own, whatever its type.
        with nullcontext() if future.status == "error" else _scheduler_errors():
            try:
                return future.result()
            except require("distributed", "dask").KilledWorker as error:
                raise NlpextError(
                    "one shard ended every worker that tried it, most likely for lack of memory"
                ) from error


@contextmanager
def _scheduler_errors() -> Iterator[None]:
    """Dask runs a lost worker's shards again, not a lost scheduler's.

    Which error says so depends on how far the client has got in closing itself.
    """
    closed = getattr(require("distributed.client", "dask"), "ClosedClientError", OSError)
    try:
        yield
    except (CancelledError, OSError, RuntimeError, closed) as error:
        raise NlpextError("the connection to the Dask scheduler was lost: run it again") from error


class _Opaque:
    """Keeps Dask from searching a shard's lists for tasks, item by item."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(work: _Opaque, shard: _Opaque) -> Any:
    return work.value(shard.value)
