"""One colour for each class and event, everywhere.

After Okabe and Ito's set for colour-blind readers, in shades that show on light and dark pages
and carry black letters.
"""

from fluxmark.science.shots.events.vocabulary import installed

COLOURS = {
    "quasiperiodic": "#2b8cd6",
    "separatrix": "#e69f00",
    "island": "#009e73",
    "stochastic": "#cc79a7",
    "unknown": "#8d97a3",
}

FAINT = "rgba(135,146,160,0.38)"
MARK = "#d55e00"  # thresholds, and evidence drawn over a signal
SERIES = ("#2b8cd6", "#d55e00", "#009e73")  # where the colours stand for no class
SPECTRUM = [[0.0, "#0d1330"], [0.45, "#24507f"], [0.75, "#3fa7a0"], [1.0, "#fdf3a7"]]


def colour_of(event: str) -> str:
    return declared.colour if (declared := installed().get(event)) else COLOURS["unknown"]
