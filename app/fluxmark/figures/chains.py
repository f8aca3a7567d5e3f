"""Island chains and users' curves over a section, and the chains' course through a series."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from fluxmark.figures.axes import Figure, Part, axis, dots, figure, line, on_panel, plain
from fluxmark.figures.palette import COLOURS, MARK
from fluxmark.science.orbits.chains.section import Points
from fluxmark.science.orbits.chains.survey import Survey

Rows = Sequence[Mapping[str, Any]]

CURVE_COLOUR = "#a6761d"
TRACK_COLOURS = ("#d55e00", "#2b8cd6", "#009e73", "#cc79a7", "#e69f00", "#9a9ae0")
_SHARES = {
    "surfaces": ("good surfaces", COLOURS["quasiperiodic"]),
    "islands": ("islands", COLOURS["island"]),
    "chaos": ("chaos", COLOURS["stochastic"]),
    "unsampled": ("not sampled", COLOURS["unknown"]),
}
_FINE_CHAIN = 24  # islands; full-sized marks on more would hide the punctures
_PANELS = {1: (0.52, 1.0), 2: (0.24, 0.47), 3: (0.0, 0.19)}


def chain_traces(survey: Survey) -> list[Part]:
    lowest_angle = survey.lowest_angle
    outlines = [outline for chain in survey.chains for outline in chain.separatrices]
    last = [survey.last_surface.curve] if survey.last_surface else []
    traces = [
        line(*_joined(outlines, lowest_angle), MARK, name="separatrices"),
        line(*_joined(last, lowest_angle), dash=True, name="last closed surface"),
    ]
    for size, is_fine in ((7, False), (2, True)):
        chains = [each for each in survey.chains if (len(each.o_points) > _FINE_CHAIN) == is_fine]
        for name, symbol, points in (
            ("O-points", "circle-open", [each for chain in chains for each in chain.o_points]),
            ("X-points", "x-thin-open", [each for chain in chains for each in chain.x_points]),
        ):
            marker = {"size": size, "symbol": symbol, "line": {"width": 1.5}}
            traces.append(dots(*_joined([points]), 0, name=name) | {"marker": marker})
    return [trace for trace in traces if np.isfinite(trace["x"]).any()]


def curve_traces(curves: Mapping[str, Iterable[Points]]) -> list[Part]:
    return [
        line(*_joined(pieces), CURVE_COLOUR, name=plain(name)) for name, pieces in curves.items()
    ]


def _joined(pieces: Iterable[Points], lowest_angle: float | None = None) -> tuple[Any, Any]:
    """As one trace, with a gap after each piece. A slab's curves are wrapped into one turn."""
    points = [point for piece in pieces for point in (*piece, (math.nan, math.nan))]
    x, y = np.array(points, np.float32).reshape(-1, 2).T
    if lowest_angle is not None:
        x = (x - lowest_angle) % math.tau + lowest_angle
        jumps = np.flatnonzero(np.abs(np.diff(x)) > math.pi) + 1
        x, y = np.insert(x, jumps, math.nan), np.insert(y, jumps, math.nan)
    return x, y


def series_figure(plots: Rows, chains: Rows, parameter: str = "time") -> Figure:
    """From the tables `areas` and `chains`. Only the widest chains are drawn."""
    timed = all(plot["time"] is not None for plot in plots)

    def course(rows: Rows, values: list[Any], panel: int, name: str, colour: str | None) -> Part:
        trace = line(
            [row["time"] if timed else row["position"] + 1 for row in rows],
            values,
            colour,
            name=name,
        )
        pointing = {
            "customdata": [row.get("plot_id") for row in rows],
            "hovertext": [plain(row["plot"]) for row in rows],
        }
        return trace | pointing | on_panel(panel) | {"mode": "lines+markers", "xaxis": "x"}

    ordered = sorted(chains, key=lambda row: row["chain"])
    tracks = [list(rows) for _, rows in groupby(ordered, lambda row: row["chain"])]
    tracks.sort(key=lambda rows: -max(row["width"] or row["width_low"] for row in rows))
    traces = []
    for rows, colour in zip(tracks, TRACK_COLOURS, strict=False):
        # Where there are only bounds, a bar rises from the lower one, and the line has a gap.
        name, widths = _track_name(rows[0]), [row["width"] for row in rows]
        traces.append(course(rows, widths, 1, name, colour) | {"legendgroup": name})
        lows, highs = ([row[f"width_{end}"] for row in rows] for end in ("low", "high"))
        bars = course(rows, lows, 1, f"{name}, lower bound", colour) | _bars(lows, highs, colour)
        symbols = ["line-ew-open" if high else "triangle-up-open" for high in highs]
        style = {"mode": "markers", "marker": {"color": colour, "symbol": symbols}}
        traces.append(bars | style | {"legendgroup": name, "showlegend": False})
    for key, (name, colour) in _SHARES.items():
        shares = [None if plot.get(key) is None else 100 * plot[key] for plot in plots]
        traces.append(course(plots, shares, 2, name, colour) | {"legend": "legend2"})
    radii, beyond = (
        [plot.get(key) for plot in plots] for key in ("last_radius", "last_radius_high")
    )
    last = course(plots, radii, 3, "last closed surface", None) | _bars(radii, beyond, None)
    legend = {"x": 1.01, "yanchor": "top", "tracegroupgap": 0}
    return figure(
        [*traces, last | {"showlegend": False}],
        any(plot["simulated"] for plot in plots),
        showlegend=True,
        legend=legend | {"y": _PANELS[1][1]},
        legend2=legend | {"y": _PANELS[2][1]},
        xaxis=axis(plain(parameter), anchor="y3")
        if timed
        else axis("plot, in order", anchor="y3", dtick=-(-len(plots) // 10)),
        yaxis=axis("full width", domain=_PANELS[1], rangemode="tozero"),
        yaxis2=axis("area (%)", [-5, 105], domain=_PANELS[2]),
        yaxis3=axis("last surface", domain=_PANELS[3]),
    )


def _bars(lows: list[Any], highs: list[Any], colour: str | None) -> Part:
    lengths = [high and high - low for low, high in zip(lows, highs, strict=True)]
    bars = {"array": lengths, "arrayminus": [0] * len(lows), "symmetric": False, "thickness": 1}
    return {"error_y": bars | ({"color": colour} if colour else {})}


def _track_name(row: Mapping[str, Any]) -> str:
    mode = f"m = {row['m'] or '?'}" if row["n"] is None else f"{row['m']}/{row['n']}"
    return f"{mode}, r = {row['radius']:.3g}"
