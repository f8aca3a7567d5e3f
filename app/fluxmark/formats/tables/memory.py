"""Columns that are already in memory: arrays by name, or a DataFrame."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.spelling import number
from fluxmark.formats.tables.table import Cells, Heading, Table


class MemoryTable(Table):
    format = "table"

    def __init__(self, columns: Iterable[tuple[object, Any]]) -> None:
        named = [(str(name), np.asarray(values)) for name, values in columns]
        self._columns = [values for _, values in named]
        self.headings = tuple(heading_of(name, values.dtype.kind == "m") for name, values in named)
        if len({values.shape for values in self._columns}) != 1 or self._columns[0].ndim != 1:
            raise BadInput("a table needs 1-D columns of one length.")

    @classmethod
    def of_frame(cls, frame: Any) -> "MemoryTable":
        """A DataFrame's columns, then its index unless that only counts the rows."""
        index = frame.index
        levels = [
            (name or UNNAMED_INDEX, index.get_level_values(level))
            for level, name in enumerate(index.names)
            if (name and name not in frame.columns) or (not name and index.dtype.kind in "fm")
        ]
        return cls([*frame.items(), *levels])

    def load(self, numbers: Collection[int], texts: Collection[int], rows: limits.Limit) -> Cells:
        rows.check(len(self._columns[0]))
        return cells_of(self, dict(enumerate(self._columns)), numbers, texts)


UNNAMED_INDEX = "__index_level_0__"  # as pandas names it in Parquet


def heading_of(name: str, is_duration: bool) -> Heading:
    heading = Heading.of(name)
    return Heading(heading.name, heading.key, "s") if is_duration else heading


def cells_of(
    table: Table, columns: dict[int, Any], numbers: Collection[int], texts: Collection[int]
) -> Cells:
    cells = Cells(rows=max(map(len, columns.values()), default=0))
    for column in texts:
        values = columns[column].tolist()
        shared = {value: _text(value) for value in set(values)}
        cells.texts[column] = [shared.get(value, "") for value in values]
    for column in numbers:
        values = columns[column]
        if values.dtype.kind == "m":
            cells.numeric[column] = values / np.timedelta64(1, "s")
        elif values.dtype.kind in "biuf":
            cells.numeric[column] = as_floats(values)
        else:
            parsed = [number(_text(value)) for value in values]
            if None in parsed:
                row = parsed.index(None)
                cells.faults[column] = (
                    f"row {row + 1}, {table.title(column)}: {quoted(values[row])} is not a number."
                )
            else:
                cells.numeric[column] = np.array(parsed, np.float64)
    return cells


def as_floats(values: Any) -> Any:
    """Native floats: single precision where that loses nothing, else double."""
    fits_single = values.dtype.itemsize <= (4 if values.dtype.kind == "f" else 2)
    return values.astype(np.float32 if fits_single else np.float64, copy=False)


def _text(value: object) -> str:
    is_missing = value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>"))
    return "" if is_missing else str(value)
