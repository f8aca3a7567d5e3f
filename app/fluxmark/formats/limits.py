"""What Fluxmark agrees to read. Readers check these against headers before they allocate."""

from dataclasses import dataclass

from fluxmark.errors import TooLarge

GIBIBYTE = 2**30


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    remedy: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise TooLarge(
                f"more than the limit of {self.most:,} {self.what}. {self.remedy}",
                limit=self.most,
            )


UPLOAD_BYTES = Limit(2 * GIBIBYTE, "bytes in one upload", "Send it in parts.")
UNPACKED_BYTES = Limit(4 * GIBIBYTE, "unpacked bytes", "Split the archive.")
# Measured numbers shrink by a few times; only filler shrinks by hundreds.
PACKING_RATIO = Limit(200, "unpacked bytes for each packed byte", "Pack it without compression.")
PACKING_RATIO_FROM_BYTES = GIBIBYTE // 2
FILES = Limit(50_000, "files in a folder or archive", "Import it in parts.")
ORBITS_PER_PLOT = Limit(20_000, "orbits in a plot", "Split the plot, or check the orbit column.")
POINTS_PER_PLOT = Limit(20_000_000, "points in a plot", "Save fewer lines or planes.")
SAMPLES_PER_SIGNAL = Limit(
    50_000_000, "samples in a signal", "Choose a time window, or save it as HDF5 with even times."
)
SAMPLES_PER_SHOT = Limit(
    250_000_000, "samples in a shot", "Choose a time window or fewer channels, or save it as HDF5."
)
SAMPLES_PER_HDF5_SHOT = Limit(
    6_000_000_000, "samples in a shot that is saved as HDF5", "Choose a time window."
)
SAMPLES_PER_BYTE = Limit(
    50, "samples for each byte of the file", "Choose a time window, or save it uncompressed."
)
SHOT_SECONDS = Limit(3_600, "seconds in a shot", "Check the time unit, or choose a time window.")
ARRAYS = Limit(50_000, "named arrays in a file", "Save only the signals that you need.")
COLUMNS = Limit(5_000, "columns", "Save one row for each point or sample.")
LINE_CHARACTERS = Limit(1_000_000, "characters in a line", "Save one row on each line.")
# HDF5 spends kilobytes on each chunk that a read touches, written or not.
HDF5_CHUNKS = Limit(100_000, "chunks in a dataset", "Save it with larger chunks, or none.")
LABEL_ROWS = Limit(2_000_000, "rows of labels", "Split the file.")
JSON_BYTES = Limit(64 * 2**20, "bytes of JSON", "Export the labels without the signals.")

# Channels without a role are only drawn, and a JDDB file can hold hundreds of them.
OTHER_SIGNALS = 12


def check_samples(count: int, in_memory: Limit, file_bytes: int | None) -> None:
    """A file that can be read in batches may pass `in_memory`, if it truly holds the samples."""
    if file_bytes is None:
        in_memory.check(count)
    elif count > in_memory.most:
        SAMPLES_PER_HDF5_SHOT.check(count)
        SAMPLES_PER_BYTE.check(count / file_bytes)
