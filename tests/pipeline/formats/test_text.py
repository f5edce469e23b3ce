import bz2
import gzip
import io
import lzma

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gridwright.formats.text import BLOCK_BYTES, read_text
from gridwright_solvers.errors import BadInput

TEXT = "Größe 8×8\na1 b3\n\nc5\n"


def read(saved, limit=1 << 22):
    return read_text(io.BytesIO(saved), "tour.txt", limit)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_gives_the_same_text(encoding, end, pack):
    assert read(pack(TEXT.replace("\n", end).encode(encoding))) == TEXT


def test_a_line_end_split_between_blocks_is_one_line_end():
    assert read(b"a" * (BLOCK_BYTES - 1) + b"\r\nb").endswith("a\nb")


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(BadInput, match="more than 1,000 bytes"):
        read(gzip.compress(b"1" * 10_000_000), limit=1000)


def test_a_cut_off_archive_is_refused():
    with pytest.raises(BadInput, match="cannot be unpacked"):
        read(gzip.compress(TEXT.encode())[:-9])


def test_an_empty_file_is_empty_text():
    assert read(b"") == ""


@pytest.mark.parametrize("stray", [b"\xff", b"\x81", b"\xe9"])
def test_a_stray_byte_spoils_nothing_else(stray):
    assert read(stray + " Müller".encode()) == "\ufffd Müller"
    assert read("Müller ".encode() + stray) == "Müller \ufffd"


@given(st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cf"])))
@example("1 · 5")
def test_utf_8_is_never_taken_for_anything_else(text):
    assert read(text.encode()) == text
