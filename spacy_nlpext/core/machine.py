"""Processor instructions that Numba does not expose, for use inside kernels.

LLVM lowers each to plain code on a processor that lacks the instruction. None checks bounds,
even under ``NUMBA_BOUNDSCHECK``, and arrays must be contiguous.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_I32, _I64, _I128 = ir.IntType(32), ir.IntType(64), ir.IntType(128)


def _element(context: Any, builder: Any, signature: Any, args: Any, n: int = 0) -> Any:
    """Return the address of the flat element ``args[n + 1]`` of the array ``args[n]``."""
    array = context.make_array(signature.args[n])(context, builder, args[n])
    return builder.gep(array.data, [args[n + 1]])


@intrinsic
def load_word(typing_context: Any, array: Any, index: Any) -> Any:
    """``load_word(array, index)``: the eight bytes from that element on, as a uint64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _element(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _I64.as_pointer()), align=1)

    return types.uint64(array, types.int64), generate


@intrinsic
def add_four(typing_context: Any, target: Any, i: Any, source: Any, j: Any) -> Any:
    """``add_four(target, i, source, j)``: add four float32s, from those flat elements on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        four = ir.VectorType(ir.FloatType(), 4).as_pointer()
        sums, added = (
            builder.bitcast(_element(context, builder, signature, args, n), four) for n in (0, 2)
        )
        total = builder.fadd(builder.load(sums, align=4), builder.load(added, align=4))
        builder.store(total, sums, align=4)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """``prefetch(array, index)``: start fetching a flat element. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_element(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic
def scale_hash(typing_context: Any, value: Any, size: Any) -> Any:
    """``scale_hash(value, size)``: map a uint64 onto ``range(size)`` by its high bits (int64)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(builder.zext(args[0], _I128), builder.zext(args[1], _I128))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return types.int64(types.uint64, types.int64), generate


@intrinsic
def trailing_zeros(typing_context: Any, value: Any) -> Any:
    """``trailing_zeros(value)``: how many low bits of a uint64 are clear (int64, 0 to 64)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@intrinsic
def choose(typing_context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """``choose(condition, yes, no)``: one of two numbers, picked without a jump.

    For conditions that follow no pattern. LLVM turns plain code for them, even arithmetic on
    the condition, back into a jump that the processor then mispredicts half the time.
    """
    kind = typing_context.unify_types(types.unliteral(yes), types.unliteral(no))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), generate


@intrinsic
def bit_length(typing_context: Any, value: Any) -> Any:
    """``bit_length(value)``: how many bits an int64 that is not negative needs (int64)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(_I64(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate


@intrinsic
def bytes_within(typing_context: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    """``bytes_within(array, index, low, high)``: test the 64 bytes from that element on at once.

    Bit ``i`` of the result (uint64) says whether ``low <= array[index + i] <= high``.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)

        def spread(byte: Any) -> Any:
            first = builder.insert_element(vector(None), byte, _I32(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_I32, 64)(None))

        address = _element(context, builder, signature, args)
        loaded = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        above, width = builder.sub(loaded, spread(args[2])), spread(builder.sub(args[3], args[2]))
        return builder.bitcast(builder.icmp_unsigned("<=", above, width), _I64)

    return types.uint64(array, types.int64, types.uint8, types.uint8), generate
