"""The one table of readers and data sources. Plugins add theirs through the entry point."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from fluxmark import plugins
from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted

# Named as entry points name theirs. The first reader that recognises a file reads it, so the
# particular stand before the general.
BUILT_IN = (
    "orbits.codes.spec:SPEC",
    "orbits.codes.fieldlines:FIELDLINES",
    "orbits.codes.ascot5:ASCOT5",
    "orbits.codes.flare:FLARE",
    "orbits.codes.m3dc1:M3DC1",
    "orbits.codes.jorek:JOREK",
    "orbits.codes.nimrod:NIMROD",
    "orbits.arrays.numpy_files:NPY",
    "orbits.arrays.numpy_files:NPZ",
    "orbits.arrays.named:NAMED_ARRAYS",
    "orbits.table:TABLE",
    "shots.named.readers:IMAS_FOLDER",
    "shots.jddb:JDDB",
    "shots.named.readers:NAMED_ARRAYS",
    "shots.table:TABLE",
    "shots.mdsplus:MDSPLUS",
    "shots.named.fair_mast:FAIR_MAST",
)

Options = TypeVar("Options")
Content = TypeVar("Content")


@dataclass(frozen=True)
class Reader(Generic[Options, Content]):
    """A file format. Whatever `read` raises reaches the user under the file's name."""

    name: str  # what `--reader` takes: lower-case letters and digits
    read: Callable[[Path, Options], Content]
    suffixes: tuple[str, ...] = ()  # such as ".h5": the files that are picked from a folder
    recognises: Callable[[Path], bool] | None = None  # a file; by default, by its suffix
    recognises_folder: Callable[[Path], bool] | None = None  # where a whole folder is one item

    def claims(self, path: Path) -> bool:
        if path.is_dir():
            return bool(self.recognises_folder and self.recognises_folder(path))
        return self.recognises(path) if self.recognises else path.suffix.lower() in self.suffixes


Declaration = TypeVar("Declaration")
AnyReader = TypeVar("AnyReader", bound=Reader[Any, Any])


def declared(kind: type[Declaration]) -> list[Declaration]:
    """Plugins come first, so that one can take over a file that a general reader would read."""
    return [*plugins.declared(kind), *(each for each in _built_in() if isinstance(each, kind))]


@cache
def _built_in() -> list[object]:
    return [resolve_name(f"fluxmark.formats.{entry}") for entry in BUILT_IN]


def reader_for(kind: type[AnyReader], path: Path, name: str | None = None) -> AnyReader | None:
    """The reader of that name, or else the first that recognises the path."""
    readers = declared(kind)
    if not name:
        return next((reader for reader in readers if reader.claims(path)), None)
    for reader in readers:
        if reader.name == re.sub(r"[\W_]", "", name).lower():
            return reader
    names = ", ".join(reader.name for reader in readers)
    raise BadInput(f"the format {quoted(name)} is none of {names}.")


def suffixes(kind: type[Reader[Any, Any]]) -> set[str]:
    return {suffix for reader in declared(kind) for suffix in reader.suffixes}
