"""One colour for each class and event, everywhere.

After Okabe and Ito's set for colour-blind readers, in shades that show on light and dark pages
and carry black letters.
"""

COLOURS = {
    "quasiperiodic": "#2b8cd6",
    "separatrix": "#e69f00",
    "island": "#009e73",
    "stochastic": "#cc79a7",
    "unknown": "#8d97a3",
    "RTM": "#e69f00",
    "ST": "#56b4e9",
    "LM": "#c063a3",
}
OWN_EVENT_COLOURS = ("#009e73", "#f0e442", "#d55e00", "#9a9ae0", "#a6761d", "#8fd1bd")

FAINT = "rgba(135,146,160,0.38)"
MARK = "#d55e00"  # thresholds, and evidence drawn over a signal
SERIES = ("#2b8cd6", "#d55e00", "#009e73")  # where the colours stand for no class
SPECTRUM = [[0.0, "#0d1330"], [0.45, "#24507f"], [0.75, "#3fa7a0"], [1.0, "#fdf3a7"]]


def colour_of(name: str) -> str:
    return COLOURS.get(name, COLOURS["unknown"])
