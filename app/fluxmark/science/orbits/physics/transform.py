"""ι, q and mode numbers from a profile, once its sign and whole turns are settled.

Punctures show a rotation only up to its sign and whole turns. Those come from a reviewer's choice,
the file or a rough value; with none of them, there are only candidates.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from fluxmark.science.orbits.physics.profile import Span
from fluxmark.science.orbits.plot import Anchor, Plot, SectionAngle

Source = Literal["chosen", "file", "anchor"]

MOST_ADDED_TURNS = 20
LISTED = 6  # candidates
ROUGH = 0.1  # of a rough value: any candidate this near it may be meant
FAR_NEARER = 5.0  # or half as near, if another candidate is this many times nearer
EXACT = 0.005  # or none but the one that it names as closely as this
MISFIT = 0.35  # of a rough value: a candidate further off is not meant
OVERRULES = 1.0  # a rough ι this far from the file's means that its planes were too far apart
EXACT_DIGITS = 6


class Value(NamedTuple):
    """Rounded to the digits that hold."""

    value: float
    error: float


@dataclass(frozen=True)
class Settings:
    """What is known of a plot besides its points."""

    field_periods: int | None = None  # punctures per toroidal turn
    section: SectionAngle = "phi"
    anchor: Anchor | None = None
    added_turns: int | None = None  # the candidate that a reviewer chose
    symmetry: int | None = None  # the machine's field periods, if the punctures are fewer

    @classmethod
    def of(cls, plot: Plot) -> "Settings":
        return cls(plot.field_periods, plot.section, plot.anchor, symmetry=plot.symmetry)

    def iota(self, turns: float) -> float:
        if self.section == "theta":
            return 1 / turns if turns else math.inf
        return turns * (self.field_periods or 1)


@dataclass(frozen=True)
class Candidate:
    """One profile that fits the punctures, from the innermost line to the outermost."""

    added_turns: int
    axis_iota: float | None  # None where it is infinite
    edge_iota: float | None


@dataclass(frozen=True)
class Transform:
    settings: Settings
    candidates: tuple[Candidate, ...] = ()
    source: Source | None = None  # None if it is not settled
    note: str = ""  # where the whole turns come from, or what would settle them
    possible: tuple[tuple[int, int], ...] = ()  # the added turns and sign of each that remains

    def iota(self, turns: float | None, error: float | None) -> Value | None:
        whole = self._whole(turns, error)
        return whole and _scaled(whole, self.settings, inverse=self.settings.section == "theta")

    def q(self, turns: float | None, error: float | None) -> Value | None:
        whole = self._whole(turns, error)
        return whole and _scaled(whole, self.settings, inverse=self.settings.section == "phi")

    def iota_candidates(self, turns: float | None) -> list[float]:
        """The smallest values that this line's ι may have."""
        added = [shift for shift, _ in self.possible] or [c.added_turns for c in self.candidates]
        values = (abs(self.settings.iota(turns + shift)) for shift in added if turns is not None)
        return sorted({round(value, 3) for value in values if math.isfinite(value)})

    def mode_numbers(self, turns: float | None, islands: int) -> tuple[int | None, int | None]:
        """m and n, with q = m/n, of the chain whose `islands` a line visits in turn."""
        whole = self._whole(turns, 0.0)
        crossings = whole and round(whole.value * islands)
        if self.settings.section == "theta":
            return crossings, islands
        if crossings is None:
            return islands, None
        n = crossings * (self.settings.field_periods or 1)
        # A field with N periods has only multiples of N for n, in chains that several lines share.
        lines = math.lcm(n, self.settings.symmetry or 1) // abs(n) if n else 1
        return islands * lines, n * lines

    def _whole(self, turns: float | None, error: float | None) -> Value | None:
        """Turns per puncture, if every profile that remains agrees on them."""
        if turns is None or error is None or not self.possible:
            return None
        values = [sign * (turns + added) for added, sign in self.possible]
        spread = max(values) - min(values)
        return Value(values[0], error + spread) if spread <= 2 * error + 1e-12 else None


def rounded(value: float, error: float) -> Value:
    """To the first digit of the error, which is rounded up. An error of 0 means a fraction."""
    if not error:
        return Value(round(value, EXACT_DIGITS) + 0.0, 0.0)
    digits = -math.floor(math.log10(error))
    shown = round(value, digits) + 0.0
    units = math.ceil((error + abs(shown - value)) * 10**digits)
    return Value(float(shown), float(f"{units}e{-digits}"))


def _scaled(turns: Value, settings: Settings, inverse: bool) -> Value | None:
    periods = settings.field_periods or 1 if settings.section == "phi" else 1
    value, error = turns.value * periods, turns.error * periods
    if not inverse:
        return rounded(value, error)
    if abs(value) <= 2 * error + 1e-12:
        return None
    return rounded(1 / value, error / (abs(value) * (abs(value) - error)))


@lru_cache(maxsize=64)
def find_transform(span: Span | None, settings: Settings) -> Transform:
    if span is None:
        return Transform(settings, note="No line has a rotation number, so there is no ι.")
    if settings.section == "phi" and settings.field_periods is None:
        note = "For ι and q, give the number of punctures per toroidal turn (field periods)."
        return Transform(settings, note=note)
    inner, outer = span.inner, span.outer
    shifts = sorted(
        range(-MOST_ADDED_TURNS, MOST_ADDED_TURNS + 1),
        key=lambda added: (round(abs(inner + added), 9), abs(outer + added)),
    )
    if settings.section == "theta":  # q does not pass through 0
        shifts = [k for k in shifts if (span.lowest + k) * (span.highest + k) > 0]
    unsettled = Transform(settings, tuple(_candidate(span, settings, k) for k in shifts[:LISTED]))

    def settled(span: Span, source: Source, note: str, added: int) -> Transform:
        possible = ((added, _sign(span, settings.anchor, added)),)
        return replace(unsettled, source=source, note=note, possible=possible)

    if settings.added_turns is not None:
        return settled(
            span, "chosen", "ι has the whole turns that were chosen.", settings.added_turns
        )
    anchor, from_file = settings.anchor, span.added_by_file
    if from_file is not None and not (
        anchor and _distance(span, settings, anchor, from_file) > OVERRULES
    ):
        return settled(span, "file", "ι has the whole turns that the file shows.", from_file)
    if anchor is None:
        return replace(unsettled, note=f"{_listed(unsettled)} {_ASK}")

    place = "innermost" if anchor.place == "axis" else "outermost"
    given = f"the rough ι of {anchor.iota:.4g} on the {place} line"
    if _other_end_fits(span, settings, anchor, shifts):
        span = replace(span, inner=span.outer, outer=span.inner, ends_certain=True)
        given += f", which fits only if orbit {span.innermost} is the outermost"
    elif not span.ends_certain:
        given += f", with orbit {span.innermost} taken as the innermost"
    meant = _meant(span, settings, anchor, shifts)
    if len(meant) == 1:
        return settled(span, "anchor", f"ι has its whole turns from {given}.", meant[0])
    if not meant:
        note = f"No profile fits {given}. Check the punctures per turn. {_listed(unsettled)}"
        return replace(unsettled, note=note)
    possible = tuple((added, _sign(span, anchor, added)) for added in meant)
    left = replace(unsettled, candidates=tuple(_candidate(span, settings, k) for k in meant))
    note = f"Several profiles fit {given}. {_listed(left)} Give a closer value, or the other end's."
    return replace(unsettled, note=note, possible=possible)


_ASK = "Give a rough ι or q of the innermost or the outermost line to choose one."


def _candidate(span: Span, settings: Settings, added: int) -> Candidate:
    sign = _sign(span, None, added)
    ends = (settings.iota(sign * (end + added)) for end in (span.inner, span.outer))
    return Candidate(added, *(round(end, 3) + 0.0 if math.isfinite(end) else None for end in ends))


def _listed(transform: Transform) -> str:
    profiles = "; ".join(
        " to ".join("∞" if end is None else f"{end:g}" for end in (each.axis_iota, each.edge_iota))
        for each in transform.candidates[:4]
    )
    return (
        "Punctures do not show whole turns. From the innermost line to the outermost, ι may be "
        f"{profiles}{'; and so on' if len(transform.candidates) > 4 else ''}."
    )


def _anchored(span: Span, anchor: Anchor) -> float:
    return span.inner if anchor.place == "axis" else span.outer


def _distance(span: Span, settings: Settings, anchor: Anchor, added: int) -> float:
    return abs(abs(settings.iota(_anchored(span, anchor) + added)) - abs(anchor.iota))


def _meant(span: Span, settings: Settings, anchor: Anchor, shifts: list[int]) -> list[int]:
    distances = {added: _distance(span, settings, anchor, added) for added in shifts}
    least, size = min(distances.values()), abs(anchor.iota)
    if least > MISFIT * size + ROUGH:
        return []
    roughness = min(max(FAR_NEARER * least, ROUGH * size / 2), ROUGH * size)
    reach = max(2 * least, roughness if least > EXACT else 0.0) + 1e-9
    return [added for added, distance in distances.items() if distance <= reach]


def _other_end_fits(span: Span, settings: Settings, anchor: Anchor, shifts: list[int]) -> bool:
    if span.ends_certain:
        return False
    here, there = (
        min(_distance(ends, settings, anchor, added) for added in shifts)
        for ends in (span, replace(span, inner=span.outer, outer=span.inner))
    )
    return here > max(2 * ROUGH * abs(anchor.iota), 3 * there)


def _sign(span: Span, anchor: Anchor | None, added: int) -> int:
    """ι is positive, unless it passes through 0 or the rough value is negative."""
    low, high = span.lowest + added, span.highest + added
    passes_zero = min(-low, high) > 1e-3
    if anchor and anchor.iota and (end := _anchored(span, anchor) + added):
        return 1 if end * anchor.iota > 0 else -1
    if passes_zero:
        return span.sense
    return 1 if low + high >= 0 else -1
