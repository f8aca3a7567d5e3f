"""Orbit labels from a table of plot, orbit, points and class."""

import math
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted, reading
from fluxmark.formats.labels.records import OrbitLabel
from fluxmark.formats.labels.rows import LabelRows
from fluxmark.formats.orbits.columns import ORBIT_KEYS
from fluxmark.formats.tables.spelling import identifier, maybe_thousands
from fluxmark.formats.tables.table import name_key
from fluxmark.science.orbits.plot import CLASSES, LETTERS, UNKNOWN

KEYS = {
    "plot": ("plot", "plotname"),
    "orbit": ORBIT_KEYS,
    "points": ("points", "npoints", "numpoints", "pointcount", "length"),
    "class": ("class", "label", "orbitclass", "type"),
}
SPELLINGS = {
    **{name: name for name in (*CLASSES, UNKNOWN)},
    **{letter.casefold(): name for name, letter in LETTERS.items()},
    "islands": "island",
    "islandchain": "island",
}


def read_orbit_labels(path: Path | str) -> list[OrbitLabel]:
    """Rows without a class are orbits that nobody has labelled yet, and are passed over."""
    path = Path(path)
    with reading(path):
        rows = LabelRows(path, KEYS, required=("orbit", "class"), numeric=("points",))
        labelled = [row for row in rows.filled() if rows.text("class", row).strip()]
        labels = [_label(rows, row) for row in labelled]
        labels = [label for label in labels if label.predicted or label.label != UNKNOWN]
        if rows.filled() and not labels:
            raise BadInput(f"no row has a class in {rows.table.title(rows.columns['class'])}.")
        return labels


def _label(rows: LabelRows, row: int) -> OrbitLabel:
    place, spelled = rows.cells.place(row), rows.text("class", row).strip()
    if (label := SPELLINGS.get(name_key(spelled))) is None:
        raise BadInput(
            f"{place}: {quoted(spelled)} is no class. "
            f"Use {', '.join(CLASSES)}, or the letters {', '.join(LETTERS.values())}."
        )
    if not (orbit := identifier(rows.text("orbit", row))):
        raise BadInput(f"{place} has no orbit. Fill in {rows.table.title(rows.columns['orbit'])}.")
    plot = rows.text("plot", row).strip() or None
    points = _points(rows, row, fewest=0 if label == UNKNOWN else 1)
    return OrbitLabel(plot, orbit, points, label, **rows.provenance(row))


def _points(rows: LabelRows, row: int, fewest: int) -> int | None:
    if "points" not in rows.columns or math.isnan(points := rows.number("points", row)):
        return None
    text = rows.text("points", row).strip()
    if not points.is_integer() or points < fewest or maybe_thousands(text):
        raise BadInput(
            f"{rows.cells.place(row)}: {quoted(text)} is no count of points. "
            "Write it in digits alone, such as 1500."
        )
    return int(points)
