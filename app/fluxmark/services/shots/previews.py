"""Files of shots, looked at without storing anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotOptions, ShotReading, find_shots, read_shot
from fluxmark.formats.shots.profiles import Profile, built_in, read_profile
from fluxmark.science.shots.shot import Shot
from fluxmark.services.imports import sources
from fluxmark.services.imports.sources import Opened, Preview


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


def named_profile(name: str) -> Profile:
    """For commands and Python: a built-in name, a JSON file, or one saved in the workspace."""
    if name in built_in():
        return built_in()[name]
    if Path(name).is_file():
        return read_profile(Path(name))
    from fluxmark.services.shots.profiles import get_profile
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
    return sources.opened(paths, find_shots, lambda path: read_shot(path, options))


def campaign_name(paths: Sequence[Path]) -> str:
    """Loose files gather in one campaign, rather than each making its own."""
    is_bundle = len(paths) == 1 and (paths[0].is_dir() or paths[0].suffix.lower() == ".zip")
    return sources.suggested_name(paths, "Shots") if is_bundle else "Shots"


def preview_shots(
    paths: Sequence[Path], options: ShotOptions
) -> tuple[Preview[ShotPreview], Shot | None]:
    """What was understood of the first few; and the very first, to draw."""
    with opened_shots(paths, options) as found:
        readings = found.first_few()
    items = [
        ShotPreview(r.shot.name, r.format, *r.shot.span, signal_facts(r.shot), r.available, r.notes)
        for r in readings
    ]
    preview = Preview(items, found.failures, found.total, campaign_name(paths))
    return preview, readings[0].shot if readings else None
