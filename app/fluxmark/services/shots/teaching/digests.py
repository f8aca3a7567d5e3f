"""The stored digests of shots. They are made when first needed, so importing costs no more."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from sqlalchemy import select

from fluxmark.errors import Damaged
from fluxmark.jobs.task import Task
from fluxmark.science.results import Arrays
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.teaching.digest import DIGESTS, Digest, Digests, digest_shot
from fluxmark.services import stored_results
from fluxmark.services.datasets import in_use
from fluxmark.services.shots.recordings import SIGNALS, with_results
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record
from fluxmark.storage.files import FileStore
from fluxmark.storage.schema import shots

_SHOTS_PER_WRITE = 20
_SHOTS_PER_READ = 500


def prepare(workspace: Workspace, task: Task) -> None:
    """Digests each shot that has not been searched before, which takes some 10 ms."""
    lacking = select(shots).where(
        in_use(shots), stored_results.lacks_any(shots, "shots", [DIGESTS])
    )
    with workspace.database.read() as connection:
        rows = connection.execute(lacking).all()
    loaded = (
        (row.id, results.subject) for row, results in with_results(workspace, rows, [SIGNALS])
    )
    digested = task.track(task.map(_digested, loaded), "Reading signals", len(rows))
    while batch := [
        (shot_id, stored_results.save(workspace.files, [DIGESTS], {DIGESTS.name: arrays}))
        for shot_id, arrays in islice(digested, _SHOTS_PER_WRITE)
    ]:
        with workspace.database.write() as connection:
            for shot_id, saved in batch:
                saved.record(connection, "shots", shot_id)


def _digested(item: tuple[int, Shot]) -> tuple[int, Arrays]:
    return item[0], digest_shot(item[1]).arrays


def digests_of_signal(
    workspace: Workspace, rows: Sequence[Record], signal: str, role: str
) -> Iterator[tuple[Record, Digest | None]]:
    """For each shot; None for one that lacks the signal."""
    for first in range(0, len(rows), _SHOTS_PER_READ):
        batch = rows[first : first + _SHOTS_PER_READ]
        with workspace.database.read() as connection:
            indexes = stored_results.indexes(connection, "shots", [row.id for row in batch])
        for row in batch:
            try:
                digest = _stored(workspace.files, indexes[row.id][DIGESTS.name].file, signal, role)
            except (KeyError, Damaged):  # it has just been imported, or its file has been lost
                sound = (its[DIGESTS] for _, its in with_results(workspace, [row], [DIGESTS]))
                digest = next((each.counterpart_digest(signal, role) for each in sound), None)
            yield row, digest


# Each answer searches the same signal again. A second of it takes 36 kB.
@lru_cache(maxsize=1024)
def _stored(files: FileStore, file: str, signal: str, role: str) -> Digest | None:
    digests = Digests(files.arrays(file, prefix=f"{DIGESTS.name}/"))
    digest = digests.counterpart_digest(signal, role)
    return digest and replace(digest, level=digest.level.copy(), packed=digest.packed.copy())
