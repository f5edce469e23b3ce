"""A sweep as rounds of parts, with the states in the dataset's scratch space between them.

A part takes its share of the buckets from every file of the round before, advances them, and
publishes the result sorted for the next round. A file is little-endian int64s:

    the number of columns | the row at which each bucket begins, and the last ends | the states

A round is one step while the states are many, and as many steps as make a part's worth of work
while they are few. The last two rows are left to a final stage, whose parts need not meet again.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright.dataset.columns import Table
from gridwright.jobs.base import Part, Stage, Stages, Summary
from gridwright.storage import Store
from gridwright_solvers.errors import JobFailed
from gridwright_solvers.knight.counting import buckets
from gridwright_solvers.knight.counting.buckets import BUCKETS, Bucketed, Share
from gridwright_solvers.knight.counting.count import beginning
from gridwright_solvers.knight.counting.states import advance, total_ways
from gridwright_solvers.knight.counting.sweep import Tours, sweep

_WORD = np.dtype("<i8")
_HEADER = BUCKETS + 2
_EVERYTHING = Share(0, BUCKETS)


class Sweep(NamedTuple):
    tours: Tours
    part_states: int
    directions: int  # how many times each undirected tour is counted


class Round(NamedTuple):
    """The stored states after so many steps, and how they are shared out for the next."""

    step: int
    folder: str
    files: tuple[str, ...]
    shares: tuple[Share, ...] = (_EVERYTHING,)


def count_stages(job: Sweep, scratch: Store, table: Table | None) -> Stages:
    """The count, and how many states it took. The partial counts go into `table`, if given."""
    current, work = Round(0, "", ()), 0
    while current.step < _final_step(job.tours):
        folder = f"states-{current.step}"
        name = f"step-{current.step + 1}-of-{len(sweep(job.tours))}"
        done = yield Stage(name, len(current.shares), partial(_advance, job, current, folder))
        if current.step:  # not left to `drops`, which a verification's recount would not honour
            scratch.delete(current.folder)
        current, work = Round(done["step"][0], folder, tuple(done["files"])), work + done["work"]
        if done["states"] > job.part_states:
            dealt = yield Stage(f"share-{current.step}", 1, partial(_share_out, job, current))
            current = current._replace(shares=tuple(Share(*share) for share in dealt["shares"]))
    done = yield Stage("finish", len(current.shares), partial(_finish, job, current), table)
    return {"count": done["count"], "states": work}


def _final_step(tours: Tours) -> int:
    return len(sweep(tours)) - 2 * -(-min(tours.board.sides) // 2)


def _advance(job: Sweep, current: Round, folder: str, part: Part) -> Summary:
    steps, step, work = sweep(job.tours), current.step, 0
    sources = _load(job, current, part)
    while len(current.shares) == 1 and step + 1 < _final_step(job.tours):
        held = sum(len(source.states) for source in sources)
        if 8 * held > job.part_states or work > job.part_states:  # a step may grow them eightfold
            break
        part.checkpoint()
        sources = [buckets.advance_all(sources, steps[step])]
        step, work = step + 1, work + len(sources[0].states)

    files: list[str] = []
    states = 0
    for run in buckets.advance_in_runs(sources, steps[step], job.part_states):
        part.checkpoint()
        files.append(f"{part.number}.{len(files)}")
        _save(part.dataset.scratch, f"{folder}/{files[-1]}", run)
        states += len(run.states)
    return {"step": [step + 1], "files": files, "states": states, "work": work + states}


def _share_out(job: Sweep, current: Round, part: Part) -> Summary:
    sizes = np.zeros(BUCKETS, np.int64)
    for file in current.files:
        sizes += np.diff(_read(part.dataset.scratch, f"{current.folder}/{file}", 1, _HEADER))
    return {"shares": [list(share) for share in buckets.shares(sizes, job.part_states)]}


def _finish(job: Sweep, current: Round, part: Part) -> Summary:
    sizes, counts = [], []
    for states in buckets.batches(_load(job, current, part)):
        part.checkpoint()
        sizes.append(len(states))
        for step in sweep(job.tours)[current.step :]:
            states = advance(states, step)
        counts.append(job.directions * total_ways(states))
    if part.writer:
        part.write({"states": sizes, "count": list(map(str, counts))})
    return {"count": sum(counts)}


def _save(scratch: Store, name: str, run: Bucketed) -> None:
    words = np.concatenate([[run.states.shape[1]], run.begins, run.states.ravel()], dtype=_WORD)
    scratch.publish(name, words.view(np.uint8).data)


def _load(job: Sweep, current: Round, part: Part) -> list[Bucketed]:
    if current.step == 0:
        return [beginning()]
    nothing = Bucketed(np.zeros(2, np.int64), beginning().states[:0])
    return list(_slices(job, current, part)) or [nothing]


def _slices(job: Sweep, current: Round, part: Part) -> Iterator[Bucketed]:
    share, scratch = current.shares[part.number], part.dataset.scratch
    for file in current.files:
        name = f"{current.folder}/{file}"
        header = _read(scratch, name, 0, share.stop + 2)
        columns, begins = header[0], header[share.first + 1 :]
        if begins[0] == begins[-1]:
            continue
        start, stop = (_HEADER + begins[[0, -1]] * columns).tolist()
        states = _read(scratch, name, start, stop).reshape(-1, columns)
        if share.pieces > 1:
            yield buckets.piece_of(states, share, sweep(job.tours)[current.step - 1])
        else:
            yield Bucketed(begins - begins[0], states)


def _read(scratch: Store, name: str, start: int, stop: int) -> NDArray[np.int64]:
    content = scratch.read(name, 8 * start, 8 * stop)
    if len(content) != 8 * (stop - start):
        raise JobFailed(f"{scratch.location(name)} is cut short. Delete stages/ to count afresh.")
    return np.frombuffer(content, _WORD)
