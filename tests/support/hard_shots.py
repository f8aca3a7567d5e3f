"""Small simulated shots, each of which stands for a kind of fault, with their right answers.

"Usual" is ST 0.15-0.30 s, RTM 0.30-0.38 s slowing to zero, LM 0.38-0.45 s, and a disruption at
0.45 s.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

RATE = 200_000
t = np.arange(-0.02, 1.3, 1 / RATE)
rng = np.random.default_rng(1)


def noise(size):
    return rng.normal(0, size, t.size)


def during(start, end):
    return ((t >= start) & (t < end)) * 1.0


def lag(x, seconds):
    return lfilter([1 / (RATE * seconds)], [1, 1 / (RATE * seconds) - 1], x)


def decays(times, seconds):
    return lfilter(
        [1],
        [1, -np.exp(-1 / (RATE * seconds))],
        np.isin(np.arange(t.size), np.searchsorted(t, times)),
    )


def tone(frequency):
    return np.sin(2 * np.pi * np.cumsum(frequency + 0 * t) / RATE)


def table(end=0.55, **signals):
    return pd.DataFrame({"time": t, **{k: np.float32(v) for k, v in signals.items()}})[t < end]


def cases():
    level = np.interp(t, [0.02, 0.12, 0.45, 0.51], [0, 1, 1, 0])
    quiet = {
        "ip": np.interp(t, [0, 0.08, 0.45, 0.53], [0, 200, 200, 0]) + noise(0.5),
        "sxr": level + noise(0.005),
        "mirnov": noise(0.03),
    }
    teeth = 0.2 * during(0.15, 0.3) * ((t - 0.15) / 0.008 % 1 - 0.5)
    speed = np.interp(t, [0.3, 0.36, 0.38], [5000, 4500, 0])
    mode = tone(speed) * np.interp(t, [0.3, 0.305], [0, 1]) * during(0.3, 0.38)
    usual = {
        "ip": np.interp(t, [0, 0.08, 0.45, 0.4505, 0.455], [0, 200, 200, 220, 0]) + noise(0.5),
        "sxr": level
        * (1 + teeth + 0.05 * mode)
        * (1 - 0.5 * lag(during(0.38, 2), 0.005))
        * (t < 0.45)
        + noise(0.005),
        "mirnov": mode * speed / 5000 + noise(0.03),
    }

    def of(base, end=0.55, **changes):
        return table(end, **base | changes)

    yield "usual", "Usual", of(usual)
    yield "current_drifts", "Usual", of(usual, 1.3, ip=usual["ip"] + 85 * t)
    yield "current_ends_in_sentinel", "Usual", of(usual, ip=np.where(t > 0.545, -9999, usual["ip"]))
    yield (
        "current_zero_from_250_ms",
        "The usual ST, RTM and LM",
        of(usual, ip=usual["ip"] * (t < 0.25)),
    )
    yield "baseline_sinks", "Usual", of(usual, sxr=usual["sxr"] - 4 * t)
    yield (
        "mirnov_coarse",
        "The usual RTM and LM",
        of(usual, mirnov=np.round(usual["mirnov"] * 4) / 4).drop(columns="sxr"),
    )
    yield "one_row_twice", "Usual", pd.concat([of(usual).iloc[:50001], of(usual).iloc[50000:]])
    second = tone(14e3 - 8e3 * (t - 0.2)) * during(0.15, 0.44)
    yield (
        "second_mode_hides_lock",
        "Usual, and a mode at 14 kHz from 0.15 to 0.44 s",
        of(usual, mirnov=usual["mirnov"] + second),
    )

    fading = np.clip(np.sin(2 * np.pi * 3.5 * t), 0, 1) * during(0.02, 0.5)
    yield (
        "pickup_fades",
        "No event",
        of(quiet, mirnov=0.2 * fading * (tone(12_500) + tone(6250) / 3) + noise(0.03)),
    )
    elms = 0.2 + np.cumsum(rng.normal(0.012, 0.002, 19))
    yield (
        "elms",
        "19 ELMs, and no ST",
        of(
            quiet,
            sxr=level * (1 - 0.12 * lag(decays(elms, 0.01), 1e-4)) + noise(0.005),
            mirnov=noise(0.03) + decays(elms, 3e-4) * noise(1),
            dalpha=0.1 + decays(elms, 8e-4) + noise(0.01),
        ),
    )
    pellets = np.arange(0.2, 0.42, 0.03)
    yield (
        "pellets",
        "No ST",
        of(
            quiet,
            sxr=level * (1 - 0.3 * lag(decays(pellets, 0.015), 2e-4)) + noise(0.005),
            density=level * (1 + 0.3 * decays(pellets, 0.02)) + noise(0.01),
        ),
    )
    yield (
        "beam_notches",
        "No ST",
        of(
            quiet,
            sxr=level * (1 - 0.6 * lag(during(0.2, 0.42) * (t / 0.03 % 1 < 0.05), 0.012))
            + noise(0.005),
        ),
    )
    yield (
        "heating_off",
        "ST 0.15-0.30 s, and no confident LM",
        of(quiet, sxr=level * (1 + teeth) * (1 - 0.55 * lag(during(0.3, 2), 0.012)) + noise(0.005)),
    )
    rising = tone(np.interp(t, [0.25, 0.33, 0.35], [14e3, 15e3, 20e3])) * during(0.25, 0.44)
    yield (
        "aliased_spin_up",
        "A mode speeds up to the sampling rate; no confident LM",
        of(
            quiet,
            mirnov=rising + noise(0.03),
            sxr=level * (1 + 0.03 * rising - 0.25 * lag(during(0.35, 2), 0.01)) + noise(0.005),
        ).iloc[::10],
    )
    for name, frequency in (("40_khz", 40e3 - 2e4 * (t - 0.2)), ("600_hz", 600 - 500 * (t - 0.2))):
        wave = tone(frequency) * during(0.2, 0.4)
        yield (
            f"mode_{name}",
            "RTM 0.2-0.4 s at that frequency",
            of(quiet, mirnov=wave + noise(0.03), sxr=level * (1 + 0.05 * wave) + noise(0.005)),
        )

    long = np.arange(0, 20, 1 / 20_000)
    current, scatter = (
        np.interp(long, [0.2, 1, 19, 19.8], [0, 1, 1, 0]),
        rng.normal(0, 0.005, long.size),
    )
    yield (
        "white_noise",
        "No event",
        pd.DataFrame({"time": long, "ip": current, "sxr": current + scatter}),
    )
    slow = 0.25 * ((long > 3) & (long < 15)) * (long / 0.5 % 1 - 0.5)
    yield (
        "sawteeth_500_ms",
        "ST 3-15 s",
        pd.DataFrame({"time": long, "ip": current, "sxr": current * (1 + slow) + scatter}),
    )
