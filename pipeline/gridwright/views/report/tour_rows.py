"""What a report shows of a corpus of tours."""

from collections import Counter
from statistics import fmean

from gridwright.jobs.contents import TourRows
from gridwright.views.draw.corpus_tours import first_tours, tour_sheet
from gridwright.views.reader import DatasetReader
from gridwright.views.report.figures import Bar, Chart, Figure, Picture, Section
from gridwright_solvers.knight.measures import measure

_SHOWN, _MOST_MEASURED, _MOST_BARS = 8, 1000, 40


def sections(reader: DatasetReader, contents: TourRows) -> list[Section]:
    tours = first_tours(reader, _MOST_MEASURED)
    sheet = tour_sheet(dict(list(tours.items())[:_SHOWN]))
    found = [measure(contents.board, tour.squares(), contents.closed) for tour in tours.values()]
    which = f"Of the first {len(tours):,} tours" if len(tours) > 1 else "Of the first tour"
    which += ", with their closing moves" * contents.closed
    figures: list[Figure] = [
        Picture.of("The first few", sheet, "A dot marks the start, and a ring the end.", True),
        _spread("Turns", [each.turns for each in found], which),
        _spread("Crossings", [each.crossings or 0 for each in found], which),
    ]
    return [Section("The tours", figures)]


def _spread(title: str, values: list[int], which: str) -> Chart:
    least, most = min(values), max(values)
    width = (most - least) // _MOST_BARS + 1
    counts = Counter(value - (value - least) % width for value in values)
    bars = [Bar(f"{low:,}", counts[low]) for low in range(least, most + 1, width)]
    note = f"{which}: from {least:,} to {most:,}; {fmean(values):,.1f} on average."
    return Chart(
        title, "columns", bars, note, labelled_every=len(bars) // (6 if most < 10**4 else 3) + 1
    )
