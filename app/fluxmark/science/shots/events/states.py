"""The model's classes: every combination of events, so that they can coexist or all be absent."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.events.features import FEATURE_NAMES, FEATURE_VERSION, portable_view
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import Interval, event_masks

# A state's index has one bit for each of EVENTS.
_BITS = 1 << np.arange(len(EVENTS))
HAS_EVENT = np.arange(2 ** len(EVENTS))[:, None] & _BITS > 0
STATES = tuple("+".join(np.array(EVENTS)[events]) or "none" for events in HAS_EVENT)
# A refitted model also reads what the shipped one makes of each millisecond.
REFIT_COLUMNS = (*FEATURE_NAMES, *(f"shipped_{event}" for event in EVENTS))

CLEAR_SIGN = 0.7  # a rotation that has all but stopped, or a locked-mode signal near its highest

SHIPPED = files("fluxmark.science.shots.events") / "shipped"
MODEL_FILE = "default.model"
ANCHORS_FILE = "anchors.npz"


@cache
def default_model() -> Model:
    return Model.from_bytes((SHIPPED / MODEL_FILE).read_bytes())


def marked_states(evidence: Evidence, intervals: Sequence[Interval]) -> Ints:
    """Each millisecond's state, without the events that its signals could not have shown."""
    hidden = event_masks(evidence.cannot_tell, EVENTS, evidence.times)
    return (event_masks(intervals, EVENTS, evidence.times) & ~hidden) @ _BITS


def with_opinion(features: Floats, shipped: Model) -> Floats:
    """Rows of REFIT_COLUMNS."""
    return np.column_stack([features, _opinion(features, shipped)])


def _opinion(features: Floats, shipped: Model) -> Floats:
    probabilities = shipped.probabilities(portable_view(features), FEATURE_NAMES) @ HAS_EVENT
    # Trees guess on rows unlike any they have met, and a lock must never be only a guess.
    # But heating can outweigh the loss of soft X-ray, so what measures the lock itself suffices.
    signs, rotation, field = (
        features[:, FEATURE_NAMES.index(name)]
        for name in ("lock_signs", "rotation_shift", "locked_signal")
    )
    signless = (signs <= 0) & ~(np.fmax(rotation, field) > CLEAR_SIGN)
    probabilities[signless, EVENTS.index("LM")] /= 2
    return probabilities


def event_probabilities(evidence: Evidence, model: Model) -> Floats:
    """One row for each millisecond, one column for each of EVENTS."""
    if model.domain != "shots" or model.classes != STATES:
        raise BadInput("This model is not one for shot events.")
    if not model.feature_version == evidence.feature_version == FEATURE_VERSION:
        raise BadInput("The model or the evidence is from another version of Fluxmark: refit.")
    if set(model.features) <= set(FEATURE_NAMES):
        return _opinion(evidence.features, model)
    rows = with_opinion(evidence.features, default_model())
    shipped, refitted = (
        rows[:, len(FEATURE_NAMES) :],
        model.probabilities(rows, REFIT_COLUMNS) @ HAS_EVENT,
    )
    # A refit's few questions cannot tell a hard case from an easy one, so the shipped doubt stays.
    return np.where((shipped > 0.5) == (refitted > 0.5), (shipped + refitted) / 2, refitted)
