"""Compiling kernels with less work than Numba does by default, to the same machine code.

Numba gives every function a Python wrapper and machine code of its own. A kernel that another
calls needs neither, since its LLVM code is linked into the caller's, and most kernels are such.
With `kernel_arrays` and `kernel_cache`, this module holds our uses of Numba's internals.
"""

from collections.abc import Callable
from functools import cached_property
from types import BuiltinFunctionType
from typing import Any, ClassVar

from numba import types
from numba.core import codegen, compiler, registry, untyped_passes

from .kernel_arrays import InlineAllocations

_PLAIN = (types.Number, types.Boolean, types.Array, types.BaseTuple, types.RangeType)


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """As Numba's, which also builds a pass manager for each function that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _LinkOnlyLibrary(_Library):
    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _Flags(compiler.Flags):
    """Numba compares a function's flags with all earlier ones at each call that it types."""

    def values(self) -> dict[str, Any]:
        return _DEFAULT_FLAGS | self._values


_DEFAULT_FLAGS = compiler.Flags().values()


class _Typing:
    """A typing context that remembers what an operator gives for numbers and arrays.

    Numba searches its templates again for each use, in each round of inference.
    """

    _known: ClassVar[dict[Any, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        is_operator = isinstance(function, (BuiltinFunctionType, types.NumberClass))
        if keywords or not is_operator or not all(isinstance(kind, _PLAIN) for kind in args):
            return self._context.resolve_function_type(function, args, keywords)
        key = function, *args
        if self._known.get(key) is None:
            self._known[key] = self._context.resolve_function_type(function, args, keywords)
        return self._known[key]


class _Compiler(compiler.Compiler):
    library_class = _Library

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.typingctx = _Typing(self.state.typingctx)
        self.state.flags = _Flags(self.state.flags)

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(InlineAllocations, untyped_passes.InlineInlinables)
        pipeline.finalize()
        return [pipeline]


class _LinkOnlyCompiler(_Compiler):
    library_class = _LinkOnlyLibrary

    def define_pipelines(self) -> Any:
        # Set this late, the flags do not make Numba compile its own functions again for them.
        self.state.flags.no_cpython_wrapper = self.state.flags.no_compile = True
        return super().define_pipelines()


class _Callee(registry.CPUDispatcher):
    """A kernel as other kernels see it."""

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])

    def get_overload(self, signature: Any) -> Any:
        return self.overloads[tuple(signature)].fndesc

    def _make_finalizer(self) -> Callable[[], None]:
        return lambda: None


class Kernel(registry.CPUDispatcher):
    """What ``numba.njit(**options)(function)`` gives."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = {"nopython": True, "boundscheck": None, **options}
        super().__init__(function, {}, options, _Compiler)

    @cached_property
    def _callee(self) -> _Callee:
        return _Callee(self.py_func, {}, self.targetoptions, _LinkOnlyCompiler)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)
