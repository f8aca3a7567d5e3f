"""What is wrong with the stored files, in words, and the clearing away of those not in use."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from fluxmark.services.workspace import Workspace
from fluxmark.storage.files import PARTIAL
from fluxmark.storage.references import Kind, Reference, references

_REMEDIES: dict[Kind, str] = {
    "data": "Import its source again, or run `fluxmark check --from BACKUP`. Its labels are safe.",
    "model": "Run `fluxmark check --from BACKUP`, or train again.",
    "snapshot": "Run `fluxmark check --from BACKUP`.",
    "result": "`fluxmark check` works them out again.",
    "report": "`fluxmark check` lets it go.",
}
_IN_FLIGHT_SECONDS = 3600  # a younger file may be about to get the row that names it


@dataclass(frozen=True)
class Damage:
    what: str
    fault: str
    mended: bool
    remedy: str  # what was done, or else what to do

    @classmethod
    def of(cls, reference: Reference, fault: str, mended_by: str = "") -> "Damage":
        return cls(reference.owner, fault, bool(mended_by), mended_by or _REMEDIES[reference.kind])

    def __str__(self) -> str:
        return f"{self.what[0].upper()}{self.what[1:]}: {self.fault}. {self.remedy}"


def all_references(workspace: Workspace) -> list[Reference]:
    with workspace.database.read() as connection:
        return list(references(connection, workspace.files))


def damaged_files(workspace: Workspace, among: Iterable[Reference]) -> dict[Reference, str]:
    faults = {each: workspace.files.fault_of(each.file) for each in among}
    return {each: f"its file is {fault}" for each, fault in faults.items() if fault}


def clear_away(workspace: Workspace, released: Iterable[str] = ()) -> int:
    """Removes files that nothing names, and gives their bytes. Needs the turn of both domains."""
    files, freed = workspace.files, 0
    with workspace.lock("backup"):
        used, released = {each.file for each in all_references(workspace)}, set(released)
        unused = [files.path(name) for name in files.names() if name not in used]
        for path in [*unused, *files.folder.glob(f"??/{PARTIAL}*")]:
            with suppress(FileNotFoundError):
                status = path.stat()
                if path.name in released or status.st_mtime < time.time() - _IN_FLIGHT_SECONDS:
                    path.unlink()
                    freed += status.st_size
    return freed
