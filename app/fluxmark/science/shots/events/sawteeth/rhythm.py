"""How each step fits among the likely crashes about it."""

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.events.judging.candidates import Table
from fluxmark.science.shots.signals.steps import at, row_medians

LIKELY = 0.25
NEIGHBOURS = 4  # on each side
LEAST_SHARE = 0.4  # of a step's size: the drops of ELMs between crashes do not set their rhythm
FURTHEST = 20  # likely steps
# One step seldom tells sawteeth from ELMs, pellets or beam notches, but a whole train does.
SHARED = (
    "at_elm",
    "elm_lag",
    "density_jump",
    "probe_burst",
    "precursor",
    "fall_time",
    "fall_share",
    "fallen_1",
    "fallen_2",
    "fallen_3",
    "sudden",
    "tooth_2",
    "tooth_4",
    "tooth_6",
    "significance",
)


def in_context(times: Floats, features: Table, chances: Floats) -> dict[str, Floats]:
    """The steps are in the order of time, with their `size` and their `chances` by themselves."""
    neighbours = np.full((len(times), 2 * NEIGHBOURS), -1)
    for rises in (0, 1):
        own = np.flatnonzero(features["rises"] == rises)
        likely = own[chances[own] > LIKELY]
        before, after = (_nearest(features["size"], own, likely, way) for way in (-1, 1))
        neighbours[own] = np.hstack((before[:, ::-1], after))
    their_times = at(times, neighbours)
    waits = np.diff(their_times, axis=1)
    gap, waits = waits[:, NEIGHBOURS - 1], np.delete(waits, NEIGHBOURS - 1, axis=1)
    since, until = times - their_times[:, NEIGHBOURS - 1], their_times[:, NEIGHBOURS] - times
    nearest = np.fmin(since, until)
    period = row_medians(waits)
    period = np.where(np.isnan(period), nearest, period)
    neighbours[~(np.abs(their_times - times[:, None]) < 1.6 * NEIGHBOURS * period[:, None])] = -1

    def usual(name: str) -> Floats:
        return row_medians(at(features[name], neighbours))

    def in_periods(wait: Floats) -> Floats:
        return np.log(wait / period).clip(-3, 2)

    context = {f"usual_{name}": usual(name) for name in SHARED}
    other_way = times[chances > 0.5], features["rises"][chances > 0.5]
    firsts, lasts = np.searchsorted(
        other_way[0], (times - 3 * np.nan_to_num(period), times + 3 * np.nan_to_num(period))
    )
    rising = np.append(0, np.cumsum(other_way[1]))
    rising = rising[lasts] - rising[firsts]
    return context | {
        "alone": chances,
        "neighbours": np.count_nonzero(neighbours >= 0, axis=1).astype(float),
        "neighbours_chance": row_medians(at(chances, neighbours)),
        "neighbours_weight": np.nansum(at(chances, neighbours), axis=1),
        "against": np.where(features["rises"] > 0, lasts - firsts - rising, rising).clip(max=5),
        "since": in_periods(since),
        "until": in_periods(until),
        "nearest": in_periods(nearest),
        "gap": in_periods(gap),
        "jitter": np.log(row_medians(np.abs(waits / period[:, None] - 1)).clip(0.002, 1)),
        "over_neighbours": np.log(features["size"] / usual("size")).clip(-2, 2),
        "sharper": features["fall_share"] - context["usual_fall_share"],
    }


def _nearest(sizes: Floats, own: Ints, likely: Ints, way: int) -> Ints:
    """For each step the next likely ones, going `way`, that are not much smaller; then -1."""
    nexts = np.searchsorted(likely, own, "right") if way > 0 else np.searchsorted(likely, own) - 1
    places = nexts[:, None] + way * np.arange(FURTHEST)
    others = np.append(likely, -1)[np.where((places < 0) | (places >= len(likely)), -1, places)]
    small = ~(at(sizes, others) >= LEAST_SHARE * sizes[own, None])
    others[small] = -1
    return np.take_along_axis(others, np.argsort(small, kind="stable")[:, :NEIGHBOURS], axis=1)
