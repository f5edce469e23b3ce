"""One small dataset of each kind, made when a test first asks for it."""

import shutil
from functools import cache

import pytest

from gridwright.dataset.manifest import read_manifest
from gridwright.storage import Store

UNIQUE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
MULTIPLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6.....8....419..5....8...9"
MARKUP = "<img src=x onerror=document.title=1>"

JOBS = {
    "tour": {"kind": "knight.tour", "board": "24x30", "closed": True, "part_rows": 200},
    "blocks": {"kind": "knight.tour", "board": "24x30", "closed": True, "layout": "blocks"},
    "plan": {"kind": "knight.tour", "board": "100000000x123456789", "layout": "plan"},
    "stretch": {"kind": "knight.tour", "board": "1000x1000", "steps": "5000:5100"},
    "box": {"kind": "knight.tour", "board": "3x4x4"},
    "searched": {"kind": "knight.tour", "board": "12x12", "method": "warnsdorff", "part_rows": 50},
    "compared": {"kind": "knight.compare", "boards": "5:6", "methods": "warnsdorff,pruned"},
    "counted": {"kind": "knight.count", "board": "5x5"},
    "listed": {"kind": "knight.count", "board": "3x4", "list": True},
    "tours": {
        "kind": "knight.generate",
        "count": 14,
        "board": "6x7",
        "seed": 1,
        "closed": True,
        "canonical": True,
        "part_rows": 5,
    },
    "corpus": {"kind": "sudoku.generate", "count": 40, "seed": 7, "rate": True, "part_rows": 10},
    "mixed": {"kind": "sudoku.generate", "seed": 1, "mix": [{"clues": "30:31", "count": 2}]},
    "sixes": {"kind": "sudoku.generate", "count": 5, "seed": 7, "size": 6},
    "checked": {"kind": "sudoku.check", "inputs": ["mine.csv"], "keep": "all", "minimal": False},
    "deduped": {"kind": "sudoku.dedupe", "inputs": ["corpus"], "split": "train=0.6,held-out=0.4"},
    "augmented": {"kind": "sudoku.augment", "inputs": ["deduped"], "copies": 2, "seed": 1},
    "grids": {"kind": "sudoku.count", "size": 4, "distinct": True},
    "fewest": {"kind": "sudoku.search", "grid": "1234341221434321", "clues": 4},
}


@pytest.fixture(scope="session")
def made(run_job, tmp_path_factory):
    """`made("corpus")` is that dataset's folder, which tests must leave as it is."""
    home = tmp_path_factory.mktemp("datasets")
    rows = [f"=1+1,{UNIQUE}", f"{MARKUP},{MULTIPLE}", "@cmd,4.3E+80", f"-2,55{UNIQUE[2:]}"]
    (home / "mine.csv").write_text("\n".join(["level,puzzle", *rows]))

    @cache
    def make(name):
        settings = dict(JOBS[name])
        if "inputs" in settings:
            settings["inputs"] = [
                str(make(i) if i in JOBS else home / i) for i in settings["inputs"]
            ]
        run_job(settings, home / name)
        return home / name

    return make


@pytest.fixture(params=JOBS)
def any_dataset(request, made):
    return made(request.param)


@pytest.fixture
def unfinished(made, tmp_path):
    """`unfinished(name, kept)`: a copy as a run leaves it that is killed after `kept` parts."""

    def interrupt(name, kept):
        folder = shutil.copytree(made(name), tmp_path / "unfinished")
        for part in sorted((folder / "data").iterdir())[kept:]:
            part.unlink()
        store = Store.at(folder)
        read_manifest(store).model_copy(update={"state": "unfinished", "totals": {}}).save(store)
        return folder

    return interrupt


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
