"""What a model of each domain is, which of them ship, and whether a stored one is still of use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

from fluxmark.errors import BadInput

Trained = TypeVar("Trained")
Versions = Mapping[str, int]  # of the features that each part of a model reads


@dataclass(frozen=True, eq=False)
class ModelKind(Generic[Trained]):
    built_in: Mapping[str, Callable[[], Trained]]
    from_bytes: Callable[[bytes], Trained]
    versions_of: Callable[[Trained], Versions]
    present_version: Callable[[str], int | None]  # of a part; None for one that is not in use

    def is_outdated(self, versions: Versions) -> bool:
        return any(self.present_version(part) not in (None, its) for part, its in versions.items())

    def refuse_outdated(self, versions: Versions, name: str) -> None:
        if self.is_outdated(versions):
            raise BadInput(
                f"“{name}” was trained on features that this release measures otherwise. "
                "Retrain it."
            )

    def read(self, path: Path) -> Trained:
        try:
            model = self.from_bytes(path.read_bytes())
        except BadInput as error:
            raise BadInput(f"{path.name}: {error}") from error
        self.refuse_outdated(self.versions_of(model), path.name)
        return model


def model_kind(domain: str) -> ModelKind[Any]:
    """Imported when first needed, so that a command loads only the kernels that it runs."""
    kind: ModelKind[Any] = import_module(f"fluxmark.services.{domain}.models").MODELS
    return kind
