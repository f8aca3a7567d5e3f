"""The models that ship with Fluxmark, and a sample of the default one's training set."""

import zipfile
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.model import Model
from fluxmark.science.learning.tree import forest_of
from fluxmark.science.orbits.classifier.published_tree import FIGURE_12
from fluxmark.science.orbits.features.catalogue import FEATURE_VERSION, PAPER_FEATURES
from fluxmark.science.orbits.plot import CLASSES

DATA = Path(__file__).parent / "data"
MODEL_FILE, TRAINING_FILE = "default-model.zip", "training-set.npz"


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Simulated orbits, a row each. Every row has a thumbnail."""

    features: Floats  # columns in the order of FEATURES
    labels: Ints  # indices into CLASSES
    groups: Ints  # the same for every view of one line
    thumbnails: Ints  # (rows, points, 2) bytes

    def thumbnail(self, row: int) -> Floats:
        """The flattened view of this row's orbit: (x, y) points in the unit square."""
        return self.thumbnails[row] / np.iinfo(np.uint8).max

    def save(self, path: Path) -> None:
        """As `np.savez_compressed`, but with no time stamp, so that the bytes can be repeated."""
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, array in asdict(self).items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array)


@cache
def default_model() -> Model:
    return Model.from_bytes((DATA / MODEL_FILE).read_bytes())


@cache
def published_model() -> Model:
    """The tree of the paper's Figure 12. Its confidence is the class's share of the leaf."""
    return Model("orbits", PAPER_FEATURES, CLASSES, forest_of(FIGURE_12), FEATURE_VERSION, seed=0)


@cache
def training_set() -> TrainingSet:
    with np.load(DATA / TRAINING_FILE) as arrays:
        return TrainingSet(**arrays)
