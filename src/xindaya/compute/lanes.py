"""Arithmetic on 16 floats at once. LLVM does not vectorise so short a loop by itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from xindaya.compute.arrays import Floats

LANES = 16
_OPTIONS: Any = {"_nrt": False, "forceinline": True}


def dot(*factors: Floats) -> float:
    """The sum of the products of the first `LANES` values of some contiguous float32 arrays."""
    product = factors[0][:LANES]
    for factor in factors[1:]:
        product = product * factor[:LANES]
    return float(product.sum())


@intrinsic
def _vector_dot(typing_context: Any, factors: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), LANES)
        product = None
        for kind, value in zip(factors, _members(builder, arguments[0], len(factors)), strict=True):
            data = context.make_array(kind)(context, builder, value).data
            lanes = builder.load(builder.bitcast(data, vector.as_pointer()), align=4, typ=vector)
            product = lanes if product is None else builder.fmul(product, lanes)
        for half in (8, 4, 2, 1):
            low, high = (
                builder.shuffle_vector(product, product, ir.VectorType(ir.IntType(32), half)(list(indices)))
                for indices in (range(half), range(half, 2 * half))
            )
            product = builder.fadd(low, high)
        return builder.extract_element(product, ir.IntType(32)(0))

    is_valid = all(kind.dtype == types.float32 and kind.layout == "C" for kind in factors)
    return (types.float32(factors), generate) if is_valid else None


def _members(builder: Any, values: Any, count: int) -> list[Any]:
    return [builder.extract_value(values, index) for index in range(count)]


@overload(dot, jit_options=_OPTIONS)
def _compiled_dot(*factors):  # type: ignore[no-untyped-def]
    # Numba wants the two signatures to be the same, annotations included.
    return lambda *factors: _vector_dot(factors)  # type: ignore[call-arg]
