"""A set of options, declared once for the command, REST and Python."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, WrapValidator
from pydantic.fields import FieldInfo

from fluxmark.formats.failures import quoted, validating


@dataclass(frozen=True)
class Typed:
    """Marks an option that is typed as text in a command or an address, such as `1.6,0`."""

    metavar: str
    name: str | None = None  # if it is not the keyword of Python
    repeated: bool = False


def _split_at_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _position_if_digits(value: Any) -> Any:
    return (
        int(value) if isinstance(value, str) and re.fullmatch(r" *[0-9]{1,5} *", value) else value
    )


def _two_numbers(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(_split_at_commas(value))
    except ValidationError:
        raise ValueError(f"Give two numbers, such as 1.6,0, and not {quoted(value)}.") from None


Pair = Annotated[tuple[float, float], WrapValidator(_two_numbers)]
CommaSeparated = BeforeValidator(_split_at_commas)
Column = Annotated[str | int, BeforeValidator(_position_if_digits)]  # a position counts from 0


class Options(BaseModel):
    """Each field is a keyword in Python, an option of the command and a parameter of REST."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **given: Any) -> None:
        with validating():
            super().__init__(**given)

    @classmethod
    def parameters(cls, describe: Callable[[str, str, str | None], Any]) -> list[Parameter]:
        """For Typer or FastAPI. `describe` makes their marker from a name, help and metavar."""
        parameters = []
        for keyword, field in cls.model_fields.items():
            name, metavar = _typed_name(keyword, field), None
            kind: Any = field.annotation
            if typed := _typed(field):
                kind, metavar = (list[str] if typed.repeated else str) | None, typed.metavar
            parameters.append(
                Parameter(
                    name,
                    Parameter.KEYWORD_ONLY,
                    default=None if typed else field.default,
                    annotation=Annotated[kind, describe(name, field.description or "", metavar)],
                )
            )
        return parameters

    @classmethod
    def typed_names(cls) -> dict[str, str]:
        """By Python's keyword, the name in a command or an address."""
        return {keyword: _typed_name(keyword, field) for keyword, field in cls.model_fields.items()}

    @classmethod
    def from_typed(cls, **typed: Any) -> Self:
        """From the values of `parameters`."""
        given = {key: typed[_typed_name(key, field)] for key, field in cls.model_fields.items()}
        return cls(**{key: value for key, value in given.items() if value not in (None, "")})


def _typed(field: FieldInfo) -> Typed | None:
    return next((each for each in field.metadata if isinstance(each, Typed)), None)


def _typed_name(keyword: str, field: FieldInfo) -> str:
    typed = _typed(field)
    return (typed and typed.name) or keyword
