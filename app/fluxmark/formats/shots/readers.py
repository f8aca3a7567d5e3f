"""The ways in for shots: a file, a folder of files, arrays or a DataFrame."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats import catalogue
from fluxmark.formats.failures import reading
from fluxmark.formats.folders import contents, in_natural_order, is_companion, walk
from fluxmark.formats.named import arrays_in
from fluxmark.formats.shots.assembly import assemble
from fluxmark.formats.shots.named.readers import source_of
from fluxmark.formats.shots.options import AS_SAVED, ShotOptions
from fluxmark.formats.shots.source import ShotReader, ShotReading
from fluxmark.formats.shots.table import table_source
from fluxmark.formats.tables.memory import MemoryTable

NUMBERED_TEXT = re.compile(r".*[0-9].*\.(txt|dat)", re.IGNORECASE)


def read_shot(path: Path | str, options: ShotOptions = AS_SAVED) -> ShotReading:
    """One file in any of the formats. The shot is named after the file."""
    path = Path(path)
    with reading(path):
        if not (reader := catalogue.reader_for(ShotReader, path, options.format)):
            raise BadInput("is in no format in which Fluxmark reads a shot.")
        return reader.read(path, options)


def find_shots(path: Path | str) -> list[Path]:
    """The shot files in and below a folder, in natural order. A file is one shot."""
    path = Path(path)
    with reading(path):
        if not path.is_dir() or _is_one_shot(path):
            return [path]
        shots = [file for _, files in walk(path, _may_be_shot, _is_one_shot) for file in files]
        if not shots:
            raise BadInput(f"holds no files in any of the formats of shots. {contents(path)}")
        return in_natural_order(shots)


def shot_from_arrays(
    name: str, time: Any, signals: Mapping[str, Any], options: ShotOptions = AS_SAVED
) -> ShotReading:
    """`signals` are as long as `time`, with NaN or None where one has no sample."""
    if any(getattr(values, "ndim", 1) == 2 for values in signals.values()):
        return shot_from_named(name, {**signals, "time": time}, options)
    with reading(name):
        table = MemoryTable([("time", time), *signals.items()])
        return assemble(
            name, table_source(table, options.model_copy(update={"time_column": 0})), options
        )


def shot_from_frame(name: str, frame: Any, options: ShotOptions = AS_SAVED) -> ShotReading:
    """A DataFrame with time as a column or as its index."""
    with reading(name):
        return assemble(name, table_source(MemoryTable.of_frame(frame), options), options)


def shot_from_named(name: str, data: Any, options: ShotOptions = AS_SAVED) -> ShotReading:
    """An xarray Dataset or DataTree, or a dict whose signals may each have their own times.

    Such a signal is a pair (times, values), a pandas Series or an xarray DataArray.
    """
    with reading(name):
        if isinstance(data, dict):
            data = {key: _as_struct(value) for key, value in data.items()}
        return assemble(name, source_of("arrays", arrays_in(data), options), options)


def _as_struct(signal: Any) -> Any:
    is_pair = isinstance(signal, tuple) and len(signal) == 2
    return dict(zip(("time", "data"), signal, strict=True)) if is_pair else signal


def gathered(paths: Sequence[Path]) -> list[Path]:
    """Files that were given one by one, but whose folder is one shot, stand for that folder."""
    siblings = Counter(path.parent for path in paths)
    whole = {folder for folder, count in siblings.items() if count > 1 and _is_one_shot(folder)}
    return [
        *(folder for folder in siblings if folder in whole),
        *(p for p in paths if p.parent not in whole),
    ]


def _is_one_shot(folder: Path) -> bool:
    return catalogue.reader_for(ShotReader, folder) is not None


def _may_be_shot(path: Path) -> bool:
    is_data = path.suffix.lower() in catalogue.suffixes(ShotReader) or NUMBERED_TEXT.fullmatch(
        path.name
    )
    return bool(is_data) and not is_companion(path)
