"""A workspace as one zip file: an SQLite database and the stored files, from either engine."""

import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from shutil import copyfileobj

from fluxmark.errors import BadInput, DatabaseDamaged
from fluxmark.storage.database import Database
from fluxmark.storage.files import FileStore, name_of, written_whole
from fluxmark.storage.migration import migrate, revision_of

_DATABASE = "fluxmark.db"
_FILES = "files/"
_MANIFEST = "files.txt"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError, ValueError)

Track = Callable[[list[str]], Iterable[str]]


def write(copy: Path, files: FileStore, target: Path, track: Track = iter) -> set[str]:
    """Saves a copy of the database with every stored file that is sound, and returns those.

    Safe while others write: files never change, and each is stored before the row naming it.
    """
    with written_whole(target) as output, zipfile.ZipFile(output, "w") as archive:
        archive.write(copy, _DATABASE, zipfile.ZIP_DEFLATED)
        saved = [name for name in track(files.names()) if _added(archive, files, name)]
        archive.writestr(_MANIFEST, "\n".join(saved))
    return set(saved)


def _added(archive: zipfile.ZipFile, files: FileStore, name: str) -> bool:
    if files.fault_of(name, afresh=True):
        return False
    with suppress(FileNotFoundError):  # a failed import has just taken it back
        archive.write(files.path(name), _FILES + name)
        return True
    return False


@contextmanager
def saved_database(source: Path, scratch: Path) -> Iterator[Database]:
    """The backup's database, checked and in this release's format."""
    copy = scratch / _DATABASE
    with closing(Database(copy)) as saved:
        try:
            with zipfile.ZipFile(source) as archive, copy.open("wb") as unpacked:
                copyfileobj(archive.open(_DATABASE), unpacked)
            saved.verify()
            with saved.read() as connection:
                if revision_of(connection) is None:
                    raise DatabaseDamaged("it is empty")
            migrate(saved)
        except (*_UNREADABLE, DatabaseDamaged) as error:
            raise BadInput(f"{source.name} is damaged, or is no Fluxmark backup") from error
        yield saved


def unpack_files(
    source: Path, files: FileStore, track: Track = iter, only: Collection[str] | None = None
) -> list[str]:
    """Mends the stored files that are damaged. Returns the backup's own that cannot be read."""
    unreadable = []
    try:
        with zipfile.ZipFile(source) as archive:
            listed = archive.read(_MANIFEST).decode().split()
            for name in track([name for name in listed if only is None or name in only]):
                try:
                    content = archive.read(_FILES + name)
                except _UNREADABLE:
                    unreadable.append(name)
                    continue
                if name_of(content) == name:  # earlier releases saved damaged files unchecked
                    files.put(content, afresh=True)
    except _UNREADABLE as error:
        raise BadInput(f"{source.name} is damaged, or is no Fluxmark backup") from error
    return unreadable
