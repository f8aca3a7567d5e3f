"""Markdown tables, and their places in a page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

Row = Sequence[str]
Cells = Iterator[tuple[str, str]]  # one column: each row's name, and its figure


def side_by_side(columns: Iterable[Cells], goals: Mapping[str, str]) -> Iterator[Row]:
    """The last cell of each row is its goal."""
    found = [dict(column) for column in columns]
    for name in dict.fromkeys(name for column in found for name in column):
        yield name, *(column.get(name, "") for column in found), goals.get(name, "")


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    """The first row is the heading."""
    for number, row in enumerate(rows):
        yield f"| {' | '.join(row)} |"
        if number == 0:
            yield f"|{'---|' * len(row)}"


def fill(page: Path, name: str, lines: Sequence[str]) -> None:
    """Replaces what stands between `<!-- name -->` and the next `<!-- end -->`."""
    start, end = f"<!-- {name} -->\n", "<!-- end -->"
    before, found, rest = page.read_text().partition(start)
    if not found:
        raise LookupError(f"{page} has no place for {name}")
    page.write_text("\n".join([before + start, *lines, "", rest[rest.index(end) :]]))
