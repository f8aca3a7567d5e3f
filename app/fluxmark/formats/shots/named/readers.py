"""The readers of shots in named arrays."""

from pathlib import Path

from fluxmark.formats import named
from fluxmark.formats.failures import own_name
from fluxmark.formats.named import Arrays
from fluxmark.formats.shots.assembly import assemble
from fluxmark.formats.shots.named.any_layout import AnyLayout
from fluxmark.formats.shots.named.fair_mast import fair_mast_source, is_fair_mast
from fluxmark.formats.shots.named.imas import Imas, is_imas, is_imas_folder, open_imas_folder
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.source import ShotReader, ShotReading, Source


def source_of(format: str, arrays: Arrays, options: ShotOptions) -> Source:
    if is_imas(arrays):
        return _in_batches(Imas(arrays).source, arrays)
    if is_fair_mast(arrays):
        return fair_mast_source(arrays, options)
    return _in_batches(AnyLayout(format, arrays, options).source, arrays)


def _in_batches(source: Source, arrays: Arrays) -> Source:
    source.file_bytes = max((each.file_bytes or 0 for each in arrays.values()), default=0) or None
    return source


def read_named_arrays(path: Path, options: ShotOptions) -> ShotReading:
    with named.open_arrays(path) as (format, arrays):
        return assemble(Path(own_name(path)).stem, source_of(format, arrays, options), options)


def read_imas_folder(path: Path, options: ShotOptions) -> ShotReading:
    folder = (path if path.is_dir() else path.parent).resolve()
    # IMAS keeps a run in <pulse>/<run>/, and the run's number alone names nothing.
    is_run = folder.name.isdecimal() and len(folder.name) < len(folder.parent.name)
    is_run = is_run and folder.parent.name.isdecimal()
    name = f"{folder.parent.name}_{folder.name}" if is_run else folder.name
    with open_imas_folder(folder) as arrays:
        return assemble(name, _in_batches(Imas(arrays).source, arrays), options)


IMAS_FOLDER = ShotReader(
    "imas",
    read_imas_folder,
    recognises=lambda path: path.name == "master.h5" and is_imas_folder(path.parent),
    recognises_folder=is_imas_folder,
)
NAMED_ARRAYS = ShotReader(
    "arrays",
    read_named_arrays,
    named.SUFFIXES,
    recognises=named.holds_named_arrays,
    recognises_folder=named.holds_named_arrays,
)
