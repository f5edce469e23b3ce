"""How much work one core does in a second: the table on which every estimate of time rests.

The core is one of an AMD EPYC with AVX2, and the rates are those of whole parts, with their reading
and writing. `scripts/benchmark estimates` shows how true each is.

No result depends on this table. Parts are cut, and jobs are let onto the terminal, by fixed weights
and limits that lie with each job, so a rate may be changed whenever the code gets faster.
"""

# Any job
PARTS = 100  # handed out, stored and counted

# knight tour
TOUR_VALUES = 100_000_000  # a row has one in each column
SEEDED_TOUR_VALUES = 40_000_000
JOINED_SQUARES = 670_000
TOUR_SEARCH_NODES = 3_000_000

# knight generate
SAMPLING_WORK = {"census": 6.7e6, "backbite": 1e10, "join": 670_000}  # see `work_per_tour`
STORED_SQUARES = 25_000_000

# knight compare
TRIALS = 5_000  # set up
TRIAL_NODES = {
    "warnsdorff": 10_000_000,
    "backtrack": 10_000_000,
    "pruned": 3_300_000,
    "distance": 3_300_000,
    "regions": 3_300_000,
}

# knight count
STEPS = 1_000  # of the sweep, planned and begun
STATES = 3_300_000  # of the frontier, advanced by a step
STATE_BYTES = 125_000_000  # on top of that: added up, stored and loaded
LISTED_SQUARES = 8_000_000

# sudoku generate, by size
GENERATED = {4: 20_000, 6: 3_300, 9: 59_000, 16: 17, 25: 0.067}
ORDER_EFFORT = 59_000  # see `orders.fill`

# sudoku check, by size
CHECKED = {4: 20_000, 6: 5_000, 9: 150_000, 16: 30, 25: 0.3}
CHECKED_FOR_SPARE_CLUES = {4: 20_000, 6: 5_000, 9: 50_000, 16: 30, 25: 0.3}
COUNTED_SOLUTIONS = 10_000_000
GRADED_ANSWERS = 1_500

# Rating, in sudoku generate and check
RATED_BY_LEVEL = {
    "easy": 100_000,
    "medium": 50_000,
    "hard": 17_000,
    "expert": 1_700,
    "extreme": 250,
}
RATED_BY_CEILING = {2.5: 33_000, 6.1: 10_000, 7.5: 2_000}  # random puzzles
RATED_BY_RATING = {2.5: 33_000, 6.1: 10_000, 7.9: 1_000, 8.9: 100, 9.2: 25, 10.8: 3.3, 11.6: 1}
EXPLAINED = 400  # put into words

# sudoku hunt, by the lowest rating that is wanted
HUNTED = {2.5: 500, 6.1: 100, 8.9: 12.5, 9.5: 4, 10.5: 0.7, 11.0: 0.0067, 11.9: 0.0001}

# sudoku dedupe and augment
DEDUPED = 100_000
DISGUISED = 200_000
DISGUISED_WITH_STEPS = 1_000

# sudoku search and count
CLUE_SEARCH_NODES = 4_000_000
GRID_CLASSES = 25  # of 9×9 grids
