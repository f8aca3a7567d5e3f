"""What every table offers: its headings first, then the columns that the caller asks for."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from fluxmark.errors import BadInput
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.limits import Limit
from fluxmark.science.arrays import Floats, Ints

LONGEST_NAME = 100  # keeps the patterns quick on a line that is no header
BRACKETED_UNIT = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]*)[)\]]")
TRAILING_UNIT = re.compile(
    r"(.*[^\s_/])(?:[\s_/]+in)?[\s_/]+"
    r"(s|sec|seconds|ms|msec|us|μs|ns|m|cm|mm|deg|degrees|rad|radians|kA|V)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What stays the same when a name is typed in another case, spacing or with a backslash."""
    return re.sub(r"[\s_\-\\\"']+", "", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True)
class Heading:
    """`time (ms)` and `time_ms` both have the key `time` and the unit `ms`."""

    name: str
    key: str
    unit: str | None = None

    @classmethod
    def of(cls, text: str) -> "Heading":
        name = text.strip()
        plain = unicodedata.normalize("NFKC", name[-LONGEST_NAME:])
        if match := BRACKETED_UNIT.fullmatch(plain) or TRAILING_UNIT.fullmatch(plain):
            return cls(name, name_key(match[1]), match[2].strip() or None)
        return cls(name, name_key(name))


@dataclass
class Cells:
    """Loaded columns by position. Missing cells are NaN among numbers and "" among texts."""

    rows: int = 0
    numeric: dict[int, Floats] = field(default_factory=dict)
    texts: dict[int, list[str]] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)  # why a column is not numbers
    lines: Ints | None = None  # each row's line in a text file
    blanks: list[int] = field(default_factory=list)  # the row that follows each empty line
    zones: list[int] = field(default_factory=list)  # the row that follows each ZONE line

    def numbers(self, column: int) -> Floats:
        if column in self.faults:
            raise BadInput(self.faults[column])
        return self.numeric[column]

    def line(self, row: int) -> int:
        return row + 1 if self.lines is None else int(self.lines[row])

    def place(self, row: int) -> str:
        return f"{'row' if self.lines is None else 'line'} {self.line(row)}"


class Table(ABC):
    format: str
    headings: tuple[Heading, ...]  # with empty names if the table has no header

    @abstractmethod
    def load(self, numbers: Collection[int], texts: Collection[int], rows: Limit) -> Cells:
        """Read these columns, and no more than `rows` allows."""

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings if heading.name]

    def title(self, column: int) -> str:
        name = self.headings[column].name
        return f"column {quoted(name)}" if name else f"column {column} (counting from 0)"

    def find(self, keys: Iterable[str]) -> int | None:
        """The column with the first of these keys that occurs."""
        for key in keys:
            found = [i for i, h in enumerate(self.headings) if h.key == key.casefold()]
            if len(key) == 1:  # R is not r, and T is not t, where a table has both
                found = [i for i in found if self.headings[i].name.startswith(key)] or found
            if len(found) > 1:
                names = [self.headings[i].name for i in found]
                raise BadInput(f"the columns {listed(names)} mean the same. Keep one of them.")
            if found:
                return found[0]
        return None

    def require(self, keys: Sequence[str]) -> int:
        if (column := self.find(keys)) is None:
            raise BadInput(f"no column is named {quoted(keys[0])}. {self.contents()}")
        return column

    def chosen(self, choice: str | int) -> int:
        """The column that a user gave by name, or by position from 0."""
        names = [heading.name for heading in self.headings]
        if isinstance(choice, str) and choice and names.count(choice) == 1:
            return names.index(choice)
        if not str(choice).strip().isdecimal():
            return self.require([Heading.of(str(choice)).key])
        if int(choice) >= len(names):
            raise BadInput(f"there is no column {choice}: they count from 0 to {len(names) - 1}.")
        return int(choice)

    def contents(self) -> str:
        if self.names:
            return f"The columns are {listed(self.names)}."
        return "The table has no header row."
