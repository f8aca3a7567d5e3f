"""FLARE's Poincaré maps: each line has a header that starts with P0, and then rows of R and Z."""

import re
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.planes import choose_by_angle
from fluxmark.formats.orbits.section import PlotReader, Section
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.lines import open_text
from fluxmark.science.orbits.plot import Orbit

ENTRY = re.compile(r"\s*#\s*(P0|PHIX|NSYMMETRY)[\s:=]*([-+.\dE]*)", re.IGNORECASE)


def read_flare(path: Path, options: PlotOptions) -> Section:
    starts, headers = _headers(path)
    table = open_table(path, known=())
    columns = [table.chosen(column) for column in (options.columns or (0, 1))[-2:]]
    cells = table.load(columns, [], limits.POINTS_PER_PLOT)
    points = np.column_stack([cells.numbers(column) for column in columns])
    lines = np.split(points, np.searchsorted(np.asarray(cells.lines), starts[1:]))

    periods = int(float(headers[0].get("NSYMMETRY") or 0)) or None
    angles = np.radians([float(header.get("PHIX") or 0) for header in headers])
    choice = choose_by_angle(angles, options.model_copy(update={"field_periods": periods}))
    lines = [line for line, is_kept in zip(lines, choice.on_plane, strict=True) if is_kept]
    # A line ends early only where it meets the boundary.
    longest = max(map(len, lines))
    orbits = [Orbit(str(i), line, lost=len(line) < longest) for i, line in enumerate(lines)]
    return Section("FLARE", orbits, planes=choice.planes, field_periods=periods)


def _is_flare(path: Path) -> bool:
    if container_of(path) != "text":
        return False
    with path.open("rb") as file:
        return bool(re.search(rb"#\s*TYPE\W+poincare_map", file.readline(100), re.IGNORECASE))


FLARE = PlotReader("flare", read_flare, (".dat", ".txt"), _is_flare)


def _headers(path: Path) -> tuple[list[int], list[dict[str, str]]]:
    """The number of each header's first line, and its entries."""
    starts: list[int] = []
    headers: list[dict[str, str]] = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if entry := "#" in line and ENTRY.match(line):
                if entry[1].upper() == "P0":
                    starts.append(number)
                    headers.append({})
                    limits.ORBITS_PER_PLOT.check(len(starts))
                elif headers:
                    headers[-1][entry[1].upper()] = entry[2]
    if not starts:
        raise BadInput("has no header “# P0 …”, with which FLARE starts each line.")
    return starts, headers
