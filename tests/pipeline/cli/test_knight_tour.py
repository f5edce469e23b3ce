import pytest

from gridwright import knight
from gridwright_solvers.knight.plan import as_json
from tests.oracles.plans import is_tour

GIANT = "100_000_000x123_456_789"


def test_a_small_tour_is_printed_as_a_board_numbered_from_1(cli):
    ended = cli("knight", "tour", "6x7", "--start", "a1", "--closed")
    places = {
        int(number): (row, col)
        for row, line in enumerate(ended.out.splitlines())
        for col, number in enumerate(line.split())
    }
    assert places[1] == (5, 0)
    assert is_tour([places[number] for number in range(1, 43)], (6, 7))
    assert "A closed tour of 6x7 from 5,0" in ended.err


def test_other_small_answers(cli):
    tour = knight.tour(GIANT)
    header, *lines = cli("knight", "tour", GIANT, "--steps", "5:8").out.splitlines()
    assert header.split() == ["step", "row", "col"]
    assert [tuple(map(int, line.split())) for line in lines] == [
        (step, *tour.square_at(step)) for step in (5, 6, 7)
    ]
    assert as_json.loads(cli("knight", "tour", GIANT, "--layout", "plan").out.encode()) == tour.plan
    assert len(cli("knight", "tour", "16x24", "--layout", "blocks", "--json").json["blocks"]) == 6
    assert is_tour(cli("knight", "tour", "3x4x5", "--json").json["squares"], (3, 4, 5))


def test_lookups_both_ways(cli):
    options = GIANT, "--start", "7,9", "--closed"
    row, col = knight.tour(GIANT, (7, 9), closed=True).square_at(10**15)
    assert cli("knight", "at", *options, "--step", "1e15").out == f"{row},{col}\n"
    found = cli("knight", "at", *options, "--square", f"{row},{col}", "--json").json
    assert found == {"step": 10**15, "square": [row, col]}


def test_a_job_and_its_verification(cli, tmp_path):
    command = "knight", "tour", "300x200", "--part-rows", "25k", "--out", tmp_path, "--json"
    assert cli(*command, "--dry-run").json["rows"] == 60_000
    assert [cli(*command).json["parts_computed"] for _ in range(2)] == [3, 0]
    assert cli("verify", tmp_path, "--json").json["ok"]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("tour 8x8 --start a1 --end h8", 3, "same colour"),
        ("tour 9x9 --closed", 3, "odd number of squares"),
        ("tour 8x8 --symmetry quarter-turn", 3, "6, 10, 14"),
        ("tour 4x4", 3, "exhaustive"),
        ("tour 8x8 --start 8,0", 2, "not on the 8x8 board"),
        ("tour eight", 2, "not a board"),
        ("tour 8x8 --steps 5:65", 2, "<= 64"),
        ("tour 8x8 --steps 1:5 --layout plan", 2, "whole tour"),
        ("tour 8x8 --method pruned --layout blocks", 2, "only layout is squares"),
        ("tour 1e5x1e5 --method warnsdorff", 2, "limit"),
        ("tour 8x9 --method warnsdorff --ties squirrel", 2, "square, plane boards"),
        (f"tour {GIANT}", 2, "--layout"),
    ],
)
def test_a_refused_job_writes_nothing(cli, tmp_path, arguments, code, words):
    ended = cli("knight", *arguments.split(), "--out", tmp_path / "out")
    assert (ended.code, ended.out) == (code, "")
    assert words in ended.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("tour 1000x1000", 2, "--out"),
        (f"tour {GIANT}", 2, "--out"),
        ("tour 30x30 --method backtrack --budget 1000", 4, "budget"),
        ("at 8x8", 2, "--step"),
        ("at 8x8 --step 1 --square a1", 2, "either"),
        ("at 8x8 --step 64", 2, "0 to 63"),
        ("at 8x8 --square 9,9", 2, "not on the"),
        ("at 7x7 --start 0,1 --step 0", 3, "colour"),
    ],
)
def test_refusals_on_the_terminal(cli, arguments, code, words):
    ended = cli("knight", *arguments.split())
    assert ended.code == code
    assert words in ended.err
