"""Every `sh` and `python` block of the manual runs, and so does every file in configs/.

A page's blocks run in order, in one empty folder. The set-up commands, which install and test the
project itself, and commands for other hosts are in `console` blocks. Links lead somewhere, and the
generated pages are current.
"""

import contextlib
import glob
import os
import re
import runpy
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

import gridwright

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SMALL_CPU_SECONDS = 2


def commands(block):
    """The commands of a shell block, each with its here-document or the rest of its quotes."""
    command = ""
    for line in block.splitlines(keepends=True):
        command += line
        here = re.search(r"<<-?\s*'?(\w+)'?", command)
        with contextlib.suppress(ValueError):
            whole = line.strip() == here[1] if here else shlex.split(command, comments=True)
            if whole and not line.endswith("\\\n"):
                yield command
                command = ""


def run_command(command, cli, monkeypatch):
    """A plain `gridwright` command runs in this process, which saves it the start-up."""
    if assigned := re.fullmatch(r"(\w+)=(\S+)\s*", command):
        monkeypatch.setenv(*assigned.groups())
        return
    expected = int(found[1]) if (found := re.search(r"#.*\bexits? (\d)", command)) else 0
    lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = [os.path.expandvars(word) for word in lexer]
    if words[0] == "gridwright" and not {"|", ">", "<", "<<", "&&", "||", ";"} & set(words):
        code, _, messages = cli(*(path for w in words[1:] for path in sorted(glob.glob(w)) or [w]))  # noqa: PTH207
    else:
        ended = subprocess.run(["bash", "-ec", command], capture_output=True, text=True)
        code, messages = ended.returncode, ended.stderr
    assert code == expected, f"{command}\n{messages}"


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / (name or page.name)).resolve(), anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            for command in commands(block):
                run_command(command, cli, monkeypatch)


def test_links_lead_somewhere():
    broken = [
        (page.name, file.name, anchor)
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *others = (page.resolve() for page in PAGES)
    assert set(others) - {file for file, _ in links(readme)} == set()


def test_the_generated_pages_are_current():
    for page, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert page.read_text("utf-8") == text, "Run: python docs/generate.py"


@pytest.mark.parametrize("file", sorted(ROOT.glob("configs/*.toml")), ids=lambda file: file.name)
def test_a_job_file_runs(file, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    settings = tomllib.loads(file.read_text())
    for folder in (*settings.get("inputs", ()), *settings.get("against", ())):
        if folder.startswith("out/"):  # another example's dataset
            gridwright.run({"kind": "sudoku.generate", "count": 50, "seed": 1}, out=folder)
    estimated = cli("run", file, "--dry-run", "--json")
    assert estimated.code == 0, estimated.err
    if estimated.json["cpu_seconds"] < SMALL_CPU_SECONDS or file.name == "demo.toml":
        ran = cli("run", file, "--json")
        assert ran.code == 0, ran.err
        assert gridwright.status(ran.json["out"]).state == "complete"
