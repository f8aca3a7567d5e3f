"""The table of features and labels that retraining and evaluation both start from."""

from typing import Literal

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.folds import group_indices
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, PAPER_FEATURES
from fluxmark.science.orbits.plot import CLASSES

FeatureSet = Literal["all", "paper"]
UNLABELLED = -1


def feature_names(feature_set: FeatureSet) -> tuple[str, ...]:
    if feature_set not in ("all", "paper"):
        raise BadInput(f"The feature set is all or paper, not {feature_set!r}.")
    return PAPER_FEATURES if feature_set == "paper" else FEATURE_NAMES


def columns_of(features: Floats, names: tuple[str, ...]) -> Floats:
    """The named columns of a table that has one for each of `FEATURES`."""
    table = np.asarray(features, np.float64)
    if table.shape[1:] != (len(FEATURE_NAMES),):
        raise BadInput(f"Expected rows of {len(FEATURE_NAMES)} features, not shape {table.shape}.")
    if names == FEATURE_NAMES:
        return table
    return table.take([FEATURE_NAMES.index(name) for name in names], axis=1)


def checked_table(
    features: Floats, names: tuple[str, ...], labels: Ints, groups: Ints
) -> tuple[Floats, Ints, Ints]:
    """The named columns, the labels, and the parent orbits numbered from 0."""
    table = columns_of(features, names)
    if not np.shape(labels) == np.shape(groups) == (len(table),):
        raise BadInput(f"Each of the {len(table)} rows needs one label and one parent orbit.")
    if not np.isin(labels, range(UNLABELLED, len(CLASSES))).all():
        raise BadInput(f"Labels are class indices below {len(CLASSES)}, or {UNLABELLED} for none.")
    return table, np.asarray(labels, np.intp), group_indices(groups)
