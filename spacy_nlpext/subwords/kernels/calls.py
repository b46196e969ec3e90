"""Calling kernels through their addresses, so that only those that a model uses are compiled.

A direct call would make Numba compile every normalizer, pre-tokenizer and algorithm before the
first text, and optimise each again inside its callers. Addresses hold only in this process, and
are never stored.
"""

from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_INTS, _CODES = types.int64[::1], types.int32[::1]
#: The arguments of a preprocessing step (see `steps`), and of an algorithm (see `words`).
STEP = (_INTS, _INTS, _CODES, _INTS, _INTS, types.int64, types.int64)
ALGORITHM = (
    *(_INTS, _CODES, types.int32[:, ::1], types.int64[:, ::1], types.float64[::1], _INTS),
    *(_INTS, types.float64[::1], types.float64, types.uint64[::1], _INTS),
)


@cache
def address_of(function: Any, arguments: tuple[Any, ...]) -> int:
    """Compile a kernel that returns an int64, or load it from the cache, and return its address."""
    function.compile(arguments)
    compiled = function.overloads[arguments]
    if types.unliteral(compiled.signature.return_type) != types.int64:
        raise TypeError(f"{function} must return an int64")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _caller(arguments: tuple[Any, ...]) -> Any:
    """Return ``call(address, (arguments...))``, for use in a kernel. Other types do not compile."""

    @intrinsic
    def call(typing_context: Any, address: Any, given: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            kind = context.call_conv.get_function_type(types.int64, arguments)
            function = builder.inttoptr(args[0], kind.as_pointer())
            status, result = context.call_conv.call_function(
                builder, function, types.int64, arguments, cgutils.unpack_tuple(builder, args[1])
            )
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
            return result

        return types.int64(types.int64, types.Tuple(arguments)), generate

    return call


call_step, call_algorithm = _caller(STEP), _caller(ALGORITHM)


@intrinsic
def call_c_function(typing_context: Any, address: Any, cells: Any, n: Any) -> Any:
    """Call ``void function(int64_t *cells, int64_t n)``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[1])(context, builder, args[1]).data
        kind = ir.FunctionType(ir.VoidType(), [data.type, args[2].type])
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), [data, args[2]])
        return context.get_dummy_value()

    return types.none(types.int64, _INTS, types.int64), generate
