"""A vector of `WIDTH` unsigned 32-bit words, for compiled code.

The operators `& | ^ + - << >> ~` work on each lane, and an integer beside a vector stands for
itself in every lane. LLVM lowers them to AVX-512, AVX2, SSE2 or NEON. Vectors are kept in flat
uint32 arrays: lane `l` of vector `i` is element `i * WIDTH + l`.

A wide vector has `WIDE` lanes, in two registers. It is for code in which each instruction waits for
the one before, because the processor works on one half while it waits for the other. Wide vectors
are the rows of a two-dimensional array, and do not mix with the others in one expression.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from gridwright_solvers.accelerate.addresses import check_bounds, vector_address
from gridwright_solvers.accelerate.jit import primitive
from gridwright_solvers.accelerate.processor import lane_width

Lanes: TypeAlias = Any
"""A vector. It exists in compiled code only, so there is no Python class to name."""

Vectors: TypeAlias = NDArray[np.uint32]

WIDTH = lane_width()
WIDE = 2 * WIDTH

_CACHE_LINE = 64
_INDEX = ir.IntType(32)


def new_vectors(count: int) -> Vectors:
    """Room for `count` vectors of zeros, none of which straddles two cache lines."""
    spare = np.zeros(count * WIDTH + _CACHE_LINE // 4, np.uint32)
    skip = -spare.ctypes.data % _CACHE_LINE // 4
    return spare[skip : skip + count * WIDTH]


def new_wide_vectors(count: int) -> Vectors:
    return new_vectors(2 * count).reshape(count, WIDE)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes{width}")
        self.width = width


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(32), kind.width))


_HELD_BY = {
    types.Array(types.uint32, 1, "C"): _LanesType(WIDTH),
    types.Array(types.uint32, 2, "C"): _LanesType(WIDE),
}


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    if kind == lanes:
        return value
    word, zeros = context.cast(builder, value, kind, types.uint32), context.get_constant_null(lanes)
    first = builder.insert_element(zeros, word, _INDEX(0))
    return builder.shuffle_vector(first, first, zeros)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Give vectors a binary operator, with an integer allowed on either side."""

    def result_type(left: Any, right: Any) -> Any:
        lanes, other = (left, right) if isinstance(left, _LanesType) else (right, left)
        fits = other == lanes or isinstance(other, types.Integer)
        return lanes if fits and isinstance(lanes, _LanesType) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = zip(values, signature.args, strict=True)
        vectors = (_as_vector(context, builder, *side, signature.return_type) for side in sides)
        return getattr(builder, instruction)(*vectors)

    type_callable(operation)(lambda _: result_type)
    for kinds in ((_LanesType,) * 2, (_LanesType, types.Integer), (types.Integer, _LanesType)):
        lower_builtin(operation, *kinds)(lower)


for _name, _instruction in {
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "add": "add",
    "sub": "sub",
    "lshift": "shl",
    "rshift": "lshr",
}.items():
    _define(getattr(operator, f"__{_name}__"), _instruction)
    _define(getattr(operator, f"__i{_name}__"), _instruction)

type_callable(operator.invert)(
    lambda _: lambda kind: kind if isinstance(kind, _LanesType) else None
)
lower_builtin(operator.invert, _LanesType)(lambda _, builder, __, values: builder.not_(values[0]))


@primitive
def load(_: Any, vectors: Any, index: Any) -> Any:
    """`load(vectors, index)` is that vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = vector_address(context, builder, signature, values, _HELD_BY[vectors])
        return builder.load(address, align=4)

    return (_HELD_BY[vectors](vectors, index), emit) if vectors in _HELD_BY else None


@primitive
def store(_: Any, vectors: Any, index: Any, vector: Any) -> Any:
    """`store(vectors, index, vector)` replaces that vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = vector_address(context, builder, signature, values, _HELD_BY[vectors])
        builder.store(values[2], address, align=4)
        return context.get_dummy_value()

    return (types.none(vectors, index, _HELD_BY[vectors]), emit) if vectors in _HELD_BY else None


@primitive
def lane_of(_: Any, vectors: Any, lane: Any) -> Any:
    """`lane_of(vectors, lane)` is `vectors[:, lane]`, with a stride that the compiler knows."""
    view = types.Array(types.uint32, 1, "A")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = context.make_array(vectors)(context, builder, values[0])
        index = context.cast(builder, values[1], signature.args[1], types.intp)
        check_bounds(context, builder, index, index.type(WIDE))
        part = context.make_array(view)(context, builder)
        context.populate_array(
            part,
            data=builder.gep(whole.data, [index]),
            shape=[builder.extract_value(whole.shape, 0)],
            strides=[index.type(4 * WIDE)],
            itemsize=4,
            meminfo=None,
        )
        return part._getvalue()

    return (view(vectors, lane), emit) if _HELD_BY.get(vectors) == _LanesType(WIDE) else None


@primitive
def broadcast(_: Any, word: Any) -> Any:
    """`broadcast(word)` has the word in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], signature.args[0], signature.return_type)

    return _LanesType(WIDTH)(word), emit


@primitive
def zeros(_: Any, vectors: Any) -> Any:
    """`zeros(vectors)` is a vector of zeros, as wide as those in the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return (_HELD_BY[vectors](vectors), emit) if vectors in _HELD_BY else None


@primitive
def nonzero(_: Any, vector: Any) -> Any:
    """`nonzero(vector)` is an integer in which bit `l` says that lane `l` is not zero."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_unsigned("!=", values[0], context.get_constant_null(vector))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.width)), ir.IntType(64))

    return (types.int64(vector), emit) if isinstance(vector, _LanesType) else None
