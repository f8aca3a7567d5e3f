"""Delimited text, read in batches so that memory follows the numbers and not the characters."""

import csv
import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.layout import NO_ROW, find_layout, split
from fluxmark.formats.tables.spelling import MAYBE_THOUSANDS, is_number, number, unguarded
from fluxmark.formats.tables.table import Cells, Table
from fluxmark.science.arrays import Floats

HEAD_LINES = 60
HEAD_CHARACTERS = 200_000
BATCH_CHARACTERS = 2**20


class TextTable(Table):
    """With `free_text`, as in label files, rows may start with # and leave out their last cells."""

    format = "table"

    def __init__(self, path: Path, known: Collection[str], free_text: bool = False) -> None:
        self._path, self._free_text = path, free_text
        with self._open() as file:
            head = _head(_lines(file))
        if any("\0" in line for line in head):
            raise BadInput("not UTF-8 text, nor a binary format that Fluxmark reads.")
        self._layout = find_layout(head, known, free_text)
        self.headings = self._layout.headings

    def load(self, numbers: Collection[int], texts: Collection[int], rows: limits.Limit) -> Cells:
        if self._path.stat().st_size > rows.most:
            rows.check(_count_lines(self._path) - self._layout.skipped_lines)
        cells = Cells(texts={column: [] for column in texts})
        parts: dict[int, list[Floats]] = {column: [np.empty(0)] for column in numbers}
        line_parts = [np.empty(0, np.int32)]
        with self._open() as file:
            lines_read = self._layout.skipped_lines
            lines = islice(_lines(file), lines_read, None)
            while batch := _take(lines, BATCH_CHARACTERS):
                records, places, lines_read = self._records(batch, lines, lines_read, cells)
                if not records:
                    continue
                columns = self._plain_columns(records, numbers, texts)
                columns = columns or self._any_columns(records, places)
                for column in numbers:
                    parts[column].append(self._numbers(columns[column], column, places, cells))
                for column in texts:
                    cells.texts[column] += _texts(columns[column])
                line_parts.append(np.array(places, np.int32))
        cells.numeric = {column: np.concatenate(parts.pop(column)) for column in list(parts)}
        cells.lines = np.concatenate(line_parts)
        return cells

    def _open(self) -> TextIO:
        return self._path.open(encoding="utf-8-sig", newline="")

    def _records(
        self, batch: list[str], rest: Iterator[str], line: int, cells: Cells
    ) -> tuple[list[str], list[int], int]:
        """The text of each row, its line number, and the number of the last line used."""
        records: list[str] = []
        places: list[int] = []
        lines = iter(batch)
        for text in lines:
            line += 1
            if (match := NO_ROW.match(text)) and (
                match["blank"] is not None or not self._is_row(text)
            ):
                if match["zone"] or match["blank"] is not None:
                    marks = cells.zones if match["zone"] else cells.blanks
                    marks.append(cells.rows + len(records))
                continue
            places.append(line)
            if '"' in text and self._layout.separator:
                joined = self._quoted_record(chain([text], lines, rest), line)
                text, line = "".join(joined), line + len(joined) - 1
            records.append(text)
        cells.rows += len(records)
        return records, places, line

    def _is_row(self, line: str) -> bool:
        separator = self._layout.separator
        return self._free_text and len(split(line, separator)) == len(self.headings)

    def _quoted_record(self, lines: Iterator[str], line: int) -> list[str]:
        """The lines of one row, whose quoted cells may hold line breaks."""
        used: list[str] = []

        def remembered() -> Iterator[str]:
            for text in lines:
                used.append(text)
                yield text

        try:
            next(self._csv(remembered()))
        except csv.Error as error:
            raise BadInput(f"line {line} has a quote that does not close ({error}).") from error
        return used

    def _csv(self, lines: Iterator[str]) -> Iterator[list[str]]:
        separator = self._layout.separator or " "
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)

    def _plain_columns(
        self, records: list[str], numbers: Collection[int], texts: Collection[int]
    ) -> list[Any] | None:
        """Columns at the speed of C, or None if some cell needs a closer look."""
        if self._layout.decimal_comma or any('"' in record for record in records):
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

    def _any_columns(self, records: list[str], places: list[int]) -> list[Any]:
        width = len(self.headings)
        named = [column for column, heading in enumerate(self.headings) if heading.name]
        fewest = 1 if self._free_text else max(named, default=width - 1) + 1
        if self._layout.separator:
            rows = list(self._csv(iter(records)))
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

    def _numbers(self, values: Any, column: int, places: list[int], cells: Cells) -> Floats:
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
    return [shared[value] for value in values]


def _lines(file: TextIO) -> Iterator[str]:
    longest = limits.LINE_CHARACTERS
    while line := file.readline(longest.most + 1):
        if len(line) > longest.most:
            longest.check(len(line))
        yield line


def _count_lines(path: Path) -> int:
    """Far quicker than parsing, so that a file past the limit is refused at once."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BATCH_CHARACTERS), b"")
        return sum(block.count(b"\n") or block.count(b"\r") for block in blocks)


def _take(lines: Iterator[str], characters: int) -> list[str]:
    batch = []
    for line in lines:
        batch.append(line)
        characters -= len(line)
        if characters <= 0:
            break
    return batch


def _head(lines: Iterator[str]) -> list[str]:
    """The top of the file. Comments and empty lines do not count towards its length."""
    head, filled = [], 0
    for line in _take(lines, HEAD_CHARACTERS):
        head.append(line)
        filled += not NO_ROW.match(line)
        if filled == HEAD_LINES:
            break
    return head
