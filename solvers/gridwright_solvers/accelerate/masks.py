"""A vector of 32 masks of 16 bits, for compiled code.

To the operators `& | ^ ~` it is a set of `bitsets`. The functions here work on each mask, whose
place in the vector is its lane. Vectors are kept in contiguous int16 arrays of any shape: lane `l`
of vector `i` is element `i * LANES + l`.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import ArrayLike, NDArray

from gridwright_solvers.accelerate.addresses import vector_address
from gridwright_solvers.accelerate.bitsets import VALUE
from gridwright_solvers.accelerate.jit import primitive

LANES = 32

Masks: TypeAlias = Any
"""A vector. It exists in compiled code only, so there is no Python class to name."""

MaskArray: TypeAlias = NDArray[np.int16]

_VECTOR = ir.VectorType(ir.IntType(16), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


def padded(table: ArrayLike) -> MaskArray:
    """The table with zeros added along its last axis, so that each row is whole vectors."""
    rows = np.asarray(table, np.int16)
    return np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, -rows.shape[-1] % LANES)])


def _holds_masks(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.layout) == (types.int16, "C")


@primitive
def load(_: Any, array: Any, index: Any) -> Any:
    """`load(array, index)` is that vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = vector_address(context, builder, signature, values, VALUE)
        return builder.load(address, align=2)

    return (VALUE(array, index), emit) if _holds_masks(array) else None


@primitive
def store(_: Any, array: Any, index: Any, masks: Any) -> Any:
    """`store(array, index, masks)` replaces that vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = vector_address(context, builder, signature, values, VALUE)
        builder.store(values[2], address, align=2)
        return context.get_dummy_value()

    return (types.none(array, index, VALUE), emit) if _holds_masks(array) else None


@primitive
def repeated(_: Any, mask: Any) -> Any:
    """`repeated(mask)` has the low 16 bits of an integer in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow = context.cast(builder, values[0], signature.args[0], types.int16)
        first = builder.insert_element(_ZEROS, narrow, cgutils.int32_t(0))
        lanes = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None)
        masks = builder.shuffle_vector(first, first, lanes)
        return builder.bitcast(masks, context.get_value_type(VALUE))

    return VALUE(mask), emit


@primitive
def without_lowest(_: Any, masks: Any) -> Any:
    """`without_lowest(masks)` clears the lowest set bit of each mask."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        masks = builder.bitcast(values[0], _VECTOR)
        rest = builder.and_(masks, builder.add(masks, builder.not_(_ZEROS)))
        return builder.bitcast(rest, values[0].type)

    return VALUE(VALUE), emit


@primitive
def in_every_lane(_: Any, masks: Any) -> Any:
    """`in_every_lane(masks)` is an integer with the bits that all the masks have."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR])
        name = f"llvm.vector.reduce.and.v{LANES}i16"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        common = builder.call(reduce, [builder.bitcast(values[0], _VECTOR)])
        return builder.zext(common, ir.IntType(64))

    return types.int64(VALUE), emit


def _flags(builder: Any, masks: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.bitcast(masks, _VECTOR), _ZEROS)


@primitive
def where_any(_: Any, masks: Any) -> Any:
    """`where_any(masks)` sets all the bits of each mask that has any."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.bitcast(builder.sext(_flags(builder, values[0]), _VECTOR), values[0].type)

    return VALUE(VALUE), emit


@primitive
def lanes_with_any(_: Any, masks: Any) -> Any:
    """`lanes_with_any(masks)` is an integer in which bit `l` says that mask `l` is not zero."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        lanes = builder.bitcast(_flags(builder, values[0]), ir.IntType(LANES))
        return builder.zext(lanes, ir.IntType(64))

    return types.int64(VALUE), emit
