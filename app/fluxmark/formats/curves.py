"""Curves to draw over a plot, from a table of R and Z with an optional column of names."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.failures import naming, reading
from fluxmark.formats.limits import Limit
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.memory import MemoryTable
from fluxmark.formats.tables.table import Table

Curves = dict[str, list[list[list[float]]]]  # by name, the unbroken runs of (R, Z) points

CURVE_POINTS = Limit(100_000, "points of curves", "Save fewer points.")
CURVES = Limit(200, "named curves", "Check the column of names.")
_FIRST, _SECOND = ("r", "x", "theta", "angle"), ("z", "y", "psi", "s", "rho")
_NAME = ("curve", "name", "label", "surface")


def read_curves(path: Path) -> Curves:
    with reading(path):
        return _curves(open_table(path, {*_FIRST, *_SECOND, *_NAME}), path.stem)


def curves_from_frame(frame: Any) -> Curves:
    with naming("curves"):
        return _curves(MemoryTable.of_frame(frame), "curve")


def _curves(table: Table, default_name: str) -> Curves:
    """An empty line or a missing number breaks a curve."""
    if table.names:
        columns, named = [table.require(_FIRST), table.require(_SECOND)], table.find(_NAME)
    elif len(table.headings) == 2:
        columns, named = [0, 1], None
    else:
        raise BadInput("a table of curves needs just two columns, or headings such as curve,R,Z.")
    cells = table.load(columns, [] if named is None else [named], CURVE_POINTS)
    points = np.column_stack([cells.numbers(column) for column in columns])
    names = [""] * len(points) if named is None else cells.texts[named]
    finite = np.isfinite(points).all(axis=1)
    runs = (~finite | np.isin(np.arange(len(points)), cells.blanks)).cumsum()
    curves: Curves = defaultdict(list)
    rows = sorted(np.flatnonzero(finite).tolist(), key=names.__getitem__)
    for (name, _), piece in groupby(rows, lambda row: (names[row], runs[row])):
        curves[name or default_name].append(points[list(piece)].tolist())
    if not curves:
        raise BadInput("the table has no points.")
    CURVES.check(len(curves))
    return dict(curves)
