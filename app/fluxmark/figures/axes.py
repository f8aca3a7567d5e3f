"""The pieces that every figure is built from."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Figure = dict[str, Any]
Part = dict[str, Any]

_TITLE_GAP = 4


def plain(text: str) -> str:
    """Users' text, which Plotly would otherwise read as markup or as LaTeX."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def extent(*arrays: ArrayLike, margin: float = 0.04) -> list[float]:
    """A range that holds every finite value."""
    values = np.concatenate([np.empty(0), *(np.ravel(array) for array in arrays)])
    values = values[np.isfinite(values)]
    if not len(values):
        return [0.0, 1.0]
    low, high = float(values.min()), float(values.max())
    room = margin * (high - low) or 1e-3 * abs(high) or 1.0
    return [low - room, high + room]


def axis(title: str, shown: Iterable[float] | None = None, **more: Any) -> Part:
    limits = {} if shown is None else {"range": list(shown), "automargin": False}
    return {
        "title": {"text": title, "standoff": _TITLE_GAP},
        "exponentformat": "power",
        **limits,
        **more,
    }


def suffix(panel: int) -> str:
    """Plotly numbers its axes x, x2, x3."""
    return str(panel) if panel > 1 else ""


def on_panel(panel: int) -> Part:
    return {"xaxis": f"x{suffix(panel)}", "yaxis": f"y{suffix(panel)}"}


def panel_axes(panel: int, x: Part, y: Part) -> Part:
    number = suffix(panel)
    return {
        f"xaxis{number}": x | {"anchor": f"y{number}"},
        f"yaxis{number}": y | {"anchor": f"x{number}"},
    }


def dots(x: Any, y: Any, size: float, colour: str | None = None, **more: Any) -> Part:
    """Without a colour they take the page's ink."""
    marker = {"size": size} | ({"color": colour} if colour else {})
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **more}


def line(x: Any, y: Any, colour: str | None = None, dash: bool = False, **more: Any) -> Part:
    style = (
        {"width": 1.2} | ({"color": colour} if colour else {}) | ({"dash": "dash"} if dash else {})
    )
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, **more}


def caption(text: str, x: float, y: float, **more: Any) -> Part:
    """Placed by shares of the whole figure."""
    place = {
        "xref": "paper",
        "yref": "paper",
        "x": x,
        "y": y,
        "xanchor": "left",
        "yanchor": "bottom",
    }
    return {"text": text, "showarrow": False, **place, **more}


def figure(data: Iterable[Part], simulated: bool = False, **layout: Any) -> Figure:
    """A saved figure leaves its page behind, so it says itself that it is simulated."""
    defaults: Part = {
        "margin": {"l": 56, "r": 12, "t": 22, "b": 38},
        "showlegend": False,
        "colorway": ["#1c2430"],
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        "annotations": [],
    }
    layout = defaults | layout
    if simulated:
        mark = caption("simulated", 1, 1, xanchor="right", opacity=0.7)
        layout["annotations"] = [*layout["annotations"], mark]
    return {"data": list(data), "layout": layout}
