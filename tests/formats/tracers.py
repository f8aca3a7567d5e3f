"""Writes the same orbits as each field-line tracer does. Every writer returns the plot's path."""

import shutil
import struct

import h5py
import numpy as np
import pandas as pd
import xarray as xr
import zarr
from scipy.io import savemat


def circles(lengths=(120, 120, 120), centre=1.6):
    """Nested ellipses, each with a rotation number of its own."""
    orbits = []
    for i, length in enumerate(lengths):
        angle = 2 * np.pi * (0.3819 + 0.0137 * i) * np.arange(length) + 0.3
        radius = 0.3 * (i + 1) / len(lengths)
        orbits.append(
            np.column_stack([centre + radius * np.cos(angle), 1.5 * radius * np.sin(angle)])
        )
    return orbits


def padded(orbits, fill=np.nan):
    array = np.full((len(orbits), max(map(len, orbits)), 2), fill)
    for row, orbit in zip(array, orbits, strict=True):
        row[: len(orbit)] = orbit
    return array


def rows(orbit, pattern="{} {}"):
    return "".join(pattern.format(*point) + "\n" for point in orbit.tolist())


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def frame(orbits):
    parts = [pd.DataFrame({"orbit": i, "R": o[:, 0], "Z": o[:, 1]}) for i, o in enumerate(orbits)]
    return pd.concat(parts)


def csv(folder, orbits):
    return written(folder / "plot.csv", frame(orbits).to_csv(index=False))


def parquet(folder, orbits):
    frame(orbits).to_parquet(folder / "plot.parquet")
    return folder / "plot.parquet"


def blocks(folder, orbits):
    return written(folder / "plot.txt", "\n".join(map(rows, orbits)))


def savetxt(folder, orbits):
    np.savetxt(folder / "plot.dat", frame(orbits).to_numpy(), header="orbit R Z")
    return folder / "plot.dat"


def npy(folder, orbits):
    np.save(folder / "plot.npy", padded(orbits))
    return folder / "plot.npy"


def pyoculus(folder, orbits):
    np.save(folder / "plot.npy", np.moveaxis(padded(orbits, 0.0), 2, 0))
    return folder / "plot.npy"


def npz(folder, orbits):
    np.savez_compressed(folder / "plot.npz", *orbits, tmax=1e4, phis=[0.0, 1.0])
    return folder / "plot.npz"


def hits(orbit, phis=(0.0, 1.0)):
    """Every plane after the first sees the orbit shifted upwards."""
    lines = [
        [len(phis) * turn + k, k, r * np.cos(phi), r * np.sin(phi), z + k]
        for turn, (r, z) in enumerate(orbit)
        for k, phi in enumerate(phis)
    ]
    return np.array(lines)


def simsopt(folder, orbits):
    np.savez(folder / "plot.npz", *map(hits, orbits))
    return folder / "plot.npz"


def m3dc1(folder, orbits):
    for i, orbit in enumerate(orbits):
        lines = [
            f"{360 * turn + phi:20.12f} {r!r:>22} {z + phi!r:>22} 12.5 -0.3\n"
            for turn, (r, z) in enumerate(orbit.tolist())
            for phi in (0, 90)
        ]
        written(folder / "plot" / f"out{i}", "".join(lines))
    written(folder / "plot" / "q.out", "0.1 1.2\n0.2 1.3\n")
    written(folder / "plot" / "gplot", "plot 'out0' using 2:3\n")
    return folder / "plot"


def zipped(folder, orbits):
    written(folder / "__MACOSX" / "plot" / "._out0", b"\0\5")
    m3dc1(folder, orbits)
    archive = shutil.make_archive(str(folder) + "-zip/plot", "zip", folder)
    return folder / archive


def jorek(folder, orbits):
    text = " #  R                 Z\n" + "".join(rows(o, "  {}  {}") + " \n \n" for o in orbits)
    return written(folder / "poinc_R-Z.dat", text)


def nimrod_text(folder, orbits):
    zones = "".join(f'ZONE T="line {i}"\n{rows(orbit)}' for i, orbit in enumerate(orbits))
    return written(folder / "nimfl.dat", 'TITLE="Poincare plot"\nVARIABLES="R" "Z"\n' + zones)


def nimrod_binary(folder, orbits):
    records = [b"".join(struct.pack(">iffi", 8, r, z, 8) for r, z in orbit) for orbit in orbits]
    return written(folder / "nimfl.bin", b"".join(record + bytes(8) for record in records))


def spec(folder, orbits, geometry=3, names="RZ"):
    array = padded(orbits, 0.0)
    with h5py.File(folder / "plot.sp.h5", "w") as file:
        for column, name in enumerate(names):
            file[f"poincare/{name}"] = np.stack([array[..., column], 2 * array[..., column]], -1)
        file["poincare/success"] = np.ones(len(orbits), int)
        file["input/physics/Igeometry"], file["input/physics/Nfp"] = [geometry], [5]
    return folder / "plot.sp.h5"


def fieldlines(folder, orbits, steps=4, periods=5):
    punctures = padded(orbits, 0.0).transpose(1, 0, 2)
    lines = np.repeat(punctures, steps, axis=0)
    lines *= np.tile(1 + np.arange(steps) / 10, len(punctures))[:, None, None]
    lines = lines[: 1 - steps]
    phi = np.arange(len(lines))[:, None] * 2 * np.pi / (periods * steps)
    with h5py.File(folder / "fieldlines_plot.h5", "w") as file:
        file["R_lines"], file["Z_lines"] = lines[..., 0], lines[..., 1]
        file["PHI_lines"] = np.where(lines[..., 0] == 0, -1, phi)
        file["npoinc"], file["raxis"] = [steps], np.linspace(1, 2, 8)
    return folder / "fieldlines_plot.h5"


def bout(folder, orbits):
    text = "".join(rows(orbit, f"{i} 7 1e-9 {{}} {{}}") for i, orbit in enumerate(orbits))
    return written(folder / "ip_xyz.txt", "iline it ipx ipy ipz\n" + text)


def file_per_orbit(folder, orbits):
    for i, orbit in enumerate(orbits):
        written(folder / "plot" / f"line_{i:03}.csv", "R,Z\n" + rows(orbit, "{},{}"))
    written(folder / "plot" / "README.txt", "Traced on Tuesday.\n")
    return folder / "plot"


def flare(folder, orbits, planes=(0.0,)):
    header = "# P0 1.7 0.0 0.0\n# DIRECTION 1\n# PHIX {}\n# NSYMMETRY 5\n# POINTS {}\n"
    maps = [
        header.format(phi, len(orbit)) + rows(orbit + phi, "{} {} 10.0 0.5")
        for orbit in orbits
        for phi in planes
    ]
    return written(folder / "maps.dat", "# TYPE poincare_map\n" + "".join(maps))


def mafot(folder, orbits):
    text = "# dtplot\n# theta[rad]\tr[m]\tphi[deg]\tpsi\tR[m]\tZ[m]\n#\n"
    for orbit in orbits:
        text += "".join(
            f"1 0.2 {360 * n} 0.9 {r} {z}\n" for n, (r, z) in enumerate(orbit.tolist(), 1)
        )
    return written(folder / "plot.dat", text)


def simple(folder, orbits):
    lines = [f"{i} {n} 0.5 0 {r} {z}\n" for i, o in enumerate(orbits) for n, (r, z) in enumerate(o)]
    return written(folder / "plot.dat", "# seed section s theta R Z\n" + "".join(lines))


def ascot5(folder, orbits):
    """Shuffled, with a plane of constant θ as well, beside an older run."""
    table = frame(orbits).rename(columns={"orbit": "ids", "R": "r", "Z": "z"})
    table = table.assign(mileage=table.index / 1e6, phi=360.0 * table.index, pncrid=0, pncrdi=1)
    midplane = table.assign(phi=table["phi"] * 1.37, z=0.0, pncrid=1)
    table = pd.concat([table, midplane]).sample(frac=1, random_state=0)
    with h5py.File(folder / "ascot.h5", "w") as file:
        for name, column in table.items():
            file[f"results/run_42/orbit/{name}"] = column.to_numpy()
            file[f"results/run_17/orbit/{name}"] = column.to_numpy()[:5]
        file["results/run_42/endstate/ids"] = np.arange(len(orbits))
        file["results/run_42/endstate/endcond"] = [8 if len(o) < 120 else 128 for o in orbits]
        file["results"].attrs["active"] = np.bytes_("42")
    return folder / "ascot.h5"


def matlab_cells(folder, orbits):
    cells = np.empty(len(orbits), object)
    cells[:] = list(orbits)
    savemat(folder / "plot.mat", {"lines": cells, "nfp": 3})
    return folder / "plot.mat"


def matlab_structs(folder, orbits):
    lines = np.array([tuple(orbit.T) for orbit in orbits], [("R", object), ("Z", object)])
    savemat(folder / "plot.mat", {"run": {"lines": lines}})
    return folder / "plot.mat"


def netcdf(folder, orbits):
    r, z = padded(orbits).T
    arrays = {"R": (("turn", "line"), r), "Z": (("turn", "line"), z), "start": ("line", r[0])}
    xr.Dataset(arrays).to_netcdf(folder / "plot.nc", engine="h5netcdf")
    return folder / "plot.nc"


def hdf5_columns(folder, orbits):
    with h5py.File(folder / "plot.h5", "w") as file:
        for name, column in frame(orbits).items():
            file[f"section/{name}"] = column.to_numpy()
    return folder / "plot.h5"


def zarr_stack(folder, orbits):
    zarr.save(folder / "plot.zarr", punctures=padded(orbits))
    return folder / "plot.zarr"


WRITERS = (
    *(flare, mafot, simple, ascot5, matlab_cells, matlab_structs, netcdf, hdf5_columns, zarr_stack),
    *(csv, parquet, blocks, savetxt, npy, pyoculus, npz, simsopt, m3dc1, zipped, jorek),
    *(nimrod_text, nimrod_binary, spec, fieldlines, bout, file_per_orbit),
)


def assert_orbits(reading, expected):
    assert len(reading.plot.orbits) == len(expected)
    for orbit, points in zip(reading.plot.orbits, expected, strict=True):
        assert orbit.points.dtype == np.float64
        np.testing.assert_allclose(orbit.points, points, atol=1e-7)  # NIMROD's float32


def lost(reading):
    return [orbit.name for orbit in reading.plot.orbits if orbit.lost]
