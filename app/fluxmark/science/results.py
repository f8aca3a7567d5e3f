"""What is worked out from an orbit, a plot or a shot: each by name, with its own version."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

Arrays = Mapping[str, np.ndarray]
Subject = TypeVar("Subject")
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Result(Generic[Subject, Value]):
    """Raise `version` when the value changes, and workspaces work out this result alone again."""

    name: str
    version: int
    compute: Callable[["Results[Subject]"], Value]
    needs: tuple["Result[Subject, Any]", ...] = ()  # the results that `compute` reads
    # A value that is no mapping of arrays says how it becomes one, and comes back.
    to_arrays: Callable[[Any], Arrays] = dict
    from_arrays: Callable[[Arrays], Any] = dict

    @cached_property
    def stamp(self) -> str:
        """Changes with its version, and with that of anything that it needs."""
        return f"{self.version}" + "".join(f"({need.name} {need.stamp})" for need in self.needs)


class Results(Generic[Subject]):
    """The results of one subject. Each is read from `stored`, or else worked out, at most once.

    The subject is loaded only if a result has to be worked out.
    """

    def __init__(
        self,
        load: Callable[[], Subject],
        stored: Callable[[Result[Subject, Any]], Arrays | None] = lambda result: None,
    ) -> None:
        self._load, self._stored = load, stored
        self._values: dict[str, Any] = {}

    @classmethod
    def of(cls, subject: Subject) -> "Results[Subject]":
        return cls(lambda: subject)

    @cached_property
    def subject(self) -> Subject:
        return self._load()

    def __getitem__(self, result: Result[Subject, Value]) -> Value:
        if result.name not in self._values:
            arrays = self._stored(result)
            self._values[result.name] = (
                result.compute(self) if arrays is None else result.from_arrays(arrays)
            )
        value: Value = self._values[result.name]
        return value

    def including(self, arrays: Mapping[str, Arrays]) -> "Results[Subject]":
        """As it would be with these stored too, by their names."""
        both = Results(
            lambda: self.subject,
            lambda result: arrays[result.name] if result.name in arrays else self._stored(result),
        )
        both._values = {name: value for name, value in self._values.items() if name not in arrays}
        return both

    def as_arrays(self, wanted: Iterable[Result[Subject, Any]]) -> dict[str, Arrays]:
        return {result.name: result.to_arrays(self[result]) for result in wanted}
