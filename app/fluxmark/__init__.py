"""Label Poincaré orbits and tokamak shot events with a model's help."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fluxmark.errors import FluxmarkError
    from fluxmark.notebook.orbits import OrbitResult, classify_orbits
    from fluxmark.notebook.shots import ShotResult, classify_shot
    from fluxmark.science.learning.aspen import AspenClassifier

__all__ = [
    "AspenClassifier",
    "FluxmarkError",
    "OrbitResult",
    "ShotResult",
    "classify_orbits",
    "classify_shot",
]

# Imported on first use: every command imports this package, and most need none of these.
_HOMES = {
    "AspenClassifier": "science.learning.aspen",
    "FluxmarkError": "errors",
    "OrbitResult": "notebook.orbits",
    "ShotResult": "notebook.shots",
    "classify_orbits": "notebook.orbits",
    "classify_shot": "notebook.shots",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fluxmark' has no attribute {name!r}")
    return getattr(import_module(f"fluxmark.{_HOMES[name]}"), name)
