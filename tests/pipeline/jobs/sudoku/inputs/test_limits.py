"""A small file cannot make a job unpack without end."""

import lzma
import random
import zipfile

import pytest

from gridwright.formats.puzzles import workbook
from gridwright.jobs.sudoku.inputs.files import list_files
from gridwright.jobs.sudoku.inputs.opening import bounded_blocks
from gridwright_solvers.errors import BadInput
from tests.oracles.puzzle_files import made_up, workbook_bytes

MB, GB = 1 << 20, 1 << 30
PUZZLES = [made_up(seed)[0] for seed in range(3)]
COMMENTS = (b"#" * (MB // 4 - 1) + b"\n") * 64
SWOLLEN = "unpacks to over 2,000 times its size, which is the limit. If that is right, unpack it"


def comments(size):
    """Packed streams may follow one another, so only a piece needs packing."""
    return lzma.compress(COMMENTS) * (size // len(COMMENTS))


def unpacked_size(path):
    (file,) = list_files([path.name], [str(path)])
    with path.open("rb") as stream:
        return sum(map(len, bounded_blocks(stream, file, None)))


def test_any_file_may_unpack_to_a_gigabyte_and_no_more(tmp_path):
    path, packed = tmp_path / "comments.xz", comments(GB)
    assert 2000 * len(packed) < GB / 2
    path.write_bytes(packed)
    assert unpacked_size(path) == GB
    path.write_bytes(packed + lzma.compress(b"\n"))
    with pytest.raises(BadInput, match=SWOLLEN):
        unpacked_size(path)


def test_a_larger_file_may_unpack_to_2000_times_its_size_and_no_more(tmp_path):
    path, size = tmp_path / "comments.xz", GB + 8 * len(COMMENTS)
    packed = comments(size)

    def write(swelling):
        noise = random.Random(0).randbytes(size // swelling - len(packed))  # it does not pack
        path.write_bytes(packed + lzma.compress(noise))

    write(swelling=1980)
    assert unpacked_size(path) > size
    write(swelling=2020)
    with pytest.raises(BadInput, match=SWOLLEN):
        unpacked_size(path)


@pytest.mark.slow
def test_a_job_refuses_a_file_that_swells_too_much(cli, tmp_path):
    path, out = tmp_path / "swollen.xz", tmp_path / "out"
    puzzles = "".join(f"{puzzle}\n" for puzzle in PUZZLES).encode()
    path.write_bytes(lzma.compress(puzzles) + comments(2 * GB))
    refused = cli("sudoku", "check", path, "--out", out)
    assert refused.code == 2
    assert f"swollen.xz {SWOLLEN}" in refused.err
    assert not out.exists()


@pytest.mark.parametrize(
    ("limit", "counts_sheets"), [("LARGEST_UNPACKED", True), ("LARGEST_SHARED", False)]
)
def test_a_workbook_is_read_up_to_each_limit_and_refused_past_it(
    cli, run_job, tmp_path, monkeypatch, limit, counts_sheets
):
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook_bytes([["Puzzle"], *([puzzle] for puzzle in PUZZLES)]))
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    size = sum(m.file_size for m in members if counts_sheets or "sheet1" not in m.filename)
    monkeypatch.setattr(workbook, limit, size)
    assert run_job({"kind": "sudoku.check", "inputs": [str(path)]}, tmp_path / "read").rows == 3
    monkeypatch.setattr(workbook, limit, size - 1)
    refused = cli("sudoku", "check", path)
    assert refused.code == 2
    assert "book.xlsx" in refused.err
    assert "unpacks to over 1 GB, or 128 MB of text, the limit. Save it as CSV." in refused.err
