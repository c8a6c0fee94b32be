"""Sixteen floats that kernels handle as one value. Numba would not keep so short an array in registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from glasswood.jit import Int, inlined

N_LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), N_LANES)

Lanes = Any


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType("Lanes")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _shuffled(builder: Any, lanes: Any, order: Any) -> Any:
    return builder.shuffle_vector(
        lanes, lanes, ir.Constant(ir.VectorType(ir.IntType(32), N_LANES), list(order))
    )


def _load(_: Any, matrix: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return _LANES(matrix, types.uint64), code


def _store(_: Any, matrix: Any, row: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.uint64, _LANES), code


def _add(_: Any, first: Any, second: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, arguments: builder.fadd(*arguments)


def _multiply(_: Any, first: Any, second: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, arguments: builder.fmul(*arguments)


def _total(_: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for apart in (8, 4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, (lane ^ apart for lane in range(N_LANES))))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_LANES), code


def _repeated(_: Any, number: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * N_LANES)

    return _LANES(types.float32), code


load: Any = intrinsic(_load)
"""A row of a C-ordered float32 matrix with N_LANES columns."""
store: Any = intrinsic(_store)
add: Any = intrinsic(_add)
multiply: Any = intrinsic(_multiply)
total: Any = intrinsic(_total)
repeated: Any = intrinsic(_repeated)


@inlined
def squared_distance(counts: Lanes, shares: Lanes, weight: Int, scales: Lanes) -> float:
    """The sum of `scales * (counts - shares * weight) ** 2`."""
    apart = add(counts, multiply(shares, repeated(-weight)))
    return total(multiply(multiply(apart, scales), apart))
