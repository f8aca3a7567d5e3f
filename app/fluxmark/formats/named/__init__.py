"""Arrays by name, whether saved by MATLAB, IDL or NumPy, as netCDF, HDF5 or zarr, or in memory."""

from fluxmark.formats.named.array import Arrays, NamedArray
from fluxmark.formats.named.files import SUFFIXES, holds_named_arrays, open_arrays
from fluxmark.formats.named.memory import arrays_in

__all__ = ["SUFFIXES", "Arrays", "NamedArray", "arrays_in", "holds_named_arrays", "open_arrays"]
