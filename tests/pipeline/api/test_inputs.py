"""An array or a frame in place of a job's files."""

import gc
import shutil

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright import BadInput, sudoku
from gridwright.jobs.sudoku.inputs.memory import held_files
from gridwright.views.description import recipe
from gridwright.views.reader import DatasetReader
from gridwright_solvers.sudoku.shapes import to_text

CHECK = {"kind": "sudoku.check"}


@pytest.fixture(scope="module")
def columns():
    puzzles, solutions = ([to_text(g) for g in grids] for grids in sudoku.generate(6, seed=1))
    splits = ["train", "test"] * 3
    return {"puzzle": puzzles, "solution": solutions, "split": splits, "note": list("abcdef")}


def rows_of(folder):
    return gridwright.open_dataset(folder).arrow().to_table()


def test_every_holder_gives_the_rows_of_a_file(columns, tmp_path):
    pd.DataFrame(columns).to_csv(file := tmp_path / "p.csv", index=False)
    gridwright.run(CHECK, inputs=file, keep="note", out=tmp_path / "file")
    expected = rows_of(tmp_path / "file").drop_columns(["source", "line"])
    table, computed = pa.table(columns), []
    chunked = pa.concat_tables([table[:2], table[2:]])
    for frame in pd.DataFrame(columns), pl.DataFrame(columns), chunked, table.to_pylist():
        done = gridwright.run(CHECK | {"inputs": frame}, keep="note", out=tmp_path / "out")
        computed.append(done.parts_computed)
    assert computed == [1, 0, 0, 0]
    found = rows_of(tmp_path / "out")
    assert found.select(expected.column_names).equals(expected)
    assert found["source"].unique().to_pylist() == ["<memory>"]
    assert gridwright.verify(tmp_path / "out").ok
    with pytest.raises(BadInput, match="has changed since this job began: <memory>"):
        gridwright.run(CHECK, inputs=table[1:], keep="note", out=tmp_path / "out")


def test_nothing_is_held_afterwards(columns):
    assert gridwright.estimate(CHECK, inputs=columns["puzzle"]).rows == 6
    gc.collect()
    assert not held_files


def test_texts_are_puzzles_unless_they_name_files(columns, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *others = columns["puzzle"]
    assert gridwright.estimate(CHECK, inputs=["junk", first, None]).rows == 3
    assert gridwright.estimate(CHECK, inputs=first).rows == 1
    (tmp_path / first).write_text("\n".join(others))
    assert gridwright.estimate(CHECK, inputs=[first]).rows == 5
    assert gridwright.estimate(CHECK, inputs=[first, pa.table(columns)]).rows == 11
    with pytest.raises(BadInput, match="no file or folder absent"):
        gridwright.estimate(CHECK, inputs=["absent"])
    with pytest.raises(BadInput, match="no puzzles in `inputs`"):
        gridwright.estimate(CHECK, inputs=pa.table(columns)[:0])
    with pytest.raises(BadInput, match="`inputs` cannot be"):
        gridwright.estimate(CHECK, inputs={first})


def test_a_name_that_is_full_of_digits_is_no_puzzle(columns, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "2026-12-29_21-43-56_123456789-123456789").mkdir()
    (folder / "a.txt").write_text("\n".join(columns["puzzle"]))
    assert gridwright.estimate(CHECK, inputs=f"{folder.name}/*.txt").rows == 6
    with pytest.raises(BadInput, match="no file or folder"):
        gridwright.estimate(CHECK, inputs=f"{folder.name}/b.txt")


def test_a_list_of_batches_is_not_a_list_of_rows(columns, tmp_path):
    grids, file = sudoku.generate(5, seed=1)[0], tmp_path / "a.txt"
    file.write_text(columns["puzzle"][0])
    for inputs, rows in [
        ([grids, grids[:2]], 7),
        ([grids[:1], grids], 6),
        ([file, grids, pd.Series(columns["puzzle"])], 12),
        (list(grids), 5),
        (list(grids.reshape(-1, 9, 9)), 5),
        (list(grids[0]), 1),
        (columns, 6),
    ]:
        assert gridwright.estimate(CHECK, inputs=inputs).rows == rows


def test_a_column_that_parquet_cannot_hold_is_text(columns):
    frame = pd.DataFrame(columns).assign(bin=pd.cut(range(6), [-1, 2, 9]), empty=[{}] * 6)
    found = sudoku.check(frame, keep="all")
    assert found["empty"].to_pylist() == ["{}"] * 6
    assert len(found["bin"].unique()) == 2


def test_ratings_are_still_ours_after_pandas_and_polars(columns, tmp_path):
    table = sudoku.check([*columns["puzzle"][:2], "." * 81], explain=True)
    job = {"kind": "sudoku.augment", "copies": 1, "seed": 1, "keep": "all"}
    found = []
    for frame in table, table.to_pandas(), pl.from_arrow(table):
        gridwright.run(job, inputs=frame, out=(out := tmp_path / str(len(found))))
        found.append(rows_of(out).select(["steps", "technique_counts", "te_depth", "effort"]))
    assert found[0].equals(found[1])
    assert found[0].equals(found[2])


def test_the_command_that_makes_it_again_names_a_file(columns, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    gridwright.run(CHECK, inputs=pa.table(columns), out="first/checked")
    note, command = recipe(DatasetReader("first/checked")).splitlines()
    pq.write_table(pa.table(columns), note.split()[-1].removesuffix("."))
    cli(*command.split()[1:])
    assert rows_of("checked")["puzzle"].to_pylist() == columns["puzzle"]


def test_a_lost_part_is_made_again_from_the_same_rows(columns, tmp_path):
    job = CHECK | {"inputs": pa.table(columns), "out": tmp_path, "part_rows": 2}
    gridwright.run(job)
    before = rows_of(tmp_path)
    (tmp_path / "data/part-00000001.parquet").unlink()
    with pytest.raises(BadInput, match="from memory is no longer stored"):
        gridwright.verify(tmp_path, repair=True)
    assert gridwright.run(job).parts_computed == 1
    assert rows_of(tmp_path).equals(before)


def test_a_workflow_keeps_what_its_steps_read(columns, tmp_path):
    frame, grids = pl.DataFrame(columns), sudoku.generate(2, seed=1)[0]
    steps = {
        "clean": {"kind": "sudoku.dedupe", "inputs": frame, "against": grids},
        "more": {"kind": "sudoku.augment", "inputs": "@clean", "copies": 2, "seed": 1},
        "sweep": CHECK | {"each": {"inputs": [frame, grids]}},
    }
    gridwright.run({"steps": steps}, out=tmp_path)
    before = rows_of(tmp_path / "more")
    assert before["split"].to_pylist() == ["train", "train", "test", "test"] * 2
    assert gridwright.run({"steps": steps}, out=tmp_path).parts_computed == 0
    for step in "clean", "more":
        shutil.rmtree(tmp_path / step)
    gc.collect()
    gridwright.resume(tmp_path)
    assert rows_of(tmp_path / "more").equals(before)
    assert gridwright.verify(tmp_path).ok
    steps["clean"]["against"] = grids[:1]
    with pytest.raises(BadInput, match="stale"):
        gridwright.run({"steps": steps}, out=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("is_workflow", [False, True])
@pytest.mark.parametrize("is_on_a_cluster", [False, True])
def test_submitted_work_needs_its_caller_no_more(
    columns, tmp_path, request, is_workflow, is_on_a_cluster
):
    job = CHECK | {"inputs": pd.DataFrame(columns)}
    client = request.getfixturevalue("client") if is_on_a_cluster else None
    gridwright.submit({"steps": {"a": job}} if is_workflow else job, out=tmp_path, client=client)
    assert gridwright.wait(tmp_path).state == "complete"
    assert rows_of(tmp_path / ("a" * is_workflow))["puzzle"].to_pylist() == columns["puzzle"]


def test_an_opened_dataset_is_the_same_input_as_its_folder(columns, tmp_path):
    first = gridwright.run(CHECK, inputs=columns, out=tmp_path / "first").out
    opened, out = gridwright.open_dataset(first), tmp_path / "out"
    computed = [gridwright.run(CHECK, inputs=i, out=out) for i in (opened, [opened], first)]
    assert [done.parts_computed for done in computed] == [1, 0, 0]
    assert rows_of(out)["puzzle"].to_pylist() == columns["puzzle"]
    assert gridwright.run(CHECK, inputs=[opened, pa.table(columns)], out=tmp_path / "b").rows == 12
