"""An event type for which no model ships, and which is learned from reviews alone."""

from collections.abc import Mapping
from functools import partial

from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import Detector, EventType
from fluxmark.science.shots.teaching.digest import DIGESTS
from fluxmark.science.shots.teaching.finding import find
from fluxmark.science.shots.teaching.learning import learn
from fluxmark.science.shots.teaching.recipe import FEATURE_VERSION, Recipe


def taught_detector(event: str, instant: bool) -> Detector:
    return Detector(
        find=partial(find, event),
        evidence=(DIGESTS,),
        learn=partial(learn, instant),
        untrained=True,
        feature_version=FEATURE_VERSION,
    )


def is_taught(model: Model) -> bool:
    return "template" in model.settings


def taught_types(models: Mapping[str, Model]) -> list[EventType]:
    """The types that these models bring with them, for use outside their workspace."""
    instants = {
        event: Recipe.of(model).scales.instant
        for event, model in models.items()
        if is_taught(model)
    }
    return [
        EventType(event, event, "grey", instant=instant, detector=taught_detector(event, instant))
        for event, instant in instants.items()
    ]
