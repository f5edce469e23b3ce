"""Flags, job files and Python's keywords are one declaration, which errors name."""

import inspect

import pytest

import gridwright
from gridwright import knight, sudoku
from gridwright.cli.app import build
from gridwright.jobs.registry import KINDS, settings_class
from gridwright_solvers.sudoku.shapes import to_text

PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
CORPUS = 'kind = "sudoku.generate"\ncount = 2\nseed = 1\n'


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "job.toml"


def test_a_flag_that_is_repeated_after_a_job_file_keeps_every_value(cli, job):
    lines = [to_text(puzzle) for puzzle in sudoku.generate(4, seed=1)[0]]
    for name, some in {"new": lines, "train": lines[:1], "val": lines[1:2], "old": lines}.items():
        job.with_name(name).write_text("\n".join(some))
    job.write_text('kind = "sudoku.dedupe"\ninputs = "new"\nagainst = "old"')
    assert cli("run", job, "--against", "train", "--against", "val").out.split() == lines[2:]
    assert "Unexpected argument 'val'" in cli("run", job, "--against", "train", "val").err


@pytest.mark.parametrize(
    ("in_file", "words", "rated"),
    [
        ("", "JOB --rate", True),
        ("", "--rate JOB", True),
        ("", "--seed 2 --rate true JOB --count=1", True),
        ("", "JOB --rate --part_rows 1", True),
        ("rate = true", "JOB", True),
        ("rate = true", "JOB --no-rate", False),
        ("rate = true", "JOB --rate=false", False),
        ("", "JOB --rate --no-rate", False),
        ("", "JOB --no-rate --rate", True),
        ("", "JOB --rate --no-rate --rate", True),
    ],
)
def test_a_switch_overrules_a_job_file(cli, job, in_file, words, rated):
    job.write_text(CORPUS + in_file)
    found = cli("run", *words.replace("JOB", job.name).split(), "--json").json
    assert ("rating" in found["puzzles"][0]) == rated


def test_the_kind_has_a_flag_too(cli, job):
    job.write_text('kind = "knight.tour"\nboard = "3x4"')
    assert cli("run", job, "--kind", "knight.count", "--directed", "--json").json == {"count": 16}


@pytest.mark.parametrize("command", ["run", "submit"])
@pytest.mark.parametrize("kind", KINDS)
def test_help_with_a_job_file_shows_that_jobs_flags(cli, job, command, kind):
    job.write_text(f'kind = "{kind}"')
    shown = cli(command, job, "--help").out
    assert shown == cli(command, "--help", job).out
    for setting in settings_class(kind).declared().values():
        assert not setting.flag or setting.flag_name[2:] in shown
    assert "--workers" in shown
    assert "JOB.toml" in cli(command, "--help").out


@pytest.mark.parametrize(
    ("words", "blamed"),
    [
        (f"sudoku solve --explian {PUZZLE}", "No such option '--explian'"),
        (f"sudoku solve {PUZZLE} --limt 3", "No such option '--limt'"),
        (f"sudoku encode -q {PUZZLE} --as cnf", "No such option '-q'"),
        (f"sudoku solve --box3x3 {PUZZLE}", "No such option '--box3x3'"),
        (f"sudoku solve {PUZZLE} {PUZZLE}", "Unexpected argument"),
        (f"sudoku solve {PUZZLE} --limit 0", "--limit cannot be"),
        (f"sudoku encode {PUZZLE}", "--as needs a value"),
        ("sudoku augment file", "--copies needs a value"),
        ("sudoku generate ten", "N (count): 'ten' is not a whole number"),
        ("sudoku generate 1 --level hardest", "--level: There is no level"),
        ("knight tour 8x8 --end 9,9", "--end: The square 9,9 is not on"),
        ("knight at 8x8 --step 1 --seed 1 --method pruned", "Leave out --seed"),
        ("draw 8x8 --out a.png --solution", "--solution does not apply to a board"),
        ("knight tuor", "Did you mean `tour`?"),
    ],
)
def test_an_error_names_the_flag_at_fault(cli, words, blamed):
    ended = cli(*words.split())
    assert (ended.code, len(ended.err.splitlines())) == (2, 1)
    assert blamed in ended.err


def test_help_needs_no_sound_job_file(cli, job):
    assert "JOB.toml" in cli("run", job, "--help").out
    job.write_text("count = 3")
    assert "JOB.toml" in cli("submit", job, "-h").out


def test_a_puzzle_may_still_begin_with_dashes(cli):
    dashed = "--" + PUZZLE[2:].replace(".", "-")
    assert cli("sudoku", "solve", dashed, "--json").json["puzzle"] == ".." + PUZZLE[2:]


@pytest.mark.parametrize(
    ("text", "flags", "blamed"),
    [
        ("part_rows = 0", [], "job.toml: `part_rows` cannot be 0"),
        ("part_rows = 5", ["--part-rows", "0"], "error: --part-rows cannot be '0'"),
        ("", ["--sead", "1"], "No such option '--sead'"),
        ("", ["--sead", "1"], "See `gridwright run job.toml --help`"),
        ("canonical = true", ["--size", "16"], "`canonical` is for 4×4"),
        (
            'mix = [{ level = "easy" }, { levle = "hard" }]',
            [],
            "There is no setting `levle` in entry 2 of `mix`. Did you mean `level`?",
        ),
        ('mix = [{ clues = "many" }]', [], "`clues` in entry 1 of `mix`: 'many' is not"),
    ],
)
def test_an_error_names_a_key_as_a_key_and_a_flag_as_a_flag(cli, job, text, flags, blamed):
    job.write_text(CORPUS + text)
    assert blamed in cli("run", job.name, *flags).err


def test_python_is_told_of_keywords_and_never_of_flags(tmp_path):
    corpus = {"kind": "sudoku.generate", "count": "50M"}
    with pytest.raises(gridwright.BadInput, match="Add `out`"):
        gridwright.run(corpus)
    with pytest.raises(gridwright.BadInput, match="Lower `part_rows`"):
        gridwright.run(corpus, part_rows="50M", out=tmp_path)
    with pytest.raises(gridwright.BadInput, match="Did you mean `ties`"):
        knight.tour("8x8", tie="order")


@pytest.mark.parametrize(
    ("function", "command"), [(knight.tour, "knight.tour"), (sudoku.generate, "sudoku.generate")]
)
def test_a_functions_keywords_are_its_commands_flags(function, command):
    flags = {setting.name: setting for setting in build(command).settings}
    parameters = inspect.signature(function).parameters.values()
    keywords = [each for each in parameters if each.kind is each.KEYWORD_ONLY]
    assert len(keywords) >= 6
    for keyword in keywords:
        assert keyword.default == flags[keyword.name].field.default
        assert flags[keyword.name].help in function.__doc__


def test_a_stored_job_s_settings_are_shown_as_flags(cli, tmp_path):
    tour = "knight", "tour", "8x8", "--method", "backtrack", "--budget", 5, "--out", tmp_path
    assert "raise --budget, or use --method auto" in cli(*tour).err
    assert "raise --budget, or use --method auto" in cli("resume", tmp_path).err
    assert "raise --budget, or use --method auto" in cli("status", tmp_path).out
