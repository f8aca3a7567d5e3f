"""The orbit paper's Figure 11, and each feature's histograms by class."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fluxmark.figures.axes import Figure, axis, figure, line
from fluxmark.figures.palette import COLOURS, SERIES
from fluxmark.science.orbits.plot import CLASSES, LETTERS


def top_k_figure(rankings: Sequence[Mapping[str, Any]], simulated: bool) -> Figure:
    traces = [
        line(
            [point["k"] for point in ranking["top_k"]],
            [100 * point[folds]["error"] for point in ranking["top_k"]],
            colour,
            dash=folds == "ungrouped",
            name=f"{ranking['filter'].replace('_', '-')}, {folds}",
        )
        for ranking, colour in zip(rankings, SERIES, strict=True)
        for folds in ("grouped", "ungrouped")
    ]
    axes = {"xaxis": axis("top k features"), "yaxis": axis("error (%)", rangemode="tozero")}
    legend = {"x": 1, "xanchor": "right", "y": 0.98}
    return figure(traces, simulated, showlegend=True, legend=legend, **axes)


def histogram_figure(name: str, histogram: Mapping[str, Any], simulated: bool) -> Figure:
    """Each class as a share of its own orbits, so that a rare class still shows."""
    traces = []
    for label, counts in zip(CLASSES, histogram["counts"], strict=True):
        shares = 100 * np.array([*counts, counts[-1]]) / max(1, sum(counts))
        trace = line(histogram["edges"], shares, COLOURS[label], name=LETTERS[label])
        trace["line"] |= {"shape": "hv", "width": 2}
        traces.append(trace)
    x, y = axis(name, type=histogram["scale"]), axis("share of the class (%)", rangemode="tozero")
    return figure(traces, simulated, showlegend=True, xaxis=x, yaxis=y)
