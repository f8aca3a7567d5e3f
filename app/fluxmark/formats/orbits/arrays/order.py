"""Which axis of an array counts orbits, and which counts points."""

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.orbits.section import FEWEST_INTENDED_POINTS
from fluxmark.science.arrays import Bools, Floats

SAMPLED_SLICES = 200
CLEARLY_HOLLOWER = 2.0
FEWEST_POINTS_TO_JUDGE = 10
FEWEST_IN_A_SLICE = 5


def guess_order(array: Floats) -> tuple[str, ...]:
    """For three axes, one of which has length 2."""
    pairs = [axis for axis in (2, 0, 1) if array.shape[axis] == 2]
    if not pairs:
        raise BadInput(
            f"an array of shape {array.shape} has no axis of length 2 for R and Z. "
            "Save it as (orbits, points, 2), or give the array order and the two columns."
        )
    order = ["orbits", "points"]
    if _points_come_first(np.moveaxis(array, pairs[0], -1)):
        order.reverse()
    order.insert(pairs[0], "coordinates")
    return tuple(order)


def _points_come_first(array: Floats) -> bool:
    """Padding decides, then the shape of the slices, then the lengths."""
    written = np.isfinite(array).all(axis=2) & (array != 0).any(axis=2)
    if _padded_at_ends(written) != _padded_at_ends(written.T):
        return _padded_at_ends(written.T)
    first, second = written.shape
    if min(first, second) >= FEWEST_POINTS_TO_JUDGE:
        part = np.s_[:: -(-first // SAMPLED_SLICES), :: -(-second // SAMPLED_SLICES)]
        along_second, along_first = _filling(array[part], written[part])
        # More orbits than points, and in the unusual order too, needs twice the evidence.
        margin = CLEARLY_HOLLOWER * (2 if along_first < along_second and first < second else 1)
        if max(along_first, along_second) > margin * min(along_first, along_second):
            return along_first < along_second
    return first > second and (second < FEWEST_INTENDED_POINTS or first > 4 * second)


def _padded_at_ends(written: Bools) -> bool:
    """Whether rows stop part way, and never resume."""
    lengths = written.sum(axis=1)
    stops = ((lengths > 0) & (lengths < written.shape[1])).any()
    # Rows that all stop at the same place could as well be whole lines that are missing.
    varied = len(np.unique(lengths)) > 1
    return bool(stops and varied and not (written[:, 1:] > written[:, :-1]).any())


def _filling(array: Floats, written: Bools) -> tuple[float, float]:
    """Radial scatter over total scatter of the typical row, and of the typical column.

    An orbit circles the centre at much the same distance, so its ratio is small. The n-th
    points of all orbits fill the plot.
    """
    if written.sum() < FEWEST_POINTS_TO_JUDGE**2:
        return 1.0, 1.0
    points = array[written].astype(np.float64)
    scaled = (array - points.mean(axis=0)) / np.maximum(points.std(axis=0), np.finfo(float).tiny)
    position = np.ma.array(scaled[..., 0] + 1j * scaled[..., 1], mask=~written)
    ratios = [np.abs(position).std(axis=axis) / position.std(axis=axis) for axis in (1, 0)]
    # Lines that were lost at once say nothing, and may be most of a scan.
    long_enough = [written.sum(axis=axis) >= FEWEST_IN_A_SLICE for axis in (1, 0)]
    along_rows, along_columns = (
        float(np.median(ratio.filled(1.0)[counted])) if counted.any() else 1.0
        for ratio, counted in zip(ratios, long_enough, strict=True)
    )
    return along_rows, along_columns
