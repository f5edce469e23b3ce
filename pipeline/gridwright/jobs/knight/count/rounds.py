"""A count as rounds of parts, which exchange the states of the frontier.

A part takes its range of the buckets from the round before, advances those states, and sends the
result on to the buckets of the next. A round is one step while the states are many, and as many
steps as make a part's worth of work while they are few. The last two rows are left to a final
stage, whose parts need not meet again.
"""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from gridwright.dataset.columns import Table
from gridwright.jobs import rates
from gridwright.jobs.base import Part, Portion, Stage, Stages, Summary
from gridwright.jobs.exchange import Exchange
from gridwright_solvers.knight.counting import buckets
from gridwright_solvers.knight.counting.buckets import BUCKETS, Bucketed, BucketRange
from gridwright_solvers.knight.counting.count import beginning, effort_by_step
from gridwright_solvers.knight.counting.states import advance, total_ways
from gridwright_solvers.knight.counting.sweep import Tours, sweep

_WORD = np.dtype("<i8")


class Rounds(NamedTuple):
    tours: Tours
    part_states: int
    directions: int  # how many times each undirected tour is counted

    def ends_at(self, held: int, work: int) -> bool:
        """Whether a round of one part has gone far enough. A step may grow states eightfold."""
        return 8 * held > self.part_states or work > self.part_states


class Round(NamedTuple):
    """The stored states after so many steps, and how they are dealt out for the next."""

    step: int
    stage: str = ""
    words: tuple[int, ...] = ()
    """For each file of the exchange, the words in a state. They grow with the numbers of ways."""
    ranges: tuple[BucketRange, ...] = (BucketRange(0, BUCKETS),)

    @property
    def states(self) -> Exchange:
        return Exchange(self.stage, BUCKETS, len(self.words))


def seconds_by_step(tours: Tours) -> list[float]:
    rate = rates.nearest(rates.STATES, min(tours.board.sides))
    return [
        step.states * (1 / rate + step.state_bytes / rates.STATE_BYTES) + 1 / rates.STEPS
        for step in effort_by_step(tours)
    ]


def round_stages(job: Rounds, table: Table | None) -> Stages:
    """The count, and how many states it took. The partial counts go into `table`, if given."""
    current, work = Round(0), 0
    seconds = list(accumulate(seconds_by_step(job.tours), initial=0.0))
    before = [so_far / seconds[-1] for so_far in seconds]  # the job's fraction before each step
    while current.step < _final_step(job.tours):
        name = f"step-{current.step + 1}-of-{len(sweep(job.tours))}"
        advance = partial(_advance, job, current, name)
        drops = (current.stage,) if current.step else ()
        portion = Portion(before[current.step], before[_likely_end(job, current)])
        done = yield Stage(name, len(current.ranges), advance, drops=drops, portion=portion)
        current, work = Round(done["step"][0], name, tuple(done["words"])), work + done["work"]
        if done["states"] > job.part_states:
            deal, portion = partial(_deal, job, current), Portion(*[before[current.step]] * 2)
            dealt = yield Stage(f"share-{current.step}", 1, deal, portion=portion)
            current = current._replace(ranges=tuple(BucketRange(*each) for each in dealt["ranges"]))
    finish, portion = partial(_finish, job, current), Portion(before[current.step], 1)
    done = yield Stage("finish", len(current.ranges), finish, table, portion=portion)
    return {"count": done["count"], "states": work}


def _final_step(tours: Tours) -> int:
    return len(sweep(tours)) - 2 * -(-min(tours.board.sides) // 2)


def _likely_end(job: Rounds, current: Round) -> int:
    """The step at which a round will end, if the states are as many as expected."""
    expected, step, work = effort_by_step(job.tours), current.step, 0
    while len(current.ranges) == 1 and step + 1 < _final_step(job.tours):
        if job.ends_at(expected[step - 1].states if step else 1, work):
            break
        step, work = step + 1, work + expected[step].states
    return step + 1


def _advance(job: Rounds, current: Round, stage: str, part: Part) -> Summary:
    steps, step, work = sweep(job.tours), current.step, 0
    sources = _receive(job, current, part)
    while len(current.ranges) == 1 and step + 1 < _final_step(job.tours):
        if job.ends_at(sum(len(source.states) for source in sources), work):
            break
        part.checkpoint()
        sources = [buckets.advance_all(sources, steps[step])]
        step, work = step + 1, work + len(sources[0].states)

    words, states, exchange = [], 0, Round(step + 1, stage).states
    for page, run in enumerate(buckets.advance_in_runs(sources, steps[step], job.part_states)):
        part.checkpoint()
        content = run.states.astype(_WORD, copy=False).view(np.uint8)
        exchange.send(part, content.ravel().data, run.begins * content.shape[1], page)
        words.append(run.states.shape[1])
        states += len(run.states)
    return {"step": [step + 1], "words": words, "states": states, "work": work + states}


def _deal(job: Rounds, current: Round, part: Part) -> Summary:
    states = np.zeros(BUCKETS, np.int64)
    for words, sizes in zip(current.words, current.states.sizes(part), strict=True):
        states += sizes // (words * _WORD.itemsize)
    return {"ranges": [list(each) for each in buckets.bucket_ranges(states, job.part_states)]}


def _finish(job: Rounds, current: Round, part: Part) -> Summary:
    sizes, counts = [], []
    for states in buckets.batches(_receive(job, current, part)):
        part.checkpoint()
        sizes.append(len(states))
        for step in sweep(job.tours)[current.step :]:
            states = advance(states, step)
        counts.append(job.directions * total_ways(states))
    if part.writer:
        part.write({"states": sizes, "count": list(map(str, counts))})
    return {"count": sum(counts)}


def _receive(job: Rounds, current: Round, part: Part) -> list[Bucketed]:
    if current.step == 0:
        return [beginning()]
    nothing = Bucketed(np.zeros(2, np.int64), beginning().states[:0])
    return list(_own_states(job, current, part)) or [nothing]


def _own_states(job: Rounds, current: Round, part: Part) -> Iterator[Bucketed]:
    own = current.ranges[part.number]
    received = current.states.receive(part, range(own.first, own.stop))
    for words, (content, bounds) in zip(current.words, received, strict=True):
        states = np.frombuffer(content, _WORD).reshape(-1, words)
        if content and own.pieces > 1:
            yield buckets.piece_of(states, own, sweep(job.tours)[current.step - 1])
        elif content:
            yield Bucketed(bounds // (words * _WORD.itemsize), states)
