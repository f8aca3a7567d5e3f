"""A place for Numba's compiled kernels, where neither the package nor the home is writable."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def provide_cache() -> None:
    """Numba would otherwise refuse to declare a cached kernel at all."""
    home_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    usual_places = (Path(__file__).parent, Path(home_cache))
    if (
        os.name != "posix"
        or os.environ.get("NUMBA_CACHE_DIR")
        or any(map(_can_write, usual_places))
    ):
        return
    os.environ["NUMBA_CACHE_DIR"] = str(_private_folder())
    if numba := sys.modules.get("numba"):
        numba.core.config.reload_config()


def _can_write(folder: Path) -> bool:
    """Also into one that has yet to be made."""
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    return folder.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK)


def _private_folder() -> Path:
    """The same at each start. The kernels are code, so nobody else may be able to write there."""
    folder = Path(tempfile.gettempdir(), f"fluxmark-kernels-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    is_private = found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | 0o700
    return folder if is_private else Path(tempfile.mkdtemp(prefix="fluxmark-kernels-"))
