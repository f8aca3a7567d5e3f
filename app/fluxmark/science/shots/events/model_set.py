"""A shot run's models, one for each event type that it taught, and their file."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import BaseModel, ValidationError

from fluxmark.errors import BadInput, TooLarge
from fluxmark.science.learning.model import MAX_MODEL_BYTES, Model

_CONTENTS = "events.json"


class _Contents(BaseModel):
    events: list[str]
    settings: dict[str, Any]
    label_position: int


@dataclass(frozen=True, eq=False)
class ModelSet:
    """A type without a model here is found by the one that ships with it."""

    domain: ClassVar[str] = "shots"
    models: Mapping[str, Model] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    label_position: int = 0

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in self.models.values() for name in each.features))

    def to_bytes(self) -> bytes:
        contents = _Contents(
            events=list(self.models), settings=self.settings, label_position=self.label_position
        )
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            # A bare ZipInfo has no time, so the same models always give the same bytes.
            archive.writestr(zipfile.ZipInfo(_CONTENTS), json.dumps(contents.model_dump()))
            for place, model in enumerate(self.models.values()):
                archive.writestr(zipfile.ZipInfo(f"{place}.model"), model.to_bytes())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "ModelSet":
        """Read a file from anyone: whatever is not a sound set of models is a BadInput."""
        if len(content) > MAX_MODEL_BYTES:
            raise TooLarge(f"The model is larger than {MAX_MODEL_BYTES >> 20} MB.")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if _CONTENTS not in archive.namelist():
                    raise _not_a_set(Model.from_bytes(content))
                if any(member.compress_type != zipfile.ZIP_STORED for member in archive.filelist):
                    raise zipfile.BadZipFile("unexpected compression")
                contents = _Contents.model_validate_json(archive.read(_CONTENTS))
                models = {
                    event: Model.from_bytes(archive.read(f"{place}.model"))
                    for place, event in enumerate(contents.events)
                }
        except (zipfile.BadZipFile, KeyError, EOFError, RuntimeError, ValidationError) as error:
            raise BadInput("This is not a Fluxmark model file, or it is damaged.") from error
        return cls(models, contents.settings, contents.label_position)


def _not_a_set(model: Model) -> BadInput:
    if model.domain != ModelSet.domain:
        return BadInput(f"This is a model of {model.domain}, not of shots.")
    return BadInput(
        "This model of shots is from an earlier Fluxmark. Open its workspace with this release, "
        "which refits it, and export it again."
    )
