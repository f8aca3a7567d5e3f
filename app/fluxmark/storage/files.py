"""Immutable files named by their content, so that storing twice changes nothing."""

import hashlib
import io
import os
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxmark.errors import Conflict, Damaged, Unavailable
from fluxmark.science.large_arrays import released_when_read

Fault = Literal["missing", "damaged"]

PARTIAL = ".partial-"
_SMALL_ARCHIVE_BYTES = 2**20
_DISK_THREADS = ThreadPoolExecutor(8, "disk")


@contextmanager
def written_whole(path: Path, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """A file that appears under `path` complete and on disk, or never."""
    partial = path.with_name(f"{PARTIAL}{secrets.token_hex(8)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with os.fdopen(_open_unseen(partial, mode), "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if not partial.exists():
                    # A folder's descriptor makes Python follow the link, as it must here.
                    os.link(f"/proc/self/fd/{file.fileno()}", partial, src_dir_fd=file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        _sync_folder(path.parent)
    except OSError as error:
        raise Unavailable(f"Could not write {path}: {error.strerror}") from error


def write_new(path: Path, parts: Iterable[bytes]) -> None:
    """For a user: whole or not at all, and never over a file that might be their own data."""
    if path.exists() or path.is_symlink():
        raise Conflict(f"{path} exists already; choose a new name.")
    with written_whole(path, mode=0o666) as file:
        file.writelines(parts)


def _open_unseen(partial: Path, mode: int) -> int:
    """Without a name where the system can do that, so that even a killed process leaves nothing."""
    with suppress(AttributeError, OSError):
        if Path("/proc/self/fd").is_dir():
            return os.open(partial.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    return os.open(partial, os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0), mode)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def name_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def array_bytes(array: ArrayLike) -> bytes:
    return b"".join(_npy_parts(array))


def _npy_parts(array: ArrayLike) -> tuple[bytes, memoryview]:
    """What `np.save` writes, with no copy of the values."""
    values, header = np.ascontiguousarray(array), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(values))
    return header.getvalue(), values.reshape(-1).view(np.uint8).data


def _npz_bytes(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


class FileStore:
    """A file is checked against its name when it is first read, and again if it has changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._sound: dict[str, tuple[int, ...]] = {}
        self._thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        """For a further process to read from."""
        return FileStore, (self.folder,)

    def path(self, name: str) -> Path:
        return self.folder / name[:2] / name

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("??/[0-9a-f]*"))

    def fault_of(self, name: str, afresh: bool = False) -> Fault | None:
        try:
            state = self._state(name)
            if afresh or self._sound.get(name) != state:
                self._sound.pop(name, None)
                with self.path(name).open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != name:
                        return "damaged"
        except OSError as error:
            return "missing" if isinstance(error, FileNotFoundError) else "damaged"
        self._sound[name] = state
        return None

    def sound_states(self, names: Sequence[str]) -> tuple[tuple[int, ...] | None, ...]:
        """They change whenever a file is harmed or replaced. New files are checked side by side."""
        unchecked = {name for name in names if name not in self._sound}
        wait([_DISK_THREADS.submit(self.fault_of, name) for name in unchecked])
        return tuple(None if self.fault_of(name) else self._sound.get(name) for name in names)

    def _state(self, name: str) -> tuple[int, ...]:
        status = self.path(name).stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _checked(self, name: str, owner: str = "") -> Path:
        if fault := self.fault_of(name):
            raise Damaged(
                f"The stored file {f'of {owner}' if owner else name[:12]} is {fault}. "
                "`fluxmark check` says how to mend it; no label is affected."
            )
        return self.path(name)

    def put(self, content: bytes, afresh: bool = False) -> str:
        """It takes the place of a damaged file of that name."""
        return self._put([content], self._written, afresh)

    def _put(
        self, parts: Sequence[bytes | memoryview], written: list[str] | None, afresh: bool = False
    ) -> str:
        digest = hashlib.sha256()
        for part in parts:
            digest.update(part)
        if self.fault_of(name := digest.hexdigest(), afresh):
            with written_whole(self.path(name)) as file:
                file.writelines(parts)
            self._sound[name] = self._state(name)
            if written is not None:
                written.append(name)
        return name

    @property
    def _written(self) -> list[str] | None:
        return getattr(self._thread, "written", None)

    @contextmanager
    def noting_writes(self) -> Iterator[list[str]]:
        """Gives the files that this thread writes meanwhile."""
        outer = self._written
        self._thread.written = []
        try:
            yield self._thread.written
        finally:
            self._thread.written = outer

    def get(self, name: str, owner: str = "") -> bytes:
        """`owner` says what it belongs to, in case it is damaged."""
        return self._checked(name, owner).read_bytes()

    def put_each_array(self, arrays: Iterable[NDArray[Any]]) -> list[str]:
        """A file for each. They are written side by side, and so share their waits for the disk."""
        return self._put_each(map(_npy_parts, arrays))

    def _put_each(self, contents: Iterable[Sequence[bytes | memoryview]]) -> list[str]:
        writes = [_DISK_THREADS.submit(self._put, parts, self._written) for parts in contents]
        wait(writes)
        return [write.result() for write in writes]

    def array(self, name: str, owner: str = "") -> NDArray[Any]:
        """Mapped, not read: a zoom touches only the samples in view."""
        return released_when_read(np.load(self._checked(name, owner), mmap_mode="r"))

    def put_arrays(self, arrays: Mapping[str, Any]) -> str:
        return self.put(_npz_bytes(arrays))

    def put_each_arrays(self, groups: Iterable[Mapping[str, Any]]) -> list[str]:
        return self._put_each([_npz_bytes(arrays)] for arrays in groups)

    def arrays(self, name: str, *only: str, prefix: str = "") -> dict[str, NDArray[Any]]:
        """All of them, or those named, or those whose names start with `prefix`, less it.

        Each has a checksum of its own, so the rest of the file need not be read.
        """
        try:
            with self._archive(name) as archive:
                keys = (key for key in only or archive.files if key.startswith(prefix))
                found = {key.removeprefix(prefix): archive[key] for key in keys}
        except Exception:  # zipfile and NumPy each fail in many ways
            self._checked(name)
            raise
        if not found:
            self._checked(name)
        return found

    @contextmanager
    def _archive(self, name: str) -> Iterator[Any]:
        size, *_ = state = self._state(name)
        if size <= _SMALL_ARCHIVE_BYTES:
            yield _small_archive(self.path(name), state)
        else:
            with self.path(name).open("rb") as file, np.load(file) as archive:
                yield archive


@lru_cache(maxsize=8)
def _small_archive(path: Path, _state: tuple[int, ...]) -> Any:
    """A shot's dozen results share a file, and to open it costs more than to read one of them."""
    return np.load(io.BytesIO(path.read_bytes()))
