"""Each point's nearest neighbours in the section's own plane, which needs no axis."""

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.kernels import kernel, kernel_array


def nearest_neighbours(points: Floats, count: int) -> Ints:
    """(points, count) indices, the nearest first. There must be more points than `count`."""
    longer = int(np.ptp(points[:, 1]) > np.ptp(points[:, 0]))
    return _sweep(kernel_array(points), points[:, longer].argsort(), longer, count)


@kernel
def _sweep(points: Floats, order: Ints, column: int, count: int) -> Ints:
    """Look both ways along the sorted column, until it alone is farther than the last found."""
    nearest, squares = np.empty((len(order), count), np.int64), np.empty(count)
    for place, point in enumerate(order):
        for rank in range(count):
            nearest[point, rank], squares[rank] = point, 1e308
        for way in (-1, 1):
            for beside in range(place + way, len(order) if way > 0 else -1, way):
                other = order[beside]
                square = (points[other, column] - points[point, column]) ** 2
                if square >= squares[-1]:
                    break
                square += (points[other, 1 - column] - points[point, 1 - column]) ** 2
                rank = count - 1
                if square < squares[rank]:
                    while rank > 0 and squares[rank - 1] > square:
                        nearest[point, rank] = nearest[point, rank - 1]
                        squares[rank] = squares[rank - 1]
                        rank -= 1
                    nearest[point, rank], squares[rank] = other, square
    return nearest
