"""Machine instructions that Numba has no name for. They can be called from kernels only."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 4

# Positions are stored unsigned, and Numba makes a float of a signed plus an unsigned integer.
signed = cast(Callable[[Any], int], np.int64)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


@intrinsic  # type: ignore[untyped-decorator]
def load_eight(typing_context: Any, text: Any, position: Any) -> Any:
    """`text[position:position + 8]` as one integer, in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, text, *arguments)
        pointer = context.get_value_type(types.CPointer(types.uint64))
        return builder.load(builder.bitcast(address, pointer), align=1)

    return types.uint64(text, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store_eight(typing_context: Any, text: Any, position: Any, value: Any) -> Any:
    """The inverse of `load_eight`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, text, *arguments[:2])
        pointer = context.get_value_type(types.CPointer(types.uint64))
        builder.store(arguments[2], builder.bitcast(address, pointer), align=1)

    return types.void(text, types.int64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_difference(
    typing_context: Any, target: Any, row: Any, factor: Any, table: Any, plus: Any, minus: Any
) -> Any:
    """`target[row] += factor * (table[plus] - table[minus])`, on rows of `LANES` float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def address(array: int, row: int) -> Any:
            first = builder.mul(arguments[row], ir.IntType(64)(LANES))
            scalar = _address(context, builder, signature.args[array], arguments[array], first)
            return builder.bitcast(scalar, vector.as_pointer())

        factors = vector(None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[2], ir.IntType(32)(lane))
        rows = (address(0, 1), address(3, 4), address(3, 5))
        total, added, taken = (builder.load(each, align=4) for each in rows)
        change = builder.fmul(factors, builder.fsub(added, taken))
        builder.store(builder.fadd(total, change), rows[0], align=4)

    return types.void(target, types.int64, types.float32, table, types.int64, types.int64), generate
