import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.accelerate.bitsets import (
    BITSET,
    CAPACITY,
    SMALL_BITSET,
    SMALL_CAPACITY,
    clear,
    each_member,
    exclude,
    fill,
    has,
    include,
    is_empty,
    members_of,
    new_records,
    no_members,
    padded_record,
    put,
)
from gridwright_solvers.accelerate.jit import kernel

RECORD = padded_record(("sets", BITSET, 5), ("listed", np.int16, CAPACITY + 1))
NUMBERS = st.integers(0, CAPACITY - 1)
SMALL_NUMBERS = st.integers(0, SMALL_CAPACITY - 1)


@kernel
def combine(records, number):
    one, other, listed, count = records[0].sets[0], records[0].sets[1], records[0].listed, 0
    put(records[0].sets[2], one & ~other)
    put(records[0].sets[3], no_members() | one | other)
    put(records[0].sets[4], one)
    for member in each_member(one):
        listed[count] = member
        count += 1
    held = has(one, number)
    include(one, number)
    exclude(other, number)
    return count, held, is_empty(records[0].sets[2])


@given(st.sets(NUMBERS) | st.just(set(range(CAPACITY))), st.sets(NUMBERS), NUMBERS)
def test_they_behave_as_pythons_sets(one, other, number):
    records = new_records(1, RECORD)
    sets = records[0]["sets"]
    fill(sets[0], one)
    fill(sets[1], other)
    assert combine(records, number) == (len(one), number in one, one <= other)
    assert records[0]["listed"][: len(one)].tolist() == sorted(one)
    expected = [one | {number}, other - {number}, one - other, one | other, one]
    assert list(map(members_of, sets)) == list(map(sorted, expected))


def test_every_record_starts_on_a_cache_line():
    assert new_records(3, RECORD).ctypes.data % 64 == RECORD.itemsize % 64 == 0


@kernel
def differ(records, number):
    sets, total = records[0].sets, 0
    include(sets[0], number)
    for member in each_member(sets[0] ^ sets[1]):
        total += member
    clear(sets[1])
    return total


@given(st.sets(SMALL_NUMBERS), st.sets(SMALL_NUMBERS), NUMBERS)
def test_small_ones_do_too_and_wrap_around(one, other, number):
    records = new_records(1, padded_record(("sets", SMALL_BITSET, 3)))
    sets = records[0]["sets"]
    for field, members in zip(sets, (one, other, one), strict=True):
        fill(field, members)
    grown = one | {number % SMALL_CAPACITY}
    assert differ(records, number) == sum(grown ^ other)
    assert list(map(members_of, sets)) == [sorted(grown), [], sorted(one)]
