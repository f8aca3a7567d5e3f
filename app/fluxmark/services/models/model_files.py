"""Models that need no workspace: the built-in ones, and exported files."""

from pathlib import Path
from typing import Literal

from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model

BUILT_IN = {"orbits": ("default", "published"), "shots": ("default",)}

# Each science is imported when first needed: a command loads only the kernels that it runs.


def built_in(domain: str, name: str) -> Model | None:
    if name not in BUILT_IN[domain]:
        return None
    if domain == "shots":
        from fluxmark.science.shots.events import finding

        return finding.default_model()
    from fluxmark.science.orbits.classifier import models

    return models.default_model() if name == "default" else models.published_model()


def named_model(domain: Literal["orbits", "shots"], name: str) -> Model:
    """For commands and notebooks: a built-in name, a file, or a run in the workspace."""
    if model := built_in(domain, name):
        return model
    if Path(name).is_file():
        return read_model_file(Path(name), domain)
    from fluxmark.services.models.model_history import load_model
    from fluxmark.services.workspace import existing_workspace

    with existing_workspace(f"“{name}” is no built-in model and no file") as workspace:
        return load_model(workspace, domain, name)


def read_model_file(path: Path, domain: str) -> Model:
    try:
        model = Model.from_bytes(path.read_bytes())
    except BadInput as error:
        raise BadInput(f"{path.name}: {error}") from error
    return usable(model, domain, path.name)


def usable(model: Model, domain: str, name: str) -> Model:
    """Refuses a model that would read this release's features wrongly."""
    if model.domain != domain:
        raise BadInput(f"“{name}” is a model of {model.domain}, not of {domain}")
    default = built_in(domain, "default")
    assert default is not None
    if model.feature_version != default.feature_version:
        raise BadInput(
            f"“{name}” was trained on version {model.feature_version} of the features, and this "
            f"release measures version {default.feature_version}. Retrain it."
        )
    if model.classes != default.classes or not set(model.features) <= _feature_names(domain):
        raise BadInput(f"“{name}” has classes or features that Fluxmark does not know")
    return model


def _feature_names(domain: str) -> set[str]:
    if domain == "shots":
        from fluxmark.science.shots.events.states import REFIT_COLUMNS

        return set(REFIT_COLUMNS)
    from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES

    return set(FEATURE_NAMES)
