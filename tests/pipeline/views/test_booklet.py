"""The book as a printer receives it: read back by Poppler, and from its content streams."""

import re
import shutil
import subprocess
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import rc_context
from PIL import Image

import gridwright
from gridwright.views.draw.puzzle_picture import DrawnPuzzle
from gridwright.views.export.booklet.book import lay_out
from gridwright.views.export.booklet.chapters import BookEntry, Chapter, at_even_steps, chapters_of
from gridwright.views.export.booklet.text import SERIF, wrapped
from gridwright.views.export.paper import trim_size
from gridwright.views.export.print_settings import PrintSettings
from gridwright.views.export.selection import Selection
from gridwright.views.export.settings import ExportSettings
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright_solvers.sudoku.shapes import CLASSIC, shifted_grid
from tests.oracles.any_size import level_by_singles

needs_poppler = pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="poppler-utils is not installed"
)
FEW = ["--where", "level = 'easy'", "--limit", 3]


def poppler(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def pages_of(file):
    return poppler("pdftotext", "-raw", file, "-").split("\f")[:-1]


def packed(pages):
    return "".join("".join(pages).split())


def stored(folder, query):
    return gridwright.open_dataset(folder).query(query).to_pylist()


def strokes_and_type(file):
    """The width of every line that is drawn, and the size of all type."""
    widths, sizes = set(), set()
    for stream in re.findall(rb"stream\n(x\x9c.*?)\nendstream", Path(file).read_bytes(), re.DOTALL):
        content = zlib.decompress(stream)
        if not content.startswith(b"/DeviceRGB CS"):  # a font, or a shape that pages use
            continue
        sizes |= {float(size) for size in re.findall(rb"/F\d+\s+([\d.]+)\s+Tf", content)}
        words, saved = re.sub(rb"(?s)\bBT\b.*?\sET\b", b"", content).split(), [1.0]
        for before, word in pairwise(words):
            if word == b"q":
                saved.append(saved[-1])
            elif word == b"Q":
                saved.pop()
            elif word == b"w":
                saved[-1] = float(before)
            elif word in (b"S", b"s", b"B", b"b") or (word == b"Do" and saved[-1]):
                widths.add(saved[-1])
    return widths, sizes


def margins_of(file):
    """The inches without ink at the left, right, top and bottom of each page that has any."""
    poppler("pdftoppm", "-gray", "-r", "40", file, "page")
    for number, name in enumerate(sorted(Path().glob("page-*.pgm")), 1):
        ink = np.asarray(Image.open(name)) < 255
        if ink.any():
            edges = ink.any(0), ink.any(0)[::-1], ink.any(1), ink.any(1)[::-1]
            yield number, *(edge.argmax() / 40 for edge in edges)


@pytest.fixture(scope="session")
def three_sizes(made, run_job, tmp_path_factory):
    home = tmp_path_factory.mktemp("sizes")
    run_job({"kind": "sudoku.generate", "count": 3, "seed": 7, "size": 4}, home / "fours")
    inputs = [str(made("sixes")), str(home / "fours"), str(made("corpus"))]
    run_job({"kind": "sudoku.check", "inputs": inputs, "minimal": False}, home / "all")
    return home / "all"


@needs_poppler
@pytest.mark.parametrize(
    ("options", "points", "smallest"),
    [
        (["--paper", "6x9"], "432 x 648", 7),
        (["--paper", "8.5x11", "--large-print"], "612 x 792", 16),
        pytest.param(["--paper", "5x8", "--large-print"], "360 x 576", 16, marks=pytest.mark.slow),
        pytest.param(
            ["--paper", "8x5.16", "--large-print", "--where", "length(puzzle) = 81"],
            "576 x 371.52",
            16,
            marks=pytest.mark.slow,
        ),
        pytest.param(["--paper", "4x6"], "288 x 432", 7, marks=pytest.mark.slow),
        pytest.param(["--paper", "8.25x6"], "594 x 432", 7, marks=pytest.mark.slow),
        pytest.param(["--per-page", 6], "595.276 x 841.89", 7, marks=pytest.mark.slow),
    ],
)
def test_print_on_demand_accepts_it(cli, three_sizes, options, points, smallest):
    texts = ["--title", "A long title " * 6, "--author", "Me", "--copyright", "© Me " * 40]
    chosen = ["--limit", 12, "--per-chapter", 2]
    with rc_context({"savefig.bbox": "tight", "pdf.use14corefonts": True}):  # a user's own
        assert cli("export", three_sizes, "book.pdf", *chosen, *texts, *options).code == 0
    info = poppler("pdfinfo", "-l", "99", "book.pdf")
    assert set(re.findall(r"size: +(.*) pts", info)) == {points}
    assert len(pages_of("book.pdf")) % 2 == 0
    fonts = poppler("pdffonts", "book.pdf").splitlines()[2:]
    assert {tuple(font.split()[1:5]) for font in fonts} == {
        ("CID", "TrueType", "Identity-H", "yes")
    }
    widths, sizes = strokes_and_type("book.pdf")
    assert min(widths) == 0.75
    assert min(sizes) >= smallest
    for number, left, right, top, bottom in margins_of("book.pdf"):
        inside, outside = (left, right) if number % 2 else (right, left)
        assert inside >= 0.55
        assert min(outside, top, bottom) >= 0.3
        assert number < 3 or inside > outside


@needs_poppler
@pytest.mark.parametrize(
    ("paper", "per_page"),
    [
        ("A4", 4),
        *(
            pytest.param(*p, marks=pytest.mark.slow)
            for p in [("a4", 1), ("letter", 2), ("letter", 6)]
        ),
    ],
)
def test_every_puzzle_and_solution_is_printed(cli, made, paper, per_page):
    cli("export", made("corpus"), "book.pdf", *FEW, "--paper", paper, "--per-page", per_page)
    assert f"({paper.lower()})" in poppler("pdfinfo", "book.pdf").lower()
    pages = pages_of("book.pdf")[4:]
    easy, back = ([page for page in pages if word in page] for word in ("Easy", "Solutions"))
    assert len(easy) == -(-3 // per_page)
    for row in stored(made("corpus"), "FROM data WHERE level = 'easy' LIMIT 3"):
        pairs = zip(row["solution"], row["puzzle"], strict=True)
        assert row["puzzle"].replace(".", "") in packed(easy)
        assert "".join(digit for digit, clue in pairs if clue == ".") in packed(back)


@needs_poppler
@pytest.mark.slow
def test_chapters_open_on_the_right_and_rise_by_effort(cli, made, three_sizes):
    """The checked dataset has no column of ratings or of effort."""
    assert cli("export", three_sizes, "book.pdf", "--json").json["rows"] == 48
    pages = pages_of("book.pdf")
    starts = dict(re.findall(r"(?m)^(\d × \d[ A-Za-z]*?|Solutions) (\d+)\s", pages[2]))
    rated = stored(made("corpus"), "FROM data ORDER BY effort, id")
    levels = dict.fromkeys(row["level"] for row in sorted(rated, key=lambda row: row["rating"]))
    headings = [
        "4 × 4 Easy",
        "6 × 6 Easy",
        *(f"9 × 9 {level.title()}" for level in levels),
        "Solutions",
    ]
    assert list(starts) == headings
    for heading, start in starts.items():
        assert int(start) % 2 == 1
        assert pages[int(start) - 1].splitlines()[:2] == [start, heading]
    for level in levels:
        clues = [row["puzzle"].replace(".", "") for row in rated if row["level"] == level]
        places = [packed(pages).index(each) for each in clues]
        assert places == sorted(places)


@needs_poppler
def test_the_users_text_stays_text(cli, made):
    texts = {
        "--title": r"$\bad{ & <b>",
        "--author": "Zoe\N{COMBINING DIAERESIS} Ψ. Жук (x) \\",
        "--copyright": "\N{BOM}© 2027 $x_1$\r\n\r\nAll\trights reserved.\r\n",
        "--how-to-play": "Füllen Sie das Gitter aus.",
        "--about-author": "She counts. " * 450 + "Done.",
    }
    cli("export", made("corpus"), "book.pdf", *FEW, *(w for pair in texts.items() for w in pair))
    title, back, _, rules, *others = pages_of("book.pdf")
    assert r"$\bad{ & <b>" in title
    assert "Zoë Ψ. Жук (x) \\" in title
    assert back.splitlines() == ["© 2027 $x_1$", "All rights reserved."]
    assert "Füllen Sie das Gitter aus." in rules
    assert (packed(others).count("counts."), packed(others).count("Done.")) == (450, 1)
    assert re.search(r"Author: +Zoë", poppler("pdfinfo", "book.pdf"))


@needs_poppler
def test_a_name_is_set_in_a_typeface_that_has_all_its_letters(cli, made):
    name = "Nguyễn Ștefan Қазақ Ἀθῆναι"
    ended = cli("export", made("sixes"), "a.pdf", "--limit", 1, "--author", name, "--paper", "7x10")
    assert "8 pages of 7 × 10 inches" in ended.err
    assert name in pages_of("a.pdf")[0]
    assert "STIX" not in poppler("pdffonts", "a.pdf")


def test_a_line_does_not_break_at_a_no_break_space():
    text = PrintSettings(copyright=" by\t J.\N{NO-BREAK SPACE}Doe ").copyright
    assert list(wrapped(text, SERIF, 35)) == ["by", "J.\N{NO-BREAK SPACE}Doe"]


def test_a_solution_that_is_printed_twice_gets_a_warning(cli, made, run_job, tmp_path):
    (row,) = stored(made("sixes"), "FROM data LIMIT 1")
    easier = row["solution"][:6] + row["puzzle"][6:]
    Path("two.txt").write_text(f"{row['puzzle']}\n{easier}\n")
    run_job({"kind": "sudoku.check", "inputs": ["two.txt"]}, tmp_path / "two")
    assert "earlier one: 1, such as 1 and 2" in cli("export", tmp_path / "two", "a.pdf").err
    assert "earlier one" not in cli("export", made("sixes"), "b.pdf", "--limit", 2).err


def test_a_small_puzzle_that_is_printed_twice_points_to_an_exact_dedupe(cli, run_job, tmp_path):
    Path("two.txt").write_text("..3.1......4.2..\n" * 2)
    run_job({"kind": "sudoku.check", "inputs": ["two.txt"]}, tmp_path / "two")
    assert "1 and 2. `sudoku dedupe --exact`" in cli("export", tmp_path / "two", "a.pdf").err


@pytest.mark.parametrize(
    ("puzzles", "pages", "inches"),
    [(130, 146, 0.375), (140, 156, 0.5), (400, 438, 0.625), (600, 654, 0.75), (750, 818, 0.875)],
)
def test_the_inside_margin_grows_with_the_book(puzzles, pages, inches):
    grid = shifted_grid(CLASSIC)
    entries = [BookEntry(n + 1, DrawnPuzzle(grid, CLASSIC, grid)) for n in range(puzzles)]
    asked = PrintSettings(paper="letter", per_page=1)
    design, leaves = lay_out(asked, [Chapter("Easy", CLASSIC, "easy", entries)])
    assert (len(leaves), design.binding) == (pages, inches * 72)
    assert design.inside >= design.binding + 18


def test_even_steps_of_effort():
    crowded = np.concatenate([np.zeros(80), np.arange(1.0, 121)])
    assert crowded[at_even_steps(crowded, 5)].tolist() == [0, 28, 56, 83, 111]


@given(st.lists(st.floats(0, 1e6), min_size=1), st.integers(1, 50))
def test_no_puzzle_is_chosen_twice(efforts, wanted):
    wanted = min(wanted, len(efforts))
    places = at_even_steps(np.sort(efforts), wanted).tolist()
    assert places == sorted({*places} & {*range(len(efforts))})
    assert len(places) == wanted


@given(st.text("Wi \n", max_size=40))
def test_wrapping_loses_nothing_and_keeps_within_the_line(text):
    lines = list(wrapped(text, SERIF, 40))
    assert packed(lines) == packed(text)
    assert all(SERIF.width(line) <= 40 for line in lines)


@pytest.mark.parametrize(
    "paper",
    ["6x9", "6 X 9 inches", '6"×9"', "6” x 9”", "6in x 9in", "152.4x228.6mm", "15,24x22,86 cm"],
)
def test_a_trim_size_as_people_write_it(paper):
    assert trim_size(paper) == (432, 648)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.pdf", "--paper", "148x210"], "Add mm or cm"),
        (["a.pdf", "--paper", "big"], "such as 6x9"),
        (["a.pdf", "--title", "数独"], "cannot show '数' (U+6570) in --title"),
        (["a.pdf", "--about-author", "a\x1b[0m"], r"cannot show '\x1b'"),
        (["a.pdf", "--copyright", "notice.txt"], "not the name of a file"),
        (["a.pdf", "--paper", "4x4", "--title", "word " * 400], "do not fit on one page"),
        (["a.pdf", "--large-print", "--paper", "6x9", "--per-page", 4], "a lower --per-page"),
        (["a.pdf", "--side", "4in"], "--side is for the format svg"),
        (["a", "--format", "png", "--side", "1200"], "with a unit"),
        (["a", "--format", "png", "--side", "1200in"], "0.5 to 20 inches"),
        (["a", "--format", "svg", "--large-print"], "for the format pdf"),
        (["a", "--format", "svg", "--where", "false"], "No puzzle"),
    ],
)
def test_refusals_leave_nothing(cli, made, arguments, words):
    ended = cli("export", made("corpus"), *arguments, "--limit", 2)
    assert (ended.code, list(Path().iterdir())) == (2, [])
    assert words in " ".join(ended.err.split())


def test_digits_too_small_for_a_press_get_a_warning(cli, made):
    ended = cli("export", made("corpus"), "a.pdf", *FEW, "--paper", "4x6", "--per-page", 6)
    assert ended.code == 0
    assert "print on demand needs 7" in ended.err


def test_pictures_are_black_and_of_the_size_that_was_asked(cli, three_sizes):
    chosen = ["export", three_sizes, "pictures", "--where", "id IN (0, 5)", "--solutions"]
    cli(*chosen, "--format", "png", "--side", "333px")
    cli(*chosen, "--format", "svg", "--side", "2in")
    names = [
        f"{stem}{end}" for stem in ("0001-4x4-easy", "0002-6x6-easy") for end in ("", "-solution")
    ]
    files = {f"{name}.{form}" for name in names for form in ("png", "svg")}
    assert {file.name for file in Path("pictures").iterdir()} == files
    picture = Image.open("pictures/0002-6x6-easy-solution.png")
    assert (picture.size, round(picture.info["dpi"][0])) == ((333, 333), 300)
    pixels = np.asarray(picture.convert("RGB"))
    assert (pixels == pixels[..., :1]).all()
    assert pixels[[1, -2]].max() == pixels[:, [1, -2]].max() == 0  # the frame, and no caption
    drawing = Path("pictures/0002-6x6-easy.svg").read_text()
    assert 'width="144pt" height="144pt"' in drawing
    assert set(re.findall(r"(?:fill|stroke): (#\w+)", drawing)) == {"#000000", "#ffffff"}
    (row,) = stored(three_sizes, "FROM data WHERE id = 0")
    assert "".join(re.findall(r"<!-- (.*) -->", drawing)) == row["puzzle"].replace(".", "")


def test_pictures_replace_all_of_an_earlier_export_and_nothing_else(cli, made):
    command = ["export", made("sixes"), "pictures", "--format", "svg", "--limit"]
    cli(*command, 2)
    Path("pictures/logo.svg").write_text("mine")
    assert "--force" in cli(*command, 1).err
    assert cli(*command, 1, "--force").code == 0
    assert {file.name for file in Path("pictures").iterdir()} == {"0001-6x6-easy.svg", "logo.svg"}


@needs_poppler
@pytest.mark.slow
def test_a_workflow_prints_several_sizes_and_checks_the_text_first():
    export = {"kind": "export", "dataset": "@all"}
    steps = {
        "made": {"kind": "sudoku.generate", "count": 2, "seed": 1, "each": {"size": [4, 6]}},
        "all": {"kind": "sudoku.check", "inputs": "@made"},
        "pictures": export | {"file": "svg", "format": "svg", "side": "50mm"},
        "book": export | {"file": "a.pdf", "paper": "6x9", "large_print": True, "author": "数"},
    }
    with pytest.raises(gridwright.BadInput, match="cannot show"):
        gridwright.run({"steps": steps}, out="out")
    assert not Path("out").exists()
    steps["book"]["author"] = "Ann"
    gridwright.run({"steps": steps}, out="out")
    assert "Ann" in pages_of("out/book/a.pdf")[0]
    assert len(list(Path("out/pictures/svg").iterdir())) == 4


def test_other_sizes_have_chapters_by_singles(run_job, tmp_path):
    mix = [{"level": "medium", "count": 2}, {"clues": "12:30", "count": 8}, {"count": 60}]
    run_job({"kind": "sudoku.generate", "size": 6, "seed": 1, "mix": mix}, tmp_path)
    with sql.connect(reader := DatasetReader(tmp_path)) as connection:
        chapters = chapters_of(Selection(reader, connection, "data", ExportSettings(file="b.pdf")))
    easy, medium, harder = chapters
    assert [chapter.heading for chapter in chapters] == ["Easy", "Medium", "Harder"]
    for chapter, level in (easy, "easy"), (medium, "medium"), (harder, None):
        assert {level_by_singles(e.puzzle.clues, 2, 3) for e in chapter.entries} == {level}
    first, *_, last = (np.count_nonzero(entry.puzzle.clues) for entry in easy.entries)
    assert first > 20 > last


@pytest.mark.parametrize(("form", "holder"), [("pdf", "book"), ("svg", "folder of pictures")])
def test_the_limit_names_what_was_asked_for(cli, made, monkeypatch, form, holder):
    monkeypatch.setattr(f"{chapters_of.__module__}.MOST_PUZZLES", 4)
    assert f"A {holder} holds 4 puzzles" in cli("export", made("sixes"), "x", "--format", form).err


def test_a_long_drawing_tells_how_far_it_has_got(cli, made, monkeypatch):
    monkeypatch.setattr(f"{chapters_of.__module__}._TOLD_EVERY", 3)
    told = cli("export", made("sixes"), "x", "--format", "svg").err.splitlines()
    assert told == ["Drawing puzzle 1 of 5.", "Drawing puzzle 4 of 5."]
    assert "Drawing page 4 of " in cli("export", made("sixes"), "x.pdf").err
