"""Labels made elsewhere, or exported earlier."""

from fluxmark.formats.labels.orbits import read_orbit_labels
from fluxmark.formats.labels.records import OrbitLabel, ShotLabel
from fluxmark.formats.labels.shots import read_shot_labels

__all__ = ["OrbitLabel", "ShotLabel", "read_orbit_labels", "read_shot_labels"]
