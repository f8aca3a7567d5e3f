"""The tables that the command, Python, REST and the exports give of a series of surveys."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fluxmark.science.orbits.chains.series import follow_chains
from fluxmark.science.orbits.chains.shares import REGIONS
from fluxmark.services.orbits.chains.reports import ChainReport

Row = dict[str, Any]


@dataclass(frozen=True)
class ChainTable:
    description: str
    own_columns: str
    rows_of: Callable[[ChainReport, list[int]], Iterator[Row]]  # given its chains' track numbers

    @property
    def columns(self) -> list[str]:
        return ["plot", *self.own_columns.split(), "time"]

    def rows(self, series: Sequence[ChainReport]) -> list[Row]:
        """`chain` numbers the chains so that one keeps its number from plot to plot."""
        tracks = follow_chains([report.chains for report in series])
        return [
            {"plot": report.plot, "plot_id": report.plot_id, "time": report.time}
            | {"simulated": report.simulated, "position": position}
            | row
            for position, (report, numbers) in enumerate(zip(series, tracks, strict=True))
            for row in self.rows_of(report, numbers)
        ]


def _chains(report: ChainReport, numbers: list[int]) -> Iterator[Row]:
    for chain, number in zip(report.chains, numbers, strict=True):
        row = vars(chain) | {"chain": number}
        for name, size in (("width", chain.width), ("area", chain.area)):
            row |= {name: size.value, f"{name}_low": size.low, f"{name}_high": size.high}
        for name, points in (("o", chain.o_points), ("x", chain.x_points)):
            row[f"{name}_r"], row[f"{name}_z"] = max(points, default=(None, None))
        yield row | {"orbits": " ".join(report.orbits[line] for line in chain.lines)}


def _points(report: ChainReport, numbers: list[int]) -> Iterator[Row]:
    for chain, number in zip(report.chains, numbers, strict=True):
        names, widths = {"chain": number, "m": chain.m, "n": chain.n}, iter(chain.island_widths)
        for r, z in chain.o_points:
            yield names | {"point": "O", "r": r, "z": z, "width": next(widths, None)}
        for r, z in chain.x_points:
            yield names | {"point": "X", "r": r, "z": z}


def _curves(report: ChainReport, numbers: list[int]) -> Iterator[Row]:
    curves = {
        f"chain {number} island {island}": outline
        for chain, number in zip(report.chains, numbers, strict=True)
        for island, outline in enumerate(chain.separatrices)
    }
    if report.last_surface:
        curves["last closed surface"] = report.last_surface.curve
    for name, points in curves.items():
        yield from ({"curve": name, "r": r, "z": z} for r, z in points)


def _areas(report: ChainReport, numbers: list[int]) -> Iterator[Row]:
    row: Row = {"area": report.area, "note": report.note, **(report.shares or {})}
    if last := report.last_surface:
        row |= {"last_orbit": report.orbits[last.line], "last_area": last.area}
        row |= {"last_radius": last.radius, "last_radius_high": last.radius_high}
    yield row


def _lines(report: ChainReport, numbers: list[int]) -> Iterator[Row]:
    within = {
        line: number
        for chain, number in zip(report.chains, numbers, strict=True)
        for line in chain.lines
    }
    for line, distance in enumerate(report.surface_distances):
        yield {
            "orbit": report.orbits[line],
            "chain": within.get(line),
            "surface_distance": distance,
        }


TABLES = {
    "chains": ChainTable(
        "Each island chain, with its width, area and residue",
        "m n width area area_low area_high residue o_r o_z width_low width_high x_r x_z radius "
        "rotation_number chirikov_inner chirikov_outer chain orbits note",
        _chains,
    ),
    "points": ChainTable("Every O- and X-point", "chain m n point r z width", _points),
    "curves": ChainTable("The separatrices and the last closed surface", "curve r z", _curves),
    "areas": ChainTable(
        "Each plot's shares of area, and its last closed surface",
        f"area {' '.join(REGIONS)} last_orbit last_radius last_radius_high last_area note",
        _areas,
    ),
    "lines": ChainTable(
        "Each line's chain, and its distance from a good surface",
        "orbit chain surface_distance",
        _lines,
    ),
    "starts": ChainTable(
        "The lines to trace next, to settle classes and tighten bounds",
        "r z punctures reason",
        lambda report, numbers: map(vars, report.next_starts),
    ),
}
