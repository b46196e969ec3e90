"""New arrays in kernels, made in place.

Numba compiles ``np.zeros`` and its kin as functions of their own, anew for each type and number of
dimensions, which takes about as long as a small kernel. `InlineAllocations` replaces the usual
calls by a few instructions with the same effect. Any other call is left to Numba.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, compiler_machinery, ir, ir_utils
from numba.core.typing.npydecl import parse_dtype
from numba.extending import intrinsic
from numba.np import arrayobj


def _allocation(shape: Any, dtype: Any, value: Any = None) -> Any:
    """Return the signature and the code of an intrinsic whose first argument is a shape."""
    is_tuple = isinstance(shape, types.BaseTuple)
    if not all(isinstance(size, types.Integer) for size in (shape if is_tuple else [shape])):
        return None
    kind = types.Array(parse_dtype(dtype), len(shape) if is_tuple else 1, "C")
    shape = types.UniTuple(types.intp, len(shape)) if is_tuple else types.intp

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sizes = arrayobj._parse_shape(context, builder, shape, args[0])
        array = arrayobj._empty_nd_impl(context, builder, kind, sizes)
        if value is not None:
            element = context.cast(builder, args[1], value, kind.dtype)
            element = context.get_value_as_data(builder, kind.dtype, element)
            with cgutils.for_range(builder, array.nitems) as loop:
                builder.store(element, builder.gep(array.data, [loop.index]))
        return array._getvalue()

    return (kind(shape, dtype) if value is None else kind(shape, value, dtype)), generate


@intrinsic
def _empty(typing_context: Any, shape: Any, dtype: Any) -> Any:
    return _allocation(shape, dtype)


@intrinsic
def _full(typing_context: Any, shape: Any, value: Any, dtype: Any) -> Any:
    return _allocation(shape, dtype, types.unliteral(value))


#: For each function: how many arguments come before the dtype, and those that `_full` also needs.
_FORMS: dict[str, tuple[int, list[int]]] = {
    "empty": (1, []),
    "zeros": (1, [0]),
    "ones": (1, [1]),
    "full": (2, []),
}


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class InlineAllocations(compiler_machinery.FunctionPass):
    """Rewrites ``np.empty``, ``zeros``, ``ones`` and ``full`` with positional arguments."""

    _name = "nlpext_inline_allocations"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        """Rewrite the function in place."""
        code = state.func_ir
        code._definitions = ir_utils.build_definitions(code.blocks)
        for block in code.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                call = getattr(statement, "value", None)
                if (
                    isinstance(call, ir.Expr)
                    and call.op == "call"
                    and not (call.kws or call.vararg)
                ):
                    ir_utils.guard(_rewrite, code, block, call)
                block.body.append(statement)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


def _rewrite(code: Any, block: Any, call: Any) -> None:
    """Change a call that is about to be appended to the block, if it is one of `_FORMS`."""

    def numpy_name(variable: Any) -> str:
        found = ir_utils.get_definition(code, variable)
        ir_utils.require(isinstance(found, ir.Expr) and found.op == "getattr")
        if found.attr != "dtype":
            owner = ir_utils.get_definition(code, found.value)
            ir_utils.require(isinstance(owner, ir.Global) and owner.value is np)
        return str(found.attr)

    def constant(value: Any) -> Any:
        variable = block.scope.redefine("$allocation", call.loc)
        node = (
            ir.Const(value, call.loc) if isinstance(value, int) else ir.Global("", value, call.loc)
        )
        block.body.append(ir.Assign(node, variable, call.loc))
        return variable

    name = numpy_name(call.func)
    ir_utils.require(name in _FORMS)
    n_leading, fill = _FORMS[name]
    if len(call.args) == n_leading + 1:
        numpy_name(call.args[-1])
        dtype = call.args[-1]
    else:
        ir_utils.require(len(call.args) == n_leading == 1)
        dtype = constant(np.float64)
    call.args = [*call.args[:n_leading], *map(constant, fill), dtype]
    call.func = constant(_empty if name == "empty" else _full)
