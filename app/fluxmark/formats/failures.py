"""Turns whatever goes wrong with a file into an error that names it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from fluxmark.errors import BadInput, FluxmarkError, TooLarge, Unavailable

LONGEST_QUOTE = 60
MOST_NAMED_FAULTS = 3


@contextmanager
def naming(source: Path | str) -> Iterator[None]:
    """Prefix a BadInput with the name of `source`, and never with the folder that holds it.

    Nested uses spell a path: `run.zip/trace/out3: line 7 ...`.
    """
    name = own_name(source) if isinstance(source, Path) else source
    try:
        yield
    except BadInput as error:
        inner = error.details.get("file")
        error.args = (f"{name}/{error}" if inner else f"{name}: {error}",)
        error.details["file"] = f"{name}/{inner}" if inner else name
        raise


@contextmanager
def reading(source: Path | str) -> Iterator[None]:
    """`naming`, with every other failure blamed on `source` too. For parsing only."""
    with naming(source):
        try:
            yield
        except FluxmarkError:
            raise
        except MemoryError as error:
            raise TooLarge("too large for the free memory.") from error
        # Parsers of damaged binary files raise nearly every kind of exception.
        except Exception as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise Unavailable("The disk is full, so nothing can be unpacked.") from error
            raise BadInput(_cause(error, source)) from error


@contextmanager
def validating() -> Iterator[None]:
    """Turns pydantic's complaints into a BadInput that names each field at fault."""
    try:
        yield
    except ValidationError as error:
        raise BadInput(explained(error)) from error


def explained(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:MOST_NAMED_FAULTS]:
        place = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        is_short = isinstance(fault["input"], str | float | int) and "ctx" not in fault
        given = f" (it is {quoted(fault['input'])})" if is_short else ""
        faults.append(f"{place}: {cause}{given}.".removeprefix(": "))
    return " ".join(faults)


def own_name(path: Path) -> str:
    """The last part of a path, also of `.`, without following a link."""
    return Path(os.path.normpath(path.absolute())).name


def quoted(value: object) -> str:
    text = str(value)
    shortened = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
    return repr(shortened).replace("\\\\", "\\")  # MDSplus tags start with a backslash


def listed(values: list[str] | tuple[str, ...], most: int = 12) -> str:
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + rest


def _cause(error: Exception, source: Path | str) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "not UTF-8 text, nor a binary format that Fluxmark reads. Save text as UTF-8."
    if isinstance(error, OSError) and error.errno:
        return f"cannot be read ({os.strerror(error.errno).lower()})."
    detail = str(error) or type(error).__name__
    if not isinstance(source, Path):
        return f"not understood ({detail})."
    detail = detail.replace(str(source), source.name)
    return f"damaged, cut short or not in this format ({detail})."
