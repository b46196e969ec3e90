"""Running batches side by side. Kernels release the GIL, so threads are enough."""

import ctypes
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator
from typing import Any, TypeVar

from .errors import NlpextError

T = TypeVar("T")
R = TypeVar("R")

_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Each of these may bring a BLAS library of its own when it is imported.
_BLAS_MODULES = ("numpy", "scipy.linalg", "scipy.optimize")


class _OneBlasThread(ContextDecorator):
    """Keeps BLAS on one thread in a block or function, then restores the program's setting.

    Our matrices are small, and BLAS threads spin while they wait for each other, which on a busy
    machine takes several times as long as the work. Blocks may nest, and overlap in threads. If
    the user has set a number of threads in the environment, that stands.
    """

    def __init__(self) -> None:
        self._is_wanted = all(os.environ.get(name, "1") == "1" for name in _BLAS_VARIABLES)
        self._lock = threading.Lock()
        self._depth = self._n_modules = 0
        self._imported: list[str] = []
        self._libraries: list[tuple[Any, Any]] = []
        self._earlier: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        if not self._is_wanted:
            return
        with self._lock:
            if len(sys.modules) != self._n_modules:
                self._find_libraries()
            for get_threads, set_threads in self._libraries:
                if (n_threads := get_threads()) > 1:
                    self._earlier.append((set_threads, n_threads))
                    set_threads(1)
            self._depth += 1

    def __exit__(self, *error: object) -> None:
        if not self._is_wanted:
            return
        with self._lock:
            self._depth -= 1
            while not self._depth and self._earlier:
                set_threads, n_threads = self._earlier.pop()
                set_threads(n_threads)

    def _find_libraries(self) -> None:
        """Search the loaded libraries, which takes milliseconds, only if there may be new ones."""
        self._n_modules = len(sys.modules)
        if (imported := [name for name in _BLAS_MODULES if name in sys.modules]) != self._imported:
            self._imported = imported
            self._libraries = list(_blas_controls())


def _blas_controls() -> Iterator[tuple[Any, Any]]:
    """Yield the C functions that get and set each BLAS library's threads for the whole process.

    threadpoolctl's own setters heed only the first thread to call them, and cost more. A library
    on OpenMP is left alone, since its setting is torch's too.
    """
    from threadpoolctl import ThreadpoolController

    for library in ThreadpoolController().select(user_api="blas").lib_controllers:
        functions = ctypes.PyDLL(library.filepath)  # these calls keep the GIL
        if library.internal_api == "mkl":
            yield functions.MKL_Get_Max_Threads, functions.MKL_Set_Num_Threads
        elif library.internal_api == "openblas" and library.threading_layer != "openmp":
            for name in library.check_symbols:
                if hasattr(functions, name):
                    yield functions[name], functions[name.replace("_get_", "_set_")]


one_blas_thread = _OneBlasThread()


def map_batches(work: Callable[[T], R], batches: Iterable[T], threads: int = 1) -> Iterator[R]:
    """Yield ``work(batch)`` in order, holding at most two batches per thread in memory."""
    if threads < 1:
        raise NlpextError(f"threads must be at least 1, got {threads}")
    work = one_blas_thread(work)
    if threads == 1:
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from results_in_order(
            lambda batch: pool.submit(work, batch), batches, lambda: 2 * threads
        )


def results_in_order(
    submit: Callable[[T], Any], items: Iterable[T], window: Callable[[], int]
) -> Iterator[Any]:
    """Submit items and yield their futures' results, with at most ``window()`` under way."""
    running: deque[Any] = deque()
    for item in items:
        running.append(submit(item))
        while len(running) >= window():
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
