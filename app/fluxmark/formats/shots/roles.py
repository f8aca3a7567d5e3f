"""Which of a file's signals could play each role, judged by their names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fluxmark.errors import BadInput
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.folders import natural_key
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.source import Source
from fluxmark.formats.tables.table import Heading, name_key
from fluxmark.science.shots.shot import ROLES, Channel

ANALYSED_ROLES = ("sxr", "mirnov")  # without either, no event can be found


@dataclass(frozen=True)
class Candidate:
    """Signals that would fill a role together."""

    names: Sequence[str]
    has_main: bool = True  # false for a whole array, whose first channel is nothing special


class Casting:
    """For each role the candidates, best first.

    The user's choice stands alone. Then come a chosen profile's signals, those that the file
    states, a signal named after the role, and J-TEXT's tags.
    """

    def __init__(self, source: Source, options: ShotOptions) -> None:
        self._source, self._options = source, options
        self._by_key = _by_key([*source.names, *source.arrays], source.aliases)
        self._known = {*source.names, *source.arrays}
        self.chosen = {
            role: self._chosen(role, names)
            for role, names in options.chosen_for(source.kind).items()
        }
        self._taken = {name for each in self.chosen.values() for name in each.names}
        self._placed = {
            name: replace(channel, signal=name)
            for channels in options.machine.arrays.values()
            for channel in channels
            for name in self._matches(channel.signal)[:1]
        }

    def candidates(self, role: str) -> list[Candidate]:
        if role in self.chosen:
            return [self.chosen[role]]
        tags = [name for tag in self._options.machine.tags.get(role, ()) for name in self._all(tag)]
        profiles = [*(self._joined([name]) for name in tags), self.companions(role)]
        stated = [name for name in self._source.roles.get(role, ()) if name in self._known]
        own = [self._joined(names) for names in (stated, *([name] for name in self._matches(role)))]
        in_order = [*profiles, *own] if self._options.profile else [*own, *profiles]
        return [free for each in in_order if (free := self._free(each)).names]

    def companions(self, role: str) -> Candidate:
        """The profile's array, which joins whichever signal leads the role."""
        is_settled = role in self.chosen or (
            role in self._source.roles and not self._options.profile
        )
        channels = () if is_settled else self._options.machine.arrays.get(role, ())
        names = [name for each in channels for name in self._all(each.signal)[:1]]
        return self._free(self._joined(names))

    def is_demanded(self, role: str) -> bool:
        """A choice for a whole kind of file excuses the shots that lack a lesser signal."""
        return role in self._options.signals

    def saddle_loops(self) -> list[str]:
        return [name for tag in self._options.machine.saddle_loops for name in self._all(tag)[:1]]

    def wanted(self) -> set[str]:
        """Every signal that could come to play a role."""
        groups = [
            each for role in ROLES for each in (*self.candidates(role), self.companions(role))
        ]
        return {*self.saddle_loops(), *(name for each in groups for name in each.names)}

    def channel(self, name: str) -> Channel:
        """A chosen profile corrects the file's positions; the default one only adds to them."""
        stated = vars(self._source.positions.get(name, Channel(name)))
        profiles = vars(self._placed.get(name, Channel(name)))
        weaker, stronger = (stated, profiles) if self._options.profile else (profiles, stated)
        return Channel(**weaker | {key: at for key, at in stronger.items() if at is not None})

    def _chosen(self, role: str, wanted: Sequence[str]) -> Candidate:
        found: list[str] = []
        for name in wanted:
            is_excused = role not in ANALYSED_ROLES and not self.is_demanded(role)
            if not (matches := self._all(name)) and not is_excused:
                source = self._source
                channels = {channel for each in source.arrays.values() for channel in each}
                held = [*source.arrays, *(each for each in source.names if each not in channels)]
                raise BadInput(f"no signal is named {quoted(name)}. It has {listed(held)}.")
            if not matches:
                self._source.notes.append(f"It has no {quoted(name)} for the role {role}.")
            found += matches[:1]
        return self._joined(found)

    def _all(self, name: str) -> list[str]:
        """The signals or arrays that a name could mean; or the name, if its * matches any."""
        return self._matches(name) or ([name] if "*" in name and self._expanded(name) else [])

    def _matches(self, name: str) -> list[str]:
        return sorted(self._by_key.get(name_key(name), []), key=lambda other: other != name)

    def _expanded(self, name: str) -> Sequence[str]:
        if name in self._known:
            return self._source.arrays.get(name, [name])
        # Atomic groups take each part at its first place, so that many stars stay quick.
        first, *middle, last = map(re.escape, name_key(name).split("*"))
        pattern = re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + ".*" + last)
        found = [each for each in self._source.names if pattern.fullmatch(name_key(each))]
        return sorted(found, key=natural_key)

    def _joined(self, names: Sequence[str]) -> Candidate:
        channels = [channel for name in names for channel in self._expanded(name)]
        return Candidate(list(dict.fromkeys(channels)), has_main=channels[:1] == [*names[:1]])

    def _free(self, candidate: Candidate) -> Candidate:
        return replace(candidate, names=[n for n in candidate.names if n not in self._taken])


def _by_key(names: Sequence[str], aliases: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Names by their key; after those by their key without a unit, and by their aliases."""
    keys = [(name_key(name), name) for name in names]
    keys += [(Heading.of(name).key, name) for name in names]
    keys += [(name_key(alias), name) for alias, name in aliases]
    by_key: dict[str, list[str]] = {}
    for key, name in dict.fromkeys(keys):
        by_key.setdefault(key, []).append(name)
    return by_key
