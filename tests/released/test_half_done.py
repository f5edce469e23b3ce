"""Jobs that a release left in the middle of a stage, which every later release must finish.

The frozen archive holds each job twice, `stopped/` and as the release `finished/` it. The jobs read
`inputs/` from fsspec's memory, the one place that is the same on every machine, or from a pipe.
"""

import tarfile
from pathlib import Path

import pytest

import gridwright
from gridwright.dataset.manifest import read_manifest
from gridwright.storage import Store

ARCHIVE = Path(__file__).with_name("half-done-format-1.tar.xz")

with tarfile.open(ARCHIVE) as members:
    JOBS = sorted({name.split("/")[1] for name in members.getnames() if "stopped/" in name})


@pytest.mark.parametrize("name", JOBS)
def test_it_ends_as_the_release_would_have_ended_it(
    released, name, run_job, verify_dataset, caplog
):
    stopped, finished = released / "stopped" / name, released / "finished" / name
    kept = {path: path.stat().st_mtime_ns for path in stopped.glob("*/part-*.parquet")}
    run_job(read_manifest(Store.at(stopped)).job, stopped)
    assert "damaged" not in caplog.text
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    ours, theirs = gridwright.open_dataset(stopped), gridwright.open_dataset(finished)
    assert ours.manifest["totals"] == theirs.manifest["totals"]
    for table in theirs.manifest["tables"]:
        assert ours.arrow(table).to_table().equals(theirs.arrow(table).to_table())
    assert verify_dataset(stopped).faults == []
