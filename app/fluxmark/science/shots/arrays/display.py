"""Many channels as one image, and the toroidal number of each pixel of a spectrogram."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.arrays.inversion import profile_channels
from fluxmark.science.shots.arrays.mirnov.lines import ArrayModes
from fluxmark.science.shots.arrays.mirnov.probes import channel_angles, varies
from fluxmark.science.shots.shot import Channel, Shot, Signal
from fluxmark.science.shots.signals.resampling import sample_indices

FEWEST_ROWS, MOST_ROWS = 3, 64
IMAGE_ROWS = 32  # to which positions are drawn, so that uneven sensors stand where they are
SAMPLES_PER_PIXEL = 12  # at most so many are read, so an image costs the same at any zoom
LONGEST_WAVE_PIXEL = 5e-5  # s; wider pixels cannot show a mode's cycles, and show its size
LONGEST_CRASH_PIXEL = 4e-4  # s; wider ones show a profile's level, and not its changes
TREND_SHARE = 0.04  # of the view, over which a profile's level is taken out


@dataclass(frozen=True)
class Arrangement:
    """Channels along one coordinate, in its order."""

    role: str
    coordinate: str  # "φ", "θ", "z", "R" or "channel"
    positions: Floats  # degrees, metres or numbers
    channels: Sequence[Channel]


@dataclass(frozen=True)
class ChannelImage:
    times: Floats
    positions: Floats
    values: Floats  # (positions, times), from −1 to 1; NaN in gaps
    shows: str


@dataclass(frozen=True)
class NumberedLine:
    history: Floats  # rows of times and frequencies
    n: int | None
    is_pickup: bool


def numbered_lines(
    array: ArrayModes, corrected: Mapping[int, int | None]
) -> list[NumberedLine] | None:
    """The modes last, to be drawn on top; None without an array. `corrected` is n by line."""
    if not array.survey.probes:
        return None
    lines = array.survey.lines
    return [
        NumberedLine(
            array.histories[at], corrected.get(at, lines[at].n), lines[at].kind == "pickup"
        )
        for at in sorted(range(len(lines)), key=lambda at: lines[at].is_mode)
    ]


def arrangements(shot: Shot) -> list[Arrangement]:
    found = []
    for role, channels in shot.roles.items():
        if len(channels) >= FEWEST_ROWS:
            rings = _rings(role, channels) if role not in ("sxr", "ece") else []
            found += rings or [_profile(shot, role)]
    return found


def _rings(role: str, channels: Sequence[Channel]) -> list[Arrangement]:
    """The largest group of sensors that differ in φ alone, and the same for θ."""
    phi, theta = channel_angles(channels)
    rings = []
    for name, along, across in (("φ", phi, theta), ("θ", theta, phi)):
        groups = np.round(np.nan_to_num(across, nan=99) / np.radians(10))
        members = [np.flatnonzero((groups == each) & np.isfinite(along)) for each in set(groups)]
        largest = max(members, key=lambda ring: len(set(along[ring])))
        if len(largest) >= FEWEST_ROWS and varies(along[largest]):
            degrees = np.degrees(along[largest]) % 360
            order = np.argsort(degrees)
            rings.append(
                Arrangement(role, name, degrees[order], [channels[at] for at in largest[order]])
            )
    return rings


def _profile(shot: Shot, role: str) -> Arrangement:
    channels = [channel for channel, _ in profile_channels(shot, role)]
    for name, places in (("z", [c.z for c in channels]), ("R", [c.r for c in channels])):
        positions = np.array(places, dtype=float)
        if np.all(np.diff(positions) >= 0) and np.ptp(positions) > 0:
            return Arrangement(role, name, positions, channels)
    return Arrangement(role, "channel", np.arange(1.0, len(channels) + 1), channels)


def channel_image(
    shot: Shot, arrangement: Arrangement, start: float, end: float, columns: int
) -> ChannelImage:
    """Waves and crashes are scaled on each channel by itself, since gains and levels differ."""
    stride = -(-len(arrangement.channels) // MOST_ROWS)
    edges = np.linspace(start, end, columns + 1)
    signals = [shot.signals[channel.signal] for channel in arrangement.channels[::stride]]
    samples = np.array([_sampled(signal, edges) for signal in signals])
    values, pixel = samples.mean(axis=2), edges[1] - edges[0]
    if arrangement.role == "mirnov":
        shows = "amplitude" if pixel > LONGEST_WAVE_PIXEL else "signal"
        values = samples.std(axis=2) if shows == "amplitude" else values - _quantile(values, 0.5)
        scales = _quantile(np.abs(values), 0.98)
    elif arrangement.role in ("sxr", "ece") and pixel < LONGEST_CRASH_PIXEL:
        values, shows = values - _trend(values, int(TREND_SHARE * columns)), "fast changes"
        scales = _quantile(np.abs(values), 0.98)
    else:
        # The scale is that of the whole record, so that a quiet view stays pale.
        whole = np.array(
            [_sampled(signal, np.linspace(*shot.span, 100))[:, 0] for signal in signals]
        )
        rest = _quantile(whole, 0.02 if arrangement.role in ("sxr", "ece") else 0.5)
        values, shows = values - rest, "level"
        scales = np.nan_to_num(_quantile(np.abs(whole - rest), 1)).max()
    values = np.clip(values / np.maximum(scales, 1e-30), -1, 1)

    positions = arrangement.positions[::stride]
    rows = np.linspace(positions[0], positions[-1], max(IMAGE_ROWS, len(positions)))
    nearest = np.searchsorted((positions[1:] + positions[:-1]) / 2, rows)
    return ChannelImage((edges[:-1] + edges[1:]) / 2, rows, values[nearest], shows)


def _sampled(signal: Signal, edges: Floats) -> Floats:
    """(pixels, samples), at uneven shares of each pixel so that no line is aliased to a level."""
    bounds = sample_indices(signal, edges)
    shares = (np.arange(SAMPLES_PER_PIXEL) * 0.618034) % 1
    chosen = bounds[:-1, None] + (np.diff(bounds)[:, None] * shares).astype(int)
    samples = np.asarray(signal.values)[np.minimum(chosen, len(signal.values) - 1)].astype("f4")
    samples[(edges[1:] < signal.start) | (edges[:-1] > signal.end)] = np.nan
    return np.where(np.isfinite(samples), samples, np.nan)


def _quantile(values: Floats, share: float) -> Floats:
    """Of what is present in each row."""
    places = (share * (np.isfinite(values).sum(axis=1, keepdims=True) - 1)).astype(int)
    return np.take_along_axis(np.sort(values, axis=1), places, axis=1)


def _trend(values: Floats, reach: int) -> Floats:
    present = np.isfinite(values)
    sums, counts = (
        uniform_filter1d(each, 2 * reach + 1, axis=1, mode="nearest")
        for each in (np.where(present, values, 0), present.astype(np.float32))
    )
    return sums / np.maximum(counts, 1e-6)


def line_pixels(
    history: Floats, times: Floats, frequencies: Floats, width: float
) -> tuple[Ints, Ints]:
    """The rows and columns of a spectrogram that lie within `width` Hz of a line."""
    reach = max(times[1] - times[0], 0.001) / 2
    first, last = np.searchsorted(times, (history[0, 0] - reach, history[0, -1] + reach))
    during = times[first:last]
    around = [np.interp(during + side * reach, history[0], history[1]) for side in (-1, 0, 1)]
    low, high = np.min(around, axis=0) - width, np.max(around, axis=0) + width
    rows, columns = np.nonzero((frequencies[:, None] >= low) & (frequencies[:, None] <= high))
    return rows, columns + first
