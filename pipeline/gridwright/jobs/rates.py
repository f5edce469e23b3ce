"""How much work one core does in a second: the table on which every estimate of time rests.

The core is one of an AMD EPYC with AVX2 but no AVX-512. The rates are those of whole parts, with
their reading and writing. `scripts/benchmark estimates` shows how true each is.

No result depends on this table. Parts are cut, and jobs are let onto the terminal, by fixed weights
and limits that lie with each job, so a rate may be changed whenever the code gets faster.
"""

from collections.abc import Mapping

# Any job
PARTS = 100  # handed out, stored and counted

# knight tour
TOUR_VALUES = 100_000_000  # a row has one in each column
SEEDED_TOUR_VALUES = 50_000_000
SEEDED_LINE_VALUES = 22_000_000  # of a closed tour, out and back along a line of sub-boards
JOINED_SQUARES = 550_000
TOUR_SEARCH_NODES = 5_500_000

# knight generate
SAMPLING_WORK = {"census": 1.4e7, "backbite": 1.7e10, "join": 1.9e6}  # see `work_per_tour`
STORED_SQUARES = 40_000_000

# knight compare
TRIALS = 3_300  # set up
TRIAL_NODES = {
    "warnsdorff": 5_500_000,
    "backtrack": 8_000_000,
    "pruned": 3_500_000,
    "distance": 3_300_000,
    "regions": 2_800_000,
}

# knight count
STEPS = 14_000  # of the sweep, planned and begun
STATES = {5: 5_000_000, 6: 2_300_000, 7: 2_000_000, 8: 1_400_000}  # advanced a step, by the width
STATE_BYTES = 800_000_000  # on top of that: added up and copied
LISTED_SQUARES = 12_000_000

# sudoku generate
GENERATED = {4: 20_000, 6: 3_800, 9: 68_000, 16: 40, 25: 0.3}  # by size
ORDER_EFFORT = 90_000  # see `orders.fill`

# sudoku check
CHECKED = {4: 150_000, 6: 50_000, 9: 290_000, 16: 250, 25: 0.3}  # by size
CHECKED_FOR_SPARE_CLUES = {4: 50_000, 6: 9_000, 9: 70_000, 16: 40, 25: 0.3}
COUNTED_SOLUTIONS = 10_000_000
GRADED_ANSWERS = 40_000
ANSWER_BYTES = 1_100_000  # on top of that: words that are searched for a grid

# The further columns of sudoku generate and check
RATED_BY_LEVEL = {
    "easy": 250_000,
    "medium": 75_000,
    "hard": 25_000,
    "expert": 5_000,
    "extreme": 650,
}
RATED_BY_CEILING = {2.5: 75_000, 6.1: 28_000, 7.5: 10_000}  # random puzzles
RATED_BY_RATING = {2.5: 75_000, 6.1: 28_000, 7.9: 5_000, 8.9: 500, 9.2: 95, 10.8: 4, 11.6: 0.8}
EXPLAINED = 290  # put into words
CANONICAL_FORMS = {4: 200_000, 6: 20_000, 9: 260_000}  # by size

# sudoku hunt, by the lowest rating that is wanted
HUNTED = {2.5: 540, 6.1: 370, 8.9: 39, 9.5: 11, 10.5: 1, 11.0: 0.01, 11.9: 0.0001}

# sudoku dedupe and augment, on top of a canonical form for each puzzle
DEDUPED = 380_000
DISGUISED = 500_000
DISGUISED_WITH_STEPS = 300

# sudoku search
PREPARED_GRIDS = {4: 300, 6: 100, 9: 30}  # by size: their unavoidable sets and branches listed
CLUE_SEARCH_NODES = 1_500_000

# sudoku count, of 9×9 grids
BAND_CLASSES = 100
CONJUGACY_CLASSES = 20


def nearest(by_size: Mapping[int, float], size: int) -> float:
    """The rate of a size or a width that may have none of its own."""
    return by_size[min(by_size, key=lambda known: abs(known - size))]
