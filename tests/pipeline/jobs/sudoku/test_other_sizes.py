"""Generate, dedupe and augment at other sizes than 9×9."""

import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright import sudoku
from gridwright.dataset.manifest import read_manifest
from gridwright.jobs.sudoku.generate.verify import row_faults
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import from_text, parse_shape, shifted_grid, to_text
from tests.oracles.any_size import level_by_singles, solves
from tests.oracles.minlex import minlex
from tests.pipeline.jobs.running import run_here
from tests.pipeline.jobs.sudoku.test_derived import rows, tamper
from tests.pipeline.jobs.sudoku.test_generate import altered, job, with_spare_clue

MIX = [
    {"level": "easy", "clues": "16:", "symmetry": "mirror", "count": 4},
    {"level": "medium", "count": 2},
    {"count": 60},
]


def lines(size, count=8, seed=1, **wishes):
    return list(map(to_text, sudoku.generate(count, seed=seed, size=size, **wishes)[0]))


def saved(path, lines):
    path.write_text("\n".join(lines))
    return str(path)


def test_a_mix_has_levels_and_is_the_same_stored_lazy_or_plain(tmp_path, run_job, verify_dataset):
    settings = {"kind": "sudoku.generate", "size": 6, "seed": 1, "mix": MIX}
    totals = run_job(settings | {"part_rows": 25}, tmp_path).totals
    stored, plain = rows(tmp_path), lines(6, 66)
    levels = [level_by_singles(from_text(row["puzzle"]), 2, 3) for row in stored]
    assert [row["level"] for row in stored] == levels
    assert totals["levels"] == {name: levels.count(name) for name in ("easy", "medium")}
    assert None in levels
    assert sum(row["puzzle"] == plain[row["id"]] for row in stored) >= 60
    frame = gridwright.lazy(settings)[["puzzle", "level"]].compute(scheduler="synchronous")
    assert frame["puzzle"].tolist() == [row["puzzle"] for row in stored]
    assert frame["level"].fillna("").tolist() == [level or "" for level in levels]
    assert verify_dataset(tmp_path).faults == []


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({"level": "easy"}, lambda row: {"level": "medium"}, "level is wrong"),
        ({"level": "medium"}, lambda row: {"puzzle": row["solution"]}, "level is wrong"),
        ({"level": "easy"}, lambda row: {"level": None}, "order for level easy"),
        ({"clues": 14}, with_spare_clue, "order for 14 clues"),
        ({"clues": 20}, lambda row: {"minimal": True}, "clue to spare"),
        ({"symmetry": "mirror"}, with_spare_clue, "order for mirror"),
        (
            {"symmetry": "mirror", "clues": 24},
            lambda row: {"minimal_under_symmetry": True},
            "minimal_under_symmetry is wrong",
        ),
    ],
)
def test_verify_names_a_broken_promise(settings, change, message):
    recipe = job(count=4, size=6, **settings).resolved(None)
    with run_here(recipe) as dataset:
        table = dataset.read()
    assert list(row_faults(recipe, table, 0)) == []
    found = list(row_faults(recipe, altered(table, change(table.to_pylist()[3])), 0))
    assert any(message in fault for fault in found)


@pytest.mark.parametrize(
    ("size", "box"), [pytest.param(4, (2, 2), marks=pytest.mark.slow), (6, (2, 3))]
)
def test_dedupe_undoes_augment(size, box, tmp_path, run_job, verify_dataset):
    corpus, forms, clean = (tmp_path / name for name in ("corpus", "forms", "clean"))
    run_job({"kind": "sudoku.generate", "count": 20, "seed": 1, "size": size}, corpus)
    run_job({"kind": "sudoku.augment", "inputs": str(corpus), "copies": 3, "seed": 1}, forms)
    kinds = [to_text(minlex(from_text(row["puzzle"]), *box)[0]) for row in rows(corpus)]
    for row in rows(forms):
        assert solves(from_text(row["solution"]), from_text(row["puzzle"]), *box)
        assert row["canonical"] == kinds[row["origin"]]
    seen = {"against": saved(tmp_path / "seen.txt", lines(size, 3)), "split": "a=0.5,b=0.5"}
    run_job({"kind": "sudoku.dedupe", "inputs": str(forms), "part_rows": 25} | seen, clean)
    new = [kind for kind in dict.fromkeys(kinds) if kind not in kinds[:3]]
    assert [row["canonical"] for row in rows(clean)] == new
    assert {row["split"] for row in rows(clean)} == {"a", "b"}
    assert verify_dataset(forms).faults == verify_dataset(clean).faults == []
    tamper(clean, "data", lambda changed: changed[0].update(canonical=new[0]))
    assert "not the puzzle's" in " ".join(verify_dataset(clean).faults)


def test_a_corpus_counts_its_repeats_and_verify_counts_again(tmp_path, run_job, verify_dataset):
    settings = {"kind": "sudoku.generate", "size": 4, "clues": 16, "seed": 1, "part_rows": 25}
    for count in 30, 60:
        totals = run_job(settings | {"count": count}, tmp_path).totals
        assert totals["identical"] == count - len({row["puzzle"] for row in rows(tmp_path)}) > 0
    assert verify_dataset(tmp_path).faults == []
    manifest = read_manifest(store := Store.at(tmp_path))
    manifest.model_copy(update={"totals": totals | {"identical": 0}}).save(store)
    assert "identical" in " ".join(verify_dataset(tmp_path).faults)
    del totals["identical"]  # as the first release wrote it
    manifest.model_copy(update={"totals": totals}).save(store)
    assert verify_dataset(tmp_path).faults == []


def test_an_exact_dedupe_keeps_disguises_in_one_split(tmp_path, run_job, verify_dataset):
    puzzles, out = lines(4, 40), tmp_path / "out"
    settings = {
        "kind": "sudoku.dedupe",
        "inputs": saved(tmp_path / "in.txt", puzzles + puzzles[:10]),
        "against": saved(tmp_path / "seen.txt", puzzles[:2]),
        "split": "a=0.5,b=0.5",
        "part_rows": 30,
    }
    totals = run_job(settings | {"exact": True}, out).totals
    assert [row["puzzle"] for row in rows(out)] == puzzles[2:]
    assert (totals["duplicate"], totals["overlap"]) == (8, 4)
    kinds = {(to_text(minlex(from_text(r["puzzle"]), 2, 2)[0]), r["split"]) for r in rows(out)}
    assert len(kinds) == len(dict(kinds)) < 38
    assert verify_dataset(out).faults == []
    tamper(out, "data", lambda changed: changed[1].update(changed[0] | {"id": changed[1]["id"]}))
    assert "was kept, but" in " ".join(verify_dataset(out).faults)


@pytest.mark.parametrize(("asked", "cells"), [({}, 81), ({"size": 6}, 36), ({"size": 4}, 16)])
def test_a_job_takes_one_of_mixed_sizes(asked, cells, tmp_path, run_job, verify_dataset):
    inputs = saved(tmp_path / "mixed.txt", [*lines(4, 1), *lines(6, 1), *lines(9, 1)])
    run_job({"kind": "sudoku.dedupe", "inputs": inputs} | asked, out := tmp_path / "out")
    assert [len(row["puzzle"]) for row in rows(out)] == [cells]
    assert [row["reason"] for row in rows(out, "dropped")] == ["unusable"] * 2
    assert verify_dataset(out).faults == []


def test_the_size_that_is_asked_for_may_come_late_in_a_long_input(tmp_path, run_job, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.sudoku.inputs.survey.FEW_PUZZLES", 0)
    inputs = [saved(tmp_path / f"{size}.txt", lines(size, 2)) for size in (4, 6)]
    assert run_job({"kind": "sudoku.dedupe", "inputs": inputs, "size": 6}, tmp_path / "o").rows == 2


def test_upright_boxes_must_be_named_and_are_then_kept(tmp_path, run_job, verify_dataset):
    turned = [to_text(from_text(line).reshape(6, 6).T) for line in lines(6)]
    settings = {"kind": "sudoku.augment", "inputs": saved(tmp_path / "t.txt", turned), "copies": 2}
    with pytest.raises(BadInput, match="6×6 with 3×2 boxes"):
        run_job(settings, out := tmp_path / "out")
    run_job(settings | {"box": "3x2"}, out)
    run_job({"kind": "sudoku.check", "inputs": str(out), "box": "3x2"}, tmp_path / "checked")
    assert set(pq.read_table(tmp_path / "checked/data")["status"].to_pylist()) == {"unique"}
    assert verify_dataset(out).faults == []


def test_boxes_that_seem_to_lie_the_other_way_get_a_warning(tmp_path, run_job, caplog):
    flat = saved(tmp_path / "flat.txt", lines(6))
    turned = saved(tmp_path / "t.txt", [to_text(from_text(p).reshape(6, 6).T) for p in lines(6)])
    run_job({"kind": "sudoku.check", "inputs": flat}, tmp_path / "a")
    assert "seems" not in caplog.text
    run_job({"kind": "sudoku.check", "inputs": turned}, tmp_path / "b")
    assert "t.txt seems to hold puzzles of 6×6 with 3×2 boxes" in caplog.text
    settings = {"kind": "sudoku.dedupe", "inputs": turned, "box": "3x2", "against": flat}
    run_job(settings, tmp_path / "c")
    assert "flat.txt seems to hold" in caplog.text


@pytest.mark.parametrize(
    ("sizes", "asked", "reason"),
    [
        ([16], {}, "`sudoku dedupe` is for 4×4, 6×6 and 9×9 puzzles only, not 16×16"),
        ([4], {"size": 16}, "not 16×16"),
        ([4], {"box": "2x4"}, "not 8×8"),
        ([6], {"box": "3x2", "size": 4}, "does not make `size` 4"),
        ([4, 6], {}, "Choose it with `size`"),
        ([4], {"size": 6}, "has 4×4 puzzles, and this job is for 6×6"),
        ([6], {"against": 9}, "has 9×9 puzzles, and this job is for 6×6"),
    ],
)
def test_a_size_that_is_not_served_is_refused(sizes, asked, reason, tmp_path, run_job):
    if "against" in asked:
        asked = {"against": saved(tmp_path / "seen.txt", lines(9))}
    inputs = saved(tmp_path / "in.txt", ["." * size**2 for size in sizes])
    with pytest.raises(BadInput, match=reason):
        run_job({"kind": "sudoku.dedupe", "inputs": inputs} | asked, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_python_disguises_as_the_job_does_and_minds_the_boxes(tmp_path, run_job):
    puzzles, inputs = sudoku.generate(8, seed=1, size=6)[0], saved(tmp_path / "in.txt", lines(6))
    run_job({"kind": "sudoku.augment", "inputs": inputs, "copies": 2, "seed": 3}, tmp_path / "out")
    forms = sudoku.augment(puzzles, seed=3, copies=2)
    assert [(row["puzzle"], row["canonical"]) for row in rows(tmp_path / "out")] == list(
        zip(map(to_text, forms), map(to_text, sudoku.canonical(forms)), strict=True)
    )
    turned = puzzles.reshape(-1, 6, 6).swapaxes(1, 2)
    for function in sudoku.augment, sudoku.canonical:
        with pytest.raises(BadInput, match="3×2 boxes"):
            function(turned)
    assert (sudoku.count_solutions(sudoku.augment(turned, box="3x2"), box="3x2") == 1).all()


@pytest.mark.parametrize("box", ["3x2", "3x4"])
def test_a_job_takes_the_boxes_of_the_datasets_that_it_reads(tmp_path, run_job, box):
    grid = shifted_grid(parse_shape(box)).ravel()
    inputs = saved(tmp_path / "p.txt", [to_text(grid * (grid != 1))])
    run_job({"kind": "sudoku.check", "inputs": inputs, "box": box}, first := tmp_path / "first")
    dedupe = {"kind": "sudoku.dedupe", "inputs": str(first)}
    if box == "3x2":
        with pytest.raises(BadInput, match="boxes of 3x2, and so no `size` 9"):
            run_job(dedupe | {"size": 9}, tmp_path / "kept")
        run_job(dedupe, first := tmp_path / "kept")
    else:
        with pytest.raises(BadInput, match="12×12"):
            run_job(dedupe, tmp_path / "kept")
    again = {"kind": "sudoku.check", "inputs": str(first)}
    runs = [run_job(again, tmp_path / "again") for _ in range(2)]
    assert [(r.job["box"], r.totals["unique"], r.parts_computed) for r in runs] == [
        (box, 1, 1),
        (box, 1, 0),
    ]
