"""Progress of long work. Algorithms report it here; only the command draws it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Tracker: TypeAlias = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Give `steps` back, counting them on a progress bar if one is shown."""
    tracker = _tracker.get()
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    return steps if tracker is None else tracker(steps, description, total)


def describe_progress(done: int, total: int | None, seconds: float) -> str:
    """Return the steps done, their total and the time left, as ``30/120, 0:01:30 left``."""
    if not total or not 0 < done < total:
        steps = f"{done}/{total}" if total else done
        return f"{steps} in {timedelta(seconds=round(seconds))}"
    return f"{done}/{total}, {timedelta(seconds=round(seconds * (total - done) / done))} left"


@contextmanager
def tracking(tracker: Tracker) -> Iterator[None]:
    """Send the progress of the work in this block to `tracker`."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)
