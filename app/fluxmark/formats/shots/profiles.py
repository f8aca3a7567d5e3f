"""A machine's signal names and units, as data."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.science.shots.shot import ROLES


@dataclass(frozen=True)
class Profile:
    name: str
    tags: Mapping[str, tuple[str, ...]]  # by role, the preferred one first
    units: Mapping[str, str] = field(default_factory=dict)  # by role
    tree: str | None = None  # in MDSplus
    saddle_loops: tuple[str, ...] = ()  # two opposite ones, from which `locked_mode` is derived

    def __post_init__(self) -> None:
        for role in (*self.tags, *self.units):
            check_role(role)
        # One tag may be given bare, and JSON has lists where this has tuples.
        tags = {role: (t,) if isinstance(t, str) else tuple(t) for role, t in self.tags.items()}
        object.__setattr__(self, "tags", tags)
        object.__setattr__(self, "saddle_loops", tuple(self.saddle_loops))
        texts = [self.name, *self.units.values(), *self.saddle_loops, *sum(tags.values(), ())]
        texts += [] if self.tree is None else [self.tree]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise BadInput("A profile's name, tags, units and tree are text, and none is empty.")
        if len(self.saddle_loops) not in (0, 2):
            raise BadInput("A profile names two opposite saddle loops, or none.")

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON."""
        return {
            "name": self.name,
            "tags": {role: list(tags) for role, tags in self.tags.items()},
            "units": dict(self.units),
            "tree": self.tree,
            "saddle_loops": list(self.saddle_loops),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Profile":
        try:
            return cls(**data)
        except (TypeError, AttributeError) as error:
            keys = ", ".join(entry.name for entry in fields(cls))
            raise BadInput(
                f"A profile is an object with {keys}. It needs a name, and tags by role."
            ) from error


def check_role(role: str) -> None:
    if role not in ROLES:
        raise BadInput(f"There is no signal role {quoted(role)}. The roles: {', '.join(ROLES)}.")


@cache
def built_in() -> dict[str, Profile]:
    """The profiles that ship with Fluxmark, by name."""
    files = sorted((Path(__file__).parent / "machines").glob("*.json"))
    profiles = [Profile.from_dict(json.loads(file.read_bytes())) for file in files]
    return {profile.name: profile for profile in profiles}


def default_profile() -> Profile:
    return built_in()["J-TEXT"]
