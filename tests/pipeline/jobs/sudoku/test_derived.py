"""The dedupe and augment jobs, on puzzles whose equivalences are known by construction."""

import logging
import shutil
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright import sudoku
from gridwright.jobs.sudoku.dedupe import stages as dedupe
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import from_text, to_text
from tests.oracles.any_size import solves

KINDS = np.random.default_rng(1).integers(0, 60, 150).tolist()
"""Which of the originals each line is a disguise of."""
SEEN = list(range(50, 70))
BAD_LINES = {7: "1234" * 20, 100: "1..4..1..1..4..1"}


def rows(out, table="data"):
    return pq.read_table(out / table).to_pylist()


def parts(out):
    return {path.relative_to(out): path.read_bytes() for path in out.glob("*/*.parquet")}


def tamper(out, table, change):
    path = out / table / "part-00000001.parquet"
    stored = pq.read_table(path)
    changed = stored.to_pylist()
    change(changed)
    pq.write_table(pa.Table.from_pylist(changed, stored.schema), path)


@pytest.fixture(autouse=True)
def several_buckets(monkeypatch):
    monkeypatch.setattr("gridwright.jobs.sudoku.forms.BUCKET_ROWS", 64)


@pytest.fixture
def files(tmp_path):
    originals, _ = sudoku.generate(70, seed=1)
    lines = list(map(to_text, disguise(originals[KINDS], 1, range(len(KINDS)))))
    lines = [BAD_LINES.get(number, line) for number, line in enumerate(lines)]
    (tmp_path / "new.txt").write_text("\n".join(lines))
    (tmp_path / "seen.txt").write_text("\n".join(map(to_text, originals[SEEN + SEEN])))
    common = {"inputs": str(tmp_path / "new.txt"), "part_rows": 40}
    sets = {"against": str(tmp_path / "seen.txt"), "split": "train=0.6,test=0.4"}
    return SimpleNamespace(
        lines=lines,
        out=tmp_path / "out",
        dedupe={"kind": "sudoku.dedupe"} | common | sets,
        augment={"kind": "sudoku.augment", "copies": 3, "seed": 5} | common,
    )


def expected_fates():
    first = {}
    for number, kind in enumerate(KINDS):
        if number in BAD_LINES:
            yield number, "unusable", None
        elif kind in SEEN:
            yield number, "overlap", SEEN.index(kind)
        elif first.setdefault(kind, number) < number:
            yield number, "duplicate", first[kind]


def test_the_first_is_kept_and_the_rest_recorded(files, run_job, verify_dataset):
    totals = run_job(files.dedupe, files.out).totals
    dropped, fates = rows(files.out, "dropped"), list(expected_fates())
    assert [(row["id"], row["reason"], row["equivalent_id"]) for row in dropped] == fates
    assert all((row["error"] is None) == (row["reason"] != "unusable") for row in dropped)
    kept = sorted(set(range(len(KINDS))) - {fate[0] for fate in fates})
    assert [(r["id"], r["line"], r["puzzle"]) for r in rows(files.out)] == [
        (number, number + 1, files.lines[number]) for number in kept
    ]
    for reason in ("duplicate", "overlap", "unusable"):
        assert totals[reason] == sum(fate[1] == reason for fate in fates) > 0
    assert sum(totals["splits"].values()) == totals["kept"] == len(kept)
    assert verify_dataset(files.out).faults == []


@pytest.mark.parametrize("kind", ["dedupe", "augment"])
def test_rows_depend_on_neither_parts_nor_cluster(files, kind, run_job, verify_dataset, client):
    settings, other = getattr(files, kind), files.out.with_name("other")
    run_job(settings, files.out)
    run_job(settings | {"part_rows": 1000}, other, client)
    assert rows(files.out) == rows(other)
    assert rows(files.out, "dropped") == rows(other, "dropped")
    assert verify_dataset(other, client).faults == []


def test_separate_datasets_agree_on_splits(files, run_job):
    run_job(files.dedupe | {"against": None}, files.out)
    other = files.out.with_name("other")
    run_job(files.dedupe | {"inputs": files.dedupe["against"], "against": None}, other)
    ours, theirs = ({r["canonical"]: r["split"] for r in rows(out)} for out in (files.out, other))
    shared = ours.keys() & theirs.keys()
    assert {ours[form] for form in shared} == {"train", "test"}
    assert all(ours[form] == theirs[form] for form in shared)


def test_a_set_against_itself_leaves_an_empty_table(files, run_job, verify_dataset):
    assert run_job(files.dedupe | {"against": files.dedupe["inputs"]}, files.out).rows == 0
    assert "canonical" in pq.read_table(files.out / "data").column_names
    assert verify_dataset(files.out).ok


@pytest.mark.parametrize("kind", ["dedupe", "augment"])
def test_a_damaged_dataset_is_repaired(files, kind, run_job, verify_dataset):
    settings, whole = getattr(files, kind), files.out.with_name("whole")
    run_job(settings, whole)
    run_job(settings, files.out)
    (files.out / "data/part-00000002.parquet").unlink()
    (files.out / "dropped/part-00000000.parquet").write_bytes(b"PAR1")
    assert len(verify_dataset(files.out).faults) == 2
    assert verify_dataset(files.out, repair=True).ok
    assert parts(files.out) == parts(whole)


@pytest.mark.parametrize("has_forms", [True, False])  # older jobs did not save them
def test_a_job_stopped_in_its_last_stage_resumes(files, run_job, monkeypatch, has_forms):
    def interrupt(sorting, part):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(dedupe, "_write_dropped", interrupt)
        with pytest.raises(KeyboardInterrupt):
            run_job(files.dedupe, files.out)
    if not has_forms:
        shutil.rmtree(files.out / "stages/forms/canonical")
    assert run_job(files.dedupe, files.out).parts_computed == 0
    assert len(rows(files.out, "dropped")) == len(list(expected_fates()))


def copy_of_a_kept_row(out):
    first = rows(out)[0]
    return {name: first[name] for name in ("puzzle", "canonical", "clues", "split")}


def first_duplicate(changed):
    return next(row for row in changed if row["reason"] == "duplicate")


def first_overlap(changed):
    return next(row for row in changed if row["reason"] == "overlap")


@pytest.mark.parametrize(
    ("table", "change", "fault"),
    [
        ("data", lambda r, _: r[0].update(canonical=r[1]["canonical"]), "not the puzzle's"),
        ("data", lambda r, _: r[0].update(puzzle="short"), "not 9×9"),
        ("data", lambda r, _: r[0].update(automorphisms=2), "automorphisms are miscounted"),
        ("data", lambda r, _: r[0].update(split="other"), "wrong split"),
        ("data", lambda r, _: r.pop(), "does not hold the ids"),
        ("data", lambda r, out: r[0].update(copy_of_a_kept_row(out)), "kept, but is equivalent"),
        ("dropped", lambda r, _: first_duplicate(r).update(equivalent_id=7), "dropped for id 7"),
        ("dropped", lambda r, _: first_overlap(r).update(equivalent_id=39), "row 39 of `against`"),
        ("dropped", lambda r, _: r[0].update(reason="unusable"), "no good reason"),
    ],
)
def test_verify_finds_a_false_dedupe(files, run_job, verify_dataset, table, change, fault):
    run_job(files.dedupe, files.out)
    tamper(files.out, table, lambda changed: change(changed, files.out))
    assert fault in " ".join(verify_dataset(files.out).faults)


def test_verify_says_when_it_cannot_check_the_overlap(files, run_job, verify_dataset, caplog):
    run_job(files.dedupe, files.out)
    files.out.with_name("seen.txt").unlink()
    with caplog.at_level(logging.INFO, "gridwright"):
        assert verify_dataset(files.out).ok
    assert "overlap is not checked" in caplog.text


@pytest.mark.parametrize(
    ("kind", "name"), [("dedupe", "solution"), ("dedupe", "line"), ("augment", "split")]
)
def test_verify_compares_what_was_copied(files, kind, name, run_job, verify_dataset):
    table = files.out.with_name("table.csv")
    puzzles, solutions = (map(to_text, grids) for grids in sudoku.generate(4, seed=1))
    lines = (f"{p},{s},train,nan\n" for p, s in zip(puzzles, solutions, strict=True))
    table.write_text("puzzle,solution,split,rating\n" + "".join(lines))
    settings = {"kind": f"sudoku.{kind}", "inputs": str(table), "part_rows": 2}
    run_job(settings | ({"copies": 2} if kind == "augment" else {}), files.out)
    assert verify_dataset(files.out).faults == []
    puzzle, false = rows(files.out)[2]["puzzle"], {"split": "test", "solution": None, "line": 99}
    tamper(files.out, "data", lambda changed: [row.update({name: false[name]}) for row in changed])
    faults = " ".join(verify_dataset(files.out).faults)
    assert f"id 2, puzzle {puzzle}: `{name}` is not that of the input" in faults
    assert verify_dataset(files.out, repair=True).ok


def test_verify_finds_a_duplicate_that_was_made_up(files, run_job, verify_dataset):
    def replace_by_its_form(changed):
        row = first_duplicate(changed)
        row["puzzle"] = row["canonical"]

    run_job(files.dedupe, files.out)
    tamper(files.out, "dropped", replace_by_its_form)
    assert "`puzzle` is not that of the input" in " ".join(verify_dataset(files.out).faults)


def test_verify_says_when_it_cannot_read_the_input(files, run_job, verify_dataset, caplog):
    run_job(files.augment, files.out)
    files.out.with_name("new.txt").unlink()
    with caplog.at_level(logging.INFO, "gridwright"):
        assert verify_dataset(files.out).ok
    assert "copied from it is not checked" in caplog.text


@pytest.mark.parametrize("kind", ["dedupe", "augment"])
def test_verify_survives_columns_of_another_type(files, kind, run_job, verify_dataset):
    run_job(getattr(files, kind), files.out)
    path = files.out / "data/part-00000001.parquet"
    stored = pq.read_table(path)
    pq.write_table(pa.table(dict.fromkeys(stored.column_names, stored["puzzle"])), path)
    assert "has other columns" in " ".join(verify_dataset(files.out).faults)


def test_against_has_a_column_of_its_own(files, run_job, verify_dataset):
    pairs = files.out.with_name("pairs.csv")
    pairs.write_text(f"{files.lines[0]},{files.lines[1]}\n")
    settings = files.dedupe | {"against": str(pairs)}
    with pytest.raises(BadInput, match="`against_column`"):
        run_job(settings, files.out)
    run_job(settings | {"against_column": 2}, files.out)
    overlap = [row["id"] for row in rows(files.out, "dropped") if row["reason"] == "overlap"]
    assert {KINDS[number] for number in overlap} == {KINDS[1]}
    assert verify_dataset(files.out).faults == []


def test_a_pattern_that_the_shell_spread_is_not_taken_for_inputs(files, cli):
    new, seen = files.dedupe["inputs"], files.dedupe["against"]
    for against in (["--against", seen], [f"--against={seen}"]):
        ended = cli("sudoku", "dedupe", new, *against, seen)
        assert (ended.code, "--against takes one name" in ended.err) == (2, True)
    assert cli("sudoku", "dedupe", "--against", seen, new).code == 0
    assert cli("sudoku", "dedupe", new, new, "--against", seen, "--against", seen).code == 0


def test_augment_keeps_split_rating_and_solution(tmp_path, run_job, verify_dataset):
    corpus, clean, forms = tmp_path / "corpus", tmp_path / "clean", tmp_path / "forms"
    run_job({"kind": "sudoku.generate", "count": 12, "seed": 1, "rate": True}, corpus)
    run_job({"kind": "sudoku.dedupe", "inputs": str(corpus), "split": "a=50%,b=50%"}, clean)
    run_job({"kind": "sudoku.augment", "inputs": str(clean), "copies": 4, "keep": "id"}, forms)
    originals, splits, made = rows(corpus), [row["split"] for row in rows(clean)], rows(forms)
    assert [row["id"] for row in made] == list(range(48))
    assert len({row["puzzle"] for row in made + originals}) == 60
    for row in made:
        original, puzzle = originals[row["origin"]], from_text(row["puzzle"])
        assert (row["split"], row["input_id"]) == (splits[row["origin"]], original["id"])
        for name in ("clues", "rating", "level", "technique", "technique_counts"):
            assert row[name] == original[name]
        assert solves(from_text(row["solution"]), puzzle, 3, 3)
        both = sudoku.canonical(np.stack([puzzle, from_text(original["puzzle"])]))
        assert to_text(both[0]) == to_text(both[1]) == row["canonical"]
    assert verify_dataset(forms).faults == []


def test_augment_records_unusable_rows_and_remembers_its_seed(files, run_job):
    unseeded = files.augment | {"seed": None}
    first, again = run_job(unseeded, files.out), run_job(unseeded, files.out)
    assert (again.totals["seed"], again.parts_computed) == (first.totals["seed"], 0)
    assert first.rows == 3 * (len(KINDS) - len(BAD_LINES))
    assert [row["origin"] for row in rows(files.out, "dropped")] == list(BAD_LINES)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda r: r[1].update(puzzle=r[2]["puzzle"]), "`puzzle` is not that of its original"),
        (lambda r: r[1].update(line=1), "`line` is not that of its original"),
        (lambda r: r[1].update(canonical="." * 81), "not the puzzle's"),
        (lambda r: r[1].update(id=0), "out of place"),
        (lambda r: r.pop(), "not 3 for each original"),
        (lambda r: [r.pop() for _ in range(3)], "does not hold the ids"),
    ],
)
def test_verify_finds_a_false_augment(files, run_job, verify_dataset, change, fault):
    run_job(files.augment, files.out)
    tamper(files.out, "data", change)
    assert fault in " ".join(verify_dataset(files.out).faults)


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        ("dedupe", {"split": "train=0.9,test=0.2"}, "add up to 1"),
        ("dedupe", {"split": {"train": float("nan")}}, "add up to 1"),
        ("dedupe", {"split": "train,test"}, "names and shares"),
        ("dedupe", {"split": "a=0.5,a=0.5"}, "name of its own"),
        ("dedupe", {"split": (), "seed": 3}, "Add `split`"),
        ("dedupe", {"keep": "author"}, "no column 'author'"),
        ("augment", {"copies": 0}, "copies"),
    ],
)
def test_bad_settings_write_nothing(files, run_job, kind, change, reason):
    with pytest.raises(BadInput, match=reason):
        run_job(getattr(files, kind) | change, files.out)
    assert not files.out.exists()


def test_changed_against_is_refused(files, run_job):
    run_job(files.dedupe, files.out)
    files.out.with_name("seen.txt").write_text(files.lines[0])
    with pytest.raises(BadInput, match="has changed"):
        run_job(files.dedupe, files.out)


def test_the_commands_on_the_terminal(files, cli):
    new, seen = files.dedupe["inputs"], files.dedupe["against"]
    ended = cli("sudoku", "dedupe", new, "--against", seen)
    assert len(ended.out.split()) == len(KINDS) - len(list(expected_fates()))
    assert "new.txt:8: " in ended.err
    assert "Overlap: " in ended.err
    assert cli("sudoku", "augment", seen, "-k", 2, "--json").json["rows"] == 80
    files.out.write_text("." * 256)
    ended = cli("sudoku", "dedupe", files.out)
    assert (ended.code, "9×9 puzzles only" in ended.err) == (2, True)
