"""How fast corpora of tours are drawn, written and verified."""

from functools import partial

from benchmarks.harness import Bench, benchmark, cpu_seconds
from gridwright import knight

DRAWN = [
    (50_000, "8x8", {}),
    (50_000, "8x8", {"closed": True}),
    (50_000, "8x8", {"start": "a1"}),
    (100_000, "5x5", {}),
    (2_000, "16x16", {}),
    (500, "10x10", {"leaper": (1, 4)}),
    (2, "512x512", {}),
]


@benchmark("tour-corpus")
def tour_corpus(bench: Bench) -> None:
    """Random tours on one core, and `knight generate` as a whole command."""
    contenders, counts = {}, {}
    for count, board, settings in DRAWN:
        what = ", ".join([board, *settings])
        knight.generate(1, board, 7, **settings)  # loads the kernels
        draw = partial(knight.generate, count, board, 7, **settings)
        contenders[what], counts[what] = partial(cpu_seconds, draw), count
    for what, seconds in bench.alternate(contenders).items():
        bench.report(f"tours of {what}", counts[what] / seconds, "a CPU second")
    for board, count in ("8x8", 10**7), ("512x512", 1000):
        count, out = count if bench.full else count // 50, bench.folder / board
        job = bench.command(
            "knight", "generate", count, "--board", board, "--seed", 7, "--out", out
        )
        size = sum(part.stat().st_size for part in (out / "data").iterdir()) / 1e6
        bench.report(f"generate {count:,} of {board}", job.seconds, f"s, {job.peak_mb:.0f} MB")
        bench.report("on disk", size, "MB")
        check = bench.command("verify", out)
        bench.report("verify", check.seconds, f"s, {check.peak_mb:.0f} MB")
