"""Finds the separator, the header and the first row from the top of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.tables.spelling import UNIT, is_number, proves_decimal_comma
from fluxmark.formats.tables.table import Heading

# In order of preference. None is any run of white space.
SEPARATORS = (";", "\t", None, ",", "|")
# A line that holds no row. A spreadsheet's #N/A or #DIV/0! is not a comment.
NO_ROW = re.compile(
    r"\s*+(?:(?P<blank>[\s,;|\"]*$)|(?P<zone>ZONE\b(?![,;\t]))|(?P<fence>```)"
    r"|(?P<comment>#(?!N/A|NAME\?|[A-Z/0]+!)|[%!]|(?:TITLE|VARIABLES)\s*=))"
)
# A word, with the unit in brackets that may follow it.
SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?:\s+[(\[][^)\]]*[)\]])?)')

Rows = dict[int, list[str]]  # cells by line index


class EmptyTable(BadInput):
    """A fault in most files, but how a tracer saves a line that was lost at once."""


@dataclass(frozen=True)
class Layout:
    separator: str | None
    headings: tuple[Heading, ...]
    skipped_lines: int
    decimal_comma: bool


def split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return [in_quotes or bare for in_quotes, bare in SPACED_CELL.findall(line)]
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def find_layout(lines: list[str], known: Collection[str], free_text: bool) -> Layout:
    """`known` holds the keys of the column names that the caller understands."""
    filled = {i: line for i, line in enumerate(lines) if not NO_ROW.match(line)}
    if not filled:
        raise EmptyTable("the file is empty, or holds only comments.")
    text = "".join(filled.values())
    candidates = [s for s in SEPARATORS if s is None or s in text]
    splits = {s: {i: split(line, s) for i, line in filled.items()} for s in candidates}
    separator = max(candidates, key=lambda s: _fitness(splits[s], s, known, free_text))
    rows = splits[separator]
    width = _usual_width(rows)

    # Split at spaces, a title's words can look like names; only its width gives it away.
    header = _header_line(rows, known, width, any_width=separator is not None)
    if header is None:
        first = next((i for i, cells in rows.items() if _starts_data(cells, width)), min(rows))
        used = max(_used_width(cells[:width]) for i, cells in rows.items() if i >= first)
        names = _loose_header(lines[:first], used, known) or [""] * used
        # ZONE lines and empty lines above the first row can stand for orbits without points.
        skipped = first
        while skipped and (match := NO_ROW.match(lines[skipped - 1])) and not match["comment"]:
            skipped -= 1
    else:
        names, skipped = rows[header], header + 1
    limits.COLUMNS.check(len(names))
    headings = tuple(map(Heading.of, names))

    below = next((i for i in rows if i >= skipped), None)
    if header is not None and below is not None and _is_units(rows[below], free_text):
        units = [cell.strip().strip("()[]") for cell in rows[below]] + [""] * len(names)
        headings = tuple(
            replace(heading, unit=heading.unit or unit.strip("-") or None)
            for heading, unit in zip(headings, units, strict=False)
        )
        skipped = below + 1
    body = [cell for i, cells in rows.items() if i >= skipped for cell in cells]
    points = sum("." in cell and is_number(cell) for cell in body)
    return Layout(separator, headings, skipped, sum(map(proves_decimal_comma, body)) > points)


def _recognised(cells: list[str], known: Collection[str]) -> int:
    return len({Heading.of(cell).key for cell in cells if not is_number(cell)}.intersection(known))


def _fitness(
    rows: Rows, separator: str | None, known: Collection[str], free_text: bool
) -> tuple[int, ...]:
    """The right separator uncovers the most numbers or, among words, the most known names."""
    width = _usual_width(rows)
    names = max(_recognised(row, known) for row in rows.values() if free_text or len(row) == width)
    numbers = sum(is_number(cell) for cells in rows.values() for cell in cells)
    if free_text:
        return names > 1, separator is not None, names, numbers
    return numbers, names


def _header_line(rows: Rows, known: Collection[str], width: int, any_width: bool) -> int | None:
    """The row of names: above the data, below any title, and the most familiar of several."""
    ranks: dict[int, tuple[int, bool, int]] = {}
    for index, cells in rows.items():
        numbers, filled = sum(map(is_number, cells)), sum(bool(cell.strip()) for cell in cells)
        if numbers > 1 and numbers == filled:
            break
        names = _recognised(cells, known)
        if names > 1 and (any_width or len(cells) == width):
            # Among equals the first wins: the others are rows, or the header again.
            ranks[index] = names, True, -index
        elif len(cells) == width and not numbers and (names or 2 * filled > width):
            ranks[index] = names, not _is_units(cells, free_text=True), index
    return max(ranks, key=ranks.__getitem__, default=None)


def _usual_width(rows: Rows) -> int:
    """Of widths that are equally common the last wins, since titles come first."""
    return Counter(map(len, reversed(rows.values()))).most_common(1)[0][0]


def _used_width(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=1)


def _starts_data(cells: list[str], width: int) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers == len(cells) or (numbers > 0 and len(cells) == width)


def _loose_header(lines: list[str], width: int, known: Collection[str]) -> list[str] | None:
    """Names in a comment, as np.savetxt and Tecplot write them, or with another separator."""
    for line in reversed(lines):
        match = NO_ROW.match(line)
        comment = (match and match["comment"]) or ""
        for separator in (",", ";", "\t", None):
            cells = split(line.strip().removeprefix(comment).strip(), separator)
            if len(cells) == width and _recognised(cells, known) >= (1 if comment else 2):
                return cells
    return None


def _is_units(cells: list[str], free_text: bool) -> bool:
    """Among numbers any row of words is units; among words only one that looks like them."""
    if free_text:
        return all(UNIT.fullmatch(cell.strip().casefold()) for cell in cells)
    return not any(map(is_number, cells))
