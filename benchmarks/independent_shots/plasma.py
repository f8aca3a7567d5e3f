"""What happens in a discharge, before any sensor sees it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from benchmarks.independent_shots import modes
from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.modes import Mode
from benchmarks.independent_shots.shapes import Span, happens, log_uniform, outside, part_of, train
from fluxmark.science.arrays import Floats


@dataclass(frozen=True)
class Disruption:
    thermal_quench: float
    current_quench: float  # when the current starts to fall
    end: float


@dataclass
class Pulse:
    """One rise and fall of the current."""

    span: Span
    flat_top: Span
    sign: float
    disruption: Disruption | None = None
    modes: list[Mode] = field(default_factory=list)
    sawteeth: list[Floats] = field(default_factory=list)  # the crashes of each train
    h_mode: Span | None = None
    elms: Floats = field(default_factory=lambda: np.empty(0))
    pellets: Floats = field(default_factory=lambda: np.empty(0))
    notches: list[Span] = field(default_factory=list)
    heating_lost: float | None = None
    coil_on: Span | None = None

    @property
    def locks(self) -> list[Span]:
        return [mode.locked for mode in self.modes if mode.locked]

    @property
    def crashes(self) -> Floats:
        return np.concatenate([np.empty(0), *self.sawteeth])

    @property
    def hot_until(self) -> float:
        return self.disruption.thermal_quench if self.disruption else self.span[1]


def draw_pulses(rng: Generator, machine: Machine) -> list[Pulse]:
    """Mostly one pulse; else several, either apart or with the current reversing between them."""
    start, end = machine.record
    length = end - start
    count = int(rng.choice([1, 2, 3], p=[0.88, 0.09, 0.03]))
    first, last = start + rng.uniform(0.04, 0.1) * length, end - rng.uniform(0.06, 0.2) * length
    edges = np.linspace(first, last, count + 1)
    reverses = happens(rng, 0.6)
    pause = 0.0 if reverses or count == 1 else 0.06 * length
    sign = float(rng.choice([1, -1], p=[0.7, 0.3]))
    return [
        _draw_pulse(
            rng, machine, (edges[i], edges[i + 1] - pause),
            sign * (-1) ** (i * reverses), may_disrupt=i == count - 1,
        )
        for i in range(count)
    ]  # fmt: skip


def _draw_pulse(
    rng: Generator, machine: Machine, span: Span, sign: float, *, may_disrupt: bool
) -> Pulse:
    length, tau = span[1] - span[0], machine.confinement_time
    top = span[0] + rng.uniform(0.07, 0.15) * length, span[1] - rng.uniform(0.07, 0.15) * length
    pulse = Pulse(span, top, sign)
    if may_disrupt and happens(rng, 0.4):
        falls = top[1] + rng.uniform(0.0005, 0.001 + 0.08 * tau)
        ends = min(falls + max(rng.uniform(0.15, 0.6) * tau, 0.0015), span[1])
        pulse.disruption, pulse.span = Disruption(top[1], falls, ends), (span[0], ends)
    frequency = min(log_uniform(rng, *machine.size.mode_frequency), 0.4 * machine.mirnov_rate)
    _add_tearing_modes(rng, machine, pulse, frequency)
    core_frequency = min(frequency * rng.uniform(1.25, 1.7), 0.45 * machine.mirnov_rate)
    _add_core_activity(rng, machine, pulse, core_frequency)
    _add_edge_activity(rng, machine, pulse)
    if "rmp" in machine.roles and pulse.coil_on is None and happens(rng, 0.5):
        pulse.coil_on = part_of(rng, top, 0.2, 0.6)
    return pulse


def _add_tearing_modes(rng: Generator, machine: Machine, pulse: Pulse, frequency: float) -> None:
    top, tau = pulse.flat_top, machine.confinement_time
    life = part_of(rng, top, 0.25, 0.7)
    length = life[1] - life[0]
    fate = rng.choice(
        ["none", "rotates", "locks", "unlocks", "born locked", "heating lost"],
        p=[0.1, 0.15, 0.5, 0.05, 0.15, 0.05]
        if pulse.disruption
        else [0.22, 0.33, 0.1, 0.15, 0.08, 0.12],
    )
    shows_born_locked = "locked_mode" in machine.roles or {"rmp", "rotation"} <= machine.roles
    undersampled = machine.mirnov_rate not in machine.size.mirnov_rates
    numbers = (2, 1) if happens(rng, 0.8) else (3, 1)

    def add(numbers: tuple[int, int], life: Span, frequency: float, **fate: object) -> None:
        pulse.modes.append(modes.tearing_mode(rng, machine, numbers, life, frequency, **fate))

    if undersampled and fate in ("none", "rotates"):
        # It speeds up through the Nyquist frequency, and so seems to slow down.
        add(numbers, life, 0.3 * machine.mirnov_rate, final_share=rng.uniform(2.4, 3.1))
        return
    if fate == "rotates":
        numbers = [(2, 1), (3, 2), (3, 1), (4, 3)][rng.choice(4, p=[0.5, 0.3, 0.1, 0.1])]
        add(numbers, life, frequency, final_share=rng.uniform(0.7, 1.2))
    elif fate == "locks":
        lock = top[1] - rng.uniform(0.04, 0.3) * (top[1] - top[0])
        life = (max(top[0], lock - length), pulse.hot_until)
        add(numbers, life, frequency, locked=(lock, life[1]), fades=False)
    elif fate == "unlocks":
        locked = life[0] + rng.uniform(0.3, 0.4) * length, life[1] - rng.uniform(0.3, 0.4) * length
        add(numbers, life, frequency, locked=locked)
    elif fate == "born locked" and shows_born_locked:
        onset = top[1] - rng.uniform(0.1, 0.4) * (top[1] - top[0])
        pulse.modes.append(modes.born_locked_mode(machine, (onset, pulse.hot_until)))
        pulse.coil_on = (max(top[0], onset - rng.uniform(2, 6) * tau), pulse.hot_until)
    elif fate == "heating lost":
        pulse.heating_lost = life[1] - min(2 * tau, 0.4 * length)
        add(numbers, life, frequency, final_share=rng.uniform(0.45, 0.7))
    elif happens(rng, 0.3):
        pulse.heating_lost = life[1]

    faster = frequency * rng.choice([rng.uniform(1.45, 1.75), rng.uniform(2.35, 2.7)])
    if pulse.modes and faster < 0.42 * machine.mirnov_rate and happens(rng, 0.45):
        others = [each for each in [(3, 2), (3, 2), (4, 3), (5, 2)] if each != numbers]
        start = max(top[0], life[0] + rng.uniform(-0.3, 0.4) * length)
        end = min(top[1], max(start + 0.3 * length, life[1] + rng.uniform(-0.3, 0.3) * length))
        share = min(pulse.modes[0].frequency[-1] / frequency, 1) if fate == "rotates" else 0.9
        add(others[rng.integers(len(others))], (start, end), faster, final_share=share)


def _add_core_activity(rng: Generator, machine: Machine, pulse: Pulse, frequency: float) -> None:
    top, tau = pulse.flat_top, machine.confinement_time
    # A locked mode, a saturated kink and a cooling core all stop the sawteeth.
    stopped = [(start, end + tau) for start, end in pulse.locks]
    if pulse.heating_lost:
        stopped.append((pulse.heating_lost, np.inf))
    if happens(rng, 0.1):
        life = part_of(rng, top, 0.08, 0.2)
        if all(life[1] < mode.times[0] or life[0] > mode.times[-1] for mode in pulse.modes):
            pulse.modes.append(modes.long_lived_kink(rng, machine, life, frequency))
            stopped.append(life)
    if happens(rng, 0.8):
        period = log_uniform(rng, *machine.size.sawtooth_period)
        start, end = part_of(rng, top, 0.4, 1)
        crashes = train(rng, (start, end - 0.002), period, rng.uniform(0.02, 0.15))
        kept = outside(crashes, stopped)
        breaks = np.flatnonzero(
            np.diff(np.searchsorted([start for start, _ in sorted(stopped)], kept))
        )
        pulse.sawteeth = [each for each in np.split(kept, breaks + 1) if len(each) >= 4]
        if happens(rng, 0.4):
            pulse.modes += modes.precursors(rng, pulse.crashes, period, frequency)
    if happens(rng, 0.25):
        length = max(rng.uniform(0.0015, 0.004), 15 / frequency)
        start, end = part_of(rng, top, 0.1, 0.35)
        starts = train(rng, (start, end - length), length * rng.uniform(2.5, 6), 0.15)
        pulse.modes += modes.fishbones(rng, outside(starts, stopped), length, frequency)


def _add_edge_activity(rng: Generator, machine: Machine, pulse: Pulse) -> None:
    top, tau = pulse.flat_top, machine.confinement_time
    if happens(rng, 0.55):
        start, end = part_of(rng, top, 0.3, 0.9)
        endings = [lock for lock, _ in pulse.locks] + [pulse.heating_lost or end, end]
        if min(endings) > start + 2 * tau:
            pulse.h_mode = (start, min(endings) - 0.002)
            pulse.elms = _elms(rng, machine, pulse.h_mode, pulse.crashes)
    if "density" in machine.roles and happens(rng, 0.3):
        times = train(rng, part_of(rng, top, 0.2, 0.6), rng.uniform(2, 6) * tau, 0.02)[:8]
        others = np.concatenate([pulse.crashes, pulse.elms, [top[1]]])
        pulse.pellets = outside(times, [(time - 0.002, time + 0.0015) for time in others])
    if happens(rng, 0.2):
        period = rng.uniform(2, 5) * tau
        width = rng.uniform(0.15, 0.4) * period
        starts = np.arange(*part_of(rng, (top[0], top[1] - width), 0.2, 0.6), period)
        pulse.notches = [(start, start + width) for start in starts]


def _elms(rng: Generator, machine: Machine, h_mode: Span, crashes: Floats) -> Floats:
    period = log_uniform(rng, *machine.size.elm_period)
    natural = train(rng, h_mode, period, rng.uniform(0.08, 0.3))
    crashes = crashes[(crashes > h_mode[0]) & (crashes < h_mode[1])]
    triggering = crashes[rng.random(len(crashes)) < rng.choice([0, 0.5])]
    triggered = triggering + rng.uniform(0.0001, 0.0008, len(triggering))
    # The pedestal has to rebuild between two ELMs.
    elms: list[float] = []
    for time in np.sort(np.concatenate([natural, triggered])):
        if not elms or time - elms[-1] > max(0.0018, 0.3 * period):
            elms.append(time)
    return np.array(elms)
