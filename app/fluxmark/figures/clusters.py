"""A k-means fit: the J-TEXT paper's Figures 2, 4, 5 and 6."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from fluxmark.figures.axes import Figure, Part, axis, dots, figure, line, on_panel, panel_axes
from fluxmark.figures.palette import MARK, SERIES, colour_of
from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.boundaries import DRAWN_AXES, Face
from fluxmark.science.shots.kmeans.clusters import ClusterFit
from fluxmark.science.shots.kmeans.fitting import SseCurve
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, SIGNAL_NAMES

_PROJECTED = 1500  # points in each flat panel
_CAMERA = {"eye": {"x": 1.75, "y": -0.95, "z": 0.45}, "center": {"x": 0, "y": 0, "z": -0.17}}
_UNIT_RANGE = (-0.04, 1.04)
# Figures 5 and 6: b against V, b against I, and V against I.
_PAPER_PAIRS = (("rotation", "mirnov"), ("sxr", "mirnov"), ("sxr", "rotation"))

Scatter = Mapping[str, Any]  # normalised `points`, with their `times` and `shot_ids`


def _title(variable: str) -> str:
    return "Mirnov amplitude" if variable == "mirnov" else SIGNAL_NAMES[variable]


def _by_cluster(
    fit: ClusterFit, scatter: Scatter, step: int = 1
) -> Iterator[tuple[Any, str, Part]]:
    points = scatter["points"][::step].astype(np.float32)
    places = np.column_stack([scatter["shot_ids"], scatter["times"].round(4)])[::step]
    nearest = fit.nearest(points)
    for cluster, name in enumerate(fit.names):
        its = nearest == cluster
        more = {"name": name, "customdata": places[its].tolist()}
        yield points[its], colour_of(name), more | {"hovertemplate": "%{customdata[1]} s"}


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
    centres = dots([], [], 6, MARK, name="centres", text=list(fit.names), hoverinfo="text")
    traces.append(centres | xyz(fit.centres) | {"type": "scatter3d", "mode": "markers+text"})
    for face in faces:
        if fan := list(range(1, len(face.polygon) - 1)):
            triangles = {"i": [0] * len(fan), "j": fan, "k": [corner + 1 for corner in fan]}
            style = {"color": SERIES[2], "opacity": 0.22, "hoverinfo": "skip"}
            traces.append({"type": "mesh3d", **xyz(face.polygon), **triangles, **style})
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
