"""What the benchmarks share: timing, alternating, measuring whole commands, and printing.

@benchmark("tour")
def tour_into_parquet(bench: Bench) -> None:
    '''A line for the listing.'''
    job = bench.command("knight", "tour", "20000x20000", "--out", bench.folder / "tour")
    bench.report("squares into Parquet", job.json["rows"] / job.cpu_seconds, "a CPU second")
"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import psutil

SAMPLE_SECONDS = 0.25
REFERENCE = os.environ.get("GRIDWRIGHT_REFERENCE_DATA", "")
"""The folder of published puzzles, if there is one."""


class Measured(NamedTuple):
    """A whole command: start-up, workers and writing included."""

    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of its largest process."""
    own_peak_mb: float
    """Of the command's own process, which holds the driver and an embedded scheduler."""
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


@dataclass(frozen=True)
class Bench:
    folder: Path
    """Empty, and deleted afterwards."""
    full: bool = False
    """Whether to run the full sizes, which take minutes."""
    peers: Mapping[str, list[str]] = field(default_factory=dict)
    """The commands of other programs to measure beside ours, by name."""
    rounds: int = 5

    def report(self, what: str, figure: float, unit: str = "") -> None:
        digits = f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.3g}"
        print(f"  {what:<62} {digits:>14} {unit}", flush=True)

    def alternate(self, contenders: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        """The median of what each contender measures. They take turns, and so share the noise."""
        figures: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(self.rounds):
            for name, measure in contenders.items():
                figures[name].append(measure())
        return {name: median(found) for name, found in figures.items()}

    def command(self, *arguments: object) -> Measured:
        """Run `gridwright ARGUMENTS --json`."""
        return measure([sys.executable, "-m", "gridwright", *map(str, arguments), "--json"])


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(command: list[str]) -> Measured:
    peaks: dict[int, int] = {}
    started, cpu_before = time.perf_counter(), _children_cpu()
    with TemporaryFile("w+") as output, TemporaryFile("w+") as messages:
        process = psutil.Popen(command, stdout=output, stderr=messages)
        sampled = 0.0
        while process.poll() is None:
            if time.monotonic() - sampled > SAMPLE_SECONDS:
                sampled = time.monotonic()
                _sample(process, peaks)
            time.sleep(0.005)
        seconds = time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(command)} exited {process.returncode}:\n{messages.read()}")
        peak, own = max(peaks.values(), default=0) / 1e6, peaks.get(process.pid, 0) / 1e6
        return Measured(seconds, _children_cpu() - cpu_before, peak, own, output.read())


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _sample(root: psutil.Process, peaks: dict[int, int]) -> None:
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            peaks[process.pid] = max(peaks.get(process.pid, 0), peak_bytes(process))


def peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the high-water mark, which no sampling can miss."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    return int(process.memory_info().rss)


Benchmark = Callable[[Bench], None]
BENCHMARKS: dict[str, Benchmark] = {}


def benchmark(name: str) -> Callable[[Benchmark], Benchmark]:
    def register(function: Benchmark) -> Benchmark:
        BENCHMARKS[name] = function
        return function

    return register
