"""Commands on a real terminal, with few file descriptors, and with a home that does not exist."""

import json
import os
import pty
import re
import resource
import subprocess
import sys
import tty
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from gridwright.cli.main import execute

NASTY = "a\x1b[2J\x07\r\x7f\x9b31mé"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.fixture(scope="module")
def checked(tmp_path_factory, run_job):
    """A dataset with control characters in its name, its input's name and a column."""
    folder = tmp_path_factory.mktemp("nasty")
    (source := folder / f"{NASTY}.jsonl").write_text(
        json.dumps({"puzzle": "." * 81, "name": NASTY})
    )
    job = {"kind": "sudoku.check", "inputs": [str(source)], "keep": ["name"]}
    return run_job(job, folder / NASTY).out


def on_a_terminal(*arguments):
    """What a terminal gets from a command. It must be UTF-8, in which a lone C1 byte is not."""
    screen, device = pty.openpty()
    tty.setraw(device)

    def shown():
        content = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
            while block := file.read(1 << 16):
                content += block
        return content.decode()

    with ThreadPoolExecutor(1) as pool, pytest.MonkeyPatch.context() as patch:
        text = pool.submit(shown)
        with os.fdopen(device, "w", errors="surrogateescape") as terminal:
            patch.setattr(sys, "stdout", terminal)
            patch.setattr(sys, "stderr", terminal)
            execute(list(map(str, arguments)))
        return text.result()


@pytest.mark.parametrize("form", ["table", "csv", "json", "jsonl", "--json"])
def test_rows_are_escaped_on_a_terminal_and_exact_in_a_pipe(checked, cli, form):
    flags = [form] if form == "--json" else ["--format", form]
    command = ["query", checked, f'SELECT name, source AS "{NASTY}" FROM data, range(999)', *flags]
    shown, piped = on_a_terminal(*command), cli(*command).out
    assert shown.count("31mé") > 999
    assert not CONTROL.search(shown)
    if form == "csv":
        assert NASTY in piped
    elif form != "table":
        assert "\x9b" in piped
        first = (lambda text: text.split("\n")[0]) if form == "jsonl" else str
        assert json.loads(first(shown)) == json.loads(first(piped))


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_names_are_escaped_in_every_message(checked, tmp_path, flags):
    (job := tmp_path / f"{NASTY}.toml").write_text('kind = "knight.tour"')
    for command in (
        ["status", checked],
        ["query", checked],
        ["query", checked, "SELECT name::INT FROM data"],
        ["export", checked, tmp_path / f"{NASTY}\udc9b.csv"],
        ["sudoku", "check", f"{checked}.jsonl", "--keep", "name"],
        ["sudoku", "check", f"{checked}\udc9b.none"],
        ["run", job, "--help"],
        ["run", job, f"--{NASTY}"],
    ):
        shown = on_a_terminal(*command, *flags)
        assert "31m" in shown, command
        assert not CONTROL.search(shown), command


@pytest.mark.parametrize(
    "command",
    ["knight tour 8x8 --out", "draw 8x8 --out", "query", "run", "sudoku check", "knight check"],
)
def test_the_home_of_nobody(cli, command):
    ended = cli(*command.split(), "~nobody-here/x.png")
    assert ended.code == 2
    assert "~nobody-here" in ended.err


@pytest.mark.parametrize(
    ("soft", "hard", "code"), [(40, 40, 2), pytest.param(24, 512, 0, marks=pytest.mark.slow)]
)
def test_too_few_file_descriptors(tmp_path, soft, hard, code):
    command = ["knight", "tour", "300x300", "--out", tmp_path / "out", "--workers", "2"]
    ended = subprocess.run(
        [sys.executable, "-m", "gridwright", *command],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == code, ended.stderr
    assert ("ulimit -n" in ended.stderr) == bool(code)
