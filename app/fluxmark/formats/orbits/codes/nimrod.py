"""NIMROD's nimfl.dat, with a ZONE line before each orbit, and its binary twin nimfl.bin."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of, is_text_named
from fluxmark.formats.failures import reading
from fluxmark.formats.orbits.columns import KNOWN_KEYS
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.run_folders import rank_files
from fluxmark.formats.orbits.section import PlotReader, Section, joins_in, numbered, split_lines
from fluxmark.formats.orbits.table import from_table
from fluxmark.formats.tables import open_table
from fluxmark.science.arrays import Floats, Ints

# In 4-byte words. A Fortran record is its length in bytes, its data, and its length again.
POINT_WORDS, END_WORDS = 4, 2
POINT_BYTES = 8
FIRST_LOOK_WORDS = 4096


def read_nimrod(path: Path, options: PlotOptions) -> Section:
    """A file, or the folder of an MPI run. With `same_color` nothing separates the lines."""
    blocks: list[Floats] = []
    notes: list[str] = []
    for file in rank_files(sorted(path.iterdir())) if path.is_dir() else [path]:
        with reading(file) if path.is_dir() else nullcontext():
            its = _text_blocks(file, options) if container_of(file) == "text" else _records(file)
        blocks += split_lines(its, joins_in(its, options, notes)) if len(its) == 1 else its
        limits.POINTS_PER_PLOT.check(sum(map(len, blocks)))
    if len(blocks) == 1 and not options.single_orbit:
        notes.append("Nothing separates lines here, and the punctures show no join: one orbit.")
    return Section("NIMROD", numbered(blocks), notes=notes)


def _text_blocks(path: Path, options: PlotOptions) -> list[Floats]:
    first_two = options.model_copy(update={"columns": options.columns or (0, 1)})
    section = from_table(open_table(path, KNOWN_KEYS), first_two, may_be_one_orbit=True)
    return [line.points for line in section.lines]


def _records(path: Path) -> list[Floats]:
    size = path.stat().st_size
    limits.POINTS_PER_PLOT.check(size // (4 * POINT_WORDS))
    words = np.fromfile(path, ">u4")
    lines: list[Floats] = []
    start = 0
    while start < len(words):
        end = _end_of_points(words, start)
        records = words[start:end].reshape(-1, POINT_WORDS)
        closing = words[end : end + END_WORDS]
        if size % 4 or (records[:, -1] != POINT_BYTES).any() or closing.any() or len(closing) == 1:
            raise BadInput(
                f"orbit {len(lines)} is cut short, or is not NIMROD's big-endian records of two "
                "float32. Use nimfl.dat if there is one."
            )
        lines.append(records[:, 1:3].view(">f4"))
        limits.ORBITS_PER_PLOT.check(len(lines))
        start = end + END_WORDS
    return lines


NIMROD = PlotReader(
    "nimrod",
    read_nimrod,
    (".dat", ".bin"),
    lambda path: container_of(path) == "fortran" or is_text_named(path, "nimfl.*"),
)


def _end_of_points(words: Ints, start: int) -> int:
    """Where the run of whole point records stops. The look ahead doubles, to stay linear."""
    whole = start + (len(words) - start) // POINT_WORDS * POINT_WORDS
    look = FIRST_LOOK_WORDS
    while start < whole:
        others = words[start : min(start + look, whole) : POINT_WORDS] != POINT_BYTES
        if others.any():
            return start + POINT_WORDS * int(others.argmax())
        start, look = start + look, 2 * look
    return whole
