"""Matching a job to a folder. Nothing is written until every check has passed."""

import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import STAGES, Dataset
from gridwright.dataset.manifest import (
    MANIFEST,
    SPARE,
    WORKFLOW,
    Manifest,
    TableRecord,
    digest,
    read_manifest_or_spare,
)
from gridwright.dataset.parts import MOST_PARTS
from gridwright.jobs import rates
from gridwright.jobs.base import Estimate, Job
from gridwright.jobs.registry import parse_job
from gridwright.storage import DRAFTS, Store, require_writable
from gridwright.units import size_text
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

LARGEST_PART = 150_000_000

_HARMLESS = {".DS_Store", "lost+found"}
_RECORDED_VERSIONS = ("gridwright", "numba", "numpy", "pyarrow")


class Prepared(NamedTuple):
    """A resolved job, and the manifest of the same job if its folder already has one."""

    job: Job
    estimate: Estimate
    stored: Manifest | None

    @property
    def cpu_seconds(self) -> float:
        return self.estimate.cpu_seconds + self.estimate.parts / rates.PARTS

    def seconds_on(self, workers: int) -> float:
        return max(self.cpu_seconds / workers, self.job.least_seconds(self.estimate))


def prepare(job: Job, store: Store | None, has_deadline: bool = False) -> Prepared:
    """Resolve a job against its folder, and refuse it if it cannot go there. This only reads."""
    if store and not store.root.startswith("memory://"):  # which a caller's threads may share
        require_writable(store.root)
    stored = _held(store) if store else None
    job = _resolve_against(job, stored, store) if store and stored else job.resolved(None)
    if not job.part_rows:
        job = job.model_copy(update={"part_rows": job.default_part_rows()})
    estimate = job.estimate()
    if estimate.parts > MOST_PARTS:
        raise BadInput(
            f"The job has {estimate.parts:,} parts, and the limit is {MOST_PARTS:,}. "
            f"{job.when_too_large} A larger `part_rows` gives fewer parts."
        )
    part_bytes = estimate.bytes // max(estimate.parts, 1)
    if part_bytes > LARGEST_PART and job.part_rows > job.default_part_rows():
        raise BadInput(
            f"A part would take about {size_text(part_bytes)}, and parts are built in memory: "
            f"the limit is {size_text(LARGEST_PART)}. Lower `part_rows`."
        )
    prepared = Prepared(job, estimate, stored)
    if store and not (has_deadline and job.cut_to(1)):  # which may never come near its count
        _check_room(prepared, store)
    return prepared


def create_manifest(prepared: Prepared, store: Store) -> Prepared:
    """Make an empty folder this job's. Of two jobs that try at once, exactly one succeeds."""
    if prepared.stored:
        return prepared
    manifest = _new_manifest(prepared)
    try:
        store.create()
        store.publish(MANIFEST, manifest.to_bytes(), exclusive=True)
    except OSError as error:
        if isinstance(error, FileExistsError) and store.exists(MANIFEST):
            return prepare(prepared.job, store)
        raise BadInput(
            f"Cannot write to {store.root}: {error.strerror or error}. "
            "Choose an `out` that you can write to."
        ) from None
    return prepared._replace(stored=manifest)


def reopen(prepared: Prepared, store: Store) -> Manifest:
    """Save the manifest of the job that is about to run in a folder that holds it."""
    job, _, stored = prepared
    assert stored is not None
    if stored.complete or stored.job != job.stored():
        store.delete(STAGES)  # half swept, or left by the job's smaller self
    if stored.job != job.stored():
        kept = {"fingerprint": stored.fingerprint, "versions": stored.versions}
        stored = _new_manifest(prepared).model_copy(update=kept)
    reopened = stored.model_copy(update={"state": "unfinished"})
    reopened.save(store)
    return reopened


def _new_manifest(prepared: Prepared) -> Manifest:
    return Manifest(
        job=prepared.job.stored(),
        fingerprint=digest(prepared.job.identity()),
        versions={name: version(name) for name in _RECORDED_VERSIONS},
        tables={DATA: TableRecord(parts=prepared.estimate.parts)},
    )


def require_free(store: Store, marker: str) -> None:
    """Refuse a folder that holds anything, unless it has the file `marker`."""
    if not store.exists(marker) and _held(store):
        raise BadInput(f"{store.root} holds a single job. Give a new or empty folder as `out`.")


def _held(store: Store) -> Manifest | None:
    """The manifest in a folder; None if the folder is free."""
    try:
        names = set(store.list()) - _HARMLESS
        if MANIFEST in names or ("log" in names and store.exists(SPARE)):
            manifest, _ = read_manifest_or_spare(store)
            dataset = Dataset.at(store)
            found = (name for table in manifest.tables for name in dataset.strays(table))
            # On some disks, macOS puts a `._` file beside every part as soon as it is written.
            if strays := [name for name in found if "/._" not in name]:
                raise BadInput(f"{store.root} holds {_some(strays)} among its parts. Move it out.")
            return manifest
        if all(name.endswith(".tmp") for name in store.list(DRAFTS)):
            names.discard(DRAFTS)  # a first run died while it wrote the manifest
    except NotADirectoryError:
        raise BadInput(f"{store.root} is a file, or below one. Give a folder as `out`.") from None
    except OSError as error:
        raise BadInput(
            f"Cannot read {store.root}: {error.strerror or error}. Check `out` and your access."
        ) from None
    if WORKFLOW in names:
        raise BadInput(f"{store.root} holds a workflow. Give a new or empty folder as `out`.")
    if names:
        raise BadInput(
            f"{store.root} holds other files ({_some(sorted(names))}) and no Gridwright job. "
            "Give a new or empty folder as `out`."
        )
    return None


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _resolve_against(job: Job, stored: Manifest, store: Store) -> Job:
    held = parse_job(stored.job)
    if type(held) is type(job):
        job = job.resolved(held)
    ours, theirs = job.identity(), held.identity()
    if ours != theirs:
        found = differences(theirs, ours, "`{key}` is {then} there and {now} here")
        raise BadInput(
            f"{store.root} holds another job: {found}. "
            "Use the same settings to resume it, or another `out`."
        )
    if job.part_rows not in (0, held.part_rows):
        log.info(f"Keeping this folder's part size of {held.part_rows:,} rows.")
    return job.model_copy(update={"part_rows": held.part_rows})


def differences(then: dict[str, Any], now: dict[str, Any], wording: str) -> str:
    """Each setting in which two jobs differ, in a wording with `key`, `then` and `now`."""
    keys = [key for key in sorted(then | now) if then.get(key) != now.get(key)]
    return "; ".join(
        wording.format(key=key, then=_shown(then, key), now=_shown(now, key))
        for key in (["kind"] if "kind" in keys else keys)
    )


def _shown(settings: dict[str, Any], key: str) -> str:
    """A setting's value. Long text, such as the packed holes of a shape, is cut short."""
    value = settings.get(key, "not set")
    if isinstance(value, dict) and "locations" in value:  # input files, with their survey
        return _some(value["locations"])
    return f"{value[:40]}..." if isinstance(value, str) and len(value) > 100 else str(value)


def _check_room(prepared: Prepared, store: Store) -> None:
    job, estimate, stored = prepared
    free = store.free_bytes()
    if free is None or estimate.bytes <= free:
        return
    needed = estimate.bytes
    if stored:
        for table in (*stored.tables, STAGES):
            files = Path(store.location(table)).rglob("*")
            needed -= sum(file.stat().st_size for file in files)
    if needed > free and not (stored and stored.complete and stored.job == job.stored()):
        raise BadInput(
            f"The job needs about {size_text(needed)}, and {store.root} has "
            f"{size_text(free)} free. {job.when_too_large}"
        )
