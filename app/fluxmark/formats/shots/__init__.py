"""Tokamak shots from files, arrays and servers."""

from fluxmark.formats.shots.assembly import assemble
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.readers import (
    find_shots,
    read_shot,
    shot_from_arrays,
    shot_from_frame,
    shot_from_named,
)
from fluxmark.formats.shots.source import ShotReader, ShotReading, ShotServer, Source

__all__ = [
    "ShotOptions",
    "ShotReader",
    "ShotReading",
    "ShotServer",
    "Source",
    "assemble",
    "find_shots",
    "read_shot",
    "shot_from_arrays",
    "shot_from_frame",
    "shot_from_named",
]
