"""The lines of a text table: sampled, counted, and joined where a quote spans them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.tables.layout import NO_ROW

HEAD_LINES = 60
HEAD_CHARACTERS = 1_000_000


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", newline="")


def head_of(path: Path) -> list[str]:
    """The top of the file. Comments and empty lines do not count towards its length."""
    head: list[str] = []
    filled = characters = 0
    with open_text(path) as file:
        while filled < HEAD_LINES and characters < HEAD_CHARACTERS:
            if not (line := file.readline(limits.LINE_CHARACTERS.most + 1)):
                break
            limits.LINE_CHARACTERS.check(len(line))
            if "\0" in line:
                raise BadInput("not UTF-8 text, nor a binary format that Fluxmark reads.")
            head.append(line)
            filled += not NO_ROW.match(line)
            characters += len(line)
    return head


def count_lines(path: Path) -> int:
    """Far quicker than parsing, so that a file past a limit is refused at once."""
    count = 0
    with path.open("rb") as file:
        while block := file.read(limits.LINE_CHARACTERS.most + 1):
            if not (ends := block.count(b"\n") or block.count(b"\r")):
                limits.LINE_CHARACTERS.check(len(block))
            count += ends
    return count


def csv_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    # Strict, or a quote that never closes would swallow the rest of the file unnoticed.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def quoted_record(first: str, rest: Iterator[str], separator: str, line: int) -> list[str]:
    """The lines of one row, whose quoted cells may hold line breaks."""
    used: list[str] = []

    def remembered() -> Iterator[str]:
        for text in chain([first], rest):
            used.append(text)
            yield text

    try:
        next(csv_rows(remembered(), separator))
    except csv.Error as error:
        raise BadInput(f"line {line} has a quote that does not close ({error}).") from error
    return used
