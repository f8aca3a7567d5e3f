"""Failures that a user can act on. Every interface shows their message as it is."""

from typing import Any


class FluxmarkError(Exception):
    """The message names the cause and, where there is one, the remedy."""

    code = "failed"

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


class BadInput(FluxmarkError, ValueError):
    code = "bad_input"


class TooLarge(BadInput):
    code = "too_large"


class NotFound(FluxmarkError):
    code = "not_found"


class Conflict(FluxmarkError):
    """The write rests on a state that has since changed."""

    code = "conflict"


class Unauthenticated(FluxmarkError):
    code = "unauthenticated"


class Forbidden(FluxmarkError):
    code = "forbidden"


class Damaged(FluxmarkError):
    """A stored file is not as it was written."""

    code = "damaged"


class Unavailable(FluxmarkError):
    """The disk, the database or another server did not answer; the same call may work later."""

    code = "unavailable"
