"""Shots as tables: a time column, and one column for each signal."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import listed
from fluxmark.formats.shots.assembly import assemble, drawn_signals
from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.roles import Casting
from fluxmark.formats.shots.source import ShotReader, ShotReading, Source
from fluxmark.formats.shots.time_units import TimeUnits
from fluxmark.formats.shots.timebase import from_samples
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.memory import UNNAMED_INDEX
from fluxmark.formats.tables.spelling import identifier, is_true
from fluxmark.formats.tables.table import Cells, Table, name_key
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.large_arrays import BATCH, transformed
from fluxmark.science.shots.shot import ROLES, Signal

TIME_KEYS = ("time", "t", "times", "timebase", "seconds", "ms", name_key(UNNAMED_INDEX))
SHOT_KEYS = ("shot", "shotid", "shotnumber", "shotno", "pulse")


def read_table(path: Path, options: ShotOptions) -> ShotReading:
    tags = chain(*map(options.machine.names_of, ROLES), *options.signals.values())
    known = {*TIME_KEYS, *map(name_key, (*ROLES, *tags, str(options.time_name or "")))} - {""}
    return assemble(path.stem, table_source(open_table(path, known), options), options)


TABLE = ShotReader(
    "table",
    read_table,
    # Pickles and spreadsheets are picked too, so that they are refused with a reason.
    suffixes=(".parquet", ".pq", ".csv", ".tsv", ".pkl", ".pickle", ".xlsx"),
    recognises=lambda path: container_of(path) in ("text", "parquet", "pickle"),
)


def table_source(table: Table, options: ShotOptions) -> Source:
    time = _time_column(table, options)
    shot, simulated = table.find(SHOT_KEYS), table.find(["simulated"])
    columns = _signal_columns(table, {time, shot, simulated})

    def load(name: str) -> Signal | None:
        return from_samples(times, cells.numbers(columns[name])[order])

    source = Source(
        table.format,
        list(columns),
        load,
        units={name: unit for name, at in columns.items() if (unit := table.headings[at].unit)},
        time_axes=[table.headings[time].name or f"column {time}"],
        layout=columns,
        is_mendable=True,
    )
    # One pass over the file must bring every column that will be asked for.
    needed = Casting(source, options).wanted()
    needed |= {*drawn_signals(source, needed)[: limits.OTHER_SIGNALS]}
    most_rows = limits.SAMPLES_PER_SHOT.most // max(len(needed), 1)
    rows = replace(limits.SAMPLES_PER_SHOT, most=most_rows, what=f"rows of {len(needed)} signals")
    cells = table.load(
        [time, *(columns[name] for name in needed)],
        [column for column in (shot, simulated) if column is not None],
        min(rows, limits.SAMPLES_PER_SIGNAL, key=lambda limit: limit.most),
    )
    if shot is not None:
        shots = sorted({identifier(text) for text in set(cells.texts[shot])} - {""})
        if len(shots) > 1:
            raise BadInput(f"holds the shots {listed(shots)}. Save each in a file of its own.")

    times, order = _sorted_times(table, cells, time)
    heading = table.headings[time]
    stated_unit = heading.unit or {"seconds": "s", "ms": "ms"}.get(heading.key)
    glance = np.append(times[:-1][:BATCH], times[-1])
    per_second = TimeUnits(options, source.notes).per_second(glance, stated_unit)
    times = transformed(lambda part: part / per_second, times)
    source.simulated = simulated is not None and is_true(cells.texts[simulated][0])
    return source


def _time_column(table: Table, options: ShotOptions) -> int:
    if options.time_name is not None:
        return table.chosen(options.time_name)
    if (time := table.find(TIME_KEYS)) is None:
        raise BadInput(
            f"has no time column. {table.contents()} Head it time, or say which column it is."
        )
    return time


def _signal_columns(table: Table, others: set[int | None]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, heading in enumerate(table.headings):
        name = heading.name if table.names else f"column {column}"
        if column in others or name in ("", UNNAMED_INDEX, "Unnamed: 0"):
            continue
        if columns.setdefault(name, column) != column:
            raise BadInput(f"{table.title(column)} occurs twice. Rename or remove one.")
    return columns


def _sorted_times(table: Table, cells: Cells, time: int) -> tuple[Floats, Ints | slice]:
    """The times in rising order, and the rows that they belong to."""
    if not cells.rows:
        raise BadInput("has a header but no samples.")
    times = cells.numbers(time)
    known = np.isfinite(times)
    if known.all() and (times[1:] >= times[:-1]).all():
        return times, slice(None)
    signals = [values for column, values in cells.numeric.items() if column not in cells.faults]
    timeless = ~known & np.any([np.isfinite(values) for values in signals], axis=0)
    if timeless.any() or not known.any():
        place = cells.place(int(timeless.argmax()))
        raise BadInput(f"{place} has no time. Fill in {table.title(time)} or remove the row.")
    order = np.argsort(times, kind="stable")
    order = order[known[order]]
    return times[order], order
