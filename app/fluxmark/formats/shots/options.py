"""What a user may say about a shot, and what reading it reports back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fluxmark.errors import BadInput
from fluxmark.formats.shots.profiles import Profile, check_role
from fluxmark.science.shots.shot import Shot


@dataclass(frozen=True)
class ShotOptions:
    """Corrections to what a reader would assume. None leaves the choice to the file."""

    signals: Mapping[str, str] = field(default_factory=dict)  # role -> name; "" for no signal
    profile: Profile | None = None  # None: J-TEXT's tags are tried
    time_unit: Literal["s", "ms"] | None = None
    time_column: str | int | None = None  # a name, or a position from 0

    def __post_init__(self) -> None:
        for role in self.signals:
            check_role(role)
        if self.time_unit not in (None, "s", "ms"):
            raise BadInput("The time unit is s or ms.")


AS_SAVED = ShotOptions()


@dataclass(frozen=True)
class ShotReading:
    shot: Shot
    format: str
    notes: tuple[str, ...] = ()  # what was assumed or left out
    available: tuple[str, ...] = ()  # every signal in the file, loaded or not
