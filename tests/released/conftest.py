import tarfile

import fsspec
import pytest


@pytest.fixture
def released(tmp_path, request):
    """The test module's `ARCHIVE` unpacked, with its `inputs/` where its jobs read them."""
    with tarfile.open(request.module.ARCHIVE) as members:
        members.extractall(tmp_path, filter="data")
    memory = fsspec.filesystem("memory")
    for file in (tmp_path / "inputs").iterdir():
        memory.pipe(f"/released/{file.name}", file.read_bytes())
    yield tmp_path
    memory.rm("/released", recursive=True)
