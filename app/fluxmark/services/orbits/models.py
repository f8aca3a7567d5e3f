"""A model of orbits is one forest. It finds its features by name, so new ones do not retire it."""

from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.models import default_model, published_model
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, FEATURE_VERSION
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.models.model_kinds import ModelKind


def _from_bytes(content: bytes) -> Model:
    model = Model.from_bytes(content)
    if model.domain != "orbits":
        raise BadInput(f"This is a model of {model.domain}, not of orbits.")
    if model.classes != CLASSES or not set(model.features) <= set(FEATURE_NAMES):
        raise BadInput("This model has classes or features that Fluxmark does not know.")
    return model


MODELS = ModelKind(
    built_in={"default": default_model, "published": published_model},
    from_bytes=_from_bytes,
    versions_of=lambda model: {"orbits": model.feature_version},
    present_version=lambda _: FEATURE_VERSION,
)
