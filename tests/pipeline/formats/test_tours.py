import io
import itertools
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright.formats.tours.meaning import Hints, interpret
from gridwright.formats.tours.text import FILES, parse
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.foreign import judge
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.searches.tour import search_tour


def lines(rows, between=" "):
    return "\n".join(between.join(map(str, row)) for row in rows) + "\n"


def saved_by_numpy(numbers):
    np.savetxt(text := io.StringIO(), numbers)
    return text.getvalue()


@cache
def writings(sides):
    """One tour, and the ways in which people write it down."""
    squares = search_tour(Request(Board(sides), method="pruned")).squares
    path = list(map(tuple, squares.tolist()))
    numbers = np.empty(sides, int)
    numbers[tuple(squares.T)] = range(len(path))
    table = pd.DataFrame({"step": range(len(path)), "row": squares[:, 0], "col": squares[:, 1]})
    chess = [f"{FILES[col]}{sides[0] - row}" for row, col in path]
    ranked = [[sides[0] - row, *numbers[row] + 1] for row in range(sides[0])]
    ruler = "+----" * sides[1] + "+\n"
    shuffled = table.sample(frac=1, random_state=1)
    return path, {
        "board from 0": lines(numbers),
        "board from 1": lines(numbers + 1, "\t"),
        "board csv": lines(numbers + 1, ","),
        "board with decimal commas": lines([[f"{n},00" for n in row] for row in numbers], ";"),
        "board json": json.dumps(numbers.tolist()),
        "board indented json": json.dumps(numbers.tolist(), indent=2),
        "board in an object": json.dumps({"size": sides, "board": numbers.tolist()}),
        "board numpy print": str(numbers),
        "board numpy repr": repr(numbers),
        "board savetxt": saved_by_numpy(numbers),
        "board pandas csv": pd.DataFrame(numbers).to_csv(),
        "board pandas header": pd.DataFrame(numbers).to_csv(index=False),
        "board pandas print": pd.DataFrame(numbers).to_string(),
        "board ruled": ruler
        + "".join(f"| {lines([row], ' | ')[:-1]} |\n{ruler}" for row in numbers),
        "board with ranks and files": lines([*ranked, FILES[: sides[1]]]),
        "board with captions": f"Tour of 8 x 8 from (0, 0):\n\n{lines(numbers)}Took 12 ms\n",
        "board under its size": f"{sides[0]} {sides[1]}\n" + lines(numbers + 1),
        "board with named rows": lines([f"Row {n + 1}:", *row] for n, row in enumerate(numbers)),
        "board numbered below": lines([*ranked, range(1, sides[1] + 1)]),
        "board numbered all round": lines(
            [range(1, sides[1] + 1), *([*row, row[0]] for row in ranked), range(1, sides[1] + 1)]
        ),
        "board in MATLAB": f"B = [{lines(numbers + 1).replace(chr(10), '; ')}]",
        "board as one run": f"{sides[0]} {sides[1]}\n" + lines([numbers.ravel()]),
        "square numbers": json.dumps({"tour": [row * sides[1] + col for row, col in path]}),
        "square numbers from 1": lines([[row * sides[1] + col + 1] for row, col in path]),
        "pairs under their size": lines([sides, *path]),
        "pairs under their count": lines([[len(path)], *path]),
        "pairs deep in json": json.dumps({"runs": [{"n": 1, "paths": [path]}]}),
        "pairs beside a board": json.dumps({"path": path, "board": numbers.tolist()}),
        "moves in any order": " ".join(
            f"move{here + there}." for here, there in sorted(itertools.pairwise(path))
        ),
        "square numbers, wrapped": lines((squares @ [sides[1], 1]).reshape(sides)),
        "square numbers with arrows": " -> ".join(map(str, squares @ [sides[1], 1])),
        "board in C": f"int b[{sides[0]}][{sides[1]}] = {numbers.tolist()};",
        "board with lettered rows": lines([FILES[n], *row] for n, row in enumerate(numbers)),
        "steps with a position": json.dumps([{"step": k, "pos": at} for k, at in enumerate(path)]),
        "moves from and to": json.dumps(
            [{"from": a, "to": b} for a, b in itertools.pairwise(chess)]
        ),
        "pairs": lines(path),
        "pairs from 1": lines(squares + 1, ","),
        "pairs json": json.dumps(path),
        "pairs python": f"path = {path}",
        "pairs with arrows": " -> ".join(map(str, path)),
        "pairs in a line": " ".join(f"{row},{col}" for row, col in path),
        "pairs in prose": lines([f"Step {k + 1}:", square] for k, square in enumerate(path)),
        "pairs of moves": lines(itertools.pairwise(path), " -> "),
        "triples": lines(shuffled.to_numpy()),
        "table csv": shuffled.assign(note="a, b").to_csv(),
        "table print": table.to_string(),
        "table x y": table[["row", "col"]].to_csv(header=["X", "Y"], index=False, sep=";"),
        "table records": shuffled.to_json(orient="records"),
        "table in a fence": f"```json\n{table.to_json(orient='records')}\n```",
        "table json lines": table.to_json(orient="records", lines=True),
        "table of columns": json.dumps(table.to_dict("list")),
        "chess": " ".join(chess),
        "chess wrapped after a label": "Tour: " + lines(np.reshape(chess, (-1, max(sides)))),
        "chess wrapped before a remark": lines(np.reshape(chess, (-1, max(sides))))[:-1]
        + " (done)",
        "chess in a list": "moves = " + str(chess).replace(" ", "\n"),
        "chess under its first moves": f"Begins: {' '.join(chess[:4])}\n"
        + lines(np.reshape(chess[: len(chess) // 4 * 4], (-1, 4)))
        + " ".join(chess[len(chess) // 4 * 4 :]),
        "board in C, a row a line": "int b[][] = "
        + str(numbers.tolist()).replace("], ", "],\n").replace("[", "{").replace("]", "}"),
        "board in MATLAB, a row a line": "board = ["
        + ";\n".join(lines(numbers).splitlines())
        + "]",
        "board under a date": "Made: 2024-01-05 12:30\n" + lines(numbers),
        "board above its sums": lines([*numbers, ["Sums:", *numbers.sum(axis=0)]]),
        "pairs under their ends": f"Ends: {path[0]} -> {path[-1]}\n" + lines([at] for at in path),
        "chess capitals": "\n".join(chess).upper(),
        "chess dashes": "-".join(chess),
        "chess json": json.dumps({"moves": chess}),
        "chess game": " ".join(f"{k + 1}. N{square}" for k, square in enumerate(chess)),
        "chess moves": lines(itertools.pairwise(chess), "-"),
    }


def read(text, **hints):
    return interpret(parse(text), Hints(**hints)).claim


def faults(text, **hints):
    return [fault.message for fault in judge(read(text, **hints)).faults]


@pytest.mark.parametrize("sides", [(3, 4), (4, 3), (5, 5), (10, 3), (8, 8), (12, 30)], ids=str)
def test_every_writing_gives_the_same_tour(sides):
    path, texts = writings(sides)
    for style, text in texts.items():
        claim = read(text)
        assert claim.board.sides == sides, style
        assert list(map(tuple, claim.squares[np.argsort(claim.steps)].tolist())) == path, style
        assert not judge(claim).faults, style


@pytest.mark.parametrize("sides", [(3, 4), (5, 5), (8, 8), (10, 10)], ids=str)
@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize(
    "style",
    ["board from 0", "board from 1", "pairs", "chess", "table csv", "square numbers from 1"],
)
def test_several_tours_are_not_judged_as_one(sides, count, style):
    with pytest.raises(BadInput, match="several tours"):
        read("\n".join([writings(sides)[1][style]] * count))


@pytest.mark.parametrize(
    "gather",
    [list, lambda tours: {"tours": [{"t": t} for t in tours]}, lambda t: dict(enumerate(t))],
)
@pytest.mark.parametrize("style", ["board json", "pairs json", "table records"])
def test_several_tours_in_json_are_not_judged_as_one(gather, style):
    tour = json.loads(writings((5, 5))[1][style])
    with pytest.raises(BadInput, match="several tours"):
        read(json.dumps(gather([tour, tour[::-1]])))


def test_a_faulty_run_of_square_numbers_is_told_in_those():
    run = [row * 5 + col for row, col in writings((5, 5))[0]]
    run[-1] = run[0]
    run[5] = run[3]
    assert f"Step 5 returns to {run[3]}, which step 3 visited." in faults(str(run), sides=(5, 5))


def test_boxes():
    squares = search_tour(Request(Board((3, 4, 2)), method="pruned")).squares
    numbers = np.empty((3, 4, 2), int)
    numbers[tuple(squares.T)] = range(24)
    for text in (
        json.dumps(numbers.tolist()),
        "\n".join(lines(numbers[..., layer]) for layer in range(2)),
        lines(squares),
        "row,col,axis2\n" + lines(squares, ","),
    ):
        assert read(text).board == Board((3, 4, 2))
        assert faults(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[[0,15,10,19,14],[11,20,1,12,9],[16,23,8,5,2],[21,6,3,18,13],[24,17,22,7,4]]",
            ["Step 11 to 12, from 1,0 to 1,3, is a straight jump of 3, not a knight's move."],
        ),
        ("[[24,11,22,17,4],[21,16,5,12,9],[6,23,10,3,18],[15,20,1,8,13],[0,7,14,19,2]]", []),
        (
            "[[11,8,5,0],[0,3,10,7],[9,6,1,4]]",
            ["Step 0 appears twice, on 0,3 and 1,0.", "There is no step 2."],
        ),
        ("1 -1 -1\n-1 -1 2\n3 -1 -1", ["Square 0,1 has step -1, but steps count from 0 or 1."]),
        ("1 0 0\n0 0 2\n3 0 0", ["Step 0 appears 6 times, first on 0,1 and 0,2."]),
        (
            "1 2 3\n4 5 6\n7 8 9",
            ["Step 1 to 2, from 0,0 to 0,1, is a straight jump of 1, not a knight's move."],
        ),
        (
            "a1 b3 c1 b3",
            [
                "Step 3 returns to b3, which step 1 visited.",
                "Square a3 of the 3x3 board is never visited, one of 6 left out.",
            ],
        ),
        ("1", []),
    ],
)
def test_faults_are_told_in_the_files_own_terms(text, expected):
    assert faults(text) == expected


def test_hints_overrule_guesses():
    tour = lines(writings((3, 4))[0])
    assert "never visited, one of 8" in faults(tour, sides=(5, 4))[0]
    assert "off the 3x3 board" in faults(tour, sides=(3, 3))[0]
    assert read("1 2\n3 4").steps.tolist() == [1, 2, 3, 4]
    assert read("1 2\n3 4", form="coordinates").squares.tolist() == [[0, 1], [2, 3]]
    assert faults("1 2 3 4 5", topology="torus") == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no numbers"),
        ("Title\n1 2 3\n4 5\n", "line 3 has 2 entries"),
        ("1 4 7 1O\n12 9 2 5\n3 6 11 8", "line 1 has '1O'"),
        ("1 4 7 10\n12 9 two 5\n3 6 11 8", "line 2 has 'two'"),
        ("NaN,4,7,10\n12,9,2,5\n3,6,11,8", "line 1 has 'NaN'"),
        ("#VALUE!,0\n1,2\n2,0", "line 1 has '#VALUE!'"),
        ("step,row\n0,0\n1,1\n2,2\n3,0\n4,1", "one coordinate"),
        ("0 0\n1.5 2", "'1.5'"),
        ("0 0\n1 99999999999999999999", "up to 1,000,000,000"),
        ("row,col\n0,0\n1,\n", "line 3 has ''"),
        ('{"board": [[1, 2]', "malformed at line 1"),
        ('{"name": "tour"}', "no list"),
        ("[[[1, 2], [3]]]", "differ in length"),
        ("[" * 100_000, "JSON"),
        (" ".join(map(str, range(25))), "single run"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_its_place(text, complaint):
    with pytest.raises(BadInput, match=complaint):
        read(text)


SCRAPS = [*'\n ,;|[](){}"-.:#x0129a', "row", "col", "step", '"row":', "1e9", "null", "²", "٣", "\0"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.data())
def test_damaged_text_gets_a_verdict_or_a_clear_refusal(data):
    text = data.draw(st.sampled_from(["", *writings((3, 4))[1].values()]))
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(text)))
        scrap = "".join(data.draw(st.lists(st.sampled_from(SCRAPS), max_size=4)))
        text = text[:at] + scrap + text[at + data.draw(st.integers(0, 9)) :]
    try:
        claim = read(text)
    except BadInput:
        return
    assert judge(claim).faults or len(claim.steps) - claim.board.square_count in (0, 1)
