"""Numba's disk cache, made to survive damage, a full disk and a read-only install.

The files are Numba's own. What cannot be read is compiled again, and what cannot be written is
left unsaved.
"""

import contextlib
from collections.abc import Callable
from itertools import count
from typing import Any, ClassVar

from numba.core import caching, config
from numba.extending import is_jitted

from .. import __version__


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, for when no folder is writable."""

    def ensure_cache_path(self) -> None:
        pass


class _Impl(caching.CompileResultCacheImpl):
    _locator_classes: ClassVar = [
        *caching.CompileResultCacheImpl._locator_classes,
        _ReadOnlyLocator,
    ]


class _Files(caching.IndexDataCacheFile):
    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index()
        except Exception:  # a damaged pickle raises errors of every kind
            return {}

    def save(self, key: Any, data: Any) -> None:
        """Write the code before the index, which could otherwise name an older source's code."""
        index = self._load_index()
        unused = (name for name in map(self._data_name, count(1)) if name not in index.values())
        name = index.get(key) or next(unused)
        self._save_data(name, data)
        self._save_index(index | {key: name})


class KernelCache(caching.FunctionCache):
    """The cache of one kernel.

    It depends on the kernel's file, on those of the kernels that this imports by name and,
    through the release's number, on imported constants.
    """

    _impl_class = _Impl

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        callees = {
            value.py_func.__module__: value._cache.stamp
            for value in function.__globals__.values()
            if is_jitted(value)
            and value.py_func.__module__ != function.__module__
            and isinstance(value._cache, KernelCache)
        }
        own = self._impl.locator.get_source_stamp()
        self.stamp: Any = (own, __version__, sorted(callees.items()))
        self._cache_file = self._files_in(self.cache_path)

    def holds(self, signature: Any, context: Any) -> bool:
        """Say whether the code for these argument types has been kept."""
        return self._index_key(signature, context.codegen()) in self._cache_file._load_index()

    def _load_overload(self, signature: Any, context: Any) -> Any:
        key = self._index_key(signature, context.codegen())
        # `nlpext compile` may have left a cache in a folder that can no longer be written.
        first = caching.UserProvidedCacheLocator if config.CACHE_DIR else caching.InTreeCacheLocator
        prebuilt = first(self._py_func, self._py_func.__code__.co_filename).get_cache_path()
        for folder in dict.fromkeys([self.cache_path, prebuilt]):
            with contextlib.suppress(Exception):
                if (data := self._files_in(folder).load(key)) is not None:
                    result = self._impl.rebuild(context, data)
                    # Two processes that compile at once may give one file's name to two entries.
                    if tuple(result.signature.args) == tuple(signature):
                        return result
        return None

    def _save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):
            super()._save_overload(signature, result)

    def _files_in(self, folder: str) -> _Files:
        return _Files(folder, self._impl.filename_base, self.stamp)
