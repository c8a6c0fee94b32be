"""Sixteen float32 numbers as one value in a kernel: a cache line, and one to four machine registers.

Numba vectorises a loop only if it is long, and then keeps its sums in memory. A loop that adds sixteen tags'
weights or labels' counts at each step needs them in registers. LLVM fits these to any processor.
Nothing here is fused or reordered, so every machine gets the same result. This module holds compiled code in
the sense of glasswood.jit, whose cache follows it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

WIDTH = 16

_intrinsic: Any = extending.intrinsic
"""Its functions take a typing context first, which their callers leave out."""

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_POSITIONS = ir.VectorType(ir.IntType(32), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _Lanes()


@register_model(_Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous float32 array, taken as rows of `WIDTH`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(array, row), emit


@_intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, row, lanes), emit


@_intrinsic
def prefetch(_: Any, array: Any, element: Any) -> Any:
    """Start fetching an element's cache line. The element need not exist."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        place = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address, flag = (
            builder.bitcast(builder.gep(data, [place]), ir.IntType(8).as_pointer()),
            ir.IntType(32),
        )
        shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape)
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return types.void(array, element), emit


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        single = context.cast(builder, arguments[0], signature.args[0], types.float32)
        first = builder.insert_element(_VECTOR(None), single, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _POSITIONS(None))

    return _LANES(number), emit


@_intrinsic
def positive_part(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(
            builder.fcmp_ordered(">", arguments[0], _VECTOR(None)), arguments[0], _VECTOR(None)
        )

    return _LANES(lanes), emit


@_intrinsic
def any_above(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(left, right), emit


@_intrinsic
def lane_sum(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for apart in (8, 4, 2, 1):
            order = _POSITIONS([lane ^ apart for lane in range(WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, order))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(lanes), emit


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _LANES(left, right), lambda context, builder, _, both: getattr(builder, instruction)(*both)

    @overload(operation, jit_options={"forceinline": True})
    def for_lanes(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == right == _LANES else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
