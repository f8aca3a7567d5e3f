"""What tells a mode's track from that of pickup, a precursor, a fishbone or noise."""

import numpy as np
from scipy.ndimage import binary_opening, median_filter

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA, SXR
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS, Band
from fluxmark.science.shots.events.rotating_mode.pickup import blur
from fluxmark.science.shots.events.rotating_mode.tracks import Tracks
from fluxmark.science.shots.events.sawteeth.crashes import STEPS, TRAINS
from fluxmark.science.shots.events.sawteeth.emission import EMISSION, WORKING_RATE
from fluxmark.science.shots.signals.demodulation import BLOCKS, Course, demodulate
from fluxmark.science.shots.signals.steps import at
from fluxmark.science.shots.signals.waveform import TINY

FAINT = 0.15  # of a track's amplitude: among sawteeth, what is fainter may be their precursor
LONG_FAINT = 30  # peaks
WANDER_BLOCK = 8  # peaks over which the frequency is averaged
ALIKE_WITHIN = 0.12  # of the frequency
MOST_COMPARED = 12  # tracks on each side in time


def tooth_phases(results: ShotResults, times: Floats) -> tuple[Floats, Floats]:
    """How far each time is through its sawtooth, and that one's length; NaN outside sawteeth."""
    steps, crashes, periods = results[STEPS], [np.array([-np.inf])], [np.array([np.nan])]
    for train in results[TRAINS]:
        own = steps.starts[train.members]
        first = max(own[0] - train.period, crashes[-1][-1])
        crashes.append(np.concatenate(([first], own, [own[-1] + train.period / 2])))
        periods.append(np.concatenate(([train.period], np.diff(own), [train.period, np.nan])))
    starts, lengths = np.maximum.accumulate(np.concatenate(crashes)), np.concatenate(periods)
    tooth = np.searchsorted(starts, times) - 1
    return (times - starts[tooth]) / lengths[tooth], lengths[tooth]


def segments(results: ShotResults, band: Band) -> Tracks:
    """The tracks that are no harmonics, cut where a mode hands over to sawtooth precursors."""
    tracks = band.tracks
    amplitude = median_filter(tracks.peaks.amplitude, 5, mode="nearest")
    faint = amplitude < FAINT * tracks.highest(amplitude)[tracks.numbers]
    # In soft X-ray a precursor is as strong as a mode.
    faint |= results[OSCILLATIONS].probe.role == "sxr"
    if results[EMISSION] is None:  # the sawteeth cannot be seen, so any long faint stretch counts
        faint = binary_opening(median_filter(faint, 7, mode="nearest"), np.ones(LONG_FAINT, bool))
    else:
        faint &= ~np.isnan(tooth_phases(results, tracks.times)[1])
        faint = median_filter(faint, 7, mode="nearest")
    return tracks.cut(~band.harmonic[tracks.numbers], np.diff(faint, prepend=False))


def describe_tracks(results: ShotResults, band: Band, tracks: Tracks) -> dict[str, Floats]:
    plasma, probe = results[PLASMA], results[OSCILLATIONS].probe
    peaks, step, lengths = tracks.peaks, tracks.frames.step, tracks.ends - tracks.starts
    frequency, amplitude = tracks.means(peaks.frequency), tracks.means(peaks.amplitude)
    bins, prominence = peaks.frequency / tracks.frames.bin_width, peaks.prominence
    inner = np.diff(tracks.numbers, prepend=-1) == 0
    bends = np.abs(np.diff(bins, 2, prepend=bins[0], append=bins[-1])) * (
        inner & np.roll(inner, -1)
    )
    firsts, lasts = tracks.bounds[:-1], tracks.bounds[1:] - 1
    lasting = lengths > 8 * step
    share = peaks.amplitude**2 / 2 / (np.abs(probe.power[plasma.rows(tracks.times)]) + TINY)
    lines = np.array([*band.lines, (np.nan,) * 4])[tracks.lines[firsts]]
    return {
        "slow_band": np.full(tracks.count, float(step > 0.004)),
        "from_sxr": np.full(tracks.count, float(probe.role == "sxr")),
        "frames": np.log(np.minimum(lengths / step, 100)),
        "cycles": np.log(np.minimum(lengths * frequency, 60)),
        "lowest_bins": np.minimum(frequency / tracks.frames.bin_width, 5),
        "near_nyquist": np.maximum(2 * frequency / probe.rate, 0.8),
        "filled": np.diff(tracks.bounds) * step / lengths,
        "prominence": np.minimum(tracks.means(prominence), 8),
        "sharpness": np.minimum(tracks.means(peaks.sharpness), 6),
        "share": np.log(tracks.means(np.minimum(share, 1)).clip(0.003, 1)),
        "strength": np.log(amplitude / amplitude[lasting].max(initial=amplitude.min())).clip(-4, 0),
        "roughness": np.minimum(tracks.means(bends), 2),
        "wander": _wander(tracks) / frequency,
        "blur": blur(tracks.frames, tracks.means(prominence)) / frequency,
        "chirp": (
            (peaks.frequency[lasts] - peaks.frequency[firsts]) / frequency * step / lengths
        ).clip(-0.3, 0.3),
        "sweep": (_sweep(tracks) / frequency).clip(-0.2, 0.2),
        "swell": tracks.spread(np.log(peaks.amplitude)),
        "line_without_plasma": np.minimum(lines[:, 2], 3),
        "line_spells": np.minimum(lines[:, 3], 4),
        "plasma_share": np.maximum(lengths / (plasma.present.sum() * 1e-3), 0.1),
        **_company(tracks, frequency, amplitude),
        **_fine_structure(results, band, tracks, frequency),
        **_in_sxr(results, list(map(tracks.course, range(tracks.count))), step, frequency),
        "frequency": frequency,
        "lowest": -tracks.highest(-peaks.frequency),
        "highest": tracks.highest(peaks.frequency),
        "loudness": tracks.means(prominence),
    }


def _wander(tracks: Tracks) -> Floats:
    """The spread of the frequency in Hz, with the noise averaged out."""
    places = np.arange(len(tracks.numbers)) - tracks.bounds[tracks.numbers]
    counts = np.diff(tracks.bounds)[tracks.numbers]
    parts = np.maximum(counts // WANDER_BLOCK, 2)
    blocks = np.cumsum(np.diff(places * parts // counts, prepend=-1) != 0) - 1
    weights = np.minimum(tracks.peaks.prominence, 5) ** 2
    means = np.bincount(blocks, weights * tracks.peaks.frequency) / np.bincount(blocks, weights)
    return tracks.spread(means[blocks])


def _sweep(tracks: Tracks) -> Floats:
    """How fast the frequency falls while the track is loud: a fishbone's does so all along."""
    peaks, inner = tracks.peaks, np.diff(tracks.numbers, prepend=-1) == 0
    slopes = np.diff(peaks.frequency, prepend=0) * inner * (np.diff(peaks.frames, prepend=0) == 1)
    weights = np.minimum(peaks.amplitude, np.roll(peaks.amplitude, 1)) ** 2
    return tracks.means(slopes * weights) / (tracks.means(weights) + TINY)


def _company(tracks: Tracks, frequency: Floats, amplitude: Floats) -> dict[str, Floats]:
    """Bursts come in series, pickup returns to its frequency, and a weak mode falls into pieces."""
    order = np.argsort(tracks.starts)
    places = np.argsort(order)[:, None] + np.delete(
        np.arange(-MOST_COMPARED, MOST_COMPARED + 1), MOST_COMPARED
    )
    others = np.append(order, -1)[np.where((places < 0) | (places >= len(order)), -1, places)]
    starts, ends, lengths = (
        tracks.starts[:, None],
        tracks.ends[:, None],
        tracks.ends - tracks.starts,
    )
    their_starts, their_ends = at(tracks.starts, others), at(tracks.ends, others)
    detuning = np.abs(at(frequency, others) / frequency[:, None] - 1)
    gaps = np.maximum(their_starts - ends, starts - their_ends) / tracks.frames.step
    alike, longer = detuning < ALIKE_WITHIN, at(lengths, others) / lengths[:, None]
    louder = at(amplitude, others) / amplitude[:, None]
    shared = np.minimum(their_ends, ends) - np.maximum(their_starts, starts)
    return {
        "bursts": np.count_nonzero(alike & (longer < 2.5) & (louder < 3) & (louder > 1 / 3), axis=1)
        .clip(max=6)
        .astype(float),
        "returns": np.log(np.where(gaps > 0, detuning, 1).min(axis=1).clip(2e-4, 0.1)),
        "beside_longer": np.where((detuning < 0.5) & (longer > 3), gaps, 30)
        .min(axis=1)
        .clip(-5, 30),
        "beside_alike": np.where(alike, gaps, 30).min(axis=1).clip(-5, 30),
        "under_louder": np.where(louder > 2, shared, 0).max(axis=1) / lengths,
    }


def _fine_structure(
    results: ShotResults, band: Band, tracks: Tracks, frequency: Floats
) -> dict[str, Floats]:
    """The amplitude within the frames: a precursor's dies with each crash."""
    courses, step = [tracks.course(track) for track in range(tracks.count)], tracks.frames.step
    found = demodulate(band.waveform, courses, step)
    envelope = np.abs(found.smoothed(3))
    phase, period = tooth_phases(results, found.times)
    numbers = np.repeat(np.arange(tracks.count), np.diff(found.bounds))
    inside = (tracks.starts[numbers] < found.times) & (found.times < tracks.ends[numbers])

    def mean(values: np.ndarray, chosen: np.ndarray) -> Floats:
        count = found.means(chosen & inside)
        return found.means(np.where(chosen & inside, values, 0)) / np.where(
            count > 0, count, np.nan
        )

    early, late = mean(envelope, (phase > 0.2) & (phase < 0.5)), mean(envelope, phase > 0.75)
    usual_period = mean(period, phase >= 0)
    usual = found.smoothed(4 * BLOCKS, envelope) / found.smoothed(
        4 * BLOCKS, np.ones_like(envelope)
    )
    coherent = np.abs(found.smoothed(3 * BLOCKS))
    return {
        "flicker": mean(np.abs(envelope - usual) / (usual + TINY), inside),
        "coherence": mean(coherent, inside) / (mean(envelope, inside) + TINY),
        "among_teeth": mean(phase >= 0, inside),
        "teeth": np.log((tracks.ends - tracks.starts) / usual_period).clip(-3, 2.5),
        "steadiness": (early / (late + TINY)).clip(max=1.5),
        "tooth_phase": mean(np.cos(2 * np.pi * (phase - 0.9)), phase >= 0),
        "tooth_harmonic": np.minimum(frequency * usual_period, 10),
    }


def _in_sxr(
    results: ShotResults, courses: list[Course], step: float, frequency: Floats
) -> dict[str, Floats]:
    """An island also moves the core, and pickup on the probe does not. Noise gives about 0."""
    view, emission = results[SXR], results[EMISSION]
    if (
        view.waveform is None
        or emission is None
        or view is results[OSCILLATIONS].probe
        or view.rate < 5e3
    ):
        return dict.fromkeys(("in_sxr", "sxr_depth"), frequency * np.nan)
    found = demodulate(view.waveform.averaged(WORKING_RATE), courses, step)
    slow, fast = (np.abs(found.smoothed(blocks)) for blocks in (6 * BLOCKS, BLOCKS))
    steady = np.log(found.means(slow) / (found.means(fast) + TINY) + TINY) + np.log(6) / 2
    starts, ends = np.array([course.times[[0, -1]] for course in courses]).T
    return {
        "in_sxr": np.where(
            frequency < 0.7 * min(view.rate, WORKING_RATE), steady.clip(-1, 1), np.nan
        ),
        "sxr_depth": np.minimum(
            found.means(fast) / (np.abs(emission.means(starts, ends)) + TINY), 1
        ),
    }
