"""Choose, of more points than a screen can tell apart, those that draw the same picture."""

from collections.abc import Sequence

import numpy as np

from fluxmark.science.arrays import Floats, Ints

_GRIDS = (384, 256, 160, 96, 64, 40, 24, 12, 4, 1)  # cells along each axis, finest first
_OUTLINE_SHARE = 0.75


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


def _shares(values: Floats) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1)


def _one_per_cell(x: Floats, y: Floats, cells: int) -> Ints:
    column, row = (np.minimum(shares * cells, cells - 1).astype(int) for shares in (x, y))
    last_in_cell = np.full(cells * cells, -1)
    last_in_cell[column * cells + row] = np.arange(len(x))
    return last_in_cell[last_in_cell >= 0]
