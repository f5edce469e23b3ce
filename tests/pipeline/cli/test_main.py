import pytest

CORPUS = 'kind = "sudoku.generate"\ncount = 30\n'


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "job.toml"


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        (CORPUS + "sead = 1", [], "Did you mean `seed`"),
        (CORPUS + "worker = 1", [], "Did you mean `workers`"),
        (CORPUS + "seed = true", [], "seed"),
        (CORPUS + "seed = [1]", [], "seed"),
        (CORPUS + 'wait = "long"', [], "`wait` cannot be 'long'"),
        ('kind = "sudoku.generate"\ncuont = 3', [], "Did you mean `count`"),
        ('kind = "sudoku.generat"', [], "Did you mean `sudoku.generate`"),
        ("count = 3", [], "no `kind`"),
        ("kind = sudoku", [], "not valid TOML"),
        (CORPUS, ["--seed", "1e19"], "9223372036854775807"),
        (CORPUS, ["--count", "1e19"], "9223372036854775807"),
        (CORPUS, ["--workers", "0"], "workers"),
        (CORPUS, ["--part-rows", "0"], "--part-rows cannot be"),
        (CORPUS, ["--workers", "1", "--scheduler", "tcp://127.0.0.1:1"], "only one"),
        (CORPUS, ["--out", "job.toml/below"], "is a file"),
        (CORPUS, ["--out", "/proc/gridwright"], "/proc/gridwright"),
        (CORPUS, ["--out", "nowhere://x"], "nowhere"),
        (CORPUS, ["--count", "1e15"], "limit"),
        (CORPUS, ["--count", "1e12", "--part-rows", "1M"], "free"),
        (CORPUS, ["--count", "50M", "--part-rows", "50M"], "Lower --part-rows"),
        (CORPUS, ["another.toml"], "one job file"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(cli, job, text, flags, reason):
    job.write_text(text)
    refused = cli("run", job, "--out", "out", *flags)
    assert (refused.code, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert reason in refused.err
    assert list(job.parent.iterdir()) == [job]


def test_a_flag_wins_over_the_file(cli, job):
    job.write_text(CORPUS + 'seed = 1\nout = "a"\npart-rows = 10', encoding="utf-16")
    result = cli("run", job, "--out", "b", "--seed", "2", "--count=25", "--json").json
    assert [result[key] for key in ("rows", "parts", "parts_computed", "seed")] == [25, 3, 3, 2]
    assert not (job.parent / "a").exists()


def test_a_dry_run_writes_nothing(cli, job):
    job.write_text(CORPUS)
    found = cli("run", job, "--out", "out", "--count", "1M", "--dry-run", "--json").json
    assert found["rows"] == 10**6
    assert min(found["parts"], found["bytes"], found["seconds"]) > 1
    assert not (job.parent / "out").exists()


def test_a_large_job_needs_a_folder(cli, job):
    job.write_text(CORPUS)
    assert len(cli("run", job).out.splitlines()) == 30
    refused = cli("run", job, "--count", "1M", "--seed", "1", "--json")
    assert (refused.code, refused.json["exit_code"]) == (2, 2)
    assert "--out" in refused.err


def test_the_status_of_several_folders(cli, job):
    job.write_text(CORPUS)
    cli("run", job, "--out", "a")
    several = cli("status", "a", "none", "--json")
    assert (several.code, [found["state"] for found in several.json["jobs"]]) == (2, ["complete"])
    assert "not a Gridwright dataset" in several.err


@pytest.mark.parametrize(
    ("group", "first"), [([], "knight"), (["knight"], "tour"), (["sudoku"], "generate")]
)
def test_help_lists_the_main_command_first_and_cuts_no_summary_short(cli, group, first):
    listing = cli(*group, "--help").out.partition("Commands:")[2]
    assert listing.split()[0] == first
    assert "..." not in listing
