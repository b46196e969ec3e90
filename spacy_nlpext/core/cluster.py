"""Running shards of a job on Dask. Annotation and counting both go through `map_shards`."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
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
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        stack.callback(_client.reset, _client.set(client))
        yield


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

    def submit(shard: T) -> Any:
        # The scheduler keeps the shard, so it outlives any worker. Dask warns of that cost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(_call, _Sealed(work), _Sealed(shard), pure=False)

    try:
        yield from results_in_order(submit, shards, lambda: 2 * sum(client.nthreads().values()) + 1)
    except require("distributed", "dask").KilledWorker as error:
        raise NlpextError(
            "one shard ended every worker that tried it, most likely for lack of memory"
        ) from error
    except CancelledError as error:  # Dask runs a lost worker's shards again, not a scheduler's
        raise NlpextError("the connection to the Dask scheduler was lost: run it again") from error


class _Sealed:
    """Keeps Dask from searching a shard's lists for tasks, item by item."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(work: _Sealed, shard: _Sealed) -> Any:
    return work.value(shard.value)
