"""What other installed packages add to Fluxmark, through the entry point group `fluxmark`."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from typing import TypeVar

from fluxmark.errors import Unavailable

Declaration = TypeVar("Declaration")


def declared(kind: type[Declaration]) -> list[Declaration]:
    """An entry point names one declaration, such as an event type or a reader, or a list."""
    return [each for each in _declarations() if isinstance(each, kind)]


@cache
def _declarations() -> tuple[object, ...]:
    found: list[object] = []
    for entry in sorted(entry_points(group="fluxmark"), key=lambda entry: entry.name):
        try:
            loaded = entry.load()
        except Exception as error:
            raise Unavailable(
                f"The plugin “{entry.name}” ({entry.value}) failed to load: {error}. "
                "Mend or uninstall its package."
            ) from error
        found += loaded if isinstance(loaded, Iterable) else [loaded]
    return tuple(found)
