"""What we write, as other people's libraries read it."""

from functools import partial
from pathlib import Path

import dask
import duckdb
import fastparquet
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gridwright
from tests.pipeline.views.conftest import MULTIPLE, UNIQUE


def stored(folder):
    return gridwright.open_dataset(folder).arrow().to_table()


@pytest.fixture(scope="module")
def explained(run_job, tmp_path_factory):
    """Two splits with steps, and a last part whose only puzzle has none."""
    home = tmp_path_factory.mktemp("explained")
    rows = [f"{UNIQUE},train", f"{UNIQUE[::-1]},held-out", f"{MULTIPLE},train"]
    (home / "in.csv").write_text("\n".join(["puzzle,split", *rows]))
    job = {"kind": "sudoku.check", "minimal": False, "explain": True, "part_rows": 2}
    run_job(job | {"inputs": [str(home / "in.csv")]}, home / "out")
    return home / "out"


@pytest.fixture
def load_dataset(monkeypatch, tmp_path):
    """The real loader, offline. It reads its settings when it is first imported."""
    for name in "HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE":
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets

    assert datasets.config.HF_HUB_OFFLINE
    return partial(datasets.load_dataset, cache_dir=tmp_path / "cache")


@pytest.mark.parametrize("convert_string", [True, False])
def test_dask_keeps_nested_values(explained, convert_string):
    rows = stored(explained)
    with dask.config.set({"dataframe.convert-string": convert_string, "scheduler": "sync"}):
        frame = gridwright.open_dataset(explained).dask()
        whole, some = frame.compute(), frame[frame.id > 0].assign(one=1).sort_values("id").compute()
        for name in "steps", "technique_counts":
            assert whole[name].dtype == frame[name].dtype
            assert whole[name].iloc[0] == rows[name][0].as_py()
            assert pa.array(frame[name].compute()).to_pylist() == rows[name].to_pylist()
            assert pa.array(some[name]).to_pylist() == rows[name].to_pylist()[1:]


def test_hugging_face_tells_exports_of_one_name_apart(cli, made, load_dataset):
    for out, first in ("a/hub", 0), ("b/hub", 3), ("a/hub", 6):
        cli("export", made("corpus"), out, "--where", f"id >= {first}", "--limit", 2, "--force")
        assert list(load_dataset(out)["train"]["id"]) == [first, first + 1]


def test_hugging_face_loads_steps_and_splits(cli, explained, load_dataset):
    cli("export", explained, "hub")
    loaded, rows = load_dataset("hub"), stored(explained).to_pylist()
    for row in rows[:2]:
        row["technique_counts"] = [{"key": k, "value": n} for k, n in row["technique_counts"]]
    found = {name: split.to_list() for name, split in loaded.items()}
    assert found == {"train": rows[::2], "held_out": [rows[1]]}
    even = ["id", "source", "line", "puzzle", "status", "solution", "clues", "split"]
    for name, split in load_dataset("hub", "torch").items():
        assert split.to_list() == [{key: row[key] for key in even} for row in found[name]]


@pytest.mark.parametrize(
    ("split", "arguments", "words"),
    [
        (None, ["hub", "--where", "false"], "No row"),
        (None, ["hub", "--limit", 0], "No row"),
        ("test", ["hub", "--where", "false"], "No row"),
        ("all", ["hub"], "named all"),
        ("ALL", ["hub"], "named ALL"),
        pytest.param("x" * 225, ["hub"], "too long", id="long"),
        (None, ["hub[1]"], "plainer name"),
        (None, ["hub.py", "--format", "huggingface"], "plainer name"),
        (None, ["saved"], "state.json"),
    ],
)
def test_what_could_not_load_is_refused(cli, made, run_job, split, arguments, words):
    if split:
        Path("in.csv").write_text(f"puzzle,split\n{UNIQUE},{split}\n{MULTIPLE},A\n")
        run_job({"kind": "sudoku.dedupe", "inputs": ["in.csv"]}, "split")
    Path("saved").mkdir()
    Path("saved/state.json").touch()
    before = set(Path().rglob("*"))
    ended = cli("export", "split" if split else made("corpus"), *arguments)
    assert (ended.code, set(Path().rglob("*"))) == (2, before)
    assert words in ended.err


def test_the_longest_and_oddest_split_loads(cli, run_job, load_dataset):
    name = "\N{CJK UNIFIED IDEOGRAPH-20000}" + "x" * 220
    Path("in.csv").write_text(f"puzzle,split\n{UNIQUE},{name}\n", "utf-8")
    run_job({"kind": "sudoku.dedupe", "inputs": ["in.csv"]}, "split")
    cli("export", "split", "hub")
    assert list(load_dataset("hub")) == [name]
    assert "Move the folder" in cli("export", "split", "run[1]/hub").err


def read_by_fastparquet(file, names):
    with Path(file).open("rb") as content:
        return pa.Table.from_pandas(fastparquet.ParquetFile(content).to_pandas(names))


READERS = {
    "pyarrow": lambda file, names: pq.read_table(file, columns=names),
    "duckdb": lambda file, names: duckdb.read_parquet(file).to_arrow_table().select(names),
    "polars": lambda file, names: polars.read_parquet(file, columns=names).to_arrow(),
    "fastparquet": read_by_fastparquet,
}


@pytest.mark.parametrize("name", ["tour", "corpus", "checked", "explained"])
def test_every_reader_reads_exported_parquet(cli, made, explained, name):
    folder = explained if name == "explained" else made(name)
    cli("export", folder, "export.parquet")
    cli("export", folder, "hub")
    cli("query", folder, "FROM data", "--out", "query.parquet")
    rows = stored(folder)
    flat = [field.name for field in rows.schema if not pa.types.is_nested(field.type)]
    assert pq.read_table("export.parquet").to_pylist() == rows.to_pylist()
    for file in "export.parquet", "query.parquet", "hub/train.parquet":
        for reader, read in READERS.items():
            names = flat if reader == "fastparquet" else rows.column_names
            expected = pq.read_table(file, columns=names).to_pylist()
            assert read(file, names).to_pylist() == expected, (file, reader)


@pytest.mark.parametrize("reader", ["duckdb", "polars"])
def test_the_readers_that_the_manual_names_read_the_parts(made, explained, reader):
    for folder in made("tour"), explained:
        part = str(folder / "data/part-00000000.parquet")
        rows = pq.read_table(part)
        assert READERS[reader](part, rows.column_names).to_pylist() == rows.to_pylist()
