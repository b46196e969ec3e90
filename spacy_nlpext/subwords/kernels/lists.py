"""Making Python lists of ids or pieces, which would otherwise take longer than encoding.

Taking objects from an array and slicing the result counts each reference three times, and
the garbage collector walks the lists while later ones are made. Here all lists are made
first, while they have no items to follow, and then each item is set once.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...core.arrays import Array
from ...core.kernel import kernel


def lists_of(objects: Array, ids: Array, bounds: Array) -> list[list[Any]]:
    """Return ``objects[ids[start:end]]`` for each pair of `bounds`.

    An object that is None becomes its own index when it is first needed. So of a large
    vocabulary's ids, only those that occur are ever made.
    """
    ids, bounds = np.ascontiguousarray(ids, np.int32), np.ascontiguousarray(bounds, np.int64)
    rows: list[Any] = [None] * (len(bounds) - 1)
    if not _fill(id(rows), objects.ctypes.data, len(objects), ids, bounds):
        raise MemoryError
    return rows


@intrinsic
def _build(typing_context: Any, rows: Any, objects: Any, ids: Any, bounds: Any) -> Any:
    """Fill the list at the address `rows`, holding the GIL. False means no memory."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        api = context.get_python_api(builder)
        rows, objects = (
            builder.inttoptr(args[0], api.pyobj),
            builder.inttoptr(args[1], api.pyobjptr),
        )
        ids, bounds = (
            context.make_array(signature.args[i])(context, builder, args[i]) for i in (2, 3)
        )
        one = cgutils.intp_t(1)
        n_rows, failed = (
            builder.sub(bounds.nitems, one),
            cgutils.alloca_once_value(builder, cgutils.false_bit),
        )

        def read(pointer: Any, index: Any) -> Any:
            return builder.load(builder.gep(pointer, [index]))

        def start_and_length(row: Any) -> tuple[Any, Any]:
            start = read(bounds.data, row)
            return start, builder.sub(read(bounds.data, builder.add(row, one)), start)

        def make_number(index: Any) -> None:
            number = api.long_from_ssize_t(builder.sext(index, cgutils.intp_t))
            with builder.if_else(cgutils.is_null(builder, number)) as (no_memory, made):
                with no_memory:
                    api.err_clear()
                    builder.store(cgutils.true_bit, failed)
                with made:
                    builder.store(number, builder.gep(objects, [index]))
                    api.decref(api.borrow_none())

        gil = api.gil_ensure()
        with cgutils.for_range(builder, n_rows) as row:
            made = api.list_new(start_and_length(row.index)[1])
            with builder.if_then(cgutils.is_null(builder, made), likely=False):
                api.err_clear()
                builder.store(cgutils.true_bit, failed)
                row.do_break()
            api.list_setitem(rows, row.index, made)
        done = builder.not_(builder.load(failed))
        with builder.if_then(done), cgutils.for_range(builder, n_rows) as row:
            made, (start, length) = api.list_getitem(rows, row.index), start_and_length(row.index)
            with cgutils.for_range(builder, length) as place:
                index = read(ids.data, builder.add(start, place.index))
                is_none = builder.icmp_unsigned("==", read(objects, index), api.borrow_none())
                with builder.if_then(is_none, likely=False):
                    make_number(index)
                item = read(objects, index)
                api.incref(item)
                api.list_setitem(made, place.index, item)
        api.gil_release(gil)
        return builder.not_(builder.load(failed))

    return types.boolean(types.intp, types.intp, ids, bounds), generate


@kernel(_nrt=False)
def _fill(rows: int, objects: int, n_objects: int, ids: Array, bounds: Array) -> bool:
    wrong = len(bounds) == 0 or bounds[0] < 0 or bounds[-1] > len(ids)
    for i in range(1, len(bounds)):
        wrong |= bounds[i] < bounds[i - 1]
    for i in range(len(ids)):
        wrong |= np.uint32(ids[i]) >= np.uint32(n_objects)
    if wrong:
        raise IndexError("an id or a bound is out of range")
    return _build(rows, objects, ids, bounds)
