"""What arrays add to a shot's figures: lines coloured by n, channels as images, and phase fits."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fluxmark.figures.axes import (
    Figure,
    Part,
    axis,
    dots,
    figure,
    line,
    on_panel,
    panel_axes,
    plain,
)
from fluxmark.figures.palette import MARK, SERIES
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.arrays.display import ChannelImage, NumberedLine, line_pixels
from fluxmark.science.shots.arrays.mirnov.lines import Line, Survey
from fluxmark.science.shots.arrays.mirnov.numbers import straight_angle
from fluxmark.science.shots.arrays.mirnov.probes import varies
from fluxmark.science.shots.arrays.reasons import residuals
from fluxmark.science.shots.signals.display import Spectrogram

# After Okabe and Ito. Each has a band of the 256 levels; the two lowest bands are the background.
N_COLOURS = {
    "1": "#e69f00",
    "2": "#56b4e9",
    "3": "#00b884",
    "4+": "#d55e00",
    "n unknown": "#c9b800",
    "pickup": "#cc79a7",
}
_DARK, _GREY = "#0d1330", "#aab2c0"
_BAND = 32
_LINE_WIDTH = 550  # Hz on each side
_DIVERGING = [[0.0, "#1f6fb4"], [0.5, "#f2f2f0"], [1.0, "#d55e00"]]


def heatmap(levels: np.ndarray, times: Floats, rows: Floats, colours: list) -> Part:
    place = {"x0": times[0], "dx": times[1] - times[0], "y0": rows[0], "dy": rows[1] - rows[0]}
    scale = {"zmin": -0.5, "zmax": 255.5, "colorscale": colours, "showscale": False}
    return {"type": "heatmap", "z": np.ascontiguousarray(levels), **place, **scale}


def coloured_by_n(drawn: Spectrogram, lines: Sequence[NumberedLine]) -> tuple[Part, str]:
    """The image, grey but for its lines, and its legend."""
    levels, names = drawn.levels // 4, list(N_COLOURS)
    width = max(_LINE_WIDTH, 0.6 * (drawn.frequencies[1] - drawn.frequencies[0]))
    used = set()
    for each in lines:
        pixels = line_pixels(each.history, drawn.times, drawn.frequencies, width)
        band = 5 if each.is_pickup else min(each.n, 4) - 1 if each.n else 4
        levels[pixels] = (2 + band) * _BAND + drawn.levels[pixels] // (256 // _BAND)
        used |= {names[band]} if len(pixels[0]) else set()
    edges = [0, *range(2 * _BAND, 257, _BAND)]
    colours = [
        stop
        for (low, high), colour in zip(pairwise(edges), (_GREY, *N_COLOURS.values()), strict=True)
        for stop in (
            [low / 256, _DARK],
            [(low + 0.75 * (high - low)) / 256, colour],
            [high / 256, colour],
        )
    ]
    shown = [name for name in names if name in used]
    words = {name: f"n = {name}" if name[0].isdigit() else name for name in shown}
    legend = "".join(f"  <span style='color:{N_COLOURS[n]}'>■</span> {words[n]}" for n in shown)
    return heatmap(levels, drawn.times, drawn.frequencies / 1000, colours), legend


def image_trace(image: ChannelImage) -> Part:
    levels = (127.5 * (1 + np.nan_to_num(image.values))).round().astype(np.uint8)
    return heatmap(levels, image.times, image.positions, _DIVERGING)


def phase_figure(survey: Survey, mode: Line, simulated: bool) -> Figure:
    """The phase against each angle, less the fitted part of the other. A told number is a line."""
    traces: list[Part] = []
    layout: Part = {}
    phi, theta = survey.angles
    seen = np.isfinite(np.array(mode.phases, dtype=float))
    panels = [each for each in (("φ", phi, mode.n), ("θ", theta, mode.m)) if varies(each[1][seen])]
    names = np.array([plain(probe.name) for probe in survey.probes])
    for panel, (name, angles, number) in enumerate(panels if mode.fit else [], start=1):
        used, circle = seen & np.isfinite(angles), np.linspace(0, 2 * np.pi, 73)
        angles = angles % (2 * np.pi)
        if number is None:
            phases, off = np.array(mode.phases, dtype=float), np.zeros(len(used), dtype=bool)
        else:
            sign, misses = np.sign(_fitted(mode, name, circle)[-1]), residuals(survey, mode)
            phases, off = sign * (_fitted(mode, name, angles) + misses), np.abs(misses) > np.pi / 3
            fit = line(
                np.degrees(circle), np.degrees(sign * _fitted(mode, name, circle)), SERIES[0]
            )
            traces.append(fit | on_panel(panel) | {"hoverinfo": "skip"})
        for chosen, colour, symbol in ((used & ~off, None, "circle"), (used & off, MARK, "x")):
            points = dots(np.degrees(angles[chosen]), np.degrees(phases[chosen]), 6, colour)
            points["marker"]["symbol"] = symbol
            traces.append(points | on_panel(panel) | {"text": names[chosen].tolist()})
        told = f"{'n' if name == 'φ' else 'm'} = {'?' if number is None else number}"
        top = 1 - (panel - 1) / len(panels)
        domain = [top - 1 / len(panels) + (0.2 if panel < len(panels) else 0), top]
        layout |= panel_axes(
            panel,
            axis(f"{name} (°), {told}", (-10, 370), dtick=90, fixedrange=True),
            axis("phase (°)", domain=domain, fixedrange=True),
        )
    return figure(traces, simulated, margin={"l": 48, "r": 6, "t": 16, "b": 36}, **layout)


def _fitted(mode: Line, name: str, angles: Floats) -> Floats:
    assert mode.fit
    if name == "φ":
        return mode.fit.signed_n * angles
    return mode.fit.signed_m * straight_angle(angles, np.array(mode.fit.distortion))
