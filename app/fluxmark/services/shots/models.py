"""A model of shots is a set: one for each event type, so a new type retires none."""

from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.vocabulary import installed
from fluxmark.science.shots.teaching.declaration import is_taught
from fluxmark.science.shots.teaching.recipe import FEATURE_VERSION
from fluxmark.services.models.model_kinds import ModelKind, Versions

# All taught types read the same features. No type has a comma in its name.
_TAUGHT = "taught, of any type"


def _versions_of(trained: ModelSet) -> Versions:
    return {
        _TAUGHT if is_taught(model) else event: model.feature_version
        for event, model in trained.models.items()
    }


def _present_version(event: str) -> int | None:
    if event == _TAUGHT:
        return FEATURE_VERSION
    event_type = installed().get(event)
    return event_type.detector.feature_version if event_type and event_type.detector else None


MODELS = ModelKind({"default": ModelSet}, ModelSet.from_bytes, _versions_of, _present_version)
