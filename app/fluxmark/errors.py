"""Failures that a user can act on. Every interface shows their message as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class FluxmarkError(Exception):
    """The message names the cause and, where there is one, the remedy."""

    code = "failed"

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details

    def __reduce__(self) -> tuple[Any, ...]:
        """To come back from a worker, whatever a subclass builds its message from."""
        return type(self).__new__, (type(self), *self.args), vars(self)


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


class DatabaseDamaged(Unavailable):
    code = "database_damaged"

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The workspace's database is damaged: {cause}. `fluxmark check` rebuilds it from the "
            "automatic copies, with the labels."
        )
        self.cause = cause


@contextmanager
def passing_over_damage() -> Iterator[None]:
    """Around the work on one item of many: if it is damaged, it is named and the rest go on."""
    try:
        yield
    except Damaged as error:
        import logging  # slow to import, and every command imports this module

        logging.getLogger("fluxmark").warning("Left out: %s", error)
