"""The labels and positions of an array's channels, from the small arrays beside it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from fluxmark.formats.named import Arrays, NamedArray
from fluxmark.formats.tables.table import Heading, name_key
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Channel

ANGLES, LENGTHS = ("phi", "theta"), ("r", "z")
LABEL_KEYS = ("channels", "channel", "names", "name", "labels", "label")
PER_METRE = {"cm": 100, "mm": 1000}
LARGEST_RADIANS = 2.5 * np.pi  # some machines count a little past a whole turn


def channels(names: Sequence[str], coordinates: Mapping[str, Floats]) -> dict[str, Channel]:
    """`coordinates` are in degrees and metres, with NaN for what is unknown."""
    return {
        name: Channel(
            name,
            **{key: float(at[i]) for key, at in coordinates.items() if math.isfinite(at[i])},
        )
        for i, name in enumerate(names)
    }


def mean_angle(degrees: Floats) -> Floats:
    """Of each loop, from its corners along the last axis."""
    directions = np.exp(1j * np.radians(np.nan_to_num(degrees))) * np.isfinite(degrees)
    mean = np.degrees(np.angle(directions.sum(axis=-1))) % 360
    return np.where(np.isfinite(degrees).any(axis=-1), mean.round(6), np.nan)


class Neighbours:
    """The arrays in a signal's own group that have one value for each of its channels."""

    def __init__(self, near: Arrays, leaf: str, signal: NamedArray, is_alone: bool) -> None:
        """`is_alone`: no other signal there has as many channels, so a plain `phi` is its own."""
        self._near, self._leaf, self._is_alone = near, name_key(leaf), is_alone
        self._dimensions = [name_key(name) for name in signal.dimensions]

    def labels(self) -> list[str] | None:
        found = self._named([*self._dimensions, *LABEL_KEYS], text=True)
        labels = found[0].texts() if found else []
        return labels if all(labels) and 0 < len(labels) == len(set(labels)) else None

    def coordinates(self, notes: list[str]) -> dict[str, Floats]:
        found = {key: named for key in ANGLES + LENGTHS if (named := self._named([key]))}
        values = {key: np.ravel(array.numbers()).astype(float) for key, (array, _) in found.items()}
        units = {key: (array.unit or unit).casefold() for key, (array, unit) in found.items()}
        if unstated := [
            k for k in ANGLES if k in found and not units[k].startswith(("deg", "rad", "°"))
        ]:
            unit = _angle_unit(np.concatenate([values[key] for key in unstated]))
            units |= dict.fromkeys(unstated, unit)
            notes.append(f"The channels' angles were taken to be in {unit}.")
        return {
            key: np.degrees(at)
            if units[key].startswith("rad")
            else at / PER_METRE.get(units[key], 1)
            for key, at in values.items()
        }

    def _named(self, keys: Sequence[str], text: bool = False) -> tuple[NamedArray, str] | None:
        """With the unit that its name states."""
        for key in keys:
            for name, array in self._near.items():
                heading = Heading.of(name)
                shares_axis = {*map(name_key, array.dimensions), heading.key} & {*self._dimensions}
                is_plain = heading.key == key and (self._is_alone or shares_axis)
                is_its_own = heading.key in (self._leaf + key, key + self._leaf)
                if array.is_text == text and (is_plain or is_its_own):
                    return array, heading.unit or ""
        return None


def _angle_unit(angles: Floats) -> str:
    angles = angles[np.isfinite(angles)]
    are_whole = (angles == angles.round()).all()
    return "degrees" if are_whole or np.abs(angles).max() > LARGEST_RADIANS else "radians"
