"""What is said of a derived orbit: its likeliest class, and the physics that goes with that."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.classifier.verdict import verdict
from fluxmark.science.orbits.plot import CLASSES, UNKNOWN

_RESONANT = ("island", "separatrix")


@dataclass(frozen=True)
class Finding:
    predicted: str
    confidence: float | None
    note: str
    radius: float | None
    rotation_number: float | None  # poloidal turns from one puncture to the next, modulo 1
    iota: float | None  # poloidal turns per toroidal turn, if the field periods are known
    q: float | None
    island_count: int | None
    resonance: str | None
    island_width: float | None

    def columns(self) -> dict[str, Any]:
        """As tables show it, where a prediction is headed "class"."""
        columns = dict(vars(self))
        return {"class": columns.pop("predicted"), **columns}


def finding(
    measured: Any,
    probabilities: Floats | None,
    turns: float | None,
    field_periods: int | None,
    label: str | None = None,
) -> Finding:
    """`measured` is a `Measurement`, or the stored row that has its fields."""
    predicted, confidence, notes = UNKNOWN, None, [measured.note]
    if probabilities is not None:
        predicted, confidence, advice = verdict(probabilities, measured.points)
        notes.append(advice)
    iota = None if turns is None or field_periods is None else abs(turns) * field_periods
    islands = resonance = width = None
    if (label or predicted) in _RESONANT and measured.island_count:
        islands, width = measured.island_count, measured.island_width
        resonance = measured.resonance
        if resonance and turns is not None:
            resonance = f"{round(abs(turns) * islands)}/{islands}"
    return Finding(
        predicted=predicted,
        confidence=confidence,
        note=" ".join(filter(None, notes)),
        radius=measured.radius,
        rotation_number=measured.rotation_number,
        iota=iota,
        q=1 / iota if iota else None,
        island_count=islands,
        resonance=resonance,
        island_width=width,
    )


def class_counts(classes: Iterable[str]) -> dict[str, int]:
    counts = Counter(classes)
    return {name: counts[name] for name in (*CLASSES, UNKNOWN)}
