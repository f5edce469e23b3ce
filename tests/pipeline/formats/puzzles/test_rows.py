"""Whatever is done to a whole column at once must give what one text at a time gives."""

import numpy as np
import pyarrow as pa
import pytest

from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.notation import USUAL_SIZES, Malformed, parse_puzzle
from gridwright.formats.puzzles.splitting import lines_of
from gridwright_solvers.sudoku.shapes import to_text


def random_grids(size, count, seed=0):
    return np.random.default_rng(seed).integers(0, size + 1, (count, size * size), np.uint8)


def parsed_alone(text):
    try:
        return parse_puzzle(text).text
    except Malformed:
        return None


@pytest.mark.parametrize("size", [4, 6, 9, 10, 16])
def test_grids_become_texts_and_grids_again(size):
    grids = random_grids(size, 20)
    texts = rows.to_texts(grids)
    assert texts.to_pylist() == list(map(to_text, grids))
    assert np.array_equal(rows.to_grids(texts[3:17], size), grids[3:17])
    assert rows.grid_size(texts[3:17]) == (size if size <= 9 else 0)


@pytest.mark.parametrize("size", [4, 6, 9])
def test_any_one_character_among_clean_puzzles_is_read_as_it_is_alone(size):
    for code in range(129):
        texts = list(map(to_text, random_grids(size, 3, code)))
        row, cell = divmod(code * 7 % (3 * size * size), size * size)
        texts[row] = texts[row][:cell] + chr(code) + texts[row][cell + 1 :]
        is_clean = chr(code) in ".123456789"[: size + 1]
        column = pa.array(texts)
        assert rows.grid_size(column) == size * is_clean
        found = rows.parse_rows(np.arange(3), column, column, USUAL_SIZES)
        expected = list(map(parsed_alone, texts))
        assert found["puzzle"].to_pylist() == expected
        assert found["size"].to_pylist() == [size * bool(text) for text in expected]
        given = [ours or text.strip() for ours, text in zip(expected, texts, strict=True)]
        assert found["given_solution"].to_pylist() == given


@pytest.mark.parametrize(
    "texts",
    [[], ["1" * 81, "1" * 80, "1" * 82], ["1" * 82] * 2, ["1" * 16, "1" * 36], ["1" * 81, None]],
)
def test_texts_of_unlike_or_wrong_lengths_have_no_grid_size(texts):
    assert rows.grid_size(pa.array(texts, pa.string())) == 0


def test_a_size_that_was_not_asked_for_is_not_passed_as_clean():
    puzzles, sizes, _ = rows.normalise(rows.to_texts(random_grids(8, 2)), USUAL_SIZES)
    assert puzzles.null_count == 2
    assert not sizes.any()


@pytest.mark.parametrize("text", ["", "\n", "a\n\n\né b\n"])
def test_lines_keep_their_ends(text):
    assert lines_of(text.encode()).to_pylist() == text.splitlines(keepends=True)
