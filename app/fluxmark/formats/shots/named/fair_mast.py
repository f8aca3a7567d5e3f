"""MAST's open data, FAIR-MAST level 2: a file or zarr store for each shot, or a shot number."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from fluxmark.errors import BadInput, FluxmarkError, NotFound, Unavailable
from fluxmark.formats.failures import reading
from fluxmark.formats.named import Arrays, zarr_stores
from fluxmark.formats.shots.assembly import assemble
from fluxmark.formats.shots.named.any_layout import AnyLayout
from fluxmark.formats.shots.named.positions import channels, mean_angle
from fluxmark.formats.shots.options import AS_SAVED, ShotOptions
from fluxmark.formats.shots.source import ShotReading, ShotServer, Source

# The first that is there plays the role. The families of probes measure different components,
# whose phases cannot be compared, so they are never mixed.
SIGNALS = {
    "mirnov": (
        "magnetics/b_field_pol_probe_omv_voltage",
        "magnetics/b_field_pol_probe_cc_field",
        "magnetics/b_field_tor_probe_cc_field",
    ),
    "saddle": (
        "magnetics/b_field_tor_probe_saddle_field",
        "magnetics/b_field_tor_probe_saddle_voltage",
    ),
    "sxr": (
        "soft_x_rays/horizontal_cam_upper",
        "soft_x_rays/horizontal_cam_lower",
        "soft_x_rays/tangential_cam",
    ),
    "ip": ("magnetics/ip", "summary/ip"),
    "density": ("interferometer/n_e_line",),
    "dalpha": ("spectrometer_visible/filter_spectrometer_dalpha_voltage",),
}
PATHS = [path for paths in SIGNALS.values() for path in paths]
TIMEOUT_SECONDS = 60


def is_fair_mast(arrays: Arrays) -> bool:
    return any(path in arrays for path in (*SIGNALS["mirnov"], *SIGNALS["saddle"], *SIGNALS["sxr"]))


def fair_mast_source(arrays: Arrays, options: ShotOptions) -> Source:
    machine = options.machine.model_copy(update={"time_unit": "s"})
    layout = AnyLayout("FAIR-MAST", arrays, options.model_copy(update={"profile": machine}))
    source = layout.source
    source.layout, source.only_roles = (), True
    for role, paths in SIGNALS.items():
        present = [path for path in paths if path in layout.names]
        offered = (layout.names[path] for path in present)
        if name := next((name for name in offered if _has_samples(source, name)), None):
            source.roles[role] = [name]
        for path in present if role in ("mirnov", "saddle") else ():
            if names := source.arrays.get(layout.names[path]):
                source.positions |= channels(names, _positions(arrays, path, names))
    return source


def _has_samples(source: Source, name: str) -> bool:
    """A camera that was off is saved all the same, as NaN."""
    try:
        return any(map(source.load, source.arrays.get(name, [name])))
    except BadInput:  # the shot's notes will say why
        return True


def _geometry_stems(path: str) -> list[str]:
    stem = re.sub(r"_(voltage|field)$", "", path)
    return [f"{stem}_m", stem]  # of the three rows of saddle loops, the middle one is recorded


def _positions(arrays: Arrays, path: str, names: list[str]) -> dict[str, np.ndarray]:
    """The geometry lists every probe that was built, so those with signals are found by number."""
    positions = {}
    for stem in _geometry_stems(path):
        labels = arrays.get(f"{stem}_geometry_channel")
        built = [_number(label) for label in labels.texts()] if labels and labels.is_text else []
        recorded = [_number(name) for name in names]
        is_labelled = recorded != list(range(len(names)))
        for key in ("r", "z", "phi"):
            if not (stored := arrays.get(f"{stem}_{key}")) or not stored.shape:
                continue
            values = stored.numbers().astype(float).reshape(stored.shape[0], -1)
            values = mean_angle(values) if key == "phi" else values.mean(axis=1)
            if is_labelled and all(n is not None and built.count(n) == 1 for n in recorded):
                positions[key] = values[[built.index(number) for number in recorded]]
            elif len(values) == len(names):
                positions[key] = values
    return positions


def _number(label: str) -> int | None:
    return int(digits[-1]) if (digits := re.findall(r"[0-9]+", label)) else None


def fetch_shot(address: str, number: int, options: ShotOptions = AS_SAVED) -> ShotReading:
    """From `address`/`number`.zarr. Only the signals that play a role are downloaded."""
    if not address.startswith(("http://", "https://")):
        raise BadInput("The FAIR-MAST address starts with https:// or http://.")
    try:
        import aiohttp
        import fsspec  # noqa: F401
    except ImportError as error:
        raise FluxmarkError('FAIR-MAST needs its extra: pip install ".[fair-mast]"') from error
    import zarr

    client = {"timeout": aiohttp.ClientTimeout(total=TIMEOUT_SECONDS), "trust_env": True}
    url = f"{address.rstrip('/')}/{number}.zarr"
    with reading(f"Shot {number}"):
        try:
            root = zarr.open_group(url, mode="r", storage_options={"client_kwargs": client})
            arrays = zarr_stores.named(_known_nodes(root))
            return assemble(str(number), fair_mast_source(arrays, options), options)
        except FileNotFoundError as error:
            raise NotFound(f"FAIR-MAST has no shot {number}.") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(
                f"The FAIR-MAST server did not answer ({type(error).__name__})."
            ) from error


def _known_nodes(root: Any) -> Iterator[tuple[str, Any]]:
    """By name, since a web server lists no folders."""
    paths = dict.fromkeys(PATHS)
    for path, signal in zarr_stores.named((path, root.get(path)) for path in PATHS).items():
        paths |= dict.fromkeys(f"{path.partition('/')[0]}/{name}" for name in signal.dimensions)
        for stem in _geometry_stems(path) if "probe" in path else ():
            paths |= dict.fromkeys(f"{stem}_{end}" for end in ("r", "z", "phi", "geometry_channel"))
    return ((path, root.get(path)) for path in paths)


FAIR_MAST = ShotServer(
    "fair-mast",
    "FAIR-MAST",
    address=lambda settings: settings.fair_mast_url,
    how_to_set_up="Set FLUXMARK_FAIR_MAST_URL to the address of FAIR-MAST's level 2 shots.",
    fetch=fetch_shot,
)
