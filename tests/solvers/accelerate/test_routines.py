"""A routine has no machine code of its own, so each kernel must bring along all that it calls."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gridwright_solvers.accelerate.jit import inline, kernel, routine


@routine
def halved(number):
    if number % 2:
        raise ValueError("odd")
    return number // 2


@inline
def quartered(number):
    return halved(halved(number))


@routine
def applied(function, number):
    return function(number)


@kernel
def three_quarters(number):
    return applied(halved, number) + quartered(number)


def test_routines_may_be_nested_passed_as_values_and_raise():
    assert three_quarters(8) == 6
    with pytest.raises(ValueError, match="odd"):
        three_quarters(6)


def test_routines_are_linked_even_where_nothing_is_optimised():
    script = "from tests.solvers.accelerate.test_routines import *; print(three_quarters(8))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        env=os.environ | {"NUMBA_OPT": "0"},
        cwd=Path(__file__).parents[3],
    )
    assert int(printed) == 6
