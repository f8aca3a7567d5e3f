"""Files of shots, looked at without storing anything."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats.folders import in_natural_order
from fluxmark.formats.shots import ShotOptions, ShotReading, find_shots, read_shot
from fluxmark.formats.shots.profiles import Profile, built_in, read_profile
from fluxmark.formats.shots.readers import gathered
from fluxmark.science.shots.shot import Roles, Shot
from fluxmark.services.imports import sources
from fluxmark.services.imports.sources import Opened, Preview

# The preview looks this far into a batch for further kinds of file.
SAMPLED_FILES, SAMPLED_BYTES = 40, 50 * 2**20
DRAWN_SIGNALS = 6


@dataclass(frozen=True)
class SignalFacts:
    name: str
    role: str | None
    unit: str | None
    rate: float
    start: float
    end: float
    samples: int


@dataclass(frozen=True)
class ShotPreview:
    name: str
    format: str
    start: float
    end: float
    signals: list[SignalFacts]
    available: tuple[str, ...]  # every signal in the file, loaded or not
    notes: tuple[str, ...]
    kind: str  # the same for files with the same signals; `signal` takes it as KIND:ROLE=NAME
    roles: Roles
    arrays: Mapping[str, Sequence[str]]  # the channels of each 2-D array
    time_axes: tuple[str, ...]

    @classmethod
    def of(cls, read: ShotReading) -> "ShotPreview":
        shot = read.shot
        return cls(
            shot.name,
            read.format,
            *shot.span,
            signal_facts(shot),
            read.available,
            read.notes,
            read.kind,
            shot.roles,
            read.arrays,
            read.time_axes,
        )


def named_profile(name: str) -> Profile:
    """For commands and Python: a built-in name, a JSON file, or one saved in the workspace."""
    if name in built_in():
        return built_in()[name]
    if Path(name).is_file():
        return read_profile(Path(name))
    from fluxmark.services.shots.files.profiles import get_profile
    from fluxmark.services.workspace import existing_workspace

    with existing_workspace(f"“{name}” is no built-in profile and no file") as workspace:
        return get_profile(workspace, name)


def signal_facts(shot: Shot) -> list[SignalFacts]:
    roles = shot.role_of_signal
    return [
        SignalFacts(
            name=name,
            role=roles.get(name),
            unit=shot.units.get(roles.get(name, "")),
            rate=signal.rate,
            start=signal.start,
            end=signal.end,
            samples=len(signal.values),
        )
        for name, signal in shot.signals.items()
    ]


def time_range(shot: Shot, start: float | None, end: float | None) -> tuple[float, float]:
    start, end = shot.span[0] if start is None else start, shot.span[1] if end is None else end
    if end - start < 1e-9:
        raise BadInput(f"The end, {end:.9g} s, must lie after the start, {start:.9g} s")
    first, last = shot.span
    if end <= first or start >= last:
        raise BadInput(
            f"Shot {shot.name} lasts from {first:.6g} to {last:.6g} s; times are seconds"
        )
    return start, end


def opened_shots(paths: Sequence[Path], options: ShotOptions) -> Opened[ShotReading]:
    return sources.opened(gathered(paths), find_shots, partial(read_shot, options=options))


def campaign_name(paths: Sequence[Path]) -> str:
    """Loose files gather in one campaign, rather than each making its own."""
    is_bundle = len(paths) == 1 and (paths[0].is_dir() or paths[0].suffix.lower() == ".zip")
    return sources.suggested_name(paths, "Shots") if is_bundle else "Shots"


def preview_shots(
    paths: Sequence[Path], options: ShotOptions, kind: str | None = None
) -> tuple[Preview[ShotPreview], Shot | None]:
    """What was understood of the first few and of each further kind; and one of `kind`, to draw."""
    items: list[ShotPreview] = []
    drawn: ShotReading | None = None
    with opened_shots(paths, options) as found:
        found.paths = _sample(found.paths)
        for _, read in found:
            if len(items) < sources.PREVIEWED or read.kind not in {item.kind for item in items}:
                items.append(ShotPreview.of(read))
            if drawn is None or drawn.kind != kind == read.kind:
                drawn = read
    preview = Preview(items, found.failures, found.total, campaign_name(paths), found.passed_over)
    return preview, _glance(drawn.shot) if drawn else None


def _glance(shot: Shot) -> Shot:
    """Each role's main channel, and as many signals without a role as fit in a small figure."""
    others = [name for name in shot.signals if name not in shot.role_of_signal]
    drawn = [*shot.main_signals.values(), *others[: max(0, DRAWN_SIGNALS - len(shot.roles))]]
    roles = {role: channels[:1] for role, channels in shot.roles.items()}
    return replace(shot, signals={name: shot.signals[name] for name in drawn}, roles=roles)


def _sample(paths: list[Path]) -> list[Path]:
    """The first few; one of each series of names in each folder; and then a spread of the rest."""
    series = {re.sub(r"[0-9]+", "0", str(path)): path for path in reversed(paths)}
    first = [*paths[: sources.PREVIEWED], *in_natural_order(list(series.values()))]
    spread = paths[:: -1 - len(paths) // SAMPLED_FILES]
    sizes = accumulate(path.stat().st_size if path.exists() else 0 for path in spread)
    affordable = (path for path, size in zip(spread, sizes, strict=True) if size < SAMPLED_BYTES)
    return list(dict.fromkeys([*first, *affordable]))[:SAMPLED_FILES]
