"""The decorator for hot loops: serial, cached, ``nogil`` Numba functions.

Kernels are never parallel themselves, because OpenMP aborts a forked child. Threads run
batches side by side instead (see `threads`).
"""

import contextlib
import gc
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

from .kernel_cache import KernelCache
from .kernel_compiler import Kernel

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """Compile a function on first use. Options (``fastmath``, ``inline``) go to Numba.

    Import a kernel from another file by name (``from ..core.trie import step``), so that an
    edit to that file is seen by the cache.
    """
    if function is None:
        return lambda function: kernel(function, **options)  # type: ignore[call-overload]
    settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    dispatcher = Kernel(function, settings)
    with contextlib.suppress(RuntimeError):  # a function with no source file has no cache
        dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)


def bind(function: Any, *fixed: Any, then: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """Fix a kernel's first arguments, so that no call has to find their types again.

    `then` holds an example of each argument that is left; later ones must have the same types.
    """
    return partial(function.compile(tuple(map(numba.typeof, (*fixed, *then)))), *fixed)


class _CompileNotice(event.Listener):
    """Logs, once, that the wait is for the compiler. As a warning, Python shows it by default."""

    said = False

    def on_start(self, started: Any) -> None:
        if _is_ours(started) and not self.said:
            self.said = True
            logging.getLogger(__name__).warning(
                "Compiling spacy-nlpext's kernels for this machine. That can take a minute, once "
                "for each feature; 'nlpext compile' builds them all."
            )

    def on_end(self, ended: Any) -> None:
        pass


class _CollectorPause(event.Listener):
    """Stops the garbage collector while a kernel compiles.

    Numba makes millions of objects, and each full collection also walks those of spaCy and torch.
    Its lock lets one thread compile at a time.
    """

    paused_for: Any = None

    def on_start(self, started: Any) -> None:
        if _is_ours(started) and gc.isenabled():
            self.paused_for = started.data
            gc.disable()

    def on_end(self, ended: Any) -> None:
        if ended.data is self.paused_for:
            self.paused_for = None
            gc.enable()


def _is_ours(compiling: Any) -> bool:
    return str(compiling.data["dispatcher"].py_func.__module__).startswith("spacy_nlpext.")


event.register("numba:compile", _CompileNotice())
event.register("numba:compile", _CollectorPause())
