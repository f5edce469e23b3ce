import subprocess
import sys

import pytest

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.orders.order import SYMMETRIES
from gridwright_solvers.sudoku.orders.symmetries import MOVES


def test_only_9x9_is_classic():
    require_classic(9, "`rate`")
    with pytest.raises(BadInput, match="`rate` is for 9×9 puzzles only, not 16×16"):
        require_classic(16, "`rate`")


def test_every_symmetry_that_may_be_ordered_has_its_map():
    assert tuple(MOVES) == SYMMETRIES


def test_limits_and_orders_load_without_numpy():
    light = "knight.searches.limits", "sudoku.limits", "sudoku.orders.notation"
    imports = "".join(f"import gridwright_solvers.{module}; " for module in light)
    script = imports + "import sys; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
