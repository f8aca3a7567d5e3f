"""Scores against the truth. They hold counts, so those of many shots add up with `+`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from benchmarks.independent_shots.modes import Mode
from benchmarks.independent_shots.truth import Truth
from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.timeline import Interval, event_mask, milliseconds

LASTING = ("RTM", "ST", "LM")
INSTANTS = ("crash", "ELM", "disruption")
TOLERANCE = 0.001  # s between a point event and its match
SURE = 0.95
FREQUENCY_TOLERANCE = 0.12


@dataclass(frozen=True)
class _Counts:
    counts: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.counts + other.counts)

    def share(self, part: str, whole: str) -> float:
        return self.counts[part] / self.counts[whole] if self.counts[whole] else float("nan")


class EventScore(_Counts):
    @property
    def wrong(self) -> float:
        """Milliseconds with any event wrong, also outside the plasma, over those of plasma."""
        return self.share("wrong", "plasma")

    @property
    def cannot_tell(self) -> float:
        """The share of the plasma's milliseconds in which any lasting event is not told."""
        return self.share("cannot tell", "plasma")

    @property
    def right_when_sure(self) -> float:
        """Of the lasting intervals given at 95% or more, those that are mostly true."""
        return self.share("sure and right", "sure")

    def f1(self, event: str) -> float:
        return 2 * self.share(f"{event} matched", f"{event} true or found")

    def __str__(self) -> str:
        each = ", ".join(
            f"{event} {self.share(f'{event} wrong', 'plasma'):.2%}" for event in LASTING
        )
        return (
            f"wrong {self.wrong:.2%} ({each}); cannot tell {self.cannot_tell:.2%}; F1 "
            + ", ".join(f"{event} {self.f1(event):.3f}" for event in INSTANTS)
            + f"; right when sure {self.right_when_sure:.1%} of {self.counts['sure']}"
            + f"; some event unjudged in {self.share('unjudged', 'plasma'):.1%}"
        )


def score_events(
    truth: Truth, found: Sequence[Interval], cannot_tell: Sequence[Interval] = ()
) -> EventScore:
    """`found` holds lasting and point events together. A missed point is missed even if untold."""
    times, counts = milliseconds(*truth.record), Counter[str]()
    plasma = event_mask([Interval(*span, "") for span in truth.plasma], "", times)
    wrong, untold, unjudged = np.zeros((3, len(times)), dtype=bool)
    for event in LASTING:
        true, judged = event_mask(truth.intervals, event, times), _judged(truth, event, times)
        said, withheld = event_mask(found, event, times), event_mask(cannot_tell, event, times)
        mistaken = (said != true) & judged & (said | ~withheld)
        counts[f"{event} wrong"] = int(mistaken.sum())
        wrong |= mistaken
        untold |= withheld & ~said & judged
        unjudged |= ~judged
        for interval in found:
            if interval.event == event and interval.confidence >= SURE:
                inside = event_mask([interval], event, times) & judged
                counts["sure"] += bool(inside.any())
                counts["sure and right"] += bool(inside.any() and true[inside].mean() > 0.5)
    counts["plasma"], counts["wrong"] = int(plasma.sum()), int(wrong.sum())
    counts["cannot tell"] = int((untold & plasma).sum())
    counts["unjudged"] = int((unjudged & plasma).sum())
    for event in INSTANTS:
        true, said = (_instants(truth, each, event) for each in (truth.points, found))
        counts[f"{event} matched"] = matches(true, said)
        counts[f"{event} true"], counts[f"{event} true or found"] = len(true), len(true) + len(said)
    return EventScore(counts)


def _judged(truth: Truth, event: str, times: Floats) -> Bools:
    return ~event_mask(truth.unjudged, event, times)


def _instants(truth: Truth, intervals: Iterable[Interval], event: str) -> Floats:
    times = np.sort([each.start for each in intervals if each.event == event])
    return times[_judged(truth, event, times)]


def matches(true: Floats, found: Floats) -> int:
    """How many of two ascending lists of times pair off, one to one, within the tolerance."""
    count = i = j = 0
    while i < len(true) and j < len(found):
        if abs(true[i] - found[j]) <= TOLERANCE:
            count, i, j = count + 1, i + 1, j + 1
        elif true[i] < found[j]:
            i += 1
        else:
            j += 1
    return count


class FoundMode(Protocol):
    start: float
    end: float
    frequency: float
    m: int | None
    n: int | None


class ModeScore(_Counts):
    @property
    def right(self) -> float:
        """The share of true modes whose longest match has both numbers, and both right."""
        return self.share("right", "modes")

    @property
    def wrong(self) -> float:
        """Reports with a wrong number, or with numbers for no mode at all, over the true modes."""
        return (self.counts["wrong"] + self.counts["invented"]) / max(self.counts["modes"], 1)

    def __str__(self) -> str:
        details = ", ".join(f"{self.counts[key]} {key}" for key in ("missed", "wrong", "invented"))
        shares = f"right {self.right:.1%}, wrong {self.wrong:.1%}"
        return f"{self.counts['modes']} modes: {shares} ({details})"


def score_modes(truth: Truth, found: Sequence[FoundMode], shortest: float = 0.005) -> ModeScore:
    """Signs are conventions, and are ignored. Fishbones and precursors need not be reported."""
    counts = Counter[str]()
    for mode in truth.modes:
        if mode.end - mode.start >= shortest:
            overlaps = [
                (min(each.end, mode.end) - max(each.start, mode.start), _numbers(each))
                for each in found
                if _is_of(each, mode.history, truth.mirnov_rate)
            ]
            overlap, numbers = max(overlaps, key=lambda each: each[0], default=(0, None))
            counts["modes"] += 1
            counts["missed"] += bool(overlap <= 0)
            counts["right"] += bool(overlap > 0 and numbers == (mode.m, mode.n))
    for each in found:
        m, n = _numbers(each)
        sources = [mode for mode in truth.all_modes if _is_of(each, mode, truth.mirnov_rate)]
        if not any(m in (None, mode.m) and n in (None, mode.n) for mode in sources):
            counts["wrong" if sources else "invented"] += (m, n) != (None, None)
    return ModeScore(+counts)


def _numbers(mode: FoundMode) -> tuple[int | None, int | None]:
    return None if mode.m is None else abs(mode.m), None if mode.n is None else abs(mode.n)


def _is_of(found: FoundMode, mode: Mode, rate: float) -> bool:
    """Whether the mode had the reported frequency, aliased or not, during the reported time."""
    true = mode.frequency[(mode.times >= found.start) & (mode.times <= found.end)]
    seen = np.concatenate([true, np.abs(true - rate * np.round(true / rate))])
    return bool((np.abs(seen - abs(found.frequency)) <= FREQUENCY_TOLERANCE * seen + 50).any())
