"""A whole Poincaré plot, and its profile."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fluxmark.figures.axes import Figure, Part, axis, dots, extent, figure, plain
from fluxmark.figures.palette import COLOURS, MARK
from fluxmark.science.orbits.plot import CLASSES, LETTERS, UNKNOWN, Geometry, Plot

FILES_UNITS = "file's units"  # no tracer states its unit of length
MOST_POINTS = 400_000  # more would only cover each other


def section_titles(geometry: Geometry, unit: str = FILES_UNITS) -> tuple[str, str]:
    if geometry == "slab":
        return "angle (rad)", "radial coordinate"
    return f"R ({plain(unit)})", f"Z ({plain(unit)})"


def _legend_name(name: str) -> str:
    return f"{LETTERS.get(name, '?')} {name}"


def section_figure(
    plot: Plot, classes: Sequence[str], ids: Sequence[int] | None = None, unit: str = FILES_UNITS
) -> Figure:
    """One trace for each orbit, with its id as `meta`."""
    most = MOST_POINTS // len(plot.orbits)
    traces: list[Part] = []
    for index, (orbit, name) in enumerate(zip(plot.orbits, classes, strict=True)):
        x, y = orbit.points[:most].T.astype(np.float32)
        legend = {"legendgroup": name, "showlegend": classes.index(name) == index}
        more = {"name": _legend_name(name), "hovertext": f"orbit {plain(orbit.name)}", **legend}
        traces.append(dots(x, y, 1.5, COLOURS[name], meta=ids and ids[index], **more))
    # Lost lines run far off, and would shrink the plasma to a speck.
    framed = [t for t, name in zip(traces, classes, strict=True) if name != UNKNOWN] or traces
    x_title, y_title = section_titles(plot.geometry, unit)
    y_axis = axis(y_title, extent(*(trace["y"] for trace in framed)))
    if plot.geometry == "toroidal" and plot.axis:
        marker = {"size": 11, "color": MARK, "symbol": "cross"}
        traces.append(dots([plot.axis[0]], [plot.axis[1]], 0, name="axis") | {"marker": marker})
        y_axis["scaleanchor"] = "x"
    x_axis = axis(x_title, extent(*(trace["x"] for trace in framed)))
    return figure(traces, plot.simulated, xaxis=x_axis, yaxis=y_axis, showlegend=True)


def profile_figure(
    orbits: Sequence[Mapping[str, Any]], simulated: bool = False, unit: str = FILES_UNITS
) -> Figure:
    """Each has `class`, `orbit`, `radius`, `rotation_number`, `iota` and its error."""
    has_iota = any(orbit["iota"] is not None for orbit in orbits)
    key, title = ("iota", "transform ι") if has_iota else ("rotation_number", "turns per puncture")
    traces = []
    for name in CLASSES:
        its = [orbit for orbit in orbits if orbit["class"] == name and orbit[key] is not None]
        more: dict[str, Any] = {
            "name": _legend_name(name),
            "customdata": [orbit.get("orbit_id") for orbit in its],
            "hovertext": [f"orbit {plain(str(orbit['orbit']))}" for orbit in its],
        }
        if has_iota:
            errors = [orbit["iota_error"] for orbit in its]
            more["error_y"] = {"array": errors, "width": 0, "thickness": 1, "color": COLOURS[name]}
        radii, values = ([orbit[column] for orbit in its] for column in ("radius", key))
        traces.append(dots(radii, values, 6, COLOURS[name], **more))
    axes = {"xaxis": axis(f"radius ({plain(unit)})"), "yaxis": axis(title)}
    return figure(traces, simulated, showlegend=True, **axes)
