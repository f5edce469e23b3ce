"""Verification, as stages like any job's: verify each part, then what lies between parts."""

import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import BATCH_ROWS, Dataset
from gridwright.dataset.manifest import Manifest, TableRecord
from gridwright.dataset.parts import is_sealed, part_name, read_label
from gridwright.jobs.base import FAULTS_A_PART, Fault, Job, Part, Stage, Summary, VerifyStages
from gridwright.jobs.registry import verifier
from gridwright.jobs.totals import Totals

_UNREADABLE = (OSError, pa.ArrowException, UnicodeError)


def verify_stages(job: Job, manifest: Manifest, dataset: Dataset) -> VerifyStages:
    faults, totals, module = [], Totals(), verifier(job.kind)
    if not manifest.complete:
        done, parts = len(dataset.parts()), manifest.tables[DATA].parts
        faults.append(Fault(f"The job is unfinished: {done:,} of {parts:,} parts are written."))
    for name, table in manifest.tables.items():
        extra = [part_name(name, n) for n in dataset.parts(name) if n >= table.parts]
        for file in dataset.strays(name) + extra:
            faults.append(
                Fault(f"{file} does not belong here. Move it out.", can_be_repaired=False)
            )
        check = partial(_verify_part, job, manifest.fingerprint, name, table)
        found = yield Stage(
            f"verify-{name}", table.parts, check, rows=table.rows, part_rows=job.part_rows
        )
        faults += [Fault(message, name, number) for number, message in found.get("faults", [])]
        rows = found.get("rows", 0)
        if not found.get("faults") and table.rows not in (None, rows):
            faults.append(Fault(f"{name}/ has {rows:,} rows, where {table.rows:,} belong."))
        totals.add(0, found.get("totals", {}))
    if manifest.complete and hasattr(module, "verify_whole"):
        faults += yield from module.verify_whole(job, dataset)
    if faults:
        return faults  # wrong rows give wrong totals, which would be no news
    right = totals.result()
    if hasattr(module, "other_totals"):
        right |= yield from module.other_totals(job, dataset)
    return [
        Fault.of_total(key, manifest.totals.get(key), value)
        for key, value in right.items()
        if _without_zeros(manifest.totals.get(key, 0)) != _without_zeros(value)
    ]


def _without_zeros(total: Any) -> Any:
    if isinstance(total, dict):
        return {key: _without_zeros(inner) for key, inner in total.items() if inner} or 0
    return total


def _verify_part(job: Job, fingerprint: str, name: str, table: TableRecord, part: Part) -> Summary:
    file = part_name(name, part.number)
    if table.rows is None and name == DATA:
        start = part.number * job.part_rows
        part = replace(part, span=range(job.estimate().rows)[start : start + job.part_rows])
    rows, faults, totals = 0, [], Totals()
    try:
        content = part.dataset.store.read(file)
    except FileNotFoundError:
        faults += [] if table.rows is None else ["is missing"]
    else:
        try:
            footer = pq.read_metadata(pa.BufferReader(content))
            columns = [(field.name, field.type) for field in footer.schema.to_arrow_schema()]
        except _UNREADABLE:
            faults.append("is truncated, or its footer is damaged: it cannot be opened")
        else:
            rows = footer.num_rows
            faults += _outward_faults(content, footer, fingerprint, file)
            if _spelt(columns) != _spelt([(c.name, c.type) for c in table.columns]):
                faults.append(f"has other columns: {', '.join(_spelt(columns))}")
            else:
                faults += _inward_faults(job, name, part, content, totals, already_bad=bool(faults))
    named = [[part.number, f"{file}: {fault}"] for fault in faults]
    return {"rows": rows, "faults": named, "totals": totals.result()}


def _spelt(columns: list[tuple[str, object]]) -> list[str]:
    """Names and types, less the names that Parquet gives to the insides of lists and maps."""
    return [re.sub(r"(?<=<)(item|element): | \('\w+'\)", "", f"{n} {kind}") for n, kind in columns]


def _outward_faults(content: bytes, footer: pq.FileMetaData, job: str, file: str) -> Iterator[str]:
    label = read_label(footer)
    if not is_sealed(content, footer):
        try:
            for _ in _batches(content, checksums=True):
                pass
        except _UNREADABLE:
            yield "fails a page checksum: bits have flipped"
        else:
            yield "was altered after it was written: it does not match its checksum"
    elif label is None or label.fingerprint != job:
        yield "was written by another job"
    elif label.name != file:
        yield f"was written as {label.name}"


def _inward_faults(
    job: Job, name: str, part: Part, content: bytes, totals: Totals, already_bad: bool
) -> list[str]:
    """Read past the checksums, to say what is wrong and not only that something is."""
    faults: list[str] = []
    module = verifier(job.kind)

    if is_counted := hasattr(module, "row_totals") and not already_bad:
        no_rows = pa.RecordBatch.from_pylist([], pq.read_schema(pa.BufferReader(content)))
        totals.add(0, module.row_totals(job, name, no_rows))  # an empty table has totals too

    def rows() -> Iterator[pa.RecordBatch]:
        for batch in _batches(content, checksums=False, validate=already_bad):
            if is_counted:
                totals.add(0, module.row_totals(job, name, batch))
            yield batch

    # Rows that are known to be damaged may trip a checker in any way; sound ones must not.
    with suppress(Exception) if already_bad else nullcontext():
        for fault in islice(module.verify_part(job, name, part, rows()), FAULTS_A_PART):
            faults.append(fault)
    return faults


def _batches(content: bytes, checksums: bool, validate: bool = False) -> Iterator[pa.RecordBatch]:
    file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=checksums)
    for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
        batch.validate(full=validate)
        yield batch
