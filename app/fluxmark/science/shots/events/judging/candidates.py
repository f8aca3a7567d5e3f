"""What might be events of one type in a shot: each with its features, and the shipped opinion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.results import Arrays, Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import Interval

Table = Mapping[str, Floats]  # a column for each feature; NaN where its signal is missing


@dataclass(frozen=True)
class Candidates:
    """Those of an event that lasts may overlap. Those of an instant end where they start."""

    unseen: Sequence[Interval]  # where the event cannot be told, unless a candidate is accepted
    starts: Floats = field(default_factory=lambda: np.empty(0))
    ends: Floats = field(default_factory=lambda: np.empty(0))
    chances: Floats = field(default_factory=lambda: np.empty(0))
    features: Table = field(default_factory=dict)

    def column(self, name: str) -> Floats:
        return self.features.get(name, self.starts * np.nan)

    @property
    def accepted(self) -> Floats:
        """The times of the instants that the shipped model takes for events."""
        return self.starts[self.chances > 0.5]

    def row(self, index: int) -> dict[str, float]:
        return {name: float(column[index]) for name, column in self.features.items()}

    def main_one(self, interval: Interval) -> dict[str, float] | None:
        """The features of the candidate that does most to make an interval."""
        shared = np.minimum(self.ends, interval.end) - np.maximum(self.starts, interval.start)
        weights = np.maximum(shared, 0) * self.chances**2
        return self.row(int(np.argmax(weights))) if weights.any() else None

    def to_arrays(self) -> Arrays:
        unseen = self.unseen
        return {
            "candidates": np.array([self.starts, self.ends, self.chances]),
            "names": np.array(list(self.features), dtype=str),
            "features": np.array(list(self.features.values()), dtype=np.float32),
            "unseen": np.array([(part.start, part.end, part.confidence) for part in unseen]),
            "reasons": np.array([part.reason for part in unseen], dtype=str),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Candidates":
        unseen = [
            Interval(start, end, "", confidence, reason)
            for (start, end, confidence), reason in zip(
                arrays["unseen"].tolist(), arrays["reasons"].tolist(), strict=True
            )
        ]
        starts, ends, chances = arrays["candidates"]
        features = dict(zip(arrays["names"].tolist(), arrays["features"], strict=True))
        return cls(unseen, starts, ends, chances, features)


def stored_candidates(
    name: str, version: int, find: Callable[[ShotResults], Candidates], *needs: Result[Shot, Any]
) -> Result[Shot, Candidates]:
    """`find` is spared the shots without a plasma."""

    def compute(results: ShotResults) -> Candidates:
        plasma = results[PLASMA]
        found = find(results) if len(plasma.times) else Candidates(plasma.unseen({}))
        # Through its stored form, so that a fresh answer and a stored one are the same.
        return Candidates.from_arrays(found.to_arrays())

    return Result(name, version, compute, needs, Candidates.to_arrays, Candidates.from_arrays)
