"""Why a mode has its numbers, or what would settle them."""

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.arrays.mirnov.lines import Line, Survey
from fluxmark.science.shots.arrays.mirnov.probes import varies

ONE_PROBE = "Mode numbers need several Mirnov probes, with their angles."


def residuals(survey: Survey, line: Line) -> Floats:
    """Each probe's phase less the fit's, from −π to π; NaN on one that does not see the line."""
    assert line.fit
    phases = np.array(line.phases, dtype=float)
    return np.angle(np.exp(1j * (phases - line.fit.expected(*survey.angles))))


def numbers_reason(survey: Survey, line: Line) -> str:
    phi, theta = survey.angles
    if np.isnan(phi).all() and np.isnan(theta).all():
        return "The probes have no angles. A machine profile can give them."
    if line.fit is None:
        return "Fewer than two probes with known angles see it clearly."
    misses = residuals(survey, line)
    seen = np.isfinite(misses)
    sentences = []
    if told := [f"{name} = {value}" for name, value in (("m", line.m), ("n", line.n)) if value]:
        # A probe that is wired in reverse is half a turn off, and fits as well as any.
        typical = np.degrees(np.median(np.abs(np.arcsin(np.sin(misses[seen])))))
        sentences.append(
            f"The phases of {seen.sum()} probes fit {' and '.join(told)}, "
            f"with a median miss of {typical:.0f}°."
        )
    if line.n is None:
        sentences.append(_untold("n", "toroidal", varies(phi[seen]), line.fit.n_rivals))
    if line.m is None:
        sentences.append(_untold("m", "poloidal", varies(theta[seen]), line.fit.m_rivals))
    return " ".join(sentences) or "Its phase is the same all around the torus."


def _untold(name: str, way: str, has_spread: bool, rivals: list[int]) -> str:
    if not has_spread:
        return f"{name} needs probes at other {way} angles than the one at which it is seen."
    if len(rivals) > 1:
        values = " or ".join(map(str, sorted(rivals)))
        return f"{name} could be {values}; more probes at uneven {way} angles would settle it."
    return f"The probes that see it are too few, or too close in {way} angle, to tell {name}."
