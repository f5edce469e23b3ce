"""The table of rates, and the portions of a job's work."""

import pytest

import gridwright
from gridwright import sudoku
from gridwright.jobs import rates
from gridwright.jobs.registry import KINDS, parse_job
from gridwright.runtime.driver import InProcess
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import Store
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.searches.comparison import Comparison
from gridwright_solvers.knight.searches.guides import Strategy
from gridwright_solvers.sudoku.shapes import to_text

JOBS = {
    "knight.tour": {"board": "1000x1000", "method": "join"},
    "knight.generate": {"count": 1000, "board": "20x20"},
    "knight.compare": {"boards": "5:9"},
    "knight.count": {"board": "6x8", "closed": True},
    "sudoku.generate": {"count": 1000, "explain": True},
    "sudoku.hunt": {"count": 10, "rating": "9:"},
    "sudoku.check": {"inputs": "puzzles.txt", "canonical": True},
    "sudoku.dedupe": {"inputs": "puzzles.txt"},
    "sudoku.augment": {"inputs": "puzzles.txt", "copies": 3},
    "sudoku.count": {"size": 9},
    "sudoku.search": {"size": 4, "clues": 4},
}


@pytest.fixture(autouse=True)
def puzzles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "puzzles.txt").write_text("\n".join(map(to_text, sudoku.generate(8, seed=1)[0])))


@pytest.mark.parametrize("kind", KINDS)
def test_the_rates_decide_the_time_and_nothing_else(kind, monkeypatch):
    job = parse_job({"kind": kind} | JOBS[kind])
    before = prepare(job, None)
    seconds, was_small = before.cpu_seconds, before.job.is_small()
    for name in filter(str.isupper, dir(rates)):
        rate = getattr(rates, name)
        slow = {k: v / 1000 for k, v in rate.items()} if isinstance(rate, dict) else rate / 1000
        monkeypatch.setattr(rates, name, slow)
    after = prepare(job, None)
    assert after.cpu_seconds == pytest.approx(1000 * seconds)
    assert after.estimate[:3] == before.estimate[:3]
    assert (after.job.part_rows, after.job.is_small()) == (before.job.part_rows, was_small)


@pytest.mark.parametrize(
    ("job", "least", "most"),
    [
        ({"kind": "knight.count", "board": "6x200", "closed": True}, 1, 1.1),
        ({"kind": "knight.count", "board": "8x8", "closed": True}, 5, 40),
        ({"kind": "knight.tour", "board": "5000x5000", "method": "join"}, 1, 1.1),
        ({"kind": "sudoku.generate", "count": 5000, "size": 25, "part_rows": 1250}, 3.9, 4.1),
        ({"kind": "sudoku.generate", "count": 10**9}, 60, 64),
        ({"kind": "sudoku.hunt", "count": 1000, "rating": "10.5:", "per_family": 100}, 9, 10),
    ],
)
def test_64_workers_are_only_as_much_faster_as_the_job_has_parts_at_once(job, least, most):
    for asked in job, {"steps": {"only": job}, "out": "out"}:
        one, many = (gridwright.estimate(asked, workers=workers).seconds for workers in (1, 64))
        assert least <= one / many <= most


@pytest.mark.parametrize("method", ["pruned", "warnsdorff"])
def test_a_comparisons_nodes_are_told_from_a_sample(method):
    boards, strategy = (
        [Board((8, 8)), Board((12, 12)), Board((16, 16))],
        Strategy(method, "order" if method == "warnsdorff" else None),
    )
    comparison = Comparison(boards, [strategy], None, budget=1_000)
    nodes = sum(
        trial.run(lambda: None).nodes for trial in comparison.trials(range(len(comparison)))
    )
    assert comparison.expected_nodes == {method: pytest.approx(nodes, rel=0.3)}


def test_the_progress_of_a_dedupe_runs_through_its_stages(tmp_path):
    job, seen = parse_job({"kind": "sudoku.dedupe", "inputs": "puzzles.txt", "part_rows": 4}), []
    run(job, Store.at(tmp_path / "out"), Backend(cluster=InProcess()), seen.append)
    whole = [progress for progress in seen if progress.fraction_done is not None]
    fractions = [progress.fraction_done for progress in whole]
    assert len({progress.stage for progress in whole}) > 2
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
