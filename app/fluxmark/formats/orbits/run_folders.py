"""The folder of a tracer's run, in which most files are not plots."""

import re
from pathlib import Path

OUTPUT = re.compile(r"nimfl.*|.*poinc_(r-z|rho-theta).*|ip_.*\.txt", re.IGNORECASE)
# What a code writes twice, and the copy that is read in its place.
TWINS = {"poinc_rho-theta": "poinc_R-Z", ".bin": ".dat", ".TP.txt": ".txt"}
# No tracer leaves these beside its output, so the user put them there.
USERS_SUFFIXES = (".csv", ".tsv", ".npy", ".npz", ".parquet", ".pq", ".zip")
RANK_FILE = re.compile(r"nimfl([0-9]{3,})\.(dat|bin)")


def without_by_products(files: list[Path]) -> list[Path]:
    """Of one folder. Without a tracer's own output among them, all are kept."""
    names = {file.name for file in files if OUTPUT.fullmatch(file.name)}
    twins = {
        n for n in names for old, new in TWINS.items() if old in n and n.replace(old, new) in names
    }
    return [
        file
        for file in files
        if not names or file.name in names - twins or file.suffix.lower() in USERS_SUFFIXES
    ]


def rank_files(files: list[Path]) -> list[Path]:
    """NIMROD writes a file for each MPI rank, counted from 0, and together they are one plot."""
    ranks = {
        int(match[1]): file
        for file in without_by_products(files)
        if (match := RANK_FILE.fullmatch(file.name))
    }
    in_order = [ranks.get(rank) for rank in range(len(ranks))]
    return list(filter(None, in_order)) if len(ranks) > 1 and all(in_order) else []
