"""What an array shows of a shot's modes, and the form in which it is stored."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from pydantic import TypeAdapter

from fluxmark.science.arrays import Floats
from fluxmark.science.results import Arrays
from fluxmark.science.shots.arrays.mirnov.numbers import PhaseFit

# "mode" is an oscillation of the plasma whose numbers do not say which kind it is.
Kind = Literal["tearing", "kink", "mode", "harmonic", "pickup"]


def kind_of(m: int | None, n: int | None) -> Kind:
    """A mode with m = 1 is an internal kink, and one outside q = 1 is taken to tear."""
    if m == 1 and n in (1, None):
        return "kink"
    is_tearing = n != 0 and (m > (n or 1) if m else (n or 0) > 1)
    return "tearing" if is_tearing else "mode"


@dataclass(frozen=True)
class Line:
    """A lasting line in the spectrum: a mode, a harmonic of one mode or two, or pickup."""

    start: float
    end: float
    kind: Kind
    frequency: float  # Hz, the median
    amplitude: float  # the median, on the outboard probes and in their unit
    stops: bool = False  # it slows to a halt at its end
    fades: bool = False  # it dies away at its full frequency
    spins_up: bool = False  # it starts from rest
    fit: PhaseFit | None = None
    # On each probe, in radians; None on one that does not see the line.
    phases: list[float | None] = field(default_factory=list)
    phase_errors: list[float | None] = field(default_factory=list)

    @property
    def is_mode(self) -> bool:
        return self.kind not in ("harmonic", "pickup")

    @property
    def m(self) -> int | None:
        return self.fit.m if self.fit else None

    @property
    def n(self) -> int | None:
        return self.fit.n if self.fit else None


@dataclass(frozen=True)
class Probe:
    name: str
    phi: float | None  # radians
    theta: float | None


@dataclass(frozen=True)
class Survey:
    """With fewer than two working probes it is empty."""

    lines: list[Line] = field(default_factory=list)  # in order of their starts
    probes: list[Probe] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)  # by the probe's name
    recorded: list[tuple[float, float]] = field(default_factory=list)  # by most of the probes

    @property
    def angles(self) -> tuple[Floats, Floats]:
        """φ and θ of each probe; NaN where unknown."""
        phi, theta = np.array([(each.phi, each.theta) for each in self.probes], dtype=float).T
        return phi, theta


@dataclass(frozen=True)
class ArrayModes:
    survey: Survey = field(default_factory=Survey)
    # For each line, rows of times, frequencies and amplitudes.
    histories: list[Floats] = field(default_factory=list)

    def to_arrays(self) -> Arrays:
        return {
            "survey": np.frombuffer(_SURVEY.dump_json(self.survey), dtype=np.uint8),
            "lengths": np.array([history.shape[1] for history in self.histories], dtype=int),
            "histories": np.hstack([np.empty((3, 0)), *self.histories]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "ArrayModes":
        histories = np.split(arrays["histories"], np.cumsum(arrays["lengths"]), axis=1)[:-1]
        return cls(_SURVEY.validate_json(arrays["survey"].tobytes()), histories)


_SURVEY = TypeAdapter(Survey)
