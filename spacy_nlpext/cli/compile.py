"""``nlpext compile``: every kernel, ahead of its first use."""

import logging
import os
from typing import Annotated

import typer

from ..core.progress import track
from .console import say


def command(
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes to share the work. Default: one a core.")
    ] = None,
) -> None:
    """Compile every kernel now, so that no first use waits for it.

    Run it while building an image, or before making an install read-only.

    \b
    Example:
      nlpext compile
    """
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from ..core.signatures import compile_kernel, read_signatures

    kernels = read_signatures()
    # One process compiles all of a kernel's signatures, since they share an index in the cache.
    pool = ProcessPoolExecutor(workers or _n_cores(), get_context("spawn"), _silence_notice)
    try:
        done = pool.map(compile_kernel, kernels, kernels.values())
        n_compiled = sum(map(bool, track(done, "Compiling", len(kernels))))
    finally:
        pool.shutdown(cancel_futures=True)
    say(f"Compiled {n_compiled} kernels" if n_compiled else "The kernels were already compiled")


def _n_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _silence_notice() -> None:
    logging.getLogger("spacy_nlpext.core.kernel").disabled = True
