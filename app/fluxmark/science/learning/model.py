"""A trained model and its file: a zip of JSON and NumPy arrays, never a pickle."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fluxmark.errors import BadInput, TooLarge
from fluxmark.science.arrays import Floats
from fluxmark.science.learning.calibration import Calibration
from fluxmark.science.learning.forest import Forest
from fluxmark.science.learning.soundness import check_description, check_forest

FILE_FORMAT = 1
# Unpacked. Enough for 7 million nodes; 100 trees on 100,000 noisy labels have about 2 million.
MAX_MODEL_BYTES = 256 * 2**20
_MAX_DESCRIPTION_BYTES = 2**20
_DESCRIPTION = "model.json"
# Features that older files know by another name.
_RENAMED = {
    f"{wait}_parting": f"neighbour_divergence_{wait}"
    for wait in ("short", "medium", "long", "typical")
}
_ARRAYS = tuple(array.name for array in fields(Forest))


@dataclass(frozen=True, eq=False)
class Model:
    domain: Literal["orbits", "shots"]
    features: tuple[str, ...]  # the names of the forest's columns
    classes: tuple[str, ...]
    forest: Forest
    feature_version: int
    seed: int
    settings: dict[str, Any] = field(default_factory=dict)  # plain JSON
    calibration: Calibration = field(default_factory=Calibration)
    label_position: int = 0  # how much of the label log it was trained on

    def select(self, X: ArrayLike, columns: Sequence[str]) -> Floats:
        """The forest's own columns, from a table (or one row) whose columns have these names."""
        table, places = np.asarray(X), {name: place for place, name in enumerate(columns)}
        if unknown := [name for name in self.features if name not in places]:
            raise BadInput(f"The model needs features that are not at hand: {', '.join(unknown)}.")
        if table.shape[-1:] != (len(columns),):
            raise BadInput(f"A table of shape {table.shape} cannot have {len(columns)} columns.")
        if tuple(columns) == self.features:
            return table
        return table.take([places[name] for name in self.features], axis=-1)

    def probabilities(self, X: ArrayLike, columns: Sequence[str]) -> Floats:
        """(rows, classes), calibrated."""
        return self.calibration.apply(self.forest.probabilities(self.select(X, columns)))

    def to_bytes(self) -> bytes:
        """The same model always gives the same bytes."""
        return self._bytes

    @cached_property
    def _bytes(self) -> bytes:
        description = {
            **{
                item.name: getattr(self, item.name)
                for item in fields(self)
                if item.name != "forest"
            },
            "calibration": asdict(self.calibration),
            "format": FILE_FORMAT,
        }
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            # Unlike `writestr`, `open` stamps no time on a member.
            with archive.open(_DESCRIPTION, "w") as member:
                member.write(json.dumps(description, sort_keys=True, allow_nan=False).encode())
            for name in _ARRAYS:
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, getattr(self.forest, name), allow_pickle=False)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        """Read a file from anyone: whatever is not a sound model is a BadInput."""
        try:
            description, forest = _unpack(content)
        except BadInput:
            raise
        except Exception as error:  # zipfile, zlib, json and NumPy each fail in their own ways
            raise BadInput("This is not a Fluxmark model file, or it is damaged.") from error
        if description.get("format") != FILE_FORMAT:
            raise BadInput("This model file is from another version of Fluxmark.")
        check_description(description)
        check_forest(forest, len(description["features"]), len(description["classes"]))
        return cls(
            domain=description["domain"],
            features=tuple(_RENAMED.get(name, name) for name in description["features"]),
            classes=tuple(description["classes"]),
            forest=forest,
            feature_version=description["feature_version"],
            seed=description["seed"],
            settings=description["settings"],
            calibration=Calibration(**description["calibration"]),
            label_position=description["label_position"],
        )


def _unpack(content: bytes) -> tuple[dict[str, Any], Forest]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_MODEL_BYTES:
            raise TooLarge(f"The model unpacks to more than {MAX_MODEL_BYTES >> 20} MB.")
        # Python unpacks the other methods without a bound on memory.
        if {member.compress_type for member in members} - {
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        }:
            raise zipfile.BadZipFile("unexpected compression")
        with archive.open(_DESCRIPTION) as file:
            description = json.loads(file.read(_MAX_DESCRIPTION_BYTES))
        arrays = {}
        for name in _ARRAYS:
            with archive.open(f"{name}.npy") as file:
                arrays[name] = np.require(np.lib.format.read_array(file), requirements=["C", "W"])
    return {**description}, Forest(**arrays)
