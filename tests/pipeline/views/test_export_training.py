"""The exports on which models are trained: chat, hrm, extreme and Hugging Face."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from gridwright_solvers.sudoku.shapes import to_text


def stored(folder):
    return pq.read_table(Path(folder) / "data").to_pylist()


def lines(file):
    return list(map(json.loads, Path(file).read_text().splitlines()))


def form_of(value):
    """What must agree among the rows of a batch for torch's default collation to stack them."""
    assert value is not None
    if isinstance(value, dict):
        return {key: form_of(inner) for key, inner in value.items()}
    return list(map(form_of, value)) if isinstance(value, list) else type(value)


@pytest.fixture(scope="module")
def explained(made, run_job, tmp_path_factory):
    out = tmp_path_factory.mktemp("training") / "explained"
    inputs = [str(made("checked").parent / "mine.csv"), str(made("mixed"))]
    run_job({"kind": "sudoku.check", "inputs": inputs, "explain": True, "minimal": False}, out)
    return out


def test_chat_has_the_puzzle_the_steps_and_the_solution(cli, explained):
    ended = cli("export", explained, "chat.jsonl", "--format", "chat")
    assert "not having exactly one solution: 2." in ended.err
    rows = [row for row in stored(explained) if row["status"] == "unique"]
    for line, row in zip(lines("chat.jsonl"), rows, strict=True):
        assert [message["role"] for message in line["messages"]] == ["user", "assistant"]
        question, answer = (message["content"].splitlines() for message in line["messages"])
        assert "".join(question[-9:]).replace(" ", "") == line["puzzle"] == row["puzzle"]
        assert "".join(answer[-9:]).replace(" ", "") == line["solution"] == row["solution"]
        assert all(
            step["reason"] in text for step, text in zip(row["steps"], answer[:-11], strict=True)
        )


@pytest.mark.parametrize("name", ["sixes", "deduped"])
def test_a_chat_s_own_answers_are_graded_right(cli, made, name):
    ended = cli("export", made(name), "chat.jsonl", "--format", "chat")
    assert ("mixes the splits held-out, train" in ended.err) == (name == "deduped")
    answered = [line | {"reply": line["messages"][1]["content"]} for line in lines("chat.jsonl")]
    assert all(line["reply"].startswith("Solution:\n") for line in answered)
    Path("answered.jsonl").write_text("\n".join(map(json.dumps, answered)))
    ended = cli("sudoku", "check", "answered.jsonl", "--answer", "reply", "--strict")
    assert (ended.code, "add --rate" in ended.err) == (0, False)  # which 6×6 would refuse


@pytest.mark.parametrize(
    ("name", "split", "size", "group"),
    [("augmented", "train", 9, 2), ("augmented", "held-out", 9, 2), ("sixes", "train", 6, 1)],
)
def test_hrm_groups_the_disguises_of_each_original(
    cli, made, monkeypatch, name, split, size, group
):
    monkeypatch.setattr("gridwright.views.export.selection.Selection.at_once", 3)
    assert "no split named test" in cli("export", made(name), "out", "--format", "hrm").err
    rows = [row for row in stored(made(name)) if row.get("split", "train") == split]
    folder = Path("out", split.replace("-", "_"))
    arrays = {file.stem.removeprefix("all__"): np.load(file) for file in folder.glob("*.npy")}
    for array, column in ("inputs", "puzzle"), ("labels", "solution"):
        assert [to_text(tokens - 1) for tokens in arrays[array]] == [row[column] for row in rows]
    assert arrays["puzzle_indices"].tolist() == list(range(len(rows) + 1))
    assert arrays["puzzle_identifiers"].tolist() == [0] * len(rows)
    assert arrays["group_indices"].tolist() == list(range(0, len(rows) + 1, group))
    about = json.loads((folder / "dataset.json").read_text())
    assert (about["seq_len"], about["vocab_size"]) == (size * size, size + 2)
    assert about["total_groups"] == about["total_puzzles"] == len(rows) // group


def test_hrm_leaves_nothing_half_done_or_unmentioned(cli, made):
    assert cli("export", made("sixes"), "out", "--format", "hrm", "--limit", 0).code == 2
    assert not [file for file in Path("out").rglob("*") if file.is_file()]
    Path("out/test").mkdir(parents=True)
    assert "not from this export: test" in cli("export", made("sixes"), "out", "--format=hrm").err
    assert "exists" in cli("export", made("sixes"), "out", "--format=hrm").err


@pytest.mark.parametrize(
    ("name", "words"),
    [("corpus", ["backtracks", "no split named test"]), ("sixes", ["no rating", "only 9×9"])],
)
def test_extreme_warns_of_what_its_readers_assume(cli, made, name, words):
    warnings = cli("export", made(name), "out", "--format", "extreme").err.splitlines()
    assert all(any(word in warning for warning in warnings) for word in words)


def test_hugging_face_rows_can_be_stacked(cli, made, explained):
    assert "DataLoader" not in cli("export", made("corpus"), "rated").err
    rows = pq.read_table("rated/train.parquet").to_pylist()
    assert all(form_of(one) == form_of(other) for one, other in pairwise(rows))
    for row, kept in zip(rows, stored(made("corpus")), strict=True):
        counts = [(pair["key"], pair["value"]) for pair in row["technique_counts"] if pair["value"]]
        assert counts == kept["technique_counts"]
    assert "cannot stack: " in cli("export", explained, "nested").err
    assert "DataLoader" not in cli("export", explained, "flat", "--flat").err
    rows = pq.read_table("flat/train.parquet").to_pylist()
    assert all(form_of(one) == form_of(other) for one, other in pairwise(rows))
    assert [len(row["steps"].splitlines()) for row in rows] == [
        len(row["steps"] or ()) for row in stored(explained)
    ]
