"""What a physicist could see in a simulated shot's signals."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.independent_shots.machine import Machine
from benchmarks.independent_shots.modes import Mode
from benchmarks.independent_shots.plasma import Disruption, Pulse
from benchmarks.independent_shots.recording import Recording
from benchmarks.independent_shots.shapes import Span
from fluxmark.science.arrays import Bools
from fluxmark.science.shots.timeline import Interval, in_order, runs

PLAIN = 2.0  # a mode is plain to see from this many times the probe's noise
SLOWEST = 300.0  # Hz: a slower mode is neither plainly rotating nor plainly locked
EDGE = 0.001  # s on either side of a boundary, which nobody could place better
EVENTS_SEEN_BY = {"sxr": ("ST", "crash", "disruption"), "mirnov": ("RTM", "LM"), "dalpha": ("ELM",)}


@dataclass(frozen=True)
class TrueMode:
    """One stretch in which a mode plainly rotates."""

    start: float
    end: float
    frequency: float  # the median, in Hz
    m: int
    n: int
    history: Mode


@dataclass(frozen=True)
class Truth:
    record: Span
    mirnov_rate: float
    plasma: list[Span]
    intervals: tuple[Interval, ...]  # RTM, ST and LM
    points: tuple[Interval, ...]  # crash, ELM, and disruption at its thermal quench
    unjudged: tuple[Interval, ...]  # where either answer about that event is fair
    modes: list[TrueMode]  # tearing modes and long-lived kinks
    all_modes: list[Mode]  # with fishbones, precursors and born-locked modes
    disruptions: list[Disruption]
    conditions: list[str]  # the machine's size, the look-alikes and the faults, for breakdowns


def truth_of(machine: Machine, pulses: list[Pulse], recording: Recording) -> Truth:
    all_modes = [mode for pulse in pulses for mode in pulse.modes]
    modes = [
        each for mode in all_modes if mode.kind in ("tearing", "kink") for each in _plain(mode)
    ]
    disruptions = [pulse.disruption for pulse in pulses if pulse.disruption]
    intervals = [
        *_joined([Interval(mode.start, mode.end, "RTM") for mode in modes if mode.m > 1]),
        *(Interval(each[0], each[-1], "ST") for pulse in pulses for each in pulse.sawteeth),
        *(Interval(*lock, "LM") for pulse in pulses for lock in pulse.locks),
    ]
    instants = {
        "crash": [time for pulse in pulses for time in pulse.crashes],
        "ELM": [time for pulse in pulses for time in pulse.elms if "dalpha" in machine.roles],
        "disruption": [each.thermal_quench for each in disruptions],
    }
    unjudged = [
        *(each for pulse in pulses for each in _unclear(machine, pulse)),
        *(
            Interval(t - EDGE, t + EDGE, each.event)
            for each in intervals
            for t in (each.start, each.end)
        ),
        *(
            Interval(start - EDGE, end + EDGE, event)
            for role, (start, end) in recording.gaps.items()
            for event in EVENTS_SEEN_BY[role]
        ),
    ]
    if "dalpha" not in machine.roles:
        unjudged.append(Interval(*machine.record, "ELM"))
    return Truth(
        record=machine.record,
        mirnov_rate=machine.mirnov_rate,
        plasma=[_hot_span(pulse) for pulse in pulses],
        intervals=in_order(intervals),
        points=in_order(Interval(t, t, event) for event, times in instants.items() for t in times),
        unjudged=in_order(unjudged),
        modes=modes,
        all_modes=all_modes,
        disruptions=disruptions,
        conditions=sorted({*_conditions(machine, pulses), *recording.faults}),
    )


def _stretches(mode: Mode, mask: Bools) -> list[Span]:
    return [(mode.times[first], mode.times[last - 1]) for first, last in runs(mask)]


def _plainly_rotates(mode: Mode) -> Bools:
    return (mode.signal >= PLAIN) & (mode.frequency >= SLOWEST)


def _plain(mode: Mode) -> Iterator[TrueMode]:
    for first, last in runs(_plainly_rotates(mode)):
        frequency = float(np.median(mode.frequency[first:last]))
        yield TrueMode(mode.times[first], mode.times[last - 1], frequency, mode.m, mode.n, mode)


def _joined(intervals: list[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for each in in_order(intervals):
        if joined and each.start <= joined[-1].end:
            joined[-1] = Interval(joined[-1].start, max(joined[-1].end, each.end), each.event)
        else:
            joined.append(each)
    return joined


def _hot_span(pulse: Pulse) -> Span:
    """From halfway up the current's ramp to the thermal quench, or to halfway down."""
    (start, end), top = pulse.span, pulse.flat_top
    return (start + top[0]) / 2, top[1] if pulse.disruption else (top[1] + end) / 2


def _unclear(machine: Machine, pulse: Pulse) -> Iterator[Interval]:
    for crashes in pulse.sawteeth:
        # Some count the ramps before the first crash and after the last, and some do not.
        yield Interval(2 * crashes[0] - crashes[1], crashes[0], "ST")
        yield Interval(crashes[-1], 2 * crashes[-1] - crashes[-2], "ST")
    for mode in pulse.modes:
        if mode.kind == "tearing":
            for start, end in _stretches(mode, ~_plainly_rotates(mode) & (mode.frequency > 0)):
                yield Interval(start - EDGE, end + EDGE, "RTM")
                if (
                    mode.locked
                    and min(abs(start - mode.locked[1]), abs(end - mode.locked[0])) < EDGE
                ):
                    yield Interval(start, end, "LM")
        elif mode.kind == "born locked":
            yield Interval(mode.times[0], mode.times[0] + 0.3 * machine.confinement_time, "LM")
    if any(end == pulse.hot_until for _, end in pulse.locks):
        yield Interval(pulse.flat_top[1], pulse.span[1], "LM")
    if pulse.disruption:
        yield Interval(pulse.hot_until, pulse.span[1], "RTM")


def _conditions(machine: Machine, pulses: list[Pulse]) -> Iterator[str]:
    yield f"{machine.size.name} machine"
    yield from (f"no {role}" for role in ("ip", "dalpha") if role not in machine.roles)
    if len(pulses) > 1:
        yield "several pulses"
    for pulse in pulses:
        yield from (mode.kind for mode in pulse.modes)
        present = {
            "two modes": sum(mode.kind == "tearing" for mode in pulse.modes) > 1,
            "aliased mode": any(m.frequency.max() > machine.mirnov_rate / 2 for m in pulse.modes),
            "lock": pulse.locks,
            "ELMs": len(pulse.elms),
            "pellets": len(pulse.pellets),
            "beam notches": pulse.notches,
            "heating lost": pulse.heating_lost,
            "disruption": pulse.disruption,
        }
        yield from (name for name, there in present.items() if there)
