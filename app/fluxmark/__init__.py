"""Label Poincaré orbits and tokamak shot events with a model's help."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fluxmark.client.workspace import Workspace
    from fluxmark.errors import FluxmarkError
    from fluxmark.notebook.chains import ChainResult, ChainSeries, find_chains, follow_chains
    from fluxmark.notebook.orbits import OrbitResult, classify_orbits
    from fluxmark.notebook.shots import ShotResult, classify_shot
    from fluxmark.science.learning.aspen import AspenClassifier

__all__ = [
    "AspenClassifier",
    "ChainResult",
    "ChainSeries",
    "FluxmarkError",
    "OrbitResult",
    "ShotResult",
    "Workspace",
    "classify_orbits",
    "classify_shot",
    "find_chains",
    "follow_chains",
]

# Imported on first use: every command imports this package, and most need none of these.
_HOMES = {
    "AspenClassifier": "science.learning.aspen",
    "ChainResult": "notebook.chains",
    "ChainSeries": "notebook.chains",
    "FluxmarkError": "errors",
    "OrbitResult": "notebook.orbits",
    "ShotResult": "notebook.shots",
    "Workspace": "client.workspace",
    "classify_orbits": "notebook.orbits",
    "classify_shot": "notebook.shots",
    "find_chains": "notebook.chains",
    "follow_chains": "notebook.chains",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fluxmark' has no attribute {name!r}")
    return getattr(import_module(f"fluxmark.{_HOMES[name]}"), name)
