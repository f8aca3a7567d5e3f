"""What kind of file a path holds, judged by its first bytes."""

import re
from pathlib import Path
from typing import Literal

from fluxmark.errors import BadInput

Container = Literal[
    "npy", "npz", "zip", "hdf5", "matlab", "netcdf", "idl", "parquet", "fortran", "pickle", "text"
]

SIGNATURES: dict[bytes, Container] = {
    b"\x93NUMPY": "npy",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\x89HDF": "hdf5",
    b"MATLAB 7": "hdf5",
    b"MATLAB 5": "matlab",
    b"CDF\x01": "netcdf",
    b"CDF\x02": "netcdf",
    b"SR\0\x04": "idl",
    b"SR\0\x06": "idl",
    b"PAR1": "parquet",
    b"\x80": "pickle",
    b"\0\0\0\x08": "fortran",
}
# A damaged file should still get the complaint of its own format.
SUFFIXES: dict[str, Container] = {
    ".npy": "npy",
    ".npz": "npz",
    ".zip": "zip",
    ".h5": "hdf5",
    ".hdf5": "hdf5",
    ".mat": "matlab",
    ".nc": "netcdf",
    ".sav": "idl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".bin": "fortran",
    ".pkl": "pickle",
    ".pickle": "pickle",
}
SPREADSHEET_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers"}


def container_of(path: Path) -> Container:
    suffix = path.suffix.lower()
    if suffix in SPREADSHEET_SUFFIXES:
        raise BadInput("a spreadsheet. Save its sheet as CSV.")
    with path.open("rb") as file:
        start = file.read(8)
    for signature, container in SIGNATURES.items():
        if start.startswith(signature):
            return "npz" if container == "zip" and suffix in (".npz", ".npy") else container
    if not start and suffix in SUFFIXES:
        raise BadInput("the file is empty.")
    return SUFFIXES.get(suffix, "text")


def is_text_named(path: Path, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, path.name, re.IGNORECASE)) and container_of(path) == "text"


def pickle_refusal(safe_line: str) -> BadInput:
    return BadInput(
        f"holds pickled Python objects, and loading those can run code. Save it with: {safe_line}"
    )
