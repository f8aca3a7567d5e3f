"""How the signals look in each millisecond, for refits to learn what the candidates miss."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.results import Arrays, Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import DALPHA, MIRNOV, PLASMA, SXR
from fluxmark.science.shots.events.sawteeth.crashes import STEPS
from fluxmark.science.shots.events.sawteeth.emission import EMISSION
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.resampling import median, quantiles
from fluxmark.science.shots.signals.waveform import TINY
from fluxmark.science.shots.timeline import STEP, milliseconds

REACHES = (9, 41)  # ms
TEXTURE_NAMES = (
    *(f"{role}_flicker" for role in ("sxr", "mirnov", "dalpha")),
    "sxr_level",
    *(
        f"{name}_{reach}_ms"
        for name in ("sxr_slope", "falls", "rises", "crashes")
        for reach in REACHES
    ),
)


def _texture(results: ShotResults) -> Arrays:
    """Each of TEXTURE_NAMES, none of which depends on a gain, and the `times`."""
    plasma = results[PLASMA]
    times = plasma.times
    columns: list[Floats] = [times] * len(TEXTURE_NAMES)
    if len(times):
        columns = []
        for view in (SXR, MIRNOV, DALPHA):
            power = np.log(np.abs(results[view].power) + 1e-12)
            columns.append(_smooth(power - median(power), 5))
        level, steps = times * np.nan, results[STEPS]
        if (emission := results[EMISSION]) is not None:
            level = emission.means(times - STEP / 2, times + STEP / 2)
            level = np.clip(level / max(quantiles(level, 0.9)[0], TINY), -10, 10)
        columns += [level, *(100 * _smooth(np.gradient(level), reach) for reach in REACHES)]
        significance, rises = steps.column("significance"), steps.column("rises")
        for weights in (significance * (1 - rises), significance * rises, steps.chances):
            counts = np.bincount(plasma.rows(steps.starts), weights, len(times)).astype(float)
            columns += [reach * _smooth(counts, reach).round(4) for reach in REACHES]
    return {"times": times, **dict(zip(TEXTURE_NAMES, np.array(columns, np.float16), strict=True))}


def _smooth(values: Floats, reach: int) -> Floats:
    return uniform_filter1d(np.nan_to_num(values), reach) + 0 * values


def _to_arrays(texture: Arrays) -> Arrays:
    times = texture["times"]
    span = times[[0, -1]] + (-STEP / 2, STEP / 2) if len(times) else np.zeros(2)
    return {"span": span, "columns": np.array([texture[name] for name in TEXTURE_NAMES])}


def _from_arrays(arrays: Arrays) -> Arrays:
    columns = zip(TEXTURE_NAMES, arrays["columns"], strict=True)
    return {"times": milliseconds(*arrays["span"]), **dict(columns)}


TEXTURE: Result[Shot, Arrays] = Result("texture", 1, _texture, (STEPS,), _to_arrays, _from_arrays)
