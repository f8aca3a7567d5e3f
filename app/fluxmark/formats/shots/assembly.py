"""Loads the signals that play a role and gathers them into a shot, whatever they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fluxmark.errors import BadInput, TooLarge
from fluxmark.formats import limits
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.roles import ANALYSED_ROLES, Candidate, Casting
from fluxmark.formats.shots.source import ShotReading, Source
from fluxmark.formats.shots.time_units import UnknownTimeUnit
from fluxmark.formats.shots.timebase import cropped, half_difference
from fluxmark.formats.tables.table import name_key
from fluxmark.science.large_arrays import MOST_IN_MEMORY, SHORTEST_MAPPED, every, in_temporary_file
from fluxmark.science.shots.shot import ROLES, Channel, Roles, Shot, Signal

DERIVED_LOCKED_MODE = "n=1 from saddle loops"
GLANCED_SAMPLES = 2000
SOUND_SHARE = 0.98
MOST_NAMED_FAULTS = 5
SAMPLES_IN_MEMORY = 4 * MOST_IN_MEMORY  # of a shot, whose further long signals go to files


def assemble(name: str, source: Source, options: ShotOptions) -> ShotReading:
    casting, loader = Casting(source, options), _Loader(source, options)
    roles = {role: channels for role in ROLES if (channels := _fill(role, casting, loader))}
    if "locked_mode" not in {*roles, *casting.chosen}:
        roles |= _derived_locked_mode(casting, loader, roles)
    _refuse_if_spoilt(casting, loader, roles)
    faults = loader.fault_notes()

    others = [] if source.only_roles else drawn_signals(source, loader.tried)
    loader.sound(others[: limits.OTHER_SIGNALS])
    if (left := len(others) - limits.OTHER_SIGNALS) > 0:
        source.notes.append(f"{left:,} more signals were not loaded. Give one a role to load it.")
    if not loader.signals:
        within = " from {:g} to {:g} s".format(*options.window) if options.window else ""
        causes = loader.fault_notes()[:1]
        raise BadInput(" ".join([f"holds no signal with any samples{within}.", *causes]))
    if not roles:
        faults.append("No signal has a role. Choose the ones that play sxr and mirnov.")

    shot = Shot(
        name,
        loader.signals,
        roles,
        source.flat_top_start,
        source.disruption_time,
        source.simulated,
        _units(source, roles, options),
        options.machine.hints,
    )
    return ShotReading(
        shot,
        source.format,
        tuple(dict.fromkeys([*source.notes, *faults, *loader.fault_notes()])),
        tuple(source.names),
        source.arrays,
        tuple(source.time_axes),
        source.kind,
        tuple(faults),
    )


def drawn_signals(source: Source, with_roles: set[str]) -> list[str]:
    """The signals without a role: lone ones first, since an array would crowd them out."""
    channels = {name for names in source.arrays.values() for name in names}
    return sorted((n for n in source.names if n not in with_roles), key=channels.__contains__)


class _Loader:
    """Loads each signal once, and keeps the fault of one that cannot be used."""

    def __init__(self, source: Source, options: ShotOptions) -> None:
        self.source, self._window = source, options.window
        self.signals: dict[str, Signal] = {}
        self.tried: set[str] = set()
        self.faults: dict[str, BadInput] = {}

    def sound(self, names: Sequence[str]) -> list[str]:
        for name in names:
            if name not in self.tried:
                self.tried.add(name)
                try:
                    self._add(name)
                except BadInput as fault:
                    self.faults[name] = fault
        return [name for name in names if name in self.signals]

    def _add(self, name: str) -> None:
        signal = self.source.load(name)
        if not (signal := signal and cropped(signal, self._window)):
            return
        together = [signal, *self.signals.values()]
        samples = sum(len(each.values) for each in together)
        limits.check_samples(samples, limits.SAMPLES_PER_SHOT, self.source.file_bytes)
        limits.SHOT_SECONDS.check(max(s.end for s in together) - min(s.start for s in together))
        if samples > SAMPLES_IN_MEMORY and SHORTEST_MAPPED <= len(signal.values) <= MOST_IN_MEMORY:
            signal = replace(signal, values=in_temporary_file(iter([signal.values])))
        self.signals[name] = signal

    def fault_notes(self) -> list[str]:
        notes = [f"{quoted(name)} was left out: {fault}" for name, fault in self.faults.items()]
        if rest := list(self.faults)[MOST_NAMED_FAULTS:]:
            notes[MOST_NAMED_FAULTS:] = [f"{listed(rest)} were left out too."]
        return notes


def _fill(role: str, casting: Casting, loader: _Loader) -> list[Channel]:
    notes, candidates = loader.source.notes, casting.candidates(role)
    for candidate in candidates:
        if names := loader.sound(candidate.names):
            break
    else:
        if empty := [n for each in candidates for n in each.names if n not in loader.faults]:
            notes.append(f"{listed(empty, 3)} has no samples, so there is no {role} signal.")
        return []
    companions = casting.companions(role).names
    names = list(dict.fromkeys([*names, *loader.sound(companions)]))
    asked = dict.fromkeys([*candidate.names, *companions])
    if empty := [name for name in asked if name not in names and name not in loader.faults]:
        notes.append(f"Channels of {role} without samples: {listed(empty, 6)}.")
    channels = [casting.channel(name) for name in names]
    if not (candidate.has_main and names[0] == candidate.names[0]):
        main = max(channels, key=lambda each: _merit(role, each, loader.signals[each.signal]))
        channels.sort(key=lambda each: each is not main)
    return channels


def _merit(role: str, channel: Channel, signal: Signal) -> tuple[float, ...]:
    """An array's main channel is sound and fast: the brightest, or the most outboard probe."""
    glance = every(signal.values, 1 + len(signal.values) // GLANCED_SAMPLES)
    known = glance[np.isfinite(glance)]
    if not len(known) or not np.ptp(known):
        return (0,)
    # A chord that saturates is the brightest of all, and shows nothing.
    clipped = np.count_nonzero(np.abs(known) == np.abs(known).max()) - 1
    is_whole = bool(len(known) - clipped > SOUND_SHARE * len(glance))
    soundness = 1, round(np.log2(signal.rate)), is_whole
    if role != "mirnov":
        return *soundness, abs(float(np.mean(known)))
    outboard = (channel.r or 0) - abs(channel.z or 0)
    return *soundness, np.cos(np.radians(channel.theta or 0)), outboard


def _derived_locked_mode(
    casting: Casting, loader: _Loader, roles: Roles
) -> dict[str, list[Channel]]:
    loops = loader.sound(casting.saddle_loops())
    if len(loops) != 2 or not (derived := half_difference(*(loader.signals[n] for n in loops))):
        return {}
    for loop in set(loops) - {each.signal for channels in roles.values() for each in channels}:
        del loader.signals[loop]
    loader.signals[DERIVED_LOCKED_MODE] = derived
    loader.source.notes.append(f"locked_mode is half the difference between {listed(loops)}.")
    return {"locked_mode": [Channel(DERIVED_LOCKED_MODE)]}


def _refuse_if_spoilt(casting: Casting, loader: _Loader, roles: Roles) -> None:
    """One bad signal is left out, unless the user asked for it or nothing useful would remain."""
    can_be_analysed = any(role in roles for role in ANALYSED_ROLES)
    for role in ROLES:
        is_essential = role in ANALYSED_ROLES
        is_missed = role not in roles and (
            not roles or casting.is_demanded(role) or (is_essential and not can_be_analysed)
        )
        group: list[Candidate] = [*casting.candidates(role), casting.companions(role)]
        for fault in filter(None, (loader.faults.get(n) for each in group for n in each.names)):
            concerns_all = isinstance(fault, UnknownTimeUnit) or (
                is_essential and isinstance(fault, TooLarge)
            )
            if is_missed or concerns_all or loader.source.is_mendable:
                raise fault


def _units(
    source: Source, roles: Mapping[str, list[Channel]], options: ShotOptions
) -> dict[str, str]:
    profile, units = options.machine, {}
    for role, (main, *_) in roles.items():
        name = main.signal
        is_listed = name_key(name) in map(name_key, profile.names_of(role))
        is_its_machine = source.has_machine_units or options.profile or name.startswith("\\")
        applies = is_listed and is_its_machine
        if unit := source.units.get(name) or (profile.units.get(role) if applies else None):
            units[role] = unit
    return units
