"""The argument types with which each kernel is called, so that all can be compiled in advance.

``signatures.json`` maps ``module:kernel`` to lists of types. ``pytest --record-kernels`` writes it
from the calls that the tests make. A scalar is Numba's name for it; an array is its type, number
of dimensions and layout, as ``int32:2C``; a tuple is a list; a named tuple is ``{class: list}``.
"""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from numba.core import types
from numba.core.errors import NumbaError
from numba.core.types.containers import BaseNamedTuple, BaseTuple

from .errors import NlpextError
from .kernel_compiler import Kernel

SIGNATURES = Path(__file__).with_name("signatures.json")
_PACKAGE = __name__.partition(".")[0]
_READ_ONLY = ":readonly"


def read_signatures() -> dict[str, list[list[Any]]]:
    """Return the recorded signatures of each kernel."""
    return json.loads(SIGNATURES.read_bytes())


def record_signatures() -> None:
    """Add to the file the signatures with which this process has called kernels."""
    recorded = read_signatures()
    for module in [module for name, module in sys.modules.items() if name.startswith(_PACKAGE)]:
        for name, value in vars(module).items():
            if isinstance(value, Kernel) and value.py_func.__module__ == module.__name__:
                key = f"{module.__name__.removeprefix(_PACKAGE + '.')}:{name}"
                for signature in value.signatures:
                    try:
                        described = [describe(argument) for argument in signature]
                    except TypeError:
                        continue
                    if described not in recorded.setdefault(key, []):
                        recorded[key].append(described)
    lines = [
        f"{json.dumps(key)}: {json.dumps(sorted(recorded[key], key=str))}"
        for key in sorted(recorded)
    ]
    SIGNATURES.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def compile_kernel(name: str, signatures: list[list[Any]]) -> int:
    """Put a kernel in the cache, and return how many of its signatures had to be compiled.

    A kernel whose extra is not installed is left out. So is one that has changed since its
    signatures were recorded; it compiles on first use.
    """
    try:
        kernel = resolve_name(f"{_PACKAGE}.{name}")
        wanted = [tuple(map(numba_type, signature)) for signature in signatures]
    except (ImportError, AttributeError):
        return 0
    n_compiled = 0
    for signature in wanted:
        n_misses = kernel.stats.cache_misses.total()
        try:
            kernel.compile(signature)
        except (NumbaError, TypeError):
            continue
        if kernel.stats.cache_misses.total() > n_misses:
            n_compiled += 1
            if not kernel._cache.holds(signature, kernel.targetctx):
                raise NlpextError(
                    f"cannot write to {kernel.stats.cache_path}: make room there, or name a "
                    "writable folder in NUMBA_CACHE_DIR"
                )
    return n_compiled


def describe(kind: Any) -> Any:
    """Return a Numba type as a JSON value, or raise `TypeError` if it has no such form."""
    if isinstance(kind, types.Array):
        return f"{describe(kind.dtype)}:{kind.ndim}{kind.layout}{_READ_ONLY * (not kind.mutable)}"
    if isinstance(kind, BaseNamedTuple):
        cls = kind.instance_class
        return {f"{cls.__module__}:{cls.__qualname__}": list(map(describe, kind))}
    if isinstance(kind, BaseTuple):
        return list(map(describe, kind))
    if kind == types.boolean:
        return "boolean"
    if getattr(types, str(kind), None) == kind:
        return str(kind)
    raise TypeError(f"the type {kind} cannot be recorded")


def numba_type(described: Any) -> Any:
    """Undo `describe`."""
    if isinstance(described, dict):
        [(cls, members)] = described.items()
        return BaseTuple.from_types(list(map(numba_type, members)), resolve_name(cls))
    if isinstance(described, list):
        return BaseTuple.from_types(list(map(numba_type, described)))
    scalar, _, shape = described.removesuffix(_READ_ONLY).partition(":")
    kind = getattr(types, scalar)
    is_read_only = described.endswith(_READ_ONLY)
    return types.Array(kind, int(shape[:-1]), shape[-1], is_read_only) if shape else kind
