"""SIMD for kernels: arithmetic on vectors of floats, with one sentence pair in each lane.

An array's last axis holds the lanes. `load` and `store` move them to and from a `Vector`, which supports + -
* / and > (which gives 1 or 0). In compiled code it is a vector register; otherwise it is a small array.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates
from numpy.typing import NDArray

from xindaya.compute.arrays import Floats

LANES = 8
Vector = NDArray[Any]


def zeros(*shape: int) -> Floats:
    """Return zeros of shape [*shape, lane], aligned so that no vector straddles two cache lines."""
    size = math.prod(shape) * LANES
    room = np.zeros(size + LANES, np.float32)
    first = -room.ctypes.data // room.itemsize % LANES
    return room[first : first + size].reshape(*shape, LANES)


def load(array: Floats, *index: int) -> Vector:
    """Return the vector at an index of an array. No index may be negative."""
    return np.array(array[index])


def store(value: Vector | float, array: Floats, *index: int) -> None:
    """Write a vector, or one number in every lane, at an index of an array."""
    array[index] = value


def accumulate(value: Vector, array: Floats, *index: int) -> None:
    """Add a vector to the one at an index of an array."""
    array[index] += value


def broadcast(number: float) -> Vector:
    """Return a vector with the same number in every lane."""
    return np.full(LANES, number, np.float32)


def maximum(first: Vector, second: Vector | float) -> Vector:
    """Return the larger of two values in each lane."""
    return np.maximum(first, second)


def sqrt(value: Vector) -> Vector:
    """Return the square root of each lane."""
    return np.sqrt(value)


def where(condition: Vector, chosen: Vector | float, otherwise: Vector | float) -> Vector:
    """Return `chosen` in the lanes where the condition is not 0, and `otherwise` in the rest."""
    return np.where(condition, chosen, otherwise).astype(np.float32)


# The rest teaches Numba those functions and operators.
_extending: Any = extending
_templates: Any = templates
_cgutils: Any = cgutils
_types: Any = types
_MACHINE_TYPE = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(_types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("Lanes")


@_extending.register_model(_VectorType)
class _VectorModel(_extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _MACHINE_TYPE)


def _define(
    function: Any, build: Callable[..., Any], *patterns: tuple[Any, ...], result: Any = _VECTOR
) -> None:
    """Teach Numba a function, for arguments that begin like one of the patterns.

    `build` emits the LLVM code, from the arguments as `_operands` converts them.
    """

    def generic(self: Any, kinds: Any, keywords: Any) -> Any:
        fits = any(all(map(isinstance, kinds, pattern)) for pattern in patterns)
        return result(*map(_types.unliteral, kinds)) if fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = build(builder, *_operands(context, builder, signature.args, values))
        return value if result is _VECTOR else context.get_dummy_value()

    _templates.infer_global(function)(type("Typing", (_templates.AbstractTemplate,), {"generic": generic}))
    for pattern in patterns:
        _extending.lower_builtin(function, *pattern, _types.VarArg(_types.Any))(lower)


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """Convert arguments: a number fills every lane, and an array with its indices becomes a pointer."""
    operands: list[Any] = []
    for place, (kind, value) in enumerate(zip(kinds, values, strict=True)):
        if isinstance(kind, _types.Array):
            return [*operands, _pointer(context, builder, kinds[place:], values[place:])]
        if kind != _VECTOR:
            number = context.cast(builder, value, kind, _types.float32)
            first = builder.insert_element(_MACHINE_TYPE(None), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        operands.append(value)
    return operands


def _pointer(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    if kinds[0].dtype != _types.float32 or kinds[0].layout != "C" or kinds[0].ndim != len(kinds):
        raise TypeError(f"Lanes need a contiguous float32 array, with an index for each other axis: {kinds}")
    array = context.make_array(kinds[0])(context, builder, values[0])
    offset = context.get_constant(_types.intp, 0)
    sizes = _cgutils.unpack_tuple(builder, array.shape)
    for size, kind, index in zip(sizes, kinds[1:], values[1:], strict=False):
        offset = builder.add(builder.mul(offset, size), context.cast(builder, index, kind, _types.intp))
    vectors = builder.bitcast(array.data, _MACHINE_TYPE.as_pointer())
    return builder.gep(vectors, [offset], inbounds=True, source_etype=_MACHINE_TYPE)


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=4, typ=_MACHINE_TYPE)


def _store(builder: Any, value: Any, pointer: Any) -> None:
    builder.store(value, pointer, align=4)


def _add(builder: Any, value: Any, pointer: Any) -> None:
    _store(builder, builder.fadd(_load(builder, pointer), value), pointer)


def _greater(builder: Any, first: Any, second: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered(">", first, second), _MACHINE_TYPE)


def _maximum(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _where(builder: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("!=", condition, _MACHINE_TYPE(None)), chosen, otherwise)


def _sqrt(builder: Any, value: Any) -> Any:
    signature = ir.FunctionType(_MACHINE_TYPE, [_MACHINE_TYPE])
    intrinsic = _cgutils.get_or_insert_function(builder.module, signature, f"llvm.sqrt.v{LANES}f32")
    return builder.call(intrinsic, [value])


_EITHER = ((_VectorType, _VectorType), (_VectorType, _types.Number), (_types.Number, _VectorType))
for _functions, _build in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub,), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
    ((operator.gt,), _greater),
    ((maximum,), _maximum),
):
    for _function in _functions:
        _define(_function, _build, *_EITHER)
_define(load, _load, (_types.Array,))
_define(store, _store, (_VectorType, _types.Array), (_types.Number, _types.Array), result=_types.none)
_define(accumulate, _add, (_VectorType, _types.Array), result=_types.none)
_define(broadcast, lambda builder, value: value, (_types.Number,))
_define(sqrt, _sqrt, (_VectorType,))
_define(where, _where, (_VectorType,))
