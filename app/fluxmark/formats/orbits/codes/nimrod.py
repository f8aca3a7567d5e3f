"""NIMROD's nimfl.dat, with a ZONE line before each orbit, and its binary twin nimfl.bin."""

from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of, is_text_named
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import PlotReader, Section, numbered
from fluxmark.formats.orbits.table import read_table
from fluxmark.science.arrays import Floats, Ints

# In 4-byte words. A Fortran record is its length in bytes, its data, and its length again.
POINT_WORDS, END_WORDS = 4, 2
POINT_BYTES = 8
FIRST_LOOK_WORDS = 4096


def read_nimrod(path: Path, options: PlotOptions) -> Section:
    if container_of(path) == "text":
        section = read_table(
            path, options.model_copy(update={"columns": options.columns or (0, 1)})
        )
        section.format = "NIMROD"
        return section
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
    return Section("NIMROD", numbered(lines))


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
