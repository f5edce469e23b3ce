from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright.dataset.scratch import PAGE_BYTES, DamagedScratch, Scratch
from gridwright.storage import Store


@pytest.fixture
def scratch(tmp_path):
    return Scratch(Store.at(tmp_path))


@given(st.lists(st.binary(max_size=20), min_size=1, max_size=8), st.data())
def test_any_range_of_slices_comes_back(tmp_path_factory, slices, data):
    scratch = Scratch(Store.at(tmp_path_factory.mktemp("scratch")))
    bounds = [sum(map(len, slices[:end])) for end in range(len(slices) + 1)]
    scratch.save("file", b"".join(slices), bounds)
    first = data.draw(st.integers(0, len(slices)))
    stop = data.draw(st.integers(first, len(slices)))
    content, cuts = scratch.slices("file", range(first, stop))
    assert [content[a:b] for a, b in pairwise(cuts)] == slices[first:stop]
    assert scratch.sizes("file").tolist() == list(map(len, slices))
    assert scratch.load("file") == b"".join(slices)


@pytest.mark.parametrize("length", [0, 1, PAGE_BYTES, 2 * PAGE_BYTES + 5])
def test_any_range_of_bytes_comes_back(scratch, length):
    content = (bytes(range(251)) * (1 + length // 251))[:length]
    scratch.save("file", content)
    edges = sorted({min(at, length) for at in (0, 1, PAGE_BYTES - 1, PAGE_BYTES, length)})
    for start, stop in ((a, b) for a in edges for b in edges if a <= b):
        assert scratch.read("file", start, stop) == content[start:stop]


def test_every_flipped_bit_and_every_cut_is_noticed(scratch, tmp_path):
    scratch.save("file", b"abcdefgh", [0, 3, 3, 8])
    sound = (tmp_path / "file").read_bytes()
    flipped = (
        sound[:at] + bytes([sound[at] ^ 1 << bit]) + sound[at + 1 :]
        for at in range(len(sound))
        for bit in range(8)
    )
    for damaged in [*flipped, *(sound[:at] for at in range(len(sound))), bytes(len(sound))]:
        (tmp_path / "file").write_bytes(damaged)
        with pytest.raises(DamagedScratch):
            scratch.load("file")


def test_a_file_under_another_name_or_none_is_noticed(scratch, tmp_path):
    scratch.save_json("0", {"rows": 5})
    (tmp_path / "0").rename(tmp_path / "1")
    for name in "01":
        with pytest.raises(DamagedScratch, match=f"file {name} is"):
            scratch.load_json(name)


def test_numbered_files_come_in_order_without_strays(scratch):
    for name in "10-0", "2-10", "2-9", ".DS_Store":
        scratch.save(f"folder/{name}", b"")
    assert scratch.numbered("folder") == ["folder/2-9", "folder/2-10", "folder/10-0"]
