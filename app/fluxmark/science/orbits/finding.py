"""What is said of a derived orbit: its likeliest class, and the physics that goes with that."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.classifier.verdict import verdict
from fluxmark.science.orbits.measurement import WINDOW_NOTE
from fluxmark.science.orbits.physics.transform import Transform, rounded
from fluxmark.science.orbits.plot import CLASSES, UNKNOWN, Orbit

_RESONANT = ("island", "separatrix")
_REGULAR = ("quasiperiodic", "island")
_WIDTH_DIGITS = 3
_DRIFT_NOTE = (
    "The line drifts steadily across the surfaces, which is the tracer's error and not chaos: "
    "trace it with a tighter tolerance."
)
_NO_WIDTH_NOTE = (
    "The points do not outline the loop well enough for a width: "
    "trace the line longer, or more precisely."
)
_DRIFT_OR_CHAOS_NOTE = (
    "The line also drifts steadily, so the chaos may be the tracer's: "
    "trace it with a tighter tolerance."
)


@dataclass(frozen=True)
class Finding:
    """Values are rounded to the digits that hold, and errors are bounds. None is not known."""

    predicted: str
    confidence: float | None
    note: str
    radius: float | None
    rotation_number: float | None  # poloidal turns from one puncture to the next, modulo 1
    iota: float | None  # poloidal turns per toroidal turn, if their whole number is settled
    iota_error: float | None
    q: float | None
    q_error: float | None
    iota_candidates: str | None  # otherwise the smallest values that ι may have
    island_count: int | None  # that this line visits
    m: int | None
    n: int | None
    resonance: str | None  # m/n, such as "3/2"
    island_width: float | None
    drift: float | None  # outwards over the trace, where the tracer creeps across the surfaces
    lost: bool
    lost_after: int | None  # punctures
    start_r: float | None  # in a slab, the angle
    start_z: float | None

    def columns(self) -> dict[str, Any]:
        """As tables show it, where a prediction is headed "class"."""
        columns = dict(vars(self))
        return {"class": columns.pop("predicted"), **columns}


class Course(NamedTuple):
    """Where a line began, and how it ended."""

    start_r: float | None
    start_z: float | None
    lost: bool
    lost_after: int | None

    @classmethod
    def of(cls, orbit: Orbit) -> "Course":
        r, z = orbit.start or (orbit.points[0].tolist() if len(orbit.points) else (None, None))
        return cls(r, z, orbit.lost, len(orbit.points) + orbit.left_out if orbit.lost else None)


def finding(
    measured: Any,
    course: Course,
    probabilities: Floats | None,
    turns: float | None,
    transform: Transform,
    label: str | None = None,
) -> Finding:
    """`measured` is a `Measurement`, or the stored row that has its fields."""
    predicted, confidence, notes = UNKNOWN, None, [measured.note]
    if probabilities is not None:
        in_window = WINDOW_NOTE in measured.note
        predicted, confidence, advice = verdict(probabilities, measured.points, in_window)
        notes.append(advice)
    kind = label or predicted
    number, error = measured.rotation_number, measured.rotation_error
    if kind == "stochastic" or error is None:  # a chaotic line has no transform
        number = turns = None
    iota, iota_error = transform.iota(turns, error) or (None, None)
    q, q_error = transform.q(turns, error) or (None, None)
    candidates = transform.iota_candidates(turns) if iota is None and q is None else []
    drift = measured.drift if kind in _REGULAR else None
    if measured.drift:
        notes.append(_DRIFT_NOTE if drift else _DRIFT_OR_CHAOS_NOTE)
    islands = m = n = width = None
    if kind in _RESONANT and measured.island_count:
        islands, width = measured.island_count, measured.island_width
        m, n = transform.mode_numbers(turns, islands)
        if kind == "island" and width is None and not any(notes):
            notes.append(_NO_WIDTH_NOTE)
    return Finding(
        predicted=predicted,
        confidence=confidence,
        note=" ".join(filter(None, notes)),
        radius=measured.radius,
        rotation_number=None if number is None else rounded(number, error).value,
        iota=iota,
        iota_error=iota_error,
        q=q,
        q_error=q_error,
        iota_candidates=" or ".join(f"{each:g}" for each in candidates[:4]) or None,
        island_count=islands,
        m=m,
        n=n,
        resonance=None if m is None or n is None else f"{m}/{n}",
        island_width=width and float(f"{width:.{_WIDTH_DIGITS}g}"),
        drift=drift and float(f"{drift:.2g}"),
        **course._asdict(),
    )


def class_counts(classes: Iterable[str]) -> dict[str, int]:
    counts = Counter(classes)
    return {name: counts[name] for name in (*CLASSES, UNKNOWN)}
