"""A k-means fit: the J-TEXT paper's Figures 2, 4, 5 and 6."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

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
from fluxmark.figures.palette import MARK, SERIES, colour_of
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.boundaries import DRAWN_AXES, Face
from fluxmark.science.shots.kmeans.clusters import PAPER_EVENTS, ClusterFit
from fluxmark.science.shots.kmeans.fitting import SseCurve
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, SIGNAL_NAMES

_PROJECTED = 1500  # points in each flat panel
_CAMERA = {"eye": {"x": 1.75, "y": -0.95, "z": 0.45}, "center": {"x": 0, "y": 0, "z": -0.17}}
_UNIT_RANGE = (-0.04, 1.04)
# Figures 5 and 6: b against V, b against I, and V against I.
_PAPER_PAIRS = (("rotation", "mirnov"), ("sxr", "mirnov"), ("sxr", "rotation"))

_RINGS = (1.0, 0.8, 0.6, 0.4, 0.2)
# They carry black letters, and are unlike the colours of RTM, ST and LM.
_SPARE_COLOURS = (
    *("#009e73", "#f0e442", "#d55e00", "#9a9ae0", "#a6761d"),
    *("#8fd1bd", "#f4a6a0", "#b5c94c", "#b8b8b8"),
)

Scatter = Mapping[str, Any]  # normalised `points`, with their `times` and `shot_ids`


def cluster_colours(fit: ClusterFit) -> dict[str, str]:
    """By label. The only cluster of an event has that event's colour."""
    return {
        label: colour_of(label) if label in PAPER_EVENTS else spare
        for label, spare in zip(fit.labels, _SPARE_COLOURS, strict=False)
    }


def _title(variable: str) -> str:
    return "Mirnov amplitude" if variable == "mirnov" else SIGNAL_NAMES[variable]


def _by_cluster(
    fit: ClusterFit, scatter: Scatter, step: int = 1
) -> Iterator[tuple[Any, str, Part]]:
    points = scatter["points"][::step].astype(np.float32)
    places = np.column_stack([scatter["shot_ids"], scatter["times"].round(4)])[::step]
    nearest = fit.nearest(points)
    for cluster, (label, colour) in enumerate(cluster_colours(fit).items()):
        its = nearest == cluster
        more = {"name": plain(label), "customdata": places[its].tolist()}
        yield points[its], colour, more | {"hovertemplate": "%{customdata[1]} s"}


def elbow_figure(curve: SseCurve, simulated: bool) -> Figure:
    trace = line(curve.ks, curve.sse, SERIES[0], name="SSE") | {"mode": "lines+markers"}
    elbow = dots([curve.elbow], [curve.sse[curve.ks.index(curve.elbow)]], 11, MARK)
    elbow |= {
        "mode": "markers+text",
        "text": [f" elbow at {curve.elbow}"],
        "textposition": "top right",
    }
    axes = {"xaxis": axis("k", dtick=1), "yaxis": axis("sum of squared errors", rangemode="tozero")}
    return figure([trace, elbow], simulated, **axes)


def _rings(polygon: Sequence[Sequence[float]]) -> Floats:
    """Its outline at several sizes, with a gap after each."""
    middle, outline = np.mean(polygon, axis=0), np.array([*polygon, polygon[0], [np.nan] * 3])
    return np.concatenate([middle + size * (outline - middle) for size in _RINGS])


def space_figure(
    fit: ClusterFit, scatter: Scatter, faces: Sequence[Face], simulated: bool
) -> Figure:
    """The first three variables, normalised; with fewer, the other axes stay at 0."""

    def xyz(points: Any) -> Part:
        padded = np.pad(np.asarray(points, np.float32), ((0, 0), (0, DRAWN_AXES)))
        return dict(zip("xyz", padded.T, strict=False))

    traces = [
        dots([], [], 2, colour, **more) | xyz(points) | {"type": "scatter3d"}
        for points, colour, more in _by_cluster(fit, scatter)
    ]
    centres = dots(
        [], [], 6, MARK, name="centres", text=[*map(plain, fit.labels)], hoverinfo="text"
    )
    traces.append(centres | xyz(fit.centres) | {"type": "scatter3d", "mode": "markers+text"})
    # A filled plane would take the clicks that are meant for the points behind it.
    style = {"mode": "lines", "line": {"color": SERIES[2], "width": 2}, "opacity": 0.5}
    style |= {"type": "scatter3d", "hoverinfo": "skip", "showlegend": False}
    traces += [xyz(_rings(face.polygon)) | style for face in faces if face.polygon]
    titles = [*map(_title, fit.variables), "", ""]
    scene: Part = {
        f"{name}axis": {"title": {"text": title}, "range": _UNIT_RANGE}
        for name, title in zip("xyz", titles, strict=False)
    }
    scene |= {"aspectmode": "cube", "camera": _CAMERA}
    margin = {"l": 0, "r": 0, "t": 22, "b": 0}
    return figure(traces, simulated, scene=scene, showlegend=True, margin=margin)


def projections_figure(
    fit: ClusterFit, scatter: Scatter, analytic: AnalyticModel | None, simulated: bool
) -> Figure:
    """Normalised, with the analytic model's c1 and c2 as dashed lines."""
    has_papers = set(PAPER_VARIABLES) <= set(fit.variables)
    pairs = _PAPER_PAIRS if has_papers else list(combinations(fit.variables, 2))[:3]
    pairs = pairs or [(fit.variables[0], fit.variables[0])]
    step = max(1, len(scatter["points"]) // _PROJECTED)
    traces: list[Part] = []
    layout: Part = {}
    for panel, (across, up) in enumerate(pairs, start=1):
        i, j = fit.variables.index(across), fit.variables.index(up)
        traces += [
            dots(points[:, i], points[:, j], 3, colour, showlegend=panel == 1, **more)
            | on_panel(panel)
            for points, colour, more in _by_cluster(fit, scatter, step)
        ]
        if analytic:
            limit = [analytic.c1] * 2 if up == "mirnov" else np.polyval(analytic.c2, [0, 1])
            traces.append(line([0, 1], limit, MARK, True, showlegend=False, **on_panel(panel)))
        left = (panel - 1) / len(pairs)
        x = axis(_title(across), _UNIT_RANGE, domain=(left, left + 0.82 / len(pairs)))
        layout |= panel_axes(panel, x, axis(_title(up), _UNIT_RANGE))
    return figure(traces, simulated, showlegend=True, **layout)
