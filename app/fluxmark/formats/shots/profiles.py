"""A machine's signal names, units and sensor positions, as data."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from fluxmark.formats import limits
from fluxmark.formats.failures import quoted, reading, validating
from fluxmark.formats.options import Column
from fluxmark.science.shots.shot import ROLES, Channel, Hints


def check_role(role: str) -> str:
    if role not in ROLES:
        raise ValueError(f"There is no signal role {quoted(role)}. The roles: {', '.join(ROLES)}.")
    return role


def _as_list(names: Any) -> Any:
    return [names] if isinstance(names, str) else names


def _as_channel(channel: Any) -> Any:
    return {"signal": channel} if isinstance(channel, str) else channel


Role = Annotated[str, AfterValidator(check_role)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
Names = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
TimeUnit = Literal["s", "ms", "us"]


class Profile(Hints):
    """Which signal plays which role in one machine's files."""

    name: Text
    tags: dict[Role, Names] = Field({}, description="The first that has samples fills the role")
    arrays: dict[Role, tuple[Annotated[Channel, BeforeValidator(_as_channel)], ...]] = Field(
        {}, description="Channels that share a role, with angles in degrees and lengths in metres"
    )
    units: dict[Role, Text] = Field({}, description="For signals whose file states none")
    tree: Text | None = Field(None, description="In MDSplus")
    saddle_loops: tuple[Text, Text] | tuple[()] = Field(
        (), description="Two opposite loops, from which locked_mode is derived"
    )
    time_unit: TimeUnit | None = Field(None, description="For files that do not state theirs")
    time_column: Column | None = None

    @classmethod
    def from_dict(cls, data: Any) -> "Profile":
        with validating():
            return cls.model_validate(data)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @property
    def hints(self) -> Hints:
        return Hints(**{name: getattr(self, name) for name in Hints.model_fields})

    def names_of(self, role: str) -> list[str]:
        return [*self.tags.get(role, ()), *(each.signal for each in self.arrays.get(role, ()))]


def read_profile(path: Path) -> Profile:
    with reading(path):
        limits.JSON_BYTES.check(path.stat().st_size)
        return Profile.from_dict(json.loads(path.read_bytes()))


@cache
def built_in() -> dict[str, Profile]:
    """The profiles that ship with Fluxmark, by name."""
    files = sorted((Path(__file__).parent / "machines").glob("*.json"))
    return {profile.name: profile for profile in map(read_profile, files)}


def default_profile() -> Profile:
    return built_in()["J-TEXT"]
