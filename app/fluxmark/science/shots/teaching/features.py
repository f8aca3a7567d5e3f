"""What the trees may ask about a track: its shape around each time, at several widths."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.teaching.tracks import LEVELS, TRACKS


class Feature(NamedTuple):
    track: str
    shape: str
    width: int  # in steps of the grid


class Windows:
    """Means of some tracks over windows that move with the time."""

    def __init__(self, tracks: Floats, longest: int) -> None:
        self.tracks, self.longest = tracks, longest
        self._margin = 4 * longest + 1
        self._means: dict[int, Floats] = {}

    @cached_property
    def _sums(self) -> Floats:
        padded = np.pad(self.tracks, ((0, 0), (self._margin + 1, self._margin)), "symmetric")
        return np.cumsum(padded, axis=1, dtype=float)

    def mean(self, offset: int, width: int) -> Floats:
        """Over `width` steps from `offset` steps after each time."""
        if width not in self._means:
            sums = self._sums[:, width:] - self._sums[:, :-width]
            self._means[width] = sums.astype(np.float32) / np.float32(width)
        first = self._margin + offset
        return self._means[width][:, first : first + self.tracks.shape[1]]

    def around(self, width: int) -> Floats:
        return self.mean(-(width // 2), width)

    def before(self, width: int, gap: int = 0) -> Floats:
        return self.mean(-gap - width, width)

    def after(self, width: int, gap: int = 0) -> Floats:
        return self.mean(gap + 1, width)

    @cached_property
    def smooth(self) -> Floats:
        return self.around(max(self.longest // 32, 1) | 1)

    @cached_property
    def floor(self) -> Floats:
        """The track without any rise that is as short as the events. Steps stay in it."""
        return _without_peaks(self.around(self.longest // 8 | 1), self.longest)

    @cached_property
    def ceiling(self) -> Floats:
        return -_without_peaks(-self.around(self.longest // 8 | 1), self.longest)


def _without_peaks(tracks: Floats, width: int) -> Floats:
    return maximum_filter1d(minimum_filter1d(tracks, width | 1), width | 1)


def _from_sides(windows: Windows, width: int) -> tuple[Floats, Floats]:
    middle, gap = windows.around(width), width
    return middle - windows.before(width, gap), middle - windows.after(width, gap)


def _sharpness(w: Windows, width: int) -> Floats:
    """The step across this time, less the slope on both sides of it."""
    near = w.after(width) - w.before(width)
    return 1.5 * near - 0.5 * (w.after(width, width) - w.before(width, width))


Shape = Callable[[Windows, int], Floats]
_ANY_EVENT: dict[str, Shape] = {
    "value": lambda w, width: w.around(width),
    "step": lambda w, width: w.after(width) - w.before(width),
    "peak": lambda w, width: np.minimum(*_from_sides(w, width)),
    "trough": lambda w, width: np.maximum(*_from_sides(w, width)),
}
INSTANT_SHAPES: dict[str, Shape] = {
    **_ANY_EVENT,
    "jump": _sharpness,
    "slope before": lambda w, width: w.before(width) - w.before(width, width),
    "slope after": lambda w, width: w.after(width, width) - w.after(width),
}
LASTING_SHAPES: dict[str, Shape] = {
    **_ANY_EVENT,
    "held high": lambda w, width: _without_peaks(w.smooth, width),
    "raised": lambda w, width: _without_peaks(w.smooth, width) - w.floor,
    "lowered": lambda w, width: -_without_peaks(-w.smooth, width) - w.ceiling,
    "highest": lambda w, width: maximum_filter1d(w.smooth, width) - w.floor,
    "filled": lambda w, width: -_without_peaks(-w.smooth, width) - w.floor,
}
SHAPES = INSTANT_SHAPES | LASTING_SHAPES
INSTANT_WIDTHS = (1, 3, 7, 21, 61)


def all_features(instant: bool, widths: Sequence[int]) -> list[Feature]:
    shapes = INSTANT_SHAPES if instant else LASTING_SHAPES
    return [
        Feature(track, shape, width) for shape in shapes for width in widths for track in TRACKS
    ]


def measure(tracks: Floats, features: Sequence[Feature], longest: int) -> Floats:
    """(features, steps), from all of one signal's tracks."""
    used = sorted({feature.track for feature in features}, key=TRACKS.index)
    windows = Windows(tracks[[TRACKS.index(track) for track in used]], longest)
    alike = defaultdict(list)
    for place, feature in enumerate(features):
        alike[feature.shape, feature.width].append((place, used.index(feature.track)))
    table = np.empty((len(features), tracks.shape[1]), np.float32)
    for (shape, width), members in alike.items():
        places, rows = zip(*members, strict=True)
        table[list(places)] = SHAPES[shape](windows, width)[list(rows)]
    # Levels span decades, as powers do before their logarithm is taken.
    levels = [place for place, feature in enumerate(features) if feature.track in LEVELS]
    table[levels] = np.arcsinh(table[levels] / 2)
    return table
