"""Choose, of more points than a screen can tell apart, those that draw the same picture."""

from collections.abc import Sequence

import numpy as np

from fluxmark.figures.axes import Figure
from fluxmark.science.arrays import Floats, Ints

_GRIDS = (384, 256, 160, 96, 64, 40, 24, 12, 4, 1)  # cells along each axis, finest first
_OUTLINE_SHARE = 0.75
_SECTION_GRIDS = (1024, 724, 512, 362, 256, 128, 64, 16, 1)


def thinned(views: Sequence[tuple[Floats, Floats]], most: int, favoured: Ints) -> Ints:
    """The indices of at most `most` points, in order. Each view is the same points' x and y.

    Up to half are of the `favoured`. Most others keep the outline of every view: one point for
    each occupied cell of a grid, so that no stray point or thin branch is lost. A random sample
    fills up, and shows where the points crowd.
    """
    shuffled = np.random.default_rng(0).permutation
    is_kept = np.zeros(len(views[0][0]), bool)
    is_kept[shuffled(favoured)[: most // 2]] = True
    room = _OUTLINE_SHARE * (most - is_kept.sum())
    shares = [(_shares(x), _shares(y)) for x, y in views]
    for cells in _GRIDS:
        outline = np.unique(np.concatenate([_one_per_cell(x, y, cells) for x, y in shares]))
        if len(outline) <= room:
            is_kept[outline] = True
            break
    is_kept[shuffled(np.flatnonzero(~is_kept))[: most - is_kept.sum()]] = True
    return np.flatnonzero(is_kept)


def thinned_section(section: Figure, most: int) -> Figure:
    """Each trace keeps a point in each cell that it visits, on the finest grid that leaves `most`.

    A figure that has no more than that is given back itself.
    """
    traces, layout = section["data"], section["layout"]
    (left, right), (bottom, top) = (layout[axis]["range"] for axis in ("xaxis", "yaxis"))
    points = [np.array([trace["x"], trace["y"]], np.float32) for trace in traces]
    whole = kept = sum(each.shape[1] for each in points)
    for cells in _SECTION_GRIDS:
        if kept <= most:
            break
        for place, (x, y) in enumerate(points):
            # Lost lines run far off, and share the cells at the rim.
            across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
            column, row = (np.floor(each.clip(-1, 2) * cells) for each in (across, up))
            _, firsts = np.unique(column * 4 * cells + row, return_index=True)
            points[place] = points[place][:, np.sort(firsts)]
        kept = sum(each.shape[1] for each in points)
    data = [trace | {"x": x, "y": y} for trace, (x, y) in zip(traces, points, strict=True)]
    return section | {"data": data} if kept < whole else section


def _shares(values: Floats) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1)


def _one_per_cell(x: Floats, y: Floats, cells: int) -> Ints:
    column, row = (np.minimum(shares * cells, cells - 1).astype(int) for shares in (x, y))
    last_in_cell = np.full(cells * cells, -1)
    last_in_cell[column * cells + row] = np.arange(len(x))
    return last_in_cell[last_in_cell >= 0]
