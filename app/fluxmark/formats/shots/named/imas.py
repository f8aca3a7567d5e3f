"""IMAS, as netCDF or in the HDF5 backend: the diagnostics that can play a role, with positions."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import listed, reading
from fluxmark.formats.folders import walk
from fluxmark.formats.named import Arrays, NamedArray
from fluxmark.formats.named.hdf5_files import hdf5_arrays
from fluxmark.formats.shots.named.positions import channels, mean_angle
from fluxmark.formats.shots.source import Source
from fluxmark.formats.shots.timebase import from_time_axis
from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import count_finite, transformed
from fluxmark.science.shots.shot import Signal

EMPTY_FROM = 1e36  # netCDF fills with 9.97e36, and HDF5 with −9e40
INVALID = -2  # a signal's `validity`
SADDLE_LOOP = 2  # a flux loop's `type.index`
BALMER_ALPHA_METRES = (655.5e-9, 657e-9)


@dataclass(frozen=True)
class Quantity:
    ids: str
    sensor: str  # the array of structures
    field: str  # below it; holds `data` and `time`
    role: str | None = None  # of several for a role, the one with the most samples plays it
    unit: str | None = None
    has_bands: bool = False  # of energy, of which the first is read


QUANTITIES = (
    Quantity("magnetics", "ip", "", "ip", "A"),
    Quantity("magnetics", "b_field_pol_probe", "voltage", "mirnov", "V"),
    Quantity("magnetics", "b_field_pol_probe", "field", "mirnov", "T"),
    Quantity("magnetics", "bpol_probe", "field", "mirnov", "T"),
    *(
        Quantity("magnetics", sensor, field, None, unit)
        for sensor in ("b_field_tor_probe", "b_field_phi_probe")
        for field, unit in (("voltage", "V"), ("field", "T"))
    ),
    Quantity("magnetics", "flux_loop", "flux", "saddle", "Wb"),
    Quantity("magnetics", "flux_loop", "voltage", "saddle", "V"),
    Quantity("soft_x_rays", "channel", "brightness", "sxr", "W/m²/sr", has_bands=True),
    Quantity("soft_x_rays", "channel", "power", "sxr", "W", has_bands=True),
    Quantity("ece", "channel", "t_radiation", "ece", "eV"),
    Quantity("ece", "channel", "t_e", "ece", "eV"),
    Quantity("interferometer", "channel", "n_e_line", "density", "m⁻²"),
    Quantity("interferometer", "channel", "n_e_line_average", "density", "m⁻³"),
    *(
        Quantity(ids, "channel", f"{spectrometer}processed_line.{field}", "dalpha")
        for ids, spectrometer in (
            ("spectrometer_visible", "grating_spectrometer."),
            ("spectrometer_visible", "filter_spectrometer."),
            ("spectrometer_uv", ""),
        )
        for field in ("radiance", "intensity")
    ),
    Quantity("charge_exchange", "channel", "ion.velocity_phi", "rotation", "m/s"),
    Quantity("charge_exchange", "channel", "ion.velocity_tor", "rotation", "m/s"),
    Quantity("coils_non_axisymmetric", "coil", "current", "rmp", "A"),
)
IDS_NAMES = sorted({quantity.ids for quantity in QUANTITIES})


def is_imas(arrays: Arrays) -> bool:
    return any(re.search(r"ids_properties[.&]homogeneous_time$", path) for path in arrays)


def is_imas_folder(folder: Path) -> bool:
    master = folder / "master.h5"
    if not master.is_file() or container_of(master) != "hdf5":
        return False
    with reading(master), hdf5.open_file(master) as file:
        return "HDF5_BACKEND_VERSION" in file.attrs


@contextmanager
def open_imas_folder(folder: Path) -> Iterator[Arrays]:
    """master.h5 holds only links, so the files beside it are opened by their names."""
    arrays: dict[str, NamedArray] = {}
    with ExitStack() as files:
        for path in next(
            walk(folder, lambda path: path.suffix == ".h5" and path.stem in IDS_NAMES)
        )[1]:
            with reading(path):
                arrays |= hdf5_arrays(files.enter_context(hdf5.open_file(path)))
        yield arrays


class Imas:
    def __init__(self, arrays: Arrays) -> None:
        self._is_netcdf = not any("&" in path for path in arrays)
        self._arrays: dict[str, NamedArray] = {}
        for path, array in arrays.items():  # of several occurrences, the first
            ids, node = path.partition("/")[0], path.rpartition("/")[2]
            node = node.replace("[]", "").replace("&", ".").replace("_SHAPE", ":shape")
            self._arrays.setdefault(f"{ids}/{node}", array)
        self._places: dict[str, tuple[Quantity, tuple[int, ...]]] = {}
        self.source = Source("IMAS", [], self._load, only_roles=True)
        sizes: dict[str, int] = {}
        for quantity in QUANTITIES:
            if (data := self._node(quantity, "data")) and (name := self._offer(quantity, data)):
                samples = max(data.shape[1:])
                if quantity.role and samples > sizes.get(quantity.role, 0):
                    sizes[quantity.role], self.source.roles[quantity.role] = samples, [name]
        if not self._places:
            raise BadInput(f"is IMAS, but has no signals in any of {listed(IDS_NAMES)}.")
        self.source.names, self.source.layout = list(self._places), self.source.arrays

    def _node(self, quantity: Quantity, leaf: str) -> NamedArray | None:
        return self._of_sensor(quantity, ".".join(filter(None, (quantity.field, leaf))))

    def _of_sensor(self, quantity: Quantity, node: str) -> NamedArray | None:
        return self._arrays.get(f"{quantity.ids}/{quantity.sensor}.{node}")

    def _offer(self, quantity: Quantity, data: NamedArray) -> str | None:
        """The name under which its channels are on offer together."""
        if len(data.shape) < 2 or not (indices := self._indices(quantity, data)):
            return None
        sensor = quantity.ids if quantity.sensor in ("channel", "coil") else quantity.sensor
        name = ".".join(filter(None, (sensor, quantity.field.rpartition(".")[2])))
        names = [f"{name}[{','.join(map(str, index))}]" for index in indices]
        if names == ["ip[0]"]:
            names = [name]
        else:
            self.source.arrays[name] = names
        self._places |= {each: (quantity, at) for each, at in zip(names, indices, strict=True)}
        sensors = [index[0] for index in indices]
        coordinates = {key: at[sensors] for key, at in self._positions(quantity).items()}
        self.source.positions |= channels(names, coordinates)
        if (labels := self._of_sensor(quantity, "name")) and labels.is_text:
            texts = labels.texts()
            self.source.aliases += [
                (texts[at], each) for at, each in zip(sensors, names, strict=True)
            ]
        if unit := quantity.unit or data.unit:
            self.source.units |= dict.fromkeys(names, unit)
        return name

    def _indices(self, quantity: Quantity, data: NamedArray) -> Sequence[tuple[int, ...]]:
        """Of the sensors that suit the role: each sensor, and then each line or ion of it."""
        suits = np.ones(data.shape[: 1 if quantity.has_bands else -1], bool)
        if quantity.role == "saddle":
            kinds = self._of_sensor(quantity, "type.index")
            suits &= kinds.numbers() == SADDLE_LOOP if kinds else False
        if quantity.role == "dalpha":
            line = quantity.field.rpartition(".")[0]
            stated = self._of_sensor(quantity, f"{line}.wavelength_central")
            wavelengths = stated.numbers() if stated else 0
            suits &= (BALMER_ALPHA_METRES[0] < wavelengths) & (wavelengths < BALMER_ALPHA_METRES[1])
        return [tuple(index) for index in np.argwhere(suits).tolist()]

    def _positions(self, quantity: Quantity) -> dict[str, Floats]:
        positions: dict[str, Floats] = {}
        for key in ("r", "z", "phi"):
            if stored := self._of_sensor(quantity, f"position.{key}"):
                values = _filled(stored.numbers()).reshape(stored.shape[0], -1)
                if key == "phi":
                    positions[key] = mean_angle(np.degrees(values))
                else:
                    positions[key] = np.ma.masked_invalid(values).mean(axis=1).filled(np.nan)
        return positions

    def _load(self, name: str) -> Signal | None:
        quantity, index = self._places[name]
        validity = self._node(quantity, "validity")
        if validity and validity.numbers(index[: len(validity.shape)]) == INVALID:
            raise BadInput("the file marks it as invalid.")
        if not len(values := self._samples(quantity, "data", index)):
            return None
        flag = self._arrays.get(f"{quantity.ids}/ids_properties.homogeneous_time")
        shared = self._arrays.get(f"{quantity.ids}/time")
        times = (
            np.empty(0) if flag and flag.numbers() == 1 else self._samples(quantity, "time", index)
        )
        if not count_finite(times) and shared and shared.size == len(values):
            times = transformed(_filled, shared.samples(()))
        if not count_finite(values):
            return None
        if not count_finite(times):
            raise BadInput("it has no times.")
        return from_time_axis(times, values, self.source.notes, name)

    def _samples(self, quantity: Quantity, leaf: str, index: tuple[int, ...]) -> Floats:
        """Cut to their true length: the rest is padding, up to the longest sensor's."""
        if not (stored := self._node(quantity, leaf)):
            return np.empty(0)
        part: tuple[slice | int, ...] = index
        if quantity.has_bands and leaf == "data":  # the HDF5 backend reverses a node's own axes
            part = (*index, 0) if self._is_netcdf else (*index, slice(None), 0)
        values = transformed(_filled, stored.samples(part))
        if shapes := self._node(quantity, f"{leaf}:shape"):
            values = values[
                : int(np.nan_to_num(shapes.numbers(index))[-1 if self._is_netcdf else 0])
            ]
        return values


def _filled(values: Floats) -> Floats:
    return np.where(np.abs(values) < EMPTY_FROM, values, np.nan)
