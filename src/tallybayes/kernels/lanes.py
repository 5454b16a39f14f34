"""Eight classes' scores in one vector register, for the scoring kernels.

A loop over a handful of classes is too short for the compiler to vectorise. These operations say
it outright, and LLVM splits them to whatever width the processor has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from tallybayes._kernel import kernel
from tallybayes._types import Array, Floats

WIDTH = 8

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INT32 = ir.IntType(32)


class ClassTable:
    """A number for each row and class. `flat` is padded, so that any row can be `load`ed whole."""

    def __init__(self, rows: Array) -> None:
        self.shape = rows.shape
        self.flat = np.empty(rows.size + WIDTH)
        self.flat[rows.size :] = 0
        self.rows[...] = rows

    @property
    def rows(self) -> Floats:
        return self.flat[:-WIDTH].reshape(self.shape)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)


_LANES = _Lanes()
_operation: Callable[[Any], Any] = intrinsic


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _spread(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, WIDTH)(None), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


@_operation
def spread(typing: Any, number: Any) -> Any:
    """The number, in every lane."""
    return _LANES(types.float64), lambda context, builder, _, args: _spread(builder, args[0])


@_operation
def load(typing: Any, flat: Any, at: Any) -> Any:
    """`flat[at : at + WIDTH]`. Lanes past the last class hold the next row, and go unused."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, flat, *args), align=8)

    return _LANES(flat, types.int64), generate


@_operation
def add(typing: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, _, args: builder.fadd(*args)


@_operation
def add_product(typing: Any, total: Any, left: Any, right: Any) -> Any:
    """`total + left * right`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.fmul(args[1], args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return _LANES(_LANES, _LANES, _LANES), generate


@_operation
def squared_distance(typing: Any, left: Any, right: Any) -> Any:
    """`(left - right) ** 2`, or 0 where `left` is NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        gap = builder.fsub(*args)
        known = builder.fcmp_ordered("ord", gap, gap)
        return builder.select(known, builder.fmul(gap, gap), _VECTOR(None))

    return _LANES(_LANES, _LANES), generate


@_operation
def add_to(typing: Any, scores: Any, row: Any, first: Any, lanes: Any) -> Any:
    """`scores[row, first : first + WIDTH] += lanes`, as far as the row goes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, row, first, lanes = args
        n_classes = builder.extract_value(
            context.make_array(scores)(context, builder, array).shape, 1
        )
        at = builder.add(builder.mul(row, n_classes), first)
        address = _address(context, builder, scores, array, at)
        counting = ir.VectorType(first.type, WIDTH)(list(range(WIDTH)))
        inside = builder.icmp_signed("<", counting, _spread(builder, builder.sub(n_classes, first)))
        old = _masked(builder, "load", _VECTOR, address, _INT32(8), inside, _VECTOR(None))
        _masked(
            builder, "store", ir.VoidType(), builder.fadd(old, lanes), address, _INT32(8), inside
        )

    return types.void(scores, types.int64, types.int64, _LANES), generate


def _masked(builder: Any, access: str, returned: Any, *args: Any) -> Any:
    signature = ir.FunctionType(returned, [arg.type for arg in args])
    name = f"llvm.masked.{access}.v{WIDTH}f64.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


@kernel
def add_to_four(scores: Floats, row: int, first: int, a: Any, b: Any, c: Any, d: Any) -> None:
    """`add_to` four rows in succession, as far as there are rows."""
    add_to(scores, row, first, a)
    if row + 1 < len(scores):
        add_to(scores, row + 1, first, b)
    if row + 2 < len(scores):
        add_to(scores, row + 2, first, c)
    if row + 3 < len(scores):
        add_to(scores, row + 3, first, d)
