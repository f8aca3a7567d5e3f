"""The files of a folder, in the order a person would put them."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import listed

SYSTEM_NAMES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
COMPANION = re.compile(r"(readme|licen[cs]e|notes?)\b|(.*[\W_])?labels\.", re.IGNORECASE)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts out2 before out10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name


def is_hidden(name: str) -> bool:
    """Dot files, Office's lock files and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.casefold() in SYSTEM_NAMES


def is_companion(path: Path) -> bool:
    """Text about the data that lies beside it."""
    return bool(COMPANION.match(path.name))


def walk(
    root: Path, wanted: Callable[[Path], bool], is_whole: Callable[[Path], bool] = lambda _: False
) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder from `root` down with its wanted files. Links must stay inside `root`.

    A folder that `is_whole`, such as a zarr store, counts as a file and is not entered.
    """
    seen = 0
    for parent, folders, names in os.walk(root, onerror=_raise):
        folders[:] = sorted((name for name in folders if not is_hidden(name)), key=natural_key)
        seen += len(names) + len(folders)
        limits.FILES.check(seen)
        paths = [Path(parent, name) for name in sorted(names, key=natural_key)]
        files = [path for path in paths if not is_hidden(path.name) and wanted(path)]
        for path in [*files, *(Path(parent, name) for name in folders)]:
            if path.is_symlink() and not path.resolve().is_relative_to(root.resolve()):
                raise BadInput(
                    f"{path.relative_to(root)} is a link that leads out of the folder. "
                    "Copy it in, or give its path directly."
                )
        whole = [name for name in folders if is_whole(Path(parent, name))]
        folders[:] = [name for name in folders if name not in whole]
        yield Path(parent), [*filter(Path.is_file, files), *(Path(parent, name) for name in whole)]


def other_files(root: Path, used: Collection[Path] = ()) -> list[Path]:
    """The visible files in and below a folder, apart from these files and whole folders."""
    others: list[Path] = []
    for parent, folders, names in os.walk(root) if root not in used else ():
        folders[:] = [n for n in folders if not is_hidden(n) and Path(parent, n) not in used]
        others += [Path(parent, name) for name in names if not is_hidden(name)]
    return in_natural_order([path for path in others if path not in used])


def contents(root: Path) -> str:
    """For the message that a folder holds nothing to read."""
    names = [path.relative_to(root).as_posix() for path in other_files(root)]
    return f"It holds {listed(names)}." if names else "It is empty."


def in_natural_order(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: [natural_key(part) for part in path.parts])


def _raise(error: OSError) -> None:
    raise error
