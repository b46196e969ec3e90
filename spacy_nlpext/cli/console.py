"""How every command behaves on a terminal or in a log: one-line errors, and progress."""

import io
import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, wraps
from typing import Any

import typer

from ..core.errors import NlpextError
from ..core.progress import describe_progress, tracking

# Work that goes to a log reports after the first of these, then ever less often, up to the second.
_MIN_REPORT_SECONDS, _MAX_REPORT_SECONDS = 3.0, 60.0


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(message, file=sys.stderr, flush=True)


def prepare_streams() -> None:
    """Make pipes and files UTF-8. A terminal keeps its encoding, and escapes what that lacks."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            errors = "replace" if stream is sys.stdin else "backslashreplace"
            with suppress(io.UnsupportedOperation):  # it has been read from already
                stream.reconfigure(
                    encoding=stream.encoding if stream.isatty() else "utf-8", errors=errors
                )


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Have SIGTERM and SIGHUP end this block as Ctrl-C does, so that its drafts are removed."""

    def stop(number: int, frame: Any) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second signal does not wait
        raise SystemExit(128 + number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                if signal.getsignal(number) == signal.SIG_DFL:  # nohup has it ignored
                    stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that what a user can act on is one line and an exit status."""

    @wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        try:
            with warnings.catch_warnings(), ExitStack() as stack:
                say_once = lru_cache(say)  # training may read a file twice
                warnings.showwarning = lambda message, *_, **__: say_once(f"warning: {message}")
                _show_log(stack)
                tracker = _Bars(stack).track if sys.stderr.isatty() else _track_in_log
                stack.enter_context(tracking(tracker))
                command(*args, **kwargs)
        except BrokenPipeError:
            # The reader has what it wanted. Python flushes once more on exit: give that a sink.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(141) from None
        except KeyboardInterrupt:
            raise typer.Exit(130) from None
        except (NlpextError, OSError) as error:
            say(f"error: {error}")
            raise typer.Exit(1) from None

    return run


def _show_log(stack: ExitStack) -> None:
    """Print the package's notices on standard error until `stack` closes."""
    log = logging.getLogger("spacy_nlpext")
    handler = logging.StreamHandler()
    log.addHandler(handler)
    stack.callback(log.removeHandler, handler)
    stack.callback(log.setLevel, log.level)
    log.setLevel(logging.INFO)


def _track_in_log(steps: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
    """Say now and then how far the work is, where no bar can be drawn."""
    start, due = time.monotonic(), _MIN_REPORT_SECONDS
    for done, step in enumerate(steps, 1):
        yield step
        seconds = time.monotonic() - start
        if seconds >= (_MIN_REPORT_SECONDS if done == total else due):
            due = seconds + min(seconds, _MAX_REPORT_SECONDS)
            say(f"{description}: {describe_progress(done, total, seconds)}")


class _Bars:
    """Progress bars with a time estimate. Nothing is imported or drawn until work is tracked."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._progress: Any = None

    def track(self, steps: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        if self._progress is None:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            *columns, time_left = Progress.get_default_columns()
            progress = Progress(
                *columns,
                MofNCompleteColumn(),
                time_left,
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._progress = self._stack.enter_context(progress)
        bar = self._progress.add_task(description, total=total)
        try:
            yield from self._progress.track(steps, total, task_id=bar, description=description)
        finally:
            self._progress.remove_task(bar)
