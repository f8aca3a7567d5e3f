"""Shots from an MDSplus server, through mdsthin."""

import re
from contextlib import closing
from typing import Any

import numpy as np

from fluxmark.errors import BadInput, FluxmarkError, NotFound, Unavailable
from fluxmark.formats import limits
from fluxmark.formats.failures import listed, quoted, reading
from fluxmark.formats.shots.assembly import assemble
from fluxmark.formats.shots.options import AS_SAVED, ShotOptions
from fluxmark.formats.shots.source import ShotReading, ShotServer, Source
from fluxmark.formats.shots.time_units import TimeUnits
from fluxmark.formats.shots.timebase import from_time_axis
from fluxmark.science.shots.shot import ROLES, Signal

# The server evaluates whatever it is sent, so only a tag or a node path may go into a request.
PLAIN_TAG = re.compile(r"\\?[A-Za-z]\w*(::[A-Za-z]\w*)?([.:][A-Za-z]\w*)*", re.ASCII)
PLAIN_TREE = re.compile(r"[A-Za-z]\w*", re.ASCII)
# mdsthin starts a process for ssh:// and sshp://.
PLAIN_ADDRESS = re.compile(r"(tcp6?://)?([\w.-]+@)?\w[\w.-]*(:[0-9]{1,5})?", re.ASCII)
LARGEST_SHOT_NUMBER = 2**31 - 1
TIMEOUT_SECONDS = 30.0


def fetch_shot(address: str, number: int, options: ShotOptions = AS_SAVED) -> ShotReading:
    """The signals with a role, by the tags of `options.signals` and of the profile.

    Raises NotFound for a shot that the server lacks, and Unavailable for a network failure.
    """
    profile = options.machine
    tree = profile.tree or ""
    chosen = [tag for tags in options.signals.values() for tag in tags]
    listed_tags = [
        t for role in ROLES if role not in options.signals for t in profile.names_of(role)
    ]
    # A profile also lists names that only files use, such as "n=1 amplitude".
    usable = filter(PLAIN_TAG.fullmatch, [*listed_tags, *profile.saddle_loops])
    tags = list(dict.fromkeys([*chosen, *usable]))
    _check_request(address, number, tree, chosen)

    mdsthin = _import_mdsthin()
    try:
        connection = mdsthin.Connection(address, timeout=TIMEOUT_SECONDS)
    except (OSError, mdsthin.exceptions.MdsException) as error:
        raise _no_answer(error) from error
    # A connection of its own: after a failed openTree, get() answers from the previous shot.
    with closing(_Tree(mdsthin.exceptions, connection, options)) as remote:
        remote.open(tree, number)
        with reading(f"Shot {number}"):
            source = Source(
                "MDSplus",
                tags,
                remote.signal,
                notes=remote.notes,
                has_machine_units=True,
                only_roles=True,
            )
            return assemble(str(number), source, options)


MDSPLUS = ShotServer(
    "mdsplus",
    "MDSplus",
    address=lambda settings: settings.mdsplus_server,
    how_to_set_up="Set FLUXMARK_MDSPLUS_SERVER to your MDSplus server's HOST or HOST:PORT.",
    fetch=fetch_shot,
)


def _check_request(address: str, number: int, tree: str, tags: list[str]) -> None:
    if not PLAIN_ADDRESS.fullmatch(address):
        raise BadInput("The MDSplus address is HOST or HOST:PORT. For SSH, forward a port first.")
    # Shot 0 is whichever is current, and −1 is the tree's template.
    if not 0 < number <= LARGEST_SHOT_NUMBER:
        raise BadInput(f"{number} is no shot number: they run from 1 to {LARGEST_SHOT_NUMBER:,}.")
    if not PLAIN_TREE.fullmatch(tree):
        raise BadInput("The machine profile needs the plain name of an MDSplus tree.")
    if expressions := [tag for tag in tags if not PLAIN_TAG.fullmatch(tag)]:
        raise BadInput(f"Only plain MDSplus tags such as \\ip are sent, not {listed(expressions)}.")


def _import_mdsthin() -> Any:
    try:
        import mdsthin
        import mdsthin.exceptions
    except ImportError as error:
        raise FluxmarkError('MDSplus needs its extra: pip install ".[mdsplus]"') from error
    return mdsthin


def _no_answer(error: Exception) -> Unavailable:
    return Unavailable(f"The MDSplus server did not answer ({error}).")


class _Tree:
    def __init__(self, exceptions: Any, connection: Any, options: ShotOptions) -> None:
        self._exceptions, self._connection = exceptions, connection
        self._chosen = {tag for tags in options.signals.values() for tag in tags}
        self.notes: list[str] = []
        self._time_units = TimeUnits(options, self.notes)

    def open(self, tree: str, number: int) -> None:
        try:
            self._connection.openTree(tree, number)
        except (self._exceptions.TreeFOPENR, self._exceptions.TreeFILE_NOT_FOUND) as error:
            raise NotFound(f"The server has no shot {number} in the tree {tree}.") from error
        except self._exceptions.TreeNOPATH as error:
            raise BadInput(f"The server has no tree {tree}. Check the machine profile.") from error
        except (OSError, self._exceptions.MdsException) as error:
            raise _no_answer(error) from error

    def signal(self, tag: str) -> Signal | None:
        node = "\\" + tag.removeprefix("\\")
        try:
            values = np.squeeze(self._connection.get(node).data())
            limits.SAMPLES_PER_SIGNAL.check(values.size)
            times = np.squeeze(self._connection.get(f"dim_of({node})").data())
            unit = self._time_unit(node)
        except self._exceptions.TreeNNF as error:
            if tag in self._chosen:
                raise BadInput(f"the tree has no tag {quoted(tag)}.") from error
            return None
        except self._exceptions.TreeNODATA:
            return None
        except self._exceptions.MdsException as error:
            raise BadInput(f"the server could not read {quoted(tag)} ({error}).") from error
        except OSError as error:
            raise _no_answer(error) from error
        if not all(array.ndim == 1 and array.dtype.kind in "iuf" for array in (values, times)):
            raise BadInput(f"{quoted(tag)} is not one number per time.")
        seconds = times / self._time_units.per_second(times, unit)
        return from_time_axis(seconds, values, self.notes, tag)

    def _time_unit(self, node: str) -> str | None:
        """A node without units answers with a space, or with an error."""
        try:
            unit = self._connection.get(f"units_of(dim_of({node}))").data()
        except self._exceptions.MdsException:
            return None
        return unit if isinstance(unit, str) else None

    def close(self) -> None:
        self._connection.disconnect()
