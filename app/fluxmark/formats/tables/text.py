"""Delimited text, read in batches so that memory follows the numbers and not the characters."""

import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables import lines
from fluxmark.formats.tables.layout import NO_ROW, find_layout, split
from fluxmark.formats.tables.spelling import MAYBE_THOUSANDS, is_number, number, unguarded
from fluxmark.formats.tables.table import Cells, Table
from fluxmark.science.arrays import Floats, Ints

BATCH_CHARACTERS = 2**20


class TextTable(Table):
    """With `free_text`, as in label files, rows may start with # and leave out their last cells."""

    format = "table"

    def __init__(self, path: Path, known: Collection[str], free_text: bool = False) -> None:
        self._path, self._free_text = path, free_text
        self._layout = find_layout(lines.head_of(path), known, free_text)
        self.headings = self._layout.headings

    def load(self, numbers: Collection[int], texts: Collection[int], rows: limits.Limit) -> Cells:
        rows.check(lines.count_lines(self._path) - self._layout.skipped_lines)
        cells = Cells(texts={column: [] for column in texts})
        parts: dict[int, list[Floats]] = {column: [np.empty(0)] for column in numbers}
        line_parts: list[Ints] = [np.empty(0, int)]
        for batch in self._batches():
            records, places = self._rows_only(*batch, cells)
            if not records:
                continue
            columns = self._plain_columns(records, numbers, texts)
            columns = columns or self._any_columns(records, places)
            for column, values in parts.items():
                values.append(self._numbers(columns[column], column, places, cells))
            for column, words in cells.texts.items():
                words += _texts(columns[column])
            line_parts.append(places)
        cells.numeric = {column: np.concatenate(parts.pop(column)) for column in list(parts)}
        cells.lines = np.concatenate(line_parts)
        return cells

    def _batches(self) -> Iterator[tuple[list[str], Ints]]:
        """Records with their line numbers. A record is a line, or more if a quote spans them."""
        separator = self._layout.separator
        with lines.open_text(self._path) as file:
            line = 1 + sum(1 for _ in islice(file, self._layout.skipped_lines))
            while batch := file.readlines(BATCH_CHARACTERS):
                if not separator or '"' not in "".join(batch):
                    yield batch, line + np.arange(len(batch))
                    line += len(batch)
                    continue
                records, places, remaining = [], [], iter(batch)
                for text in remaining:
                    used = [text]
                    if '"' in text and self._is_row(text):
                        used = lines.quoted_record(text, chain(remaining, file), separator, line)
                    records.append("".join(used))
                    places.append(line)
                    line += len(used)
                yield records, np.array(places)

    def _rows_only(self, records: list[str], places: Ints, cells: Cells) -> tuple[list[str], Ints]:
        """Drop comments, and note in `cells` where empty lines and ZONE lines stood."""
        dropped: list[int] = []
        for index in compress(count(), map(NO_ROW.match, records)):
            if (match := NO_ROW.match(records[index])) and not self._is_row(records[index]):
                if match.lastgroup in ("zone", "blank"):
                    marks = cells.zones if match.lastgroup == "zone" else cells.blanks
                    marks.append(cells.rows + index - len(dropped))
                dropped.append(index)
        if dropped:
            kept = np.delete(np.arange(len(records)), dropped)
            records, places = [records[index] for index in kept.tolist()], places[kept]
        cells.rows += len(records)
        return records, places

    def _is_row(self, record: str) -> bool:
        if not (match := NO_ROW.match(record)):
            return True
        could_be_words = self._free_text and match.lastgroup != "blank"
        return could_be_words and len(split(record, self._layout.separator)) == len(self.headings)

    def _plain_columns(
        self, records: list[str], numbers: Collection[int], texts: Collection[int]
    ) -> list[Any] | None:
        """Columns at the speed of C, or None if some cell needs a closer look."""
        if self._layout.decimal_comma or '"' in "".join(records):
            return None
        kinds = [
            "O" if column in texts else "f8" if column in numbers else "U1"
            for column in range(len(self.headings))
        ]
        dtype = np.dtype([(str(column), kind) for column, kind in enumerate(kinds)])
        try:
            rows = np.loadtxt(records, dtype, None, self._layout.separator, ndmin=1)
        except ValueError:
            return None
        return [rows[str(column)] for column in range(len(kinds))]

    def _any_columns(self, records: list[str], places: Ints) -> list[Any]:
        width = len(self.headings)
        named = [column for column, heading in enumerate(self.headings) if heading.name]
        fewest = 1 if self._free_text else max(named, default=width - 1) + 1
        if self._layout.separator:
            rows = list(lines.csv_rows(records, self._layout.separator))
        else:
            rows = [split(record, None) for record in records]
        for line, row in zip(places, rows, strict=True):
            if len(row) == width:
                continue
            if len(row) < fewest or any(cell.strip() for cell in row[width:]):
                raise BadInput(
                    f"line {line} has {len(row)} values, but the table has {width} columns: "
                    f"{quoted((self._layout.separator or ' ').join(row))}. Complete or remove it."
                )
            row[:] = (row + [""] * width)[:width]
        return list(zip(*rows, strict=True))

    def _numbers(self, values: Any, column: int, places: Ints, cells: Cells) -> Floats:
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            return values.copy()
        if column in cells.faults:
            return np.empty(0)
        comma = self._layout.decimal_comma
        parsed = _parse(values, comma)
        if None not in parsed:
            return np.array(parsed, np.float64)
        row = parsed.index(None)
        cell = values[row].strip()
        cause = "is not a number. Correct it or leave the cell empty."
        if is_number(cell):
            cause = "has another decimal mark than the rest of the table. Use one throughout."
        if MAYBE_THOUSANDS.fullmatch(cell):
            whole, fraction = cell.replace(",", ""), cell.replace(",", ".")
            cause = f"could be {whole} or {fraction}. Write the one that is meant."
        cells.faults[column] = f"line {places[row]}, {self.title(column)}: {quoted(cell)} {cause}"
        return np.empty(0)


def _parse(values: Sequence[str], decimal_comma: bool) -> list[float | None]:
    if not decimal_comma and "_" not in "".join(values):
        try:
            return [float(value or "nan") for value in values]
        except ValueError:
            pass
    return [number(value, decimal_comma) for value in values]


def _texts(values: Sequence[str]) -> list[str]:
    """One shared string for each distinct cell, as an id repeats on thousands of rows."""
    shared = {value: sys.intern(unguarded(value)) for value in set(values)}
    return list(map(shared.__getitem__, values))
