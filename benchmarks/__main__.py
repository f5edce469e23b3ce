"""Run the benchmarks and print their figures, with the hardware that they were measured on."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import shlex
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import benchmarks
from benchmarks.harness import BENCHMARKS, Bench
from gridwright_solvers.accelerate.processor import lane_width


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = (
            Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t: ")
        )
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{name}, {os.cpu_count()} cores, {memory:.0f} GiB, {lane_width()} lanes, "
        f"Python {platform.python_version()}"
    )


def peer(text: str) -> tuple[str, list[str]]:
    """A peer's name and command. Without a name, it is called after its program."""
    name, command = re.fullmatch(r"(?:([\w-]+)=)?(.*)", text).groups()
    if not (words := shlex.split(command)):
        raise argparse.ArgumentTypeError(f"{text!r} names no program")
    return (name or Path(words[0]).stem).lower(), words


def main() -> None:
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"benchmarks.{module.name}")
    listing = [f"  {name:<16}{(f.__doc__ or '').splitlines()[0]}" for name, f in BENCHMARKS.items()]
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description=__doc__,
        epilog="benchmarks:\n" + "\n".join(listing),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="which to run; default: all")
    parser.add_argument("--full", action="store_true", help="the full sizes, which take minutes")
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        type=peer,
        metavar="[NAME=]COMMAND",
        help="a program to measure beside ours, as benchmarks/peers.py describes; may be repeated",
    )
    parser.add_argument("--rounds", type=int, default=5, help="turns behind each median")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark {shlex.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    if len(dict(given.peer)) < len(given.peer):
        parser.error("two peers have the same name; give each its own, as in --peer old=COMMAND")
    print(hardware())
    for name in given.names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        with TemporaryDirectory(prefix="gridwright-benchmark-") as folder:
            BENCHMARKS[name](Bench(Path(folder), given.full, dict(given.peer), given.rounds))


if __name__ == "__main__":
    main()
