"""Find damage to the database, and rebuild it from the automatic copies."""

import shutil
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, func, select

from fluxmark.errors import Damaged, DatabaseDamaged
from fluxmark.storage import schema
from fluxmark.storage.copies import Copies
from fluxmark.storage.database import Database
from fluxmark.storage.label_mirror import Row
from fluxmark.storage.migration import lift_guard, migrate, revision_of
from fluxmark.storage.schema import labels
from fluxmark.storage.transfer import copy_to_sqlite, read_everything, replace_rows, reserve_ids

_SUBJECTS = {"orbits": schema.orbits, "shots": schema.shots}


def fault_of(database: Database, copies: Copies) -> str | None:
    """Reads all of it, and compares its labels with their mirror."""
    mirrored = copies.mirror.rows()  # first, since the database may gain rows meanwhile
    try:
        read_everything(database)
        with database.read() as connection:
            if revision_of(connection) != schema.REVISION:
                return None  # it has had no mirror yet, or is a later release's
            logged = _log(connection)
    except DatabaseDamaged as error:
        return error.cause
    if differing := sum(logged.get(row_id) != row for row_id, row in mirrored.items()):
        return f"{differing:,} rows of its label log are missing or altered"
    return None


def _log(connection: Connection) -> dict[int, Row]:
    return {row.id: row._asdict() for row in connection.execute(select(labels))}


def recover(database: Database, copies: Copies, scratch: Path, remains: Path) -> str:
    """Rebuilds it in place, and returns the copy's name. What it replaces is kept at `remains`."""
    source = rebuild(database, copies, scratch / "rebuilt.db")
    set_aside(database, remains)
    with closing(Database(scratch / "rebuilt.db", journal=False)) as rebuilt:
        replace_rows(rebuilt, database, lambda connection: None)
    return source


def rebuild(database: Database, copies: Copies, target: Path) -> str:
    """The newest sound copy with every label, as a new file. Returns that copy's name."""
    for candidate in copies.newest_first():
        shutil.copyfile(candidate, target)
        with closing(Database(target, journal=False)) as rebuilt, suppress(DatabaseDamaged):
            read_everything(rebuilt)
            migrate(rebuilt)
            _take_in(rebuilt, _readable_log(database) | copies.mirror.rows())
            return candidate.name
    raise Damaged(
        "The database is damaged, and there is no sound automatic copy of it. Bring back a backup "
        "with `fluxmark restore --replace FILE`."
    )


def _readable_log(database: Database) -> dict[int, Row]:
    """In case the mirror is behind, or is damaged too."""
    with suppress(DatabaseDamaged), database.read() as connection:
        return _log(connection)
    return {}


def _take_in(rebuilt: Database, newer: Mapping[int, Row]) -> None:
    with rebuilt.write() as connection:
        log = _log(connection) | dict(newer)
        lift_guard(connection)
        connection.execute(labels.delete())
        sound: dict[int, Row] = {}
        for row_id, row in sorted(log.items()):
            if all(row[link] is None or row[link] in sound for link in ("supersedes", "restores")):
                sound[row_id] = row
        if sound:
            connection.execute(labels.insert(), list(sound.values()))
        # A label on an import that the copy lacks must not pass to the next one that gets its id.
        highest = select(labels.c.domain, func.max(labels.c.subject_id)).group_by(labels.c.domain)
        found = connection.execute(highest).all()
        reserve_ids(connection, {_SUBJECTS[name].name: n for name, n in found if name in _SUBJECTS})


def set_aside(database: Database, target: Path) -> None:
    """Keeps what there is of a damaged database, and leaves one that can be written."""
    target.parent.mkdir(exist_ok=True)
    if (file := database.file) is None:
        try:
            copy_to_sqlite(database, target)
        except DatabaseDamaged:
            target.unlink()
        return
    database.close()
    if file.stat().st_size:
        shutil.copy(file, target)
    # Emptied in place, because a running server has this very file open.
    file.write_bytes(b"")
    Path(f"{file}-journal").unlink(missing_ok=True)
