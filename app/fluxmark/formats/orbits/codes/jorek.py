"""JOREK's poinc_R-Z.dat and poinc_rho-theta.dat: two empty lines end each orbit."""

from collections import Counter
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import is_text_named
from fluxmark.formats.orbits.columns import KNOWN_KEYS
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import PlotReader, Section, joins_in, numbered, split_lines
from fluxmark.formats.orbits.table import NoOrbitBoundaries
from fluxmark.formats.tables import open_table
from fluxmark.science.arrays import Floats


def read_jorek(path: Path, options: PlotOptions) -> Section:
    table = open_table(path, KNOWN_KEYS)
    columns = [table.chosen(column) for column in (options.columns or (0, 1))[-2:]]
    cells = table.load(columns, [], limits.POINTS_PER_PLOT)
    if not cells.rows:
        raise BadInput("holds no points.")
    points = np.column_stack([cells.numbers(column) for column in columns])
    # Each further pair of empty lines is a line that was lost before its first puncture.
    blanks = Counter(cells.blanks)
    # Among pairs a lone empty line is a slip; but an editor may have squeezed every pair to one.
    are_squeezed = all(count < 2 for row, count in blanks.items() if 0 < row < cells.rows)
    ends = [
        row
        for row, count in blanks.items()
        for _ in range(max(count // 2, are_squeezed and row > 0))
    ]
    limits.ORBITS_PER_PLOT.check(len(ends))
    blocks = np.split(points, ends[:-1] if ends[-1:] == [cells.rows] else ends)
    is_polar = "rho-theta" in path.name.lower()
    notes: list[str] = []
    # The connection-length tracer writes one block for each MPI rank, under the same name.
    joins = joins_in([_cartesian(block) if is_polar else block for block in blocks], options, notes)
    if not ends and not any(joins) and not options.single_orbit:
        raise NoOrbitBoundaries
    lines = numbered(split_lines(blocks, joins))
    return Section("JOREK", lines, "polar" if is_polar else None, "rad", notes=notes)


def _cartesian(polar: Floats) -> Floats:
    return polar[:, :1] * np.column_stack([np.cos(polar[:, 1]), np.sin(polar[:, 1])])


JOREK = PlotReader(
    "jorek", read_jorek, (".dat",), lambda path: is_text_named(path, ".*poinc_(r-z|rho-theta).*")
)
