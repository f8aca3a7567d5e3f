"""The event types in use, found by any of their names."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from fluxmark.errors import BadInput
from fluxmark.plugins import declared
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.event_type import EventType, SummaryValue


class Vocabulary:
    """Of two types with one name the later stands, so a new built-in never displaces a user's."""

    def __init__(self, types: Iterable[EventType], retired: Mapping[str, str] = {}) -> None:
        """`retired` gives the last name of each retired type, by its former ones."""
        self._retired = retired
        by_name: dict[str, EventType] = {}
        for each in types:
            by_name.pop(each.name.casefold(), None)
            by_name[each.name.casefold()] = each
        self.types = list(by_name.values())
        by_alias = {alias.casefold(): each for each in self.types for alias in each.aliases}
        self._by_spelling = by_alias | by_name

    def __iter__(self) -> Iterator[EventType]:
        return iter(self.types)

    def get(self, name: str) -> EventType | None:
        return self._by_spelling.get(name.strip().casefold())

    def __getitem__(self, name: str) -> EventType:
        if event_type := self.get(name):
            return event_type
        known = ", ".join(self.names)
        raise BadInput(f"“{name}” is no known event; use {known}, or add it as a new type")

    def current_name(self, name: str) -> str:
        """For a name in the log, whose type may since have been renamed or uninstalled."""
        return event_type.name if (event_type := self.get(name)) else self._retired.get(name, name)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.types]

    @property
    def lasting_names(self) -> list[str]:
        return [each.name for each in self.types if not each.instant]

    @property
    def summaries(self) -> dict[str, SummaryValue]:
        return {value.name: value for each in self.types for value in each.summaries}


@cache
def installed() -> Vocabulary:
    """The built-in types, and those of other packages."""
    return Vocabulary([*BUILT_IN, *declared(EventType)])
