"""One derived orbit, close up. Nothing here hints at its class, so a blind review can use it."""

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
    on_panel,
    panel_axes,
)
from fluxmark.figures.palette import FAINT, MARK
from fluxmark.figures.sections import section_titles
from fluxmark.figures.thinning import thinned
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.geometry.views import orbit_view, window_curves

MOST_POINTS = 50_000

_LEFT, _RIGHT = (0.0, 0.35), (0.45, 1.0)
_TOP, _BOTTOM = (0.47, 1.0), (0.0, 0.36)
_TURN = (-3.25, 3.25)


def review_figure(
    points: Floats, frame: Frame, neighbours: Floats, simulated: bool, most: int = MOST_POINTS
) -> Figure:
    """Panels 1 to 4: the section, (θ, r), its zoom, and the flattened view.

    The orbit's own traces have the `meta` "orbit", and the same order of points. An orbit of over
    `most` points is thinned, least of all in the window on which the zoom opens.
    """
    points = points[:MOST_POINTS]
    view = orbit_view(points, frame)
    windows = view.windows or ((*_TURN, 0.0, 1.0),)
    views = [(points[:, 0], points[:, 1]), (view.theta, view.r), (view.along, view.offset)]
    remarks = []
    if len(points) > most:
        left, right, bottom, top = windows[0]
        zoomed = (left <= view.theta) & (view.theta <= right) & (bottom <= view.r) & (view.r <= top)
        kept = thinned(views, most, np.flatnonzero(zoomed))
        views = [(x[kept], y[kept]) for x, y in views]
        remark = f"{most:,} points drawn; zoom for all"
        remarks = [caption(remark, 1, _BOTTOM[1], xanchor="right", opacity=0.7, name="thinned")]
    section, polar, flattened = ((_compact(x), _compact(y)) for x, y in views)
    faint = neighbours.astype(np.float32)
    size = 2.5 if len(points) < 1500 else 1.8
    traces = [
        dots(faint[:, 0], faint[:, 1], 1.2, FAINT),
        dots(*section, size, meta="orbit", **on_panel(1)),
        dots(*polar, size, meta="orbit", **on_panel(2)),
        dots(*views[1], 3.5, meta="orbit", **on_panel(3)),
        dots(*flattened, size, meta="orbit", **on_panel(4)),
    ]
    x_title, y_title = section_titles(frame.geometry)
    framed = points if len(points) > 1 else neighbours
    section_y = axis(y_title, extent(framed[:, 1], margin=0.15), domain=_TOP)
    if frame.geometry == "toroidal":
        section_y["scaleanchor"] = "x"
    axes = {
        1: (axis(x_title, extent(framed[:, 0], margin=0.15), domain=_LEFT), section_y),
        2: (axis("θ (rad)", _TURN, domain=_LEFT), axis("r", extent(view.r), domain=_BOTTOM)),
        3: (
            axis("θ (rad)", windows[0][:2], domain=_RIGHT),
            axis("r", windows[0][2:], domain=_TOP),
        ),
        4: (
            axis("position round the smooth curve (rad)", _TURN, domain=_RIGHT),
            axis("distance", view.offset_range, domain=_BOTTOM),
        ),
    }
    captions = [
        caption("Among its neighbours", _LEFT[0], _TOP[1]),
        caption("Polar, about the axis", _LEFT[0], _BOTTOM[1]),
        caption("Zoomed", _RIGHT[0], _TOP[1], name="zoom"),
        caption("Flattened: r minus a smooth curve", _RIGHT[0], _BOTTOM[1]),
        *remarks,
    ]
    layout = {key: value for n, xy in axes.items() for key, value in panel_axes(n, *xy).items()}
    return figure(traces, simulated, annotations=captions, meta={"windows": windows}, **layout)


def _compact(values: Floats) -> np.ndarray:
    """In single precision, where that still resolves a ten-thousandth of their range."""
    is_wide = len(values) and np.ptp(values) > 1e-3 * np.abs(values).max()
    return values.astype(np.float32) if is_wide else values


def curves_figure(points: Floats, frame: Frame, simulated: bool) -> Figure:
    """The paper's Figure 10: lserr and conc at each stage of smoothing, and ldtheta."""
    curves = window_curves(points[:MOST_POINTS], frame)
    pair = f"<span style='color:{MARK}'>lserr</span> and conc"
    rows = {
        pair: curves.raw,
        f"{pair}, scaled": curves.scaled,
        f"{pair}, fine": curves.fine,
        f"{pair}, coarse": curves.coarse,
        "ldtheta (degrees)": np.degrees(curves.ldtheta)[None],
    }
    traces, captions = [], []
    layout: Part = {}
    for panel, (title, values) in enumerate(rows.items(), start=1):
        bottom = 1 - panel / len(rows)
        domain = (bottom, bottom + 0.8 / len(rows))
        place = np.linspace(0, 1, values.shape[1], dtype=np.float32)
        for series, colour in zip(values[::-1], (None, MARK), strict=False):
            traces.append(line(place, series.astype(np.float32), colour, **on_panel(panel)))
        is_last = panel == len(rows)
        x = axis("points in order of θ" if is_last else "", (0, 1), showticklabels=False)
        layout |= panel_axes(panel, x, axis("", extent(values), domain=domain, nticks=3))
        captions.append(caption(title, 0, domain[1]))
    margin = {"l": 40, "r": 4, "t": 4, "b": 24}
    return figure(traces, simulated, annotations=captions, margin=margin, **layout)
