"""Immutable files named by their content, so that storing twice changes nothing."""

import hashlib
import io
import os
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fluxmark.errors import Damaged, Unavailable


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file, private to its owner, that appears under `path` complete and on disk, or never."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        _sync_folder(path.parent)
    except OSError as error:
        raise Unavailable(f"Could not write to the disk: {error.strerror}") from error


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
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


class FileStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        return self.folder / name[:2] / name

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("??/[0-9a-f]*"))

    def put(self, content: bytes) -> str:
        name = name_of(content)
        if not self.path(name).exists():
            with written_whole(self.path(name)) as file:
                file.write(content)
        return name

    def get(self, name: str) -> bytes:
        with self._reading(name):
            content = self.path(name).read_bytes()
            if name_of(content) != name:
                raise ValueError("it has been altered")
            return content

    def put_array(self, array: NDArray[Any]) -> str:
        return self.put(array_bytes(array))

    def array(self, name: str) -> NDArray[Any]:
        """Mapped, not read: a zoom touches only the samples in view."""
        with self._reading(name):
            return np.asarray(np.load(self.path(name), mmap_mode="r"))

    def put_arrays(self, arrays: Mapping[str, Any]) -> str:
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        return self.put(buffer.getvalue())

    def arrays(self, name: str, *only: str, prefix: str = "") -> dict[str, NDArray[Any]]:
        """All of them, or those named, or those whose names start with `prefix`, less it."""
        with self._reading(name), self.path(name).open("rb") as file, np.load(file) as archive:
            keys = (key for key in only or archive.files if key.startswith(prefix))
            return {key.removeprefix(prefix): archive[key] for key in keys}

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, ValueError, EOFError, zipfile.BadZipFile) as error:
            fault = "missing" if isinstance(error, FileNotFoundError) else "damaged"
            raise Damaged(f"The stored file {name[:12]} is {fault}.", file=name) from error
