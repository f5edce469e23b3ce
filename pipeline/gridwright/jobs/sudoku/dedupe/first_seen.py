"""Find the first of each set of equivalent puzzles, with no process holding more than a share.

    forms        each part sends its canonical forms to the buckets that their hashes choose,
                 and saves them for the stages that write its rows
    keep-first   each bucket tells the parts which of their rows were seen before, and where

A form leaves a part once, however often the part holds it, so no input can flood a bucket.
The rows of `--against` have places before all of the input's, and so win every comparison.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.formats.puzzles.rows import only, to_texts
from gridwright.jobs.base import Part, Stage, Summary, count_parts
from gridwright.jobs.exchange import Exchange
from gridwright.jobs.sudoku.columns import CANONICAL, numbers_of, spread
from gridwright.jobs.sudoku.dedupe.settings import DedupeSettings
from gridwright.jobs.sudoku.derived.job import AUTOMORPHISMS, is_usable, puzzles_of
from gridwright.jobs.sudoku.forms import form_exchange, receive_forms, send_forms
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright_solvers.sudoku.equivalence.canonical import canonical
from gridwright_solvers.sudoku.equivalence.packed_forms import (
    PACKED_FORM,
    PLACED_FORM,
    PlacedForms,
    first_places,
    packed,
    unpacked,
)
from gridwright_solvers.sudoku.shapes import Shape

AGAINST = -(2**62)
"""The place of row 0 of `--against`. The place of an input row is its id."""
NOWHERE = -1
"""Where an unusable row was first seen."""

_REPEAT = np.dtype([("place", "<i8"), ("first", "<i8")])
_FOUND = np.dtype([("canonical", PACKED_FORM), ("automorphisms", "<i8")])


class FormSource(NamedTuple):
    """A set of parsed rows, and the way by which their forms reach the buckets."""

    name: str  # of its stage
    parsed: Parsed
    origin: int  # the place of its row 0
    part_rows: int
    forms: Exchange
    shape: Shape
    exact: bool  # a puzzle is its own form

    @classmethod
    def of(
        cls, parsed: Parsed, origin: int, part_rows: int, all_forms: int, job: DedupeSettings
    ) -> "FormSource":
        name = "forms-against" if origin == AGAINST else "forms"
        senders = count_parts(parsed.count, part_rows)
        forms = form_exchange(f"{name}/buckets", senders, all_forms)
        return cls(name, parsed, origin, part_rows, forms, job.shape, job.exact)

    @property
    def parts(self) -> int:
        return count_parts(self.parsed.count, self.part_rows)

    def stage(self) -> Stage:
        return Stage.of_rows(self.name, None, self.parsed.count, self.part_rows, self._send)

    def span(self, part: Part) -> range:
        return range(self.parsed.count)[part.number * self.part_rows :][: self.part_rows]

    def found(self, part: Part) -> NDArray[np.void]:
        """The canonical form and the automorphisms of each row of a part, as its stage saved them.

        Earlier versions saved none, so those of a job that they began are found again.
        """
        scratch, name = part.dataset.scratch, f"{self.name}/canonical/{part.number}"
        if scratch.store.exists(name):
            return np.frombuffer(scratch.load(name), _FOUND)
        return self._find(part)[1]

    def _find(self, part: Part) -> tuple[PlacedForms, NDArray[np.void]]:
        """The forms by which a part's usable rows are compared, and what is `found` of each row."""
        span = self.span(part)
        batches, found = [np.empty(0, PLACED_FORM)], np.zeros(len(span), _FOUND)
        for rows in self.parsed.read(part.dataset, span):
            part.checkpoint()
            rows = only(rows, is_usable(rows, self.shape.size))
            ids, puzzles = numbers_of(rows, "id"), puzzles_of(rows, self.shape.size)
            batch = np.empty(len(rows), PLACED_FORM)
            if self.origin != AGAINST or not self.exact:
                forms, automorphisms = canonical(puzzles, self.shape)
                found["canonical"][ids - span.start] = batch["form"] = packed(forms)
                found["automorphisms"][ids - span.start] = automorphisms
            if self.exact:
                batch["form"] = packed(puzzles)
            batch["place"] = self.origin + ids
            batches.append(batch)
        return np.concatenate(batches), found

    def _send(self, part: Part) -> Summary:
        scratch, (seen, found) = part.dataset.scratch, self._find(part)
        first = first_places(seen)
        send_forms(self.forms, part, seen.compress(first == seen["place"]))
        if self.origin != AGAINST:
            within_part = np.full(len(part.span), NOWHERE, "<i8")
            within_part[seen["place"] - part.span.start] = first
            scratch.save(f"{self.name}/firsts/{part.number}", within_part.tobytes())
            scratch.save(f"{self.name}/canonical/{part.number}", found.view(np.uint8).data)
        return {"unusable": len(part.span) - len(seen)}


class FirstSeen(NamedTuple):
    """The stage in which the forms of all sources meet, and what it finds for each row."""

    inputs: FormSource
    against: FormSource | None

    @property
    def sources(self) -> list[FormSource]:
        return [self.against, self.inputs] if self.against else [self.inputs]

    @property
    def _repeats(self) -> Exchange:
        return Exchange("keep-first", self.inputs.parts, self.inputs.forms.buckets)

    def stage(self) -> Stage:
        drops = tuple(source.forms.folder for source in self.sources)
        return Stage("keep-first", self.inputs.forms.buckets, self._keep_first, drops=drops)

    def _places(self, part: Part) -> NDArray[np.int64]:
        """For each row of a part, the place of the first that is equivalent: its own, if kept."""
        span, repeats = self.inputs.span(part), self._repeats.receive_records(part, _REPEAT)
        earliest = np.arange(span.start, span.stop)
        earliest[repeats["place"] - span.start] = repeats["first"]
        firsts = part.dataset.scratch.load(f"{self.inputs.name}/firsts/{part.number}")
        first = np.frombuffer(firsts, "<i8").copy()
        first[first != NOWHERE] = earliest[first[first != NOWHERE] - span.start]
        return first

    def judged_rows(self, part: Part, kept: bool) -> Iterator[tuple[pa.Table, NDArray[np.int64]]]:
        """A part's kept rows, or else its dropped ones, a batch at a time, with their `_places`.

        They are parsed rows, with the canonical form and the automorphisms of the usable ones.
        """
        inputs, span, first = self.inputs, self.inputs.span(part), self._places(part)
        wanted = (first == np.arange(span.start, span.stop)) == kept
        if not wanted.any():
            return
        found = inputs.found(part)
        for rows in inputs.parsed.read(part.dataset, span):
            rows = only(rows, wanted[numbers_of(rows, "id") - span.start])
            at = numbers_of(rows, "id") - span.start
            usable = first[at] != NOWHERE
            forms = unpacked(found["canonical"][at[usable]], inputs.shape.cells)
            rows = rows.append_column(CANONICAL.name, spread(to_texts(forms), usable))
            yield rows.append_column(AUTOMORPHISMS.name, [found["automorphisms"][at]]), first[at]

    def _keep_first(self, part: Part) -> None:
        seen = np.concatenate([receive_forms(source.forms, part) for source in self.sources])
        repeats = np.empty(len(seen), _REPEAT)
        repeats["place"], repeats["first"] = seen["place"], first_places(seen)
        repeats = repeats[(repeats["place"] >= 0) & (repeats["first"] != repeats["place"])]
        self._repeats.send_records(part, repeats, repeats["place"] // self.inputs.part_rows)
