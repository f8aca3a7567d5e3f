"""Tokamak shots from JDDB files, tables, arrays and MDSplus."""

from fluxmark.formats.shots.options import ShotOptions, ShotReading
from fluxmark.formats.shots.readers import find_shots, read_shot, shot_from_arrays, shot_from_frame

__all__ = [
    "ShotOptions",
    "ShotReading",
    "find_shots",
    "read_shot",
    "shot_from_arrays",
    "shot_from_frame",
]
