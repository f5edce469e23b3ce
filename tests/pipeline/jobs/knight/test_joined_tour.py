"""Tours by the method join: holes, other leapers and given moves, from Python and as jobs."""

import shlex
from itertools import pairwise, product

import numpy as np
import pytest

from gridwright import knight
from gridwright.jobs.job_file import read_job_file
from gridwright.jobs.knight.tour.stages import TourJob
from gridwright_solvers.errors import BadInput, Impossible, Undecided
from tests.pipeline.jobs.knight.test_tour import expected_rows, put, rewrite, rows_of, settings

RING = np.hypot(*np.mgrid[-9.5:10, -9.5:10]) < 4
GIVEN = [((0, 0), (1, 2)), ((5, 5), (7, 6))]


def replace_squares(out, tour):
    rows, cols = tour.squares().T.tolist()
    rewrite(out / "data" / "part-00000000.parquet", lambda c: c.update(row=rows, col=cols))


@pytest.mark.parametrize(
    "options",
    [
        {"board": "20x20", "holes": RING, "closed": True, "seed": 4},
        {"board": "10x10", "leaper": (4, 1), "start": (2, 3)},
        {"board": "6x7", "leaper": (0, 1), "closed": True},
        {"board": "3x3", "leaper": (1, 1), "holes": "0,1 0,2 1,0 1,2 2,0 2,1"},
        {"board": "8x8", "given": GIVEN, "closed": True, "start": (0, 0), "end": (1, 2)},
        {"board": "5x20", "seed": 1},
        {"board": "12x12", "method": "join"},
    ],
    ids=lambda options: options["board"],
)
def test_a_joined_tour_is_written_mended_and_verified(tmp_path, run_job, verify_dataset, options):
    tour = knight.tour(**options)
    assert tour.method == "join"
    assert sorted(tour) == [at for at in product(*map(range, tour.board.sides)) if at in tour.board]
    lengths = {tuple(sorted(move)) for move in abs(np.diff(tour.squares(), axis=0)).tolist()}
    assert lengths == {tuple(sorted(options.get("leaper", (1, 2))))}
    job = settings(**options, part_rows=len(tour) // 2)
    assert run_job(job, tmp_path).job["method"] == "join"
    (tmp_path / "data" / "part-00000001.parquet").unlink()
    assert run_job(job, tmp_path).parts_computed == 1
    assert rows_of(tmp_path) == expected_rows(tour)
    assert verify_dataset(tmp_path).faults == []


def test_a_stored_job_needs_no_file_of_holes(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("ring.npy", RING)
    asked = "20x20 --holes ring.npy --steps 300: --part-rows 20 --out out"
    assert cli("knight", "tour", *asked.split()).code == 0
    (tmp_path / "ring.npy").unlink()
    (tmp_path / "out" / "data" / "part-00000001.parquet").unlink()
    assert cli("verify", "out", "--repair").code == 0
    _, *again, _ = shlex.split(cli("query", "out", "--json").json["command"])
    assert cli(*again, "again").code == 0
    expected = expected_rows(knight.tour("20x20", holes=RING), 300)
    assert rows_of("out") == rows_of("again") == expected


def test_given_moves_are_made_and_verified(tmp_path, run_job, verify_dataset):
    moves = {frozenset(move) for move in pairwise(knight.tour("8x8", given=GIVEN))}
    assert moves >= set(map(frozenset, GIVEN))
    run_job(settings(board="8x8", given=GIVEN), tmp_path)
    replace_squares(tmp_path, knight.tour("8x8", start=(0, 0), given=[((0, 0), (2, 1))]))
    assert "given move between 0,0 and 1,2" in "\n".join(verify_dataset(tmp_path).faults)


def test_moves_that_run_backwards_are_owned_up_to(cli):
    asked = "knight", "tour", "8x8", "--given", "c5 b3 a1"
    assert "It makes 2 of the given moves backwards." in cli(*asked, "--start", "a1").err
    assert cli(*asked, "--start", "a1", "--json").json["given_backwards"] == 2
    assert cli(*asked, "--start", "a1", "--closed", "--json").json["given_backwards"] == 0
    assert "backwards" not in cli(*asked).err


@pytest.mark.parametrize("flag", ["--holes", "--given"])
def test_a_second_list_does_not_silently_replace_the_first(cli, flag):
    ended = cli("knight", "tour", "8x8", flag, "c3 d5", f"{flag}=e3 f5")
    assert ended.code == 2
    assert f"Give {flag} once" in ended.err


def test_a_job_file_has_room_for_scattered_holes(tmp_path):
    holes = f"packed:4000x4000:{'A' * (1 << 20)}"
    (path := tmp_path / "job.toml").write_text(f"holes = '{holes}'")
    assert read_job_file(path) == {"holes": holes}


def test_verify_knows_the_holes_and_the_leaper(tmp_path, run_job, verify_dataset):
    run_job(settings(board="8x8", holes="0,0"), holed := tmp_path / "holed")
    replace_squares(holed, knight.tour("8x8", holes="7,7"))
    assert "on 0,0, is in a hole" in verify_dataset(holed).faults[1]
    rewrite(holed / "data" / "part-00000000.parquet", put("row", 5, -(2**62)))
    assert "is off the board" in "\n".join(verify_dataset(holed).faults)
    run_job(settings(board="10x10", leaper="1,4"), giraffe := tmp_path / "giraffe")
    replace_squares(giraffe, knight.tour("10x10"))
    assert "is not a 1,4 leaper's move" in verify_dataset(giraffe).faults[1]


def test_an_undecided_join_goes_on_with_a_larger_budget(tmp_path, run_job):
    job = settings(board="9x9", holes="4,4")
    with pytest.raises(Undecided):
        run_job(job | {"budget": 10}, tmp_path)
    assert run_job(job, tmp_path).parts_computed == 1
    assert run_job(job | {"budget": 10}, tmp_path).parts_computed == 0
    with pytest.raises(BadInput, match="another job"):
        run_job(job | {"seed": 1}, tmp_path)


def test_a_small_board_is_printed_with_its_holes(cli):
    lines = cli("knight", "tour", "6x6", "--holes", "0,0 0,1", "--start", "5,5").out.splitlines()
    assert (lines[0].split()[:2], lines[5].split()[5]) == (["#", "#"], "1")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"holes": "a1 h8"}, Impossible, "colour"),
        ({"board": "4x100", "closed": True, "seed": 1}, Impossible, "Schwenk"),
        ({"holes": "0,0", "start": "0,0"}, BadInput, "is a hole"),
        ({"holes": "0,0", "steps": "0:64"}, BadInput, "<= 63"),
        ({"holes": "0,0", "layout": "plan"}, BadInput, "makes no plan"),
        ({"holes": "0,0", "method": "warnsdorff"}, BadInput, "takes no `holes`"),
        ({"leaper": "1,4", "symmetry": "half-turn"}, BadInput, "Leave out `leaper`"),
        ({"given": "0,0 1,1"}, BadInput, "not a knight's move apart"),
        ({"board": "1Mx1M", "leaper": "1,4"}, BadInput, "in memory"),
    ],
)
def test_what_cannot_be_joined_is_refused_before_any_work(options, error, cause):
    with pytest.raises(error, match=cause):
        TourJob.parse({"board": "8x8"} | options).resolved(None)
