"""A shot's signals on one time axis: the J-TEXT paper's Figures 1 and 7."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fluxmark.figures.axes import (
    Figure,
    Part,
    axis,
    caption,
    dots,
    extent,
    figure,
    line,
    plain,
    suffix,
)
from fluxmark.figures.palette import MARK, SPECTRUM, colour_of
from fluxmark.figures.shot_arrays import coloured_by_n, heatmap, image_trace
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.arrays.display import (
    Arrangement,
    NumberedLine,
    arrangements,
    channel_image,
)
from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.samples import SIGNAL_NAMES, Samples
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.signals.display import envelope, spectrogram
from fluxmark.science.shots.timeline import Interval

_NAMES = {**SIGNAL_NAMES, "saddle": "saddle loop", "ece": "ECE"}
_UNITS = {"φ": " (°)", "θ": " (°)", "z": " (m)", "R": " (m)", "channel": ""}
_ORDER = ("ip", "rmp", "sxr", "ece", "mirnov", "amplitude", "spectrogram", "rotation")
_HEIGHTS = {"sxr": 1.7, "mirnov": 1.4, "spectrogram": 1.6, "amplitude": 1.1, "rotation": 1.1}
_OTHER_HEIGHT = 0.7
_GAP = 0.12  # between panels, in the same units
_TITLE_ROOM = 0.12  # of a panel's range, above the signal
_MARKED_SAMPLES = 120  # fewer than this in view are drawn as points too
_SPECTRUM_COLUMNS, _SPECTRUM_ROWS = 400, 64
_BAND_OPACITY = 0.2
_STRIP_HEIGHT = 0.018


@dataclass(frozen=True)
class Overlays:
    """What is derived from the signals, or drawn over them."""

    amplitude: Signal | None = None
    samples: Samples | None = None
    evidence: Evidence | None = None
    thresholds: AnalyticModel | None = None
    intervals: Sequence[Interval] = ()
    cannot_tell: Sequence[Interval] = ()
    lines: Sequence[NumberedLine] | None = None  # of a probe array
    probes: bool = False  # show the Mirnov probes as images too


@dataclass(frozen=True)
class _Panel:
    title: str
    traces: list[Part]
    shown: list[float]  # the y range, which follows the zoom

    def with_trace(self, trace: Part, name: str) -> "_Panel":
        title = f"{self.title}, <span style='color:{MARK}'>{name}</span>"
        return replace(self, title=title, traces=[*self.traces, trace])


@dataclass(frozen=True)
class _View:
    shot: Shot
    overlays: Overlays
    start: float
    end: float
    width: int

    def channels(self) -> dict[str, Callable[[], _Panel]]:
        shot, roles = self.shot, self.shot.main_signals
        panels: dict[str, Callable[[], _Panel]] = {r: partial(self._role, r) for r in roles}
        if amplitude := self.overlays.amplitude:
            panels["amplitude"] = partial(self._amplitude, amplitude)
        if source := next((role for role in ("mirnov", "sxr") if role in roles), None):
            panels["spectrogram"] = partial(self._spectrum, source)
        arrays = arrangements(shot)
        imaged = {each.role for each in arrays}
        for each in arrays:
            if each.role != "mirnov" or self.overlays.probes:
                panels[f"{each.role} by {each.coordinate}"] = partial(self._image, each)
        if "saddle" in imaged:
            del panels["saddle"]  # one loop alone says little
        role_of = shot.role_of_signal
        for name, signal in shot.signals.items():
            if name not in roles.values() and role_of.get(name) not in imaged:
                key = f"{name} (no role)" if name in panels else name
                panels[key] = partial(self._signal, plain(name), signal)
        # An array's images follow its main channel.
        places = {name: place for place, name in enumerate(_ORDER)}
        order = sorted(panels, key=lambda name: places.get(name.split(" by ")[0], len(places)))
        return {name: panels[name] for name in order}

    def _in_view(self, times: Floats) -> slice:
        first, last = np.searchsorted(times, (self.start, self.end))
        return slice(max(first - 1, 0), last + 1, max(1, (last - first) // (2 * self.width)))

    def _signal(self, title: str, signal: Signal) -> _Panel:
        drawn = envelope(signal, self.start, self.end, self.width)
        if drawn.raw:
            trace = _series(drawn.times, drawn.low)
            if len(drawn.times) < _MARKED_SAMPLES:
                trace |= {"mode": "lines+markers", "marker": {"size": 3}}
        else:
            # Down through one pixel and up through the next, so that one line fills the envelope.
            pairs = np.column_stack([drawn.low, drawn.high])
            pairs[1::2] = pairs[1::2, ::-1].copy()
            times = np.linspace(drawn.times[0], drawn.times[-1], pairs.size)
            trace = _series(times, pairs.ravel()) | {"meta": "envelope"}
        low, high = extent(drawn.low, drawn.high, margin=0.1)
        return _Panel(title, [trace], [low, high + _TITLE_ROOM * (high - low)])

    def _role(self, role: str) -> _Panel:
        shot, overlays = self.shot, self.overlays
        unit = f" ({plain(shot.units[role])})" if role in shot.units else ""
        panel = self._signal(_NAMES[role] + unit, shot.signals[shot.main_signals[role]])
        if role == "sxr" and overlays.evidence and len(times := overlays.evidence.crashes.times):
            times = times[self._in_view(times)]
            ticks = dots(times, np.full(len(times), np.interp(0.06, (0, 1), panel.shown)), 8, MARK)
            ticks["marker"]["symbol"] = "line-ns-open"
            return panel.with_trace(ticks, "crashes")
        samples, thresholds = overlays.samples, overlays.thresholds
        if role == "rotation" and thresholds and samples and "sxr" in samples.values:
            seen = self._in_view(samples.times)
            limit = np.polyval(thresholds.c_lm, samples.values["sxr"][seen])
            panel = replace(panel, shown=extent(panel.shown, limit, margin=0.02))
            return panel.with_trace(_series(samples.times[seen], limit, MARK), "C<sub>LM</sub>")
        return panel

    def _image(self, array: Arrangement) -> _Panel:
        image = channel_image(self.shot, array, self.start, self.end, _SPECTRUM_COLUMNS)
        title = (
            f"{_NAMES[array.role]} {image.shows} by {array.coordinate}{_UNITS[array.coordinate]}"
        )
        low, high = image.positions[[0, -1]].tolist()
        return _Panel(title, [image_trace(image)], [low, high + 2 * _TITLE_ROOM * (high - low)])

    def _amplitude(self, amplitude: Signal) -> _Panel:
        panel, overlays = self._signal("Mirnov amplitude", amplitude), self.overlays
        # The threshold is in the units of the clustered shots, and means nothing for others.
        if overlays.thresholds is None or overlays.samples is None or overlays.samples.set_aside:
            return panel
        limit = overlays.thresholds.c_rtm
        panel = replace(panel, shown=extent(panel.shown, limit, margin=0.04))
        return panel.with_trace(
            line([self.start, self.end], [limit] * 2, MARK, True), "C<sub>RTM</sub>"
        )

    def _spectrum(self, role: str) -> _Panel:
        signal, title = (
            self.shot.signals[self.shot.main_signals[role]],
            f"{SIGNAL_NAMES[role]} spectrum (kHz)",
        )
        drawn = spectrogram(signal, self.start, self.end, _SPECTRUM_COLUMNS, _SPECTRUM_ROWS)
        if min(drawn.levels.shape) < 2:
            return _Panel(title, [line([], [])], [0, 1])
        rows = drawn.frequencies / 1000
        if self.overlays.lines is not None:
            image, legend = coloured_by_n(drawn, self.overlays.lines)
            return _Panel(title + legend, [image], [0, (1 + 2 * _TITLE_ROOM) * float(rows[-1])])
        image = heatmap(drawn.levels, drawn.times, rows, SPECTRUM)
        panel = _Panel(title, [image], [0, float(rows[-1])])
        if self.overlays.evidence is None:
            return panel
        track = self.overlays.evidence.track
        seen = self._in_view(track.times)
        return panel.with_trace(
            _series(track.times[seen], track.frequency[seen] / 1000, MARK), "mode"
        )


def _series(times: Floats, values: Floats, colour: str | None = None) -> Part:
    """Even times are sent as a start and a step."""
    trace = line(times, values.astype(np.float32), colour)
    trace["line"]["width"] = 1.5 if colour else 1
    steps = np.diff(times)
    if len(steps) and np.ptp(steps) < 1e-3 * steps[0]:
        del trace["x"]
        trace |= {"x0": times[0], "dx": steps.mean()}
    return trace


def _band(interval: Interval) -> Part:
    place = {
        "xref": "x",
        "x0": interval.start,
        "x1": interval.end,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
    }
    label = {"text": plain(interval.event), "textposition": "top center", "yanchor": "bottom"}
    style = {"fillcolor": colour_of(interval.event), "opacity": _BAND_OPACITY, "line": {"width": 0}}
    return {"type": "rect", "layer": "below", "label": label, **place, **style}


def _blind_strips(cannot_tell: Sequence[Interval]) -> Iterator[Part]:
    """Along the top, one below the other; events that share their times share a strip."""
    events: dict[tuple[float, float], list[str]] = defaultdict(list)
    for interval in cannot_tell:
        events[interval.start, interval.end].append(interval.event)
    rows = list(dict.fromkeys(names[0] for names in events.values()))
    for times, names in events.items():
        top = 1 - _STRIP_HEIGHT * rows.index(names[0])
        label = {"text": f"cannot tell {', '.join(names)}", "font": {"size": 9}}
        strip = {"y0": top - _STRIP_HEIGHT, "y1": top, "opacity": 0.6, "label": label}
        yield _band(Interval(*times, "cannot tell")) | strip


def shot_figure(
    shot: Shot,
    overlays: Overlays,
    times: tuple[float, float],
    width: int = 1200,
    hidden: Collection[str] = (),
) -> Figure:
    """`width` is in pixels. `layout.meta.channels` names every panel that could be shown."""
    channels = _View(shot, overlays, *times, width).channels()
    shown = [name for name in channels if name not in hidden] or list(channels)[:1]
    heights = [_HEIGHTS.get(name, 1 if " by " in name else _OTHER_HEIGHT) + _GAP for name in shown]
    tops = 1 - np.cumsum([0, *heights]) / sum(heights)
    traces, captions, layout = [], [], {}
    for number, name in enumerate(shown, start=1):
        panel, top = channels[name](), float(tops[number - 1] - _GAP / sum(heights))
        traces += [trace | {"yaxis": f"y{suffix(number)}"} for trace in panel.traces]
        domain = [max(0.0, float(tops[number])), top]
        layout[f"yaxis{suffix(number)}"] = axis(
            "", panel.shown, domain=domain, fixedrange=True, nticks=3 if name not in _HEIGHTS else 4
        )
        captions.append(caption(panel.title, 0, top, yanchor="top"))
    return figure(
        traces,
        shot.simulated,
        xaxis=axis("time (s)", times, anchor=f"y{suffix(len(shown))}"),
        annotations=[*captions, caption(f"shot {plain(shot.name)}", 0, 1)],
        shapes=[*map(_band, overlays.intervals), *_blind_strips(overlays.cannot_tell)],
        margin={"l": 56, "r": 12, "t": 18, "b": 36},
        meta={"channels": list(channels)},
        **layout,
    )
