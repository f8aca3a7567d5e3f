"""Gives signals their roles and gathers them into a shot, whatever they were read from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.shots.options import ShotOptions, ShotReading
from fluxmark.formats.shots.profiles import default_profile
from fluxmark.formats.shots.timebase import half_difference
from fluxmark.formats.tables.table import Heading, name_key
from fluxmark.science.shots.shot import ROLES, Shot, Signal, single_channels

DERIVED_LOCKED_MODE = "n=1 from saddle loops"


@dataclass
class Source:
    """The signals on offer. `load` gives None for one that has no samples."""

    format: str
    names: Sequence[str]
    load: Callable[[str], Signal | None]
    roles: Mapping[str, str] = field(default_factory=dict)  # role -> name, as the file states
    units: Mapping[str, str] = field(default_factory=dict)  # by name, as the file states
    has_machine_units: bool = True  # false if `ip` could be any machine's, in any unit
    only_roles: bool = False  # each signal is a download, so none is loaded just to be drawn
    notes: list[str] = field(default_factory=list)
    flat_top_start: float | None = None
    disruption_time: float | None = None
    simulated: bool = False


def candidates(
    names: Sequence[str], options: ShotOptions, stated: Mapping[str, str]
) -> dict[str, list[str]]:
    """For each role the names that could fill it, best first.

    The user's choice stands alone. Then come a chosen profile's tags, the role that the file
    states, a signal named after the role, and J-TEXT's tags.
    """
    by_key = _by_key(names)
    found = {}
    for role in ROLES:
        if role in options.signals:
            wanted = options.signals[role]
            found[role] = [wanted] if wanted in names else by_key.get(name_key(wanted), [])
            if wanted and not found[role]:
                raise BadInput(f"no signal is named {quoted(wanted)}. It has {listed([*names])}.")
            continue
        own = [stated[role], role] if role in stated else [role]
        tags = (options.profile or default_profile()).tags.get(role, ())
        order = [*tags, *own] if options.profile else [*own, *tags]
        matches = (name for tag in order for name in _matches(tag, by_key))
        found[role] = [n for n in dict.fromkeys(matches) if n not in options.signals.values()]
    return found


def saddle_loops(names: Sequence[str], options: ShotOptions) -> list[str]:
    by_key = _by_key(names)
    tags = (options.profile or default_profile()).saddle_loops
    return [name for tag in tags for name in _matches(tag, by_key)[:1]]


def assemble(name: str, source: Source, options: ShotOptions) -> ShotReading:
    loader, notes = _Loader(source), source.notes
    roles: dict[str, str] = {}
    for role, names in candidates(source.names, options, source.roles).items():
        if chosen := next(loader.with_samples(names), None):
            roles[role] = chosen
        elif names:
            notes.append(f"{listed(names)} has no samples, so there is no {role} signal.")

    if "locked_mode" not in {*roles, *options.signals}:
        loops = list(loader.with_samples(saddle_loops(source.names, options)))
        if len(loops) == 2 and (derived := half_difference(*map(loader.signals.pop, loops))):
            loader.signals[DERIVED_LOCKED_MODE] = derived
            roles["locked_mode"] = DERIVED_LOCKED_MODE
            notes.append(f"locked_mode is half the difference between {listed(loops)}.")

    others = [other for other in source.names if other not in loader.tried]
    others = [] if source.only_roles else others
    for other in others[: limits.OTHER_SIGNALS]:
        loader.add_if_sound(other)
    if len(others) > limits.OTHER_SIGNALS:
        left = len(others) - limits.OTHER_SIGNALS
        notes.append(f"{left:,} more signals were not loaded. Give one a role to load it.")
    if not loader.signals:
        raise BadInput(" ".join(["holds no signal with any samples.", *loader.faults[:1]]))

    shot = Shot(
        name,
        loader.signals,
        single_channels(roles),
        source.flat_top_start,
        source.disruption_time,
        source.simulated,
        _units(source, roles, options),
    )
    limits.SHOT_SECONDS.check(shot.span[1] - shot.span[0])
    return ShotReading(shot, source.format, (*notes, *loader.faults), tuple(source.names))


class _Loader:
    """Loads each signal once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.signals: dict[str, Signal] = {}
        self.tried: set[str] = set()
        self.faults: list[str] = []

    def with_samples(self, names: Sequence[str]) -> Iterator[str]:
        for name in names:
            if name not in self.tried:
                self._add(name)
            if name in self.signals:
                yield name

    def add_if_sound(self, name: str) -> None:
        """A fault in a signal without a role is no reason to refuse the shot."""
        try:
            self._add(name)
            start = min((signal.start for signal in self.signals.values()), default=0)
            end = max((signal.end for signal in self.signals.values()), default=0)
            limits.SHOT_SECONDS.check(end - start)
        except BadInput as error:
            self.signals.pop(name, None)
            self.faults.append(f"{quoted(name)} was left out: {error}")

    def _add(self, name: str) -> None:
        self.tried.add(name)
        if signal := self._source.load(name):
            loaded = sum(len(other.values) for other in self.signals.values())
            limits.SAMPLES_PER_SHOT.check(loaded + len(signal.values))
            self.signals[name] = signal


def _by_key(names: Sequence[str]) -> dict[str, list[str]]:
    """Names by their key, and after those by their key without a unit."""
    by_key: dict[str, list[str]] = {}
    for key_of in (name_key, lambda name: Heading.of(name).key):
        for name in names:
            if name not in by_key.setdefault(key := key_of(name), []):
                by_key[key].append(name)
    return by_key


def _matches(tag: str, by_key: Mapping[str, list[str]]) -> list[str]:
    return sorted(by_key.get(name_key(tag), []), key=lambda name: name != tag)


def _units(source: Source, roles: Mapping[str, str], options: ShotOptions) -> dict[str, str]:
    profile = options.profile or default_profile()
    units = {}
    for role, name in roles.items():
        is_tag = name_key(name) in map(name_key, profile.tags.get(role, ()))
        applies = is_tag and (source.has_machine_units or options.profile or name.startswith("\\"))
        if unit := source.units.get(name) or (profile.units.get(role) if applies else None):
            units[role] = unit
    return units
