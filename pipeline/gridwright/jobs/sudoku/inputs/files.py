"""The files that a user's paths, folders, globs, URLs and pipes stand for."""

import glob
import hashlib
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.dataset.manifest import MANIFEST, Manifest, digest, find_manifest
from gridwright.dataset.parts import part_name
from gridwright.dataset.runs import is_running
from gridwright.dataset.scratch import Scratch
from gridwright.formats.text import BLOCK_BYTES
from gridwright.jobs.base import InputChanged
from gridwright.jobs.sudoku.inputs.memory import IN_MEMORY, shown_name
from gridwright.jobs.sudoku.inputs.pipes import PIPE, open_pipe, read_pipe
from gridwright.storage import Store, filesystem, is_url, is_web, joined, locate
from gridwright_solvers.errors import BadInput

STANDARD_INPUT = "-"
COMPARED_BY_CONTENT = 1 << 26

_VERSION_KEYS = ("ETag", "mtime", "created", "etag", "last_modified")
"""What the stores call that which changes with a file. The first that a store has is used."""
_NOT_PUZZLES = re.compile(
    r"(?i)(\.|__|~\$).*|(readme|licen[cs]e|copying)\b.*|thumbs\.db|desktop\.ini"
    r"|_(success|(common_)?metadata|temporary|delta_log|(started|committed)_\d+)"  # Spark's
)


class File(NamedTuple):
    source: str
    """As the user would name it."""
    location: str
    size: int
    version: str = ""
    is_named: bool = True
    """False if it merely lies in a folder, where one stray file must not stop the job."""
    dataset: str | None = None
    """The location of the dataset of which it is a part."""


def locate_input(name: str) -> str:
    """A location that holds on every machine. A pipe can be read only once, so that is now."""
    if name.startswith(IN_MEMORY):
        return name
    if name != STANDARD_INPUT:
        location = locate(name)
        path = Path(location)
        if is_url(location) or not (path.is_fifo() or path.is_char_device()):
            return location
    elif sys.stdin is None or sys.stdin.isatty():
        raise BadInput("Nothing is piped to standard input. Pipe puzzles in, or name a file.")
    with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else path.open("rb") as pipe:
        return read_pipe(pipe, name)


def list_files(names: Sequence[str], locations: Sequence[str]) -> list[File]:
    files = []
    for name, location in zip(names, locations, strict=True):
        try:
            found = list(_files_at(name, location, locations))
        except OSError as error:
            raise BadInput(f"Cannot read {name}: {error.strerror or error}.") from None
        if not found:
            raise BadInput(f"There are no files in {name}.")
        files += found
    return files


def stamp_of(files: Sequence[File]) -> str:
    """Changes when the files do. Small ones are hashed, so that a fresh copy counts as the same.

    So is a large one whose server tells neither its version nor its time.
    """
    if sum(file.size for file in files) > COMPARED_BY_CONTENT:
        return digest([(f.location, f.size, f.version or _content_hash(f)) for f in files])
    return digest([(file.location, _content_hash(file)) for file in files])


def require_same(stamp: str, files: Sequence[File], names: Sequence[str]) -> None:
    if stamp not in (_first_release_stamp(files), stamp_of(files)):
        shown = ", ".join(map(shown_name, names[:5]))
        raise InputChanged(
            f"The input has changed since this job began: {shown}. "
            "Restore it to go on, or start afresh with another `out`."
        )


def open_file(file: File, scratch: Scratch | None = None) -> AbstractContextManager[IO[bytes]]:
    """A seekable stream."""
    if file.location.startswith(PIPE):
        return open_pipe(file.location, scratch)
    try:
        return Store.at(file.location).open("", read_ahead=True)
    except (FileNotFoundError, PermissionError) as error:
        raise BadInput(f"Cannot read {file.source}: {error.strerror or error}.") from None


def _first_release_stamp(files: Sequence[File]) -> str:
    """That release knew large files on Azure and on most web servers by their size alone."""
    by_size = ("http", "az", "abfs")
    return digest(
        [(f.location, f.size, "" if f.location.startswith(by_size) else f.version) for f in files]
    )


def _files_at(name: str, location: str, inputs: Sequence[str]) -> Iterator[File]:
    if location.startswith(PIPE):
        yield File(shown_name(name), location, int(location.rpartition("-")[2]))
        return
    if is_web(location):
        yield from _files_on_web(name, location)
        return
    files, path = filesystem(location)
    # Not fsspec's `exists`, for which a file that cannot be looked at is missing.
    if Store.at(location).exists(""):
        yield from _files_in(name, location, files.info(path), inputs, is_named=True)
        return
    if not re.search(r"[*?\[]", name):
        raise BadInput(f"There is no file or folder {name}.")
    # The folders before the first wildcard are named as the user named them.
    literal = re.split(r"[*?\[]", name)[0].rpartition("/")
    shown = literal[0] + literal[1]
    pattern = name[len(shown) :].rstrip("/").removeprefix("./")
    root, base = path.removesuffix(pattern), location.removesuffix(pattern)
    for found, info in sorted(
        files.glob(glob.escape(root) + pattern, detail=True).items(), key=_in_natural_order
    ):
        below = found.removeprefix(root)
        is_hidden = any(step.startswith(".") for step in below.split("/"))
        if not is_hidden and not ("**" in pattern and info["type"] == "directory"):
            yield from _files_in(shown + below, base + below, info, inputs, is_named=False)


def _files_on_web(name: str, location: str) -> Iterator[File]:
    """One file, or a dataset. For a folder, servers send an error, a page or an empty file."""
    info, failure = None, None
    try:
        info = Store.at(location).info("")
    except (FileNotFoundError, PermissionError) as error:
        failure = error
    if not info or info["is_page"] or not info["size"]:
        manifest = None
        try:
            manifest = find_manifest(Store.at(location))
        except PermissionError as error:
            failure = failure if info and info["type"] == "file" else error
        if manifest:
            yield from _parts_of(name, location, manifest)
            return
    if isinstance(failure, PermissionError):
        raise failure
    if not info or info["type"] == "directory":
        raise BadInput(
            f"There is no file or dataset {name}. A web server lists no folders, so name each file."
        )
    yield File(name, location, info["size"], info["ETag"])


def _files_in(
    name: str, location: str, info: dict[str, Any], inputs: Sequence[str], is_named: bool
) -> Iterator[File]:
    files, path = filesystem(location)
    if info.get("islink"):
        if not Path(path).is_file() and not is_named:
            return  # a link to a folder could lead in a circle
        info = files.info(str(Path(path).resolve()))
    if info["type"] != "directory":
        version = next((info[key] for key in _VERSION_KEYS if key in info), "")
        if info["size"] is None:
            raise BadInput(f"The server does not tell the size of {name}. Download it first.")
        if info["type"] == "file":
            yield File(name, location, info["size"], str(version), is_named)
        return
    entries = {
        entry["name"].rstrip("/").rpartition("/")[2]: entry for entry in files.ls(path, detail=True)
    }
    manifest = find_manifest(Store.at(location)) if MANIFEST in entries else None
    if manifest is None:
        below = [
            (step, entry) for step, entry in entries.items() if entry["name"].rstrip("/") != path
        ]
        for step, entry in sorted(below, key=_in_natural_order):
            if not _NOT_PUZZLES.fullmatch(step):
                yield from _files_in(
                    f"{name.rstrip('/')}/{step}", f"{location}/{step}", entry, inputs, False
                )
    elif is_named or json.dumps(list(inputs)) not in json.dumps(
        manifest.job
    ):  # else our own output
        yield from _parts_of(name, location, manifest)


def _parts_of(name: str, location: str, manifest: Manifest) -> Iterator[File]:
    store = Store.at(location)
    numbers = Dataset.at(store).parts()
    if not manifest.complete and is_running(store):
        raise BadInput(
            f"The job of the dataset {name} is still running. `gridwright wait {name}` waits for "
            "it, and a workflow runs one job after the other."
        )
    if not manifest.complete:
        raise BadInput(f"The dataset {name} is unfinished. Run `gridwright resume {name}` first.")
    if DATA not in manifest.tables or len(numbers) != manifest.tables[DATA].parts:
        raise BadInput(f"The dataset {name} lacks some parts. See `gridwright verify {name}`.")
    parts = [part_name(DATA, number) for number in numbers]
    if store.can_list:
        files, path = filesystem(store.location(DATA))
        listed = {entry["name"].rpartition("/")[2]: entry for entry in files.ls(path, detail=True)}
        infos = [listed[part.rpartition("/")[2]] for part in parts]
    else:
        infos = list(store.each(store.info, parts))
    for part, info in zip(parts, infos, strict=True):
        source, version = joined(name, part), manifest.fingerprint
        yield File(source, store.location(part), info["size"], version, dataset=location)


def _in_natural_order(item: tuple[str, Any]) -> tuple[list[str | int], str]:
    """`2.sdk` comes before `10.sdk`."""
    steps = re.split(r"([0-9]+)", item[0])
    return [int(step) if at % 2 else step for at, step in enumerate(steps)], item[0]


def _content_hash(file: File) -> str:
    if file.location.startswith(PIPE):
        return ""
    with open_file(file) as stream:
        content = hashlib.sha256()
        while block := stream.read(BLOCK_BYTES):
            content.update(block)
        return content.hexdigest()
