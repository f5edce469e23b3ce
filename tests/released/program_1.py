"""A program written against the first release, which uses every Python name that it documented.

It is frozen: a later release adds a program of its own, and never edits this one.
"""

import json
from pathlib import Path

import numpy as np

import gridwright
from gridwright import knight, sudoku


def raised(error, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except error as reason:
        return isinstance(reason, gridwright.GridwrightError) and bool(str(reason))
    return False


def tours():
    giant = knight.tour((100_000_000, 123_456_789), start=(0, 0))
    assert isinstance(giant, knight.Tour)
    assert len(giant) == 100_000_000 * 123_456_789
    assert giant.step_at(giant.square_at(10**15)) == 10**15
    assert giant.squares(0, 1000).shape == giant.squares(start=5, stop=1005).shape == (1000, 2)

    tour = knight.tour("8x8", "a1", None, True)
    assert (tour.start, tour.closed, sum(tour.move_counts().values())) == ((7, 0), True, 63)
    assert list(tour)[-1] == tour.end
    assert tour.squares().dtype == np.int64
    assert knight.tour(board=[6, 6], start="0,0", end=(0, 1), closed=False).end == (0, 1)
    assert knight.tour("6x6", symmetry="quarter-turn").closed
    assert len(knight.tour("4x4", method="auto", topology="torus")) == 16
    searched = knight.tour("8x8", method="warnsdorff", ties="random", seed=7, budget=10**6)
    assert searched.nodes - searched.steps_back == 63

    assert knight.NoTour is gridwright.Impossible
    assert raised(knight.NoTour, knight.tour, "7x7", closed=True)
    assert raised(gridwright.BadInput, knight.tour, "8x8", start="z9")
    assert raised(gridwright.Undecided, knight.tour, "8x8", method="backtrack", budget=10)

    Path("tour.json").write_text(json.dumps(list(tour)))
    verdict = knight.check("tour.json", board="8x8", topology="plane", form="coordinates")
    assert isinstance(verdict, knight.Verdict)
    assert (verdict.ok, verdict.closed, verdict.board, verdict.faults) == (True, True, (8, 8), ())
    assert verdict.form
    assert set(verdict.symmetries) <= {"half-turn", "quarter-turn", "mirror"}
    fault = knight.check([[11, 8, 5, 0], [0, 3, 10, 7], [9, 6, 1, 4]]).faults[0]
    assert fault.message
    assert fault.squares
    assert fault.step is not None


def puzzles():
    made, solutions = sudoku.generate(20, seed=7)
    assert (made.shape, made.dtype, solutions.shape) == ((20, 81), np.uint8, (20, 81))
    assert (sudoku.generate(5, 7, 15)[0] == made[15:]).all()
    assert (sudoku.generate(n=5, seed=7, first=15)[1] == solutions[15:]).all()
    assert sudoku.generate(0)[0].shape == (0, 81)
    assert sudoku.generate(2, size=4)[0].shape == (2, 16)
    easy, _ = sudoku.generate(2, seed=7, level="easy", clues=(30, 34), symmetry="half-turn")
    assert (sudoku.rate(easy) <= 1.5).all()
    pointing, _ = sudoku.generate(1, seed=7, rating=(2.6, 2.6), technique="pointing")
    assert sudoku.rate(puzzles=pointing).tolist() == [2.6]
    assert sudoku.count_solutions(made.reshape(-1, 9, 9)).tolist() == [1] * 20
    assert sudoku.count_solutions(puzzles=["." * 81], limit=5).tolist() == [5]
    transposed = made.reshape(-1, 9, 9).transpose(0, 2, 1)
    assert (sudoku.canonical(transposed) == sudoku.canonical(puzzles=made)).all()
    assert raised(gridwright.Impossible, sudoku.generate, 1, clues=16)


def jobs(client):
    Path("job.toml").write_text('kind = "knight.tour"\nboard = "20x30"\n')
    guess = gridwright.estimate("job.toml", part_rows=200, workers=2)
    assert (guess.rows, guess.parts, guess.workers) == (600, 3, 2)
    assert min(guess.bytes, guess.cpu_seconds, guess.seconds) > 0

    done = gridwright.run("job.toml", out="tour", part_rows=200, client=client, wait=30)
    assert (done.rows, done.parts, done.parts_computed) == (600, 3, 3)
    assert (Path(done.out).name, done.job["board"], done.totals["length"]) == ("tour", "20x30", 600)
    assert done.seconds > 0
    assert gridwright.resume("tour", workers=1).parts_computed == 0

    Path("tour/data/part-00000001.parquet").unlink()
    assert gridwright.verify("tour", client=client).faults
    mended = gridwright.verify(folder="tour", repair=True, client=client)
    assert (mended.ok, mended.faults, len(mended.repaired)) == (True, [], 1)
    assert mended.seconds > 0

    for found in (
        gridwright.submit("job.toml", out="tour"),
        gridwright.status("tour"),
        gridwright.cancel("tour"),
    ):
        assert (found.state, found.parts_done, found.parts) == ("complete", 3, 3)
        assert (found.rate, found.seconds_left, found.error) == (None, None, None)
    assert raised(gridwright.BadInput, gridwright.run, {"kind": "knight.tour"}, out="other")
    assert issubclass(gridwright.JobFailed, gridwright.GridwrightError)


def datasets(client):
    gridwright.run({"kind": "sudoku.generate", "count": 30, "seed": 7}, out="corpus", client=client)
    corpus, tour = gridwright.open_dataset("corpus"), gridwright.open_dataset(folder=Path("tour"))
    assert (corpus.manifest["job"]["count"], corpus.complete, corpus.tour) == (30, True, None)
    assert corpus.arrow().count_rows() == len(corpus.dask().compute(scheduler="sync")) == 30
    assert corpus.query("SELECT max(id) AS last FROM data").to_pylist() == [{"last": 29}]
    assert tour.arrow(table="plan").count_rows() == tour.dask(table="plan").npartitions == 1
    assert list(tour.tour) == list(knight.tour("20x30"))
