"""Turn a model's probabilities into what a user is told."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.orbits.plot import CHAOTIC, CLASSES, UNKNOWN

DECISIVE = 0.8
CLEAR_IN_WINDOW = 0.9
# Past this length more points seldom help: the orbit lies between two classes.
LONG_TRACE = 8000
LONGER_BY = 4
SHORTEST_ADVICE = 1000


class Verdict(NamedTuple):
    label: str
    confidence: float | None
    note: str


def is_withheld(probabilities: Floats, in_window: Bools | bool) -> Bools:
    """One side of an island looks like a surface, so arcs get a class only if it is clear.

    Whether chaos is a separatrix or a sea may stay open. Takes one row or a table.
    """
    surest = np.maximum(probabilities.max(axis=-1), probabilities[..., CHAOTIC].sum(axis=-1))
    withheld: Bools = (surest < CLEAR_IN_WINDOW) & in_window
    return withheld


def verdict(probabilities: Floats, points: int, in_window: bool = False) -> Verdict:
    """The likeliest class. The note says when the points cannot decide, and what would."""
    first, second = np.argsort(-np.asarray(probabilities), kind="stable")[:2]
    confidence = float(probabilities[first])
    if in_window and is_withheld(np.asarray(probabilities), in_window):
        note = f"What it shows cannot decide between {CLASSES[first]} and {CLASSES[second]}."
        return Verdict(UNKNOWN, None, note)
    if confidence >= DECISIVE:
        return Verdict(CLASSES[first], confidence, "")
    advice = (
        f"trace the line to {max(SHORTEST_ADVICE, LONGER_BY * points):,} points or longer"
        if points < LONG_TRACE
        else "it may lie between them, or change class in a longer trace"
    )
    note = f"These points cannot decide between {CLASSES[first]} and {CLASSES[second]}: {advice}."
    return Verdict(CLASSES[first], confidence, note)
