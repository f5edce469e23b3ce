"""Tours and corpora as Dask dataframes, computed or stored."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import gridwright
from gridwright import BadInput, knight, sudoku
from gridwright.api import frames
from gridwright.jobs.sudoku.generate import stages

CORPUS = {"kind": "sudoku.generate", "count": 25, "seed": 3}
TOUR = {"kind": "knight.tour", "board": "200x300", "start": "5,6"}


@pytest.mark.parametrize(
    "job",
    [
        CORPUS | {"explain": True, "canonical": True},
        CORPUS | {"size": 4},
        TOUR,
        TOUR | {"steps": "700:50000"},
        TOUR | {"steps": "700:50000", "seed": 5},
        {"kind": "knight.tour", "board": "4x5x6"},
        {
            "kind": "knight.tour",
            "board": "9x9",
            "method": "warnsdorff",
            "ties": "random",
            "seed": 1,
        },
    ],
)
def test_lazy_rows_are_those_of_the_job(job, run_job, tmp_path):
    run_job(job, tmp_path)
    stored, lazy = gridwright.open_dataset(tmp_path).dask().compute(), gridwright.lazy(job)
    found = lazy.compute()
    pd.testing.assert_frame_equal(found.reset_index(drop=True), stored)
    assert list(found.index) == list(found.iloc[:, 0])
    assert (lazy.divisions[0], lazy.divisions[-1]) == (found.index[0], found.index[-1])
    assert lazy.dtypes.equals(found.dtypes)


def test_only_what_is_asked_for_is_computed(monkeypatch):
    make, made = stages.corpus.make, []
    monkeypatch.setattr(stages.corpus, "make", lambda *a: made.append(len(a[2])) or make(*a))
    monkeypatch.setattr(stages, "rating_arrays", lambda *_, **__: pytest.fail("rated"))
    corpus = gridwright.lazy(CORPUS, count="1e9", rate=True)
    assert corpus.id.loc[10**8 : 10**8 + 2].sum().compute() == 3 * 10**8 + 3
    assert made == []
    clues = corpus.clues.partitions[0].compute()
    assert made == [len(clues)] < [1000]
    assert clues.tolist() == np.count_nonzero(sudoku.generate(len(clues), 3)[0], 1).tolist()


def test_a_giant_tour_on_a_cluster(client):
    tour = gridwright.lazy(TOUR, board="100_000x100_000")
    found = client.compute(tour.loc[7 * 10**9][["row", "col"]]).result()
    assert tuple(found.iloc[0]) == knight.tour("100_000x100_000", start=(5, 6)).square_at(7 * 10**9)


def test_one_frame_has_one_seed():
    corpus = gridwright.lazy({"kind": "sudoku.generate", "count": 3})
    assert corpus.puzzle.compute().equals(corpus.puzzle.compute())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (TOUR | {"board": "1e8x1e8"}, "`steps`"),
        (TOUR | {"layout": "plan"}, "`layout` squares"),
        ({"kind": "sudoku.count", "size": 4}, "Only a tour or a corpus"),
    ],
)
def test_what_cannot_be_lazy_is_refused(settings, message):
    with pytest.raises(BadInput, match=message):
        gridwright.lazy(settings)


def test_a_large_part_becomes_several_partitions(run_job, tmp_path, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.knight.tour.stages.ROW_GROUP", 1000)
    monkeypatch.setattr(frames, "PARTITION_BYTES", 3 * 8 * 2000)
    run_job(TOUR | {"part_rows": 7000}, tmp_path)
    frame = gridwright.open_dataset(tmp_path).dask()
    assert 0 < frame.map_partitions(len).compute().min() < frame.map_partitions(len).compute().max()
    assert frame.map_partitions(len).compute().max() == 2000
    assert frame.step.compute().tolist() == list(range(60_000))


@pytest.mark.parametrize("function", [sudoku.rate, sudoku.count_solutions, sudoku.canonical])
def test_our_functions_need_no_meta(function):
    puzzles = gridwright.lazy(CORPUS).puzzle
    expected = function(puzzles.compute())
    assert np.array_equal(puzzles.map_partitions(function).compute(), expected)
    with pytest.raises(BadInput):
        dd.from_pandas(pd.Series(["a", "b"])).map_partitions(function).compute()


def test_a_column_can_be_added_without_meta():
    corpus = gridwright.lazy(CORPUS).query("id > 20")
    rated = corpus.map_partitions(lambda rows: rows.assign(rating=sudoku.rate(rows.puzzle)))
    assert rated.rating.compute().tolist() == sudoku.rate(sudoku.generate(4, 3, 21)[0]).tolist()
