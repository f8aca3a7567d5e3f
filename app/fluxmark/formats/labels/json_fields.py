"""The kinds of field in another tool's JSON, as lenient as its users need."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from fluxmark.errors import BadInput
from fluxmark.formats.failures import explained, quoted
from fluxmark.formats.tables.spelling import identifier, number


class Foreign(BaseModel):
    """Keys that Fluxmark has no use for are passed over."""

    model_config = ConfigDict(extra="ignore", defer_build=True)


def as_text(value: Any) -> str:
    """Text, or a number as text; "" for anything else."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return identifier(str(value))
    return value if isinstance(value, str) else ""


def _as_seconds(value: Any) -> float:
    if (seconds := number(str(value))) is None:
        raise ValueError(f"{quoted(value)} is not a number of seconds.")
    return seconds


def _as_event(name: Any) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ValueError("There is no label that names its event.")
    return name.strip()


Text = Annotated[str, BeforeValidator(as_text)]
Seconds = Annotated[float, BeforeValidator(_as_seconds)]
EventName = Annotated[str, BeforeValidator(_as_event)]
Shape = TypeVar("Shape", bound=Foreign)


def parsed(shape: type[Shape], entry: Any, place: str) -> Shape:
    try:
        return shape.model_validate(entry)
    except ValidationError as error:
        if (first := error.errors()[0])["type"] == "missing":
            raise BadInput(f"{place} has no {first['loc'][-1]}.") from error
        raise BadInput(f"{place}, {explained(error)}") from error
