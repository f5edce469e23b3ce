import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gridwright
from gridwright.dataset.runs import timings_name
from gridwright.storage import Store
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright.views.report import corpora
from gridwright.views.report.pace import Pace
from tests.oracles import measures

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,1600"
)


def page(cli, folder):
    ended = cli("report", folder, "--out", "page.html", "--force")
    assert ended.code == 0, ended.err
    return Path("page.html").read_text()


def test_any_dataset_has_a_self_contained_report(cli, any_dataset):
    text = page(cli, any_dataset)
    assert all(
        words in text for words in ("Not verified", "By worker", f"--out {any_dataset.name}")
    )
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', text))
    if gridwright.open_dataset(any_dataset).tour:
        assert all(words in text for words in ("The start", "The end", "Moves in each direction"))


def test_the_charts_count_the_rows(made):
    results, rows = (
        DatasetReader(made("corpus")),
        gridwright.open_dataset(made("corpus")).query("FROM data").to_pydict(),
    )
    with sql.connect(results) as connection:
        charts = {chart.title: chart for chart in corpora.sections(results, connection)[0].figures}
    titles = {
        "Clues": "clues",
        "Ratings": "rating",
        "Levels": "level",
        "Hardest technique": "technique",
    }
    for title, column in titles.items():
        texts = list(map(str, rows[column]))
        assert all(bar.value == texts.count(bar.label) for bar in charts[title].bars)
        assert charts[title].total == 40
    shares = np.mean([[cell != "." for cell in puzzle] for puzzle in rows["puzzle"]], axis=0)
    assert [float(bar.label) for bar in charts["Where the clues are"].bars] == pytest.approx(
        100 * shares
    )


def test_throughput_leaves_out_the_pause_between_runs():
    store = Store.at("job")
    store.create()
    line = (
        '{"run": %d, "time": %d, "stage": "s", "table": "data", "rows": 5000, "seconds": 5, '
        '"cpu_seconds": 4, "worker": "w"}\n{"torn'
    )
    for run, time in (1, 100), (2, 9000):
        store.publish(timings_name(run, 0), (line % (run, time)).encode())
    pace = Pace(store)
    assert (pace.seconds, pace.workers["w"].rows) == (10, 10_000)
    bars = pace.sections()[0].figures[0].bars
    assert [bar.value for bar in bars] == pytest.approx([1000] * 50)
    assert [bar.label for bar in bars[::10]] == ["0 s", "2 s", "4 s", "6 s", "8 s"]


def test_the_state_of_verification(cli, run_job, verify_dataset):
    job = {"kind": "sudoku.generate", "count": 4, "seed": 1, "part_rows": 2}
    run_job(job, "corpus")
    verify_dataset("corpus")
    assert "<b>Verified</b>" in page(cli, "corpus")
    run_job(job | {"count": 6}, "corpus")
    assert "It has changed since" in page(cli, "corpus")
    shutil.copy("corpus/data/part-00000000.parquet", "corpus/data/part-00000001.parquet")
    verify_dataset("corpus")
    assert "Verification failed" in page(cli, "corpus")
    assert cli("report", "corpus").code == cli("report", "corpus").code == 0
    assert cli("report", "corpus", "--out", "page.html").code == 2


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_in_a_browser_the_page_shows_and_users_text_stays_text(cli, made, tmp_path):
    page(cli, shutil.copytree(made("checked"), "<script>document.title=2;"))
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    files = [f"--user-data-dir={tmp_path}/profile", f"--screenshot={tmp_path}/shot.png"]
    command = [CHROMIUM, *FLAGS.split(), *as_root, *files, "--dump-dom", f"{tmp_path}/page.html"]
    document = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "&lt;img src=x onerror=document.title=1&gt;" in document
    assert "<title>&lt;script&gt;" in document
    assert "<script" not in document
    pixels = np.asarray(Image.open("shot.png").convert("RGB"))
    assert (pixels == (0x27, 0x60, 0xC4)).all(axis=2).sum() > 5000, "the bars are drawn"


@pytest.mark.slow
def test_a_report_says_which_steps_it_measured(cli, made):
    path = list(gridwright.open_dataset(made("tour")).tour)
    whole = page(cli, made("tour"))
    assert f">{measures.turns(path, True):,}<" in whole
    assert f">{measures.crossings(path, True):,}<" in whole
    assert "with the move that closes it" in whole
    assert "In the first 1,000,000 steps only" in page(cli, made("plan"))
