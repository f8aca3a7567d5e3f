"""A model by whatever a command or a notebook calls it."""

from pathlib import Path
from typing import Any

from fluxmark.services.models.model_kinds import model_kind


def named_model(domain: str, name: str) -> Any:
    """A built-in name, a file, or a run in the workspace."""
    kind = model_kind(domain)
    if name in kind.built_in:
        return kind.built_in[name]()
    if Path(name).is_file():
        return kind.read(Path(name))
    # The database's libraries are slow to import, and only a run needs them.
    from fluxmark.services.models.model_history import load_model
    from fluxmark.services.upkeep import catch_up
    from fluxmark.services.workspace import existing_workspace

    with existing_workspace(f"“{name}” is no built-in model and no file") as workspace:
        catch_up(workspace, workspace.task())
        return load_model(workspace, domain, name)
