"""How a reader or a server of shots is declared, what it finds, and what it hands back."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from fluxmark.formats.catalogue import Reader
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.science.shots.shot import Channel, Shot, Signal
from fluxmark.settings import Settings


@dataclass
class Source:
    """The signals on offer. `load` gives None for one that has no samples."""

    format: str
    names: Sequence[str]  # the channels of 2-D arrays too, each by itself
    load: Callable[[str], Signal | None]
    roles: dict[str, list[str]] = field(default_factory=dict)  # as the file states them
    units: dict[str, str] = field(default_factory=dict)  # by name, as the file states them
    arrays: dict[str, list[str]] = field(default_factory=dict)  # each one's channels
    positions: dict[str, Channel] = field(default_factory=dict)  # by name
    aliases: list[tuple[str, str]] = field(default_factory=list)  # another name, and the true one
    time_axes: Sequence[str] = ()
    layout: Iterable[str] = ()  # names that files of one kind have in common
    has_machine_units: bool = False  # `ip` is the profile's own, and not any machine's
    only_roles: bool = False  # each signal is a download, so none is loaded just to be drawn
    is_mendable: bool = False  # a fault is a slip that the user can correct, so it refuses the shot
    notes: list[str] = field(default_factory=list)
    flat_top_start: float | None = None
    disruption_time: float | None = None
    simulated: bool = False
    file_bytes: int | None = None  # where signals can be read in batches, and so may be longer

    @property
    def kind(self) -> str:
        """The same for the files of a batch that need the same roles."""
        return f"{zlib.crc32(ascii([self.format, *sorted(self.layout)]).encode()):08x}"


@dataclass(frozen=True)
class ShotReading:
    shot: Shot
    format: str
    notes: tuple[str, ...] = ()  # what was assumed or left out
    available: tuple[str, ...] = ()  # every signal in the file, loaded or not
    arrays: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each one's channels
    time_axes: tuple[str, ...] = ()
    kind: str = ""
    faults: tuple[str, ...] = ()  # the notes that say why a role has no signal


class ShotReader(Reader[ShotOptions, ShotReading]):
    """`read` ends in `assemble`, or in `shot_from_arrays` if the whole file is in memory."""


@dataclass(frozen=True)
class ShotServer:
    """Shots by number. The address is the owner's setting, so no client can name another."""

    name: str  # what `--source` takes
    words: str
    address: Callable[[Settings], str | None]
    how_to_set_up: str
    fetch: Callable[[str, int, ShotOptions], ShotReading]  # raises NotFound for a missing shot
