"""A declared set of options, as the query parameters of a route."""

from inspect import Signature
from typing import Any

from fastapi import Depends, Query

from fluxmark.formats.options import Options


def typed_values(declaration: type[Options]) -> Any:
    """A dependency that gives the parameters as they were typed, for `from_typed`."""

    async def collect(**typed: Any) -> dict[str, Any]:
        return typed

    collect.__signature__ = Signature(declaration.parameters(_query))  # type: ignore[attr-defined]
    return Depends(collect)


def query_options(declaration: type[Options]) -> Any:
    """A dependency that gives the validated options."""
    parameters = typed_values(declaration)

    async def validate(typed: dict[str, Any] = parameters) -> Options:
        return declaration.from_typed(**typed)

    return Depends(validate)


def _query(name: str, description: str, metavar: str | None) -> Any:
    return Query(description=f"{metavar}. {description}" if metavar else description)
