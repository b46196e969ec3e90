"""The inside of a worker process, which runs one long request at a time.

It says that it is ready, then answers each ``(operation, texts)`` with a list of results. The
message None cancels the request under way, which is then answered with None.
"""

import gc
import os
import shutil
import signal
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from spacy.util import import_file

from ..pipeline.loading import load_pipeline
from .operations import Operation, Pipeline

_CHECK_SECONDS = 0.1


class _Cancelled(BaseException):
    """No `Exception`, so that no component's error handler catches it."""


def main(server: Connection, name: str, folder: Path, code: Sequence[Path], gpu_id: int) -> None:
    """Load a pipeline and serve requests, until the server has gone. Then delete `folder`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(folder,), daemon=True).start()
    for path in code:
        import_file(f"nlpext_code_{path.stem}", path)
    pipeline = Pipeline(load_pipeline(name, gpu_id))
    gc.freeze()  # or each full collection walks the whole pipeline
    with suppress(EOFError, ConnectionError):
        server.send("ready")
        while True:
            if (request := server.recv()) is not None:
                server.send(_answer(server, pipeline, *request))
    shutil.rmtree(folder, ignore_errors=True)


def _answer(server: Connection, pipeline: Pipeline, operation: Operation, texts: list[str]) -> Any:
    # An exception must not leave the memory zone, which would then never be freed.
    with pipeline.zone():
        try:
            with _cancelled_by(server):
                results = operation(pipeline, texts)
        except _Cancelled:
            return None
        except Exception:
            return RuntimeError(f"in a worker process:\n{traceback.format_exc()}")
    return [ValueError(str(one)) if isinstance(one, Exception) else one for one in results]


@contextmanager
def _cancelled_by(server: Connection) -> Iterator[None]:
    """Raise `_Cancelled` in the block when the server sends anything, or goes away.

    A thread could not check that, since spaCy's tokenizer holds the GIL for a whole text. Its
    regexes do let signal handlers run. Where there is no timer, the server kills the process.
    """
    if not hasattr(signal, "setitimer"):
        yield
        return

    def check(number: int, frame: object) -> None:
        if is_running and server.poll():
            raise _Cancelled

    is_running = True
    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS, _CHECK_SECONDS)
    try:
        yield
    finally:
        is_running = False
        signal.setitimer(signal.ITIMER_REAL, 0)


def _exit_with_parent(folder: Path) -> None:
    """End the process even in the middle of a kernel, which no signal handler can interrupt."""
    if parent := parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
