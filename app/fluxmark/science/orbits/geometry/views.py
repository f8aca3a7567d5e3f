"""What the review panels draw: polar and flattened coordinates, and where to zoom."""

import math
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.features.band import WIDE_GAP
from fluxmark.science.orbits.features.paper import WindowCurves, figure_curves
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.geometry.straightening import sample_of
from fluxmark.science.orbits.kernels import SMALLEST

Window = tuple[float, float, float, float]  # θ from, θ to, r from, r to

FEWEST_WINDOWS, MOST_WINDOWS = 3, 6
STRETCHES = 150  # of the curve, at most, that compete for a window
FEWEST_SHOWN = 12  # points in a window
NARROW_WINDOW, WIDEST_WINDOW = 1 / 200, 1 / 8  # of the turn
# A window grows while the band keeps this share of its height, so thin structure stays visible.
VISIBLE = 0.25
MARGIN = 0.08
THUMBNAIL_POINTS = 160
# The flattened view reaches at least this far, so that a good surface is drawn as a line.
LEAST_REACH = 3e-5  # of the orbit's radius
NOISE_REACH, LOUDEST_NOISE = 12.0, 0.01  # standard deviations; of the radius


@dataclass(frozen=True)
class OrbitView:
    """The arrays keep the order of the points."""

    theta: Floats
    r: Floats
    along: Floats  # position round the smooth curve, from -π to π
    offset: Floats  # distance from that curve in the plot's units, positive outwards
    offset_range: tuple[float, float]  # for the axis: holds every point, and keeps noise thin
    windows: tuple[Window, ...]  # most telling first; none for an orbit without points


def orbit_view(points: Floats, frame: Frame) -> OrbitView:
    theta, r = frame.polar(points)
    if len(points) == 0:
        return OrbitView(theta, r, theta, r, (-1.0, 1.0), ())
    flat = frame.flattened(points, for_display=True)
    offset = flat.offset * frame.size
    order = flat.order
    windows = _windows(_Curve(flat.turns[order], offset[order], theta[order], r[order], frame.size))
    reach = _reach(flat, frame) * frame.size
    return OrbitView(theta, r, flat.turns * math.tau, offset, (-reach, reach), windows)


def window_curves(points: Floats, frame: Frame) -> WindowCurves:
    """The curves of the paper's Figure 10."""
    if len(points) == 0:
        return WindowCurves(*np.empty((4, 2, 0)), ldtheta=np.empty(0))  # type: ignore[misc]
    return figure_curves(*frame.polar(points))


def thumbnail(points: Floats, frame: Frame, most: int = THUMBNAIL_POINTS) -> Floats:
    """A sample of the flattened view of one or more points, in the unit square."""
    flat = frame.flattened(points, for_display=True)
    picture = np.column_stack([flat.turns, flat.offset / (2 * _reach(flat, frame))]) + 0.5
    sample = sample_of(picture, most)
    return sample[sample[:, 0].argsort()]


def _reach(flat: Flattened, frame: Frame) -> float:
    """How far from the smooth curve the flattened view extends, in units of the plot's size."""
    noise = min(frame.noise / frame.size, LOUDEST_NOISE * flat.radius)
    farthest = (1 + MARGIN) * float(np.abs(flat.offset).max())
    return max(farthest, NOISE_REACH * noise, LEAST_REACH * flat.radius, SMALLEST)


@dataclass(frozen=True)
class _Curve:
    """The points in order round the curve, so that a slice stays on one branch of a bean."""

    turns: Floats
    offset: Floats
    theta: Floats
    r: Floats
    size: float

    def around(self, centre: int, reach: int) -> Ints:
        """Up to `reach` points on each side, stopping at a wide gap and at θ = ±π."""
        count = len(self.turns)
        reach = min(reach, (count - 1) // 2)
        members = np.arange(centre - reach, centre + reach + 1) % count
        steps = np.diff(self.turns[members]) % 1
        piece = np.concatenate([[0], np.cumsum(steps > 4 * WIDE_GAP / count)])
        same_side = np.abs(self.theta[members] - self.theta[centre]) < math.pi
        return members[(piece == piece[reach]) & same_side]

    def window(self, centre: int, reach: int) -> Window:
        """The widest box in which the band is still visible; failing that, a narrow one."""
        members, seen = self.around(centre, reach), 0
        while len(wider := self.around(centre, reach := 3 * reach // 2 + 1)) > seen:
            extent = np.ptp((self.turns[wider] - self.turns[centre] + 0.5) % 1)
            if extent > WIDEST_WINDOW:
                break
            visible = np.ptp(self.offset[wider]) > VISIBLE * np.ptp(self.r[wider])
            if visible or extent < NARROW_WINDOW:
                members = wider
            seen = len(wider)
        return (*_padded(self.theta[members], 1.0), *_padded(self.r[members], self.size))


def _padded(values: Floats, scale: float) -> tuple[float, float]:
    margin = max(MARGIN * np.ptp(values), SMALLEST * scale)
    return float(values.min() - margin), float(values.max() + margin)


def _windows(curve: _Curve) -> tuple[Window, ...]:
    reach = max(FEWEST_SHOWN // 2, len(curve.turns) // (2 * STRETCHES))
    windows: list[Window] = []
    for centre in _telling_places(curve, reach):
        theta, r = curve.theta[centre], curve.r[centre]
        if not any(box[0] <= theta <= box[1] and box[2] <= r <= box[3] for box in windows):
            windows.append(curve.window(centre, reach))
        if len(windows) == MOST_WINDOWS:
            break
    while len(windows) < FEWEST_WINDOWS:  # too few places: step back from the last one instead
        left, right, bottom, top = windows[-1]
        wider, higher = (right - left) / 2, (top - bottom) / 2
        windows.append((left - wider, right + wider, bottom - higher, top + higher))
    return tuple(windows)


def _telling_places(curve: _Curve, reach: int) -> list[int]:
    """A lobe, then an X-point or an island's tip, the widest place, and places all round."""
    count = len(curve.turns)
    centres = np.arange(0, count, reach)
    stretches = (centres[:, None] + np.arange(-reach, reach + 1)) % count
    # Steps between neighbours measure the band, whatever the smooth curve has missed.
    width = np.abs(np.diff(curve.offset[stretches], axis=1)).max(axis=1)
    height = np.ptp(curve.r[stretches], axis=1) + SMALLEST * curve.size
    extent = (np.diff(curve.turns[stretches], axis=1) % 1).sum(axis=1) + SMALLEST
    clear = np.ptp(curve.theta[stretches], axis=1) < math.pi
    lobe = np.argmax(width * np.minimum(width / height, VISIBLE) * clear)
    # A line lingers beside an X-point, so its punctures crowd there.
    crossing = np.argmin(extent * height + np.where(clear, 0, np.inf))
    gaps = np.diff(curve.turns, append=curve.turns[0] + 1)
    tip = [int(np.argmax(gaps))] if gaps.max() > 4 * WIDE_GAP / count else []
    all_round = np.arange(1, 2 * MOST_WINDOWS, 2) * count // (2 * MOST_WINDOWS)
    return [centres[lobe], *tip, centres[crossing], centres[np.argmax(width)], *all_round]
