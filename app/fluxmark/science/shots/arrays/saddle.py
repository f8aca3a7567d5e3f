"""The n = 1 radial field on the saddle loops, and when it stands still."""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.results import Arrays, Result, Results
from fluxmark.science.shots.arrays.mirnov.probes import spread, varies
from fluxmark.science.shots.shot import Channel, Shot, Signal
from fluxmark.science.shots.signals.resampling import per_millisecond
from fluxmark.science.shots.timeline import millisecond_edges, milliseconds, runs

OVER_NOISE = 7  # of a locked field, against the scatter about the baseline
EDGE_SHARE = 0.25  # of its usual size, below which a locked field has not come or has gone
FASTEST_TURN = 0.5  # radians in a millisecond, or 80 Hz; a faster field rotates
SHORTEST_LOCK = 3  # ms
QUIET_SHARE = 0.4  # of the record, at least, has no locked mode
COIL_STEPS = 4  # ms
FEWEST_STEPS = 30


@dataclass(frozen=True)
class LockedField:
    """For each millisecond. It is empty without two working loops at different angles."""

    times: Floats = field(default_factory=lambda: np.empty(0))
    # The amplitude in the loops' unit, and the φ at which the field is greatest, as a phasor.
    phasors: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=complex))
    locked: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))
    noise: float = 0.0
    has_phase: bool = False  # two opposite loops see one component, and so no phase

    @property
    def spans(self) -> list[tuple[float, float]]:
        edges = millisecond_edges(self.times).tolist()
        return [(edges[first], edges[last]) for first, last in runs(self.locked)]

    def during(self, start: float, end: float) -> np.ndarray:
        return self.phasors[slice(*np.searchsorted(self.times, (start, end)))]


def saddle_loops(shot: Shot) -> list[tuple[Channel, Signal]]:
    """Loops with their angles are also taken from the role of the locked-mode signal."""
    channels = shot.channels("saddle") or shot.channels("locked_mode")
    return [(each, signal) for each, signal in channels if each.phi is not None and spread(signal)]


def locked_field(shot: Shot) -> LockedField:
    loops = saddle_loops(shot)
    phi = np.radians([channel.phi or 0.0 for channel, _ in loops])
    if not varies(phi):
        return LockedField()
    signals = [signal for _, signal in loops]
    times = milliseconds(min(each.start for each in signals), max(each.end for each in signals))
    if len(times) < FEWEST_STEPS:
        return LockedField()
    fields = np.array([per_millisecond(signal, times) for signal in signals])
    working = np.isfinite(fields).mean(axis=1) > 0.5 * np.isfinite(fields).mean(axis=1).max()
    fields, phi = fields[working], phi[working]
    present = np.isfinite(fields).all(axis=0)
    if not varies(phi) or present.sum() < FEWEST_STEPS:
        return LockedField()

    # The uniform part is fitted too, or uneven loops would take some of it for n = 1.
    harmonics = np.column_stack([np.cos(phi), np.sin(phi), np.ones(len(phi))])
    components = np.linalg.pinv(harmonics, rcond=0.1) @ np.nan_to_num(fields)
    total = components[0] + 1j * components[1]
    sources = _sources(shot, times)
    ramps = _first_of_pulses(sources[:, 2 : 2 + len(shot.channels("rmp"))]) & present
    phasors, noise = _less_baseline(total, sources, present, ramps)
    phasors[~present] = np.nan
    has_phase = bool(np.linalg.matrix_rank(harmonics, 0.2) == 3)
    return LockedField(times, phasors, _is_locked(phasors, noise), noise, has_phase)


def _sources(shot: Shot, times: Floats) -> Floats:
    """What the loops see without any mode: drift, the coils' field and the error field."""
    columns = [np.ones(len(times)), np.linspace(-1, 1, len(times))]
    for _, signal in [*shot.channels("rmp"), *shot.channels("ip")[:1]]:
        current = np.nan_to_num(per_millisecond(signal, times))
        if size := np.quantile(np.abs(current), 0.95):
            columns.append(np.clip(current / size, -2, 2))
    return np.column_stack(columns)


def _first_of_pulses(coils: Floats) -> Bools:
    """As a coil comes on, the loops see its field alone: a mode needs time to lock to it."""
    first_steps = np.zeros(len(coils), dtype=bool)
    for first, last in runs(np.any(np.abs(coils) > 0.15, axis=1)):
        first_steps[first : first + COIL_STEPS] = last - first > COIL_STEPS
    return first_steps


def _less_baseline(
    total: np.ndarray, sources: Floats, present: Bools, ramps: Bools
) -> tuple[np.ndarray, float]:
    """The baseline is fitted to the times that it fits best, beginning with the record's ends."""
    order = np.cumsum(present) / present.sum()
    quiet = present & ((order < 0.3) | (order > 0.96))
    for step in range(12):
        quiet |= ramps & (step < 4)
        rest = total - sources @ np.linalg.lstsq(sources[quiet], total[quiet], rcond=1e-3)[0]
        sizes = np.where(present, np.abs(rest), np.inf)
        noise = float(np.quantile(sizes[present], QUIET_SHARE))
        quiet = sizes <= noise * (1 if step < 3 else 3)
    return rest, noise


def _is_locked(phasors: np.ndarray, noise: float) -> Bools:
    phasors = np.nan_to_num(phasors)
    sizes = np.abs(phasors)
    turns = np.abs(np.angle(phasors[1:] * phasors[:-1].conj()))
    still = np.minimum(np.append(turns, 0), np.append(0, turns)) < FASTEST_TURN
    locked = np.zeros(len(sizes), dtype=bool)
    for first, last in runs(median_filter(still & (sizes > OVER_NOISE / 2 * noise), 3)):
        usual = np.median(sizes[first:last])
        strong = np.flatnonzero(sizes[first:last] > EDGE_SHARE * usual)
        if usual > OVER_NOISE * noise and len(strong) >= SHORTEST_LOCK:
            locked[first + strong[0] : first + strong[-1] + 1] = True
    return locked


def _from_arrays(arrays: Arrays) -> LockedField:
    scalars = {name: arrays[name].item() for name in ("noise", "has_phase")}
    return LockedField(**{**arrays, **scalars})


def _compute(results: Results[Shot]) -> LockedField:
    return locked_field(results.subject)


LOCKED_FIELD: Result[Shot, LockedField] = Result(
    "locked_field",
    2,
    _compute,
    to_arrays=lambda found: {name: np.asarray(value) for name, value in vars(found).items()},
    from_arrays=_from_arrays,
)
