import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.sudoku.equivalence.packed_forms import (
    bucket_of,
    first_places,
    packed,
    placed_forms,
    split_of,
    unpacked,
)

FORMS = np.random.default_rng(1).integers(0, 10, (20_000, 81), np.uint8)


@given(st.lists(st.tuples(st.sampled_from([0, 1, 40, 79, 80]), st.integers(0, 9))))
def test_forms_that_differ_in_one_cell_are_told_apart(changes):
    forms = np.zeros((len(changes), 81), np.uint8)
    for form, (cell, digit) in zip(forms, changes, strict=True):
        form[cell] = digit
    texts = [form.tobytes() for form in forms]
    found = first_places(placed_forms(forms, np.arange(len(forms)) - 5))
    assert found.tolist() == [texts.index(text) - 5 for text in texts]


def test_the_first_of_many_repeated_forms_is_found():
    which = np.random.default_rng(2).integers(0, 10_000, 16_383)
    first = {form: place for place, form in reversed(list(enumerate(which.tolist())))}
    found = first_places(placed_forms(FORMS[which], np.arange(len(which))))
    assert found.tolist() == [first[form] for form in which.tolist()]


@pytest.mark.parametrize("cells", [16, 36, 81])
def test_packed_forms_are_unpacked(cells):
    for forms in FORMS[:50, :cells], FORMS[:0, :cells]:
        assert np.array_equal(unpacked(packed(forms), cells), forms)


def test_buckets_and_splits_are_even():
    assert np.ptp(np.bincount(bucket_of(placed_forms(FORMS, 0), 8))) < 250
    shares = np.bincount(split_of(FORMS, [0.8, 0.15, 0.05], 0)) / len(FORMS)
    assert np.allclose(shares, [0.8, 0.15, 0.05], atol=0.01)


def test_a_split_is_a_lasting_function_of_form_and_seed():
    forms = np.tri(12, 81, dtype=np.uint8)
    assert split_of(forms, [0.25] * 4, 0).tolist() == [1, 0, 0, 2, 2, 2, 3, 1, 2, 2, 3, 2]
    assert (split_of(forms, [0.25] * 4, 0) != split_of(forms, [0.25] * 4, 1)).any()
