"""Training runs, round by round."""

from collections.abc import Mapping, Sequence
from typing import Any

from fluxmark.figures.axes import Figure, axis, figure, plain
from fluxmark.figures.palette import FAINT, SERIES


def rounds_figure(runs: Sequence[Mapping[str, Any]]) -> Figure:
    """Each has `name`, `labels_changed`, `error` and `baseline_error`."""
    names = [plain(run["name"]) for run in runs]
    changed = {
        "type": "bar",
        "name": "labels changed",
        "x": names,
        "y": [run["labels_changed"] for run in runs],
        "marker": {"color": FAINT},
    }
    errors = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": title,
            "x": names,
            "y": [None if run[key] is None else 100 * run[key] for run in runs],
            "line": {"color": colour},
            "yaxis": "y2",
        }
        for key, title, colour in (
            ("error", "held-out error", SERIES[0]),
            ("baseline_error", "default model's error", SERIES[1]),
        )
    ]
    return figure(
        [changed, *errors],
        showlegend=True,
        margin={"l": 52, "r": 52, "t": 26, "b": 38},
        xaxis=axis("", type="category"),
        yaxis=axis("labels changed", side="right", showgrid=False, rangemode="nonnegative"),
        yaxis2=axis("error (%)", overlaying="y", tickmode="auto", rangemode="tozero"),
    )
