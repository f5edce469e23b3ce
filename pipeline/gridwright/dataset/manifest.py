"""`manifest.json`: which job a folder holds, and how far it has got.

It holds no time and no host, so two runs of one job leave the same manifest. A copy lies in
`log/`, from which a damaged manifest is restored.
"""

import hashlib
import json
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gridwright.storage import Store
from gridwright_solvers.errors import BadInput

FORMAT = 1
MANIFEST, SPARE = "manifest.json", "log/manifest.json"
WORKFLOW = "workflow.json"
"""What the folder of a workflow has in place of a manifest."""
LARGEST_MANIFEST = 1 << 26


class Damaged(BadInput):
    """A manifest that is not as it was written."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


Checked = TypeVar("Checked", bound=Record)


class ColumnRecord(Record):
    name: str
    type: str
    meaning: str


class TableRecord(Record):
    parts: int = Field(ge=0, le=10**8)
    rows: int | None = None
    """Known once every part is written."""
    columns: tuple[ColumnRecord, ...] = ()


class Manifest(Record):
    format: int = FORMAT
    job: dict[str, Any]
    """The job's settings and its `kind`, as a job file would give them."""
    fingerprint: str
    versions: dict[str, str]
    state: Literal["unfinished", "complete"] = "unfinished"
    tables: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], TableRecord]
    totals: dict[str, Any] = {}

    @property
    def complete(self) -> bool:
        return self.state == "complete"

    @property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))

    def to_bytes(self) -> bytes:
        return with_checksum(self)

    def save(self, store: Store) -> None:
        content = self.to_bytes()
        store.publish(SPARE, content)
        store.publish(MANIFEST, content)


def with_checksum(record: Record) -> bytes:
    content = record.model_dump(mode="json")
    return (json.dumps(content | {"checksum": digest(content)}, indent=2) + "\n").encode()


def digest(content: Any) -> str:
    """A short hash of plain data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def read_manifest(store: Store) -> Manifest:
    """The manifest of a dataset; a clear error for any other folder."""
    manifest, damage = read_manifest_or_spare(store)
    if damage:
        raise Damaged(f"{damage} `gridwright resume` restores it from its copy.")
    return manifest


def read_manifest_or_spare(store: Store) -> tuple[Manifest, str | None]:
    """The manifest, or else its copy together with what is wrong with the original."""
    try:
        return read_checked(Manifest, store, MANIFEST), None
    except (Damaged, FileNotFoundError, NotADirectoryError) as error:
        damage = str(error) if isinstance(error, Damaged) else None
    try:
        return read_checked(
            Manifest, store, SPARE
        ), damage or f"{store.location(MANIFEST)} is missing."
    except (Damaged, FileNotFoundError, NotADirectoryError):
        if damage:
            raise Damaged(f"{damage} It has no sound copy: use another folder.") from None
        if store.can_list and store.exists(WORKFLOW):
            raise BadInput(
                f"{store.root} holds a workflow. Give the folder of one of its steps, within it."
            ) from None
        raise BadInput(
            f"{store.root} is not a Gridwright dataset: it has no {MANIFEST}. "
            "Give the folder that was a job's `out`."
        ) from None


def find_manifest(store: Store) -> Manifest | None:
    """The manifest or its copy; None for a folder that has neither."""
    with suppress(BadInput):
        return read_manifest_or_spare(store)[0]
    return None


def read_checked(kind: type[Checked], store: Store, name: str) -> Checked:
    """A record that was saved `with_checksum`."""
    where = store.location(name)
    try:
        content = json.loads(store.read(name, 0, LARGEST_MANIFEST))
        version = int(content["format"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise Damaged(f"{where} is damaged, or is not Gridwright's.") from None
    is_sound = content.pop("checksum", None) == digest(content)
    if version > FORMAT:
        doubt = " If no newer one wrote it, it is damaged: delete it, and `gridwright resume`."
        raise BadInput(
            f"{where} has format version {version}, and this Gridwright reads up to {FORMAT}. "
            f"Upgrade Gridwright to open it.{'' if is_sound or name != MANIFEST else doubt}"
        )
    if not is_sound:
        raise Damaged(f"{where} is damaged or was edited: it does not match its checksum.")
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise Damaged(f"{where} is damaged: {field} is not valid.") from None
