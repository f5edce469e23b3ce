"""Sets of the numbers below 512, for compiled code. Each fills one cache line.

A set is kept in a record's field of the type `BITSET`, or `SMALL_BITSET` if half that will do. The
operators `& | ^ ~` take fields of one type, or each other's results, which stay in registers until
`put` stores them. Numbers beyond a set's capacity wrap around.
"""

import operator
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from gridwright_solvers.accelerate.jit import inline, primitive
from gridwright_solvers.accelerate.lanes import WIDTH, new_vectors

CAPACITY, SMALL_CAPACITY = 512, 256
BITSET = np.dtype([("words", np.int64, CAPACITY // 64)], align=True)
SMALL_BITSET = np.dtype([("words", np.int64, SMALL_CAPACITY // 64)], align=True)

Bitset: TypeAlias = Any

_WORD = ir.IntType(64)


def padded_record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """A record of whole cache lines. List the fields that hold sets first, to keep them aligned."""
    spare = BITSET.itemsize - np.dtype(list(fields), align=True).itemsize % BITSET.itemsize
    return np.dtype([*fields, ("padding", np.int64, (spare // 8,))], align=True)


def new_records(count: int, record: np.dtype[np.void]) -> NDArray[np.void]:
    """Zeroed records that start on a cache line. Memory is taken only as it is first written."""
    return new_vectors(count * record.itemsize // (4 * WIDTH)).view(record)


class _BitsetType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int) -> None:
        super().__init__(f"Bitset{64 * words}")
        self.words = words


@register_model(_BitsetType)
class _BitsetModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(_WORD, kind.words))


VALUE = _BitsetType(CAPACITY // 64)
_FIELDS = {
    numba.from_dtype(BITSET): VALUE,
    numba.from_dtype(SMALL_BITSET): _BitsetType(SMALL_CAPACITY // 64),
}


def _value_type(*kinds: Any) -> Any:
    """The type of these fields or values in a register. None unless they are sets of one size."""
    value, *others = {_FIELDS.get(kind, kind) for kind in kinds}
    return value if isinstance(value, _BitsetType) and not others else None


def _vectors(builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors: those that are fields are loaded."""
    pointer = ir.VectorType(_WORD, _value_type(*signature.args).words).as_pointer()
    return [
        builder.load(builder.bitcast(value, pointer), align=8) if kind in _FIELDS else value
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _define(operation: Callable[..., Any], instruction: str, arity: int) -> None:
    def result_type(left: Any, right: Any = None) -> Any:
        return _value_type(left, left if right is None else right)

    def lower(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_vectors(builder, signature, values))

    type_callable(operation)(lambda _: result_type)
    for field, value in _FIELDS.items():
        for kinds in product((value, field), repeat=arity):
            lower_builtin(operation, *kinds)(lower)


for _name, _instruction in {"and": "and_", "or": "or_", "xor": "xor"}.items():
    _define(getattr(operator, f"__{_name}__"), _instruction, 2)
    _define(getattr(operator, f"__i{_name}__"), _instruction, 2)
_define(operator.invert, "not_", 1)


@primitive
def no_members(_: Any) -> Any:
    """`no_members()` is the empty set, of the size of a `BITSET`."""
    return VALUE(), lambda context, *_: context.get_constant_null(VALUE)


@primitive
def put(_: Any, field: Any, members: Any) -> Any:
    """`put(field, members)` stores a set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vectors(builder, signature, values)[1]
        builder.store(vector, builder.bitcast(values[0], vector.type.as_pointer()), align=8)
        return context.get_dummy_value()

    fits = field in _FIELDS and _value_type(field, members)
    return (types.none(field, members), emit) if fits else None


def _occupied(builder: Any, vector: Any) -> Any:
    """A word in which bit `w` says that word `w` of the set has members."""
    flags = builder.icmp_unsigned("!=", vector, vector.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(vector.type.count)), _WORD)


@primitive
def is_empty(_: Any, members: Any) -> Any:
    """`is_empty(members)`"""

    def emit(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        occupied = _occupied(builder, *_vectors(builder, signature, values))
        return builder.icmp_unsigned("==", occupied, _WORD(0))

    return types.boolean(members), emit


@inline
def copy_of(field: Bitset) -> Bitset:
    """A stored set, as the first value of a variable."""
    return field | field


@inline
def none_of(members: Bitset) -> Bitset:
    """The empty set of the same size."""
    return members ^ members


@inline
def clear(field: Bitset) -> None:
    put(field, field ^ field)


@inline
def has(field: Bitset, number: int) -> int:
    return field.words[number >> 6 & len(field.words) - 1] >> (number & 63) & 1  # type: ignore[no-any-return]


@inline
def include(field: Bitset, number: int) -> None:
    field.words[number >> 6 & len(field.words) - 1] |= 1 << (number & 63)


@inline
def exclude(field: Bitset, number: int) -> None:
    field.words[number >> 6 & len(field.words) - 1] &= ~(1 << (number & 63))


class _MemberIterator(types.SimpleIteratorType):  # type: ignore[misc]
    """A pointer to the words that are left, which are followed by `_occupied` of them."""

    def __init__(self, words: int) -> None:
        super().__init__(f"each_member{64 * words}", types.int64)
        self.words = words


@register_model(_MemberIterator)
class _MemberIteratorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, iterator: Any) -> None:
        super().__init__(manager, iterator, _WORD.as_pointer())


@primitive
def each_member(_: Any, members: Any) -> Any:
    """`for number in each_member(members)` goes up through the set as it was at the start."""
    size = _value_type(members).words

    def emit(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        (vector,) = _vectors(builder, signature, values)
        words = cgutils.alloca_once(builder, _WORD, size=size + 1)
        builder.store(vector, builder.bitcast(words, vector.type.as_pointer()), align=8)
        builder.store(_occupied(builder, vector), builder.gep(words, [_WORD(size)]))
        return words

    return _MemberIterator(size)(members), emit


@lower_builtin("iternext", _MemberIterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _advance(_: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    size = signature.args[0].words
    summary = builder.gep(arguments[0], [_WORD(size)])
    occupied = builder.load(summary)
    index = builder.and_(builder.cttz(occupied, cgutils.false_bit), _WORD(size - 1))
    address = builder.gep(arguments[0], [index])
    word = builder.load(address)
    bit = builder.cttz(word, cgutils.false_bit)
    result.set_valid(builder.icmp_unsigned("!=", occupied, _WORD(0)))
    result.yield_(builder.add(builder.shl(index, _WORD(6)), bit))
    rest = builder.and_(word, builder.sub(word, _WORD(1)))
    builder.store(rest, address)
    exhausted = builder.zext(builder.icmp_unsigned("==", rest, _WORD(0)), _WORD)
    builder.store(builder.and_(occupied, builder.sub(occupied, exhausted)), summary)


def fill(field: np.void, members: Iterable[int]) -> None:
    """Store a set, from Python."""
    bits = np.isin(np.arange(8 * field.itemsize), list(members))
    field["words"] = np.packbits(bits, bitorder="little").view("<i8")


def members_of(field: np.void) -> list[int]:
    """A stored set, for Python."""
    bits = np.unpackbits(field["words"].astype("<i8").view(np.uint8), bitorder="little")
    return bits.nonzero()[0].tolist()
