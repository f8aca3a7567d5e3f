"""The moment at which a mode appears or goes, and whether it fades or slows to a stop."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import grey_closing, uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.events.rotating_mode.oscillations import Band
from fluxmark.science.shots.events.rotating_mode.slowing import (
    NO_TURNS,
    Turns,
    final_slowing,
    flux_before_slowing,
    slows_gradually,
    turning_points,
)
from fluxmark.science.shots.events.rotating_mode.spectra import Peaks
from fluxmark.science.shots.events.rotating_mode.tracks import Tracks
from fluxmark.science.shots.signals.demodulation import (
    BLOCKS,
    Course,
    demodulate,
    remove_oscillations,
    remove_tone,
)
from fluxmark.science.shots.signals.resampling import median, quantiles, scatter
from fluxmark.science.shots.signals.waveform import Waveform

# In frames.
EDGE_REACH = 10  # within a track, which set the amplitude that its edge is measured by
USUAL_REACH = 60  # which set the frequency
WALK_REACH = 45  # beyond a track
LONGEST_COAST = 3.0  # from a weak track's end to its stop

EDGE_SHARE = 0.1  # of the amplitude, at which a mode has appeared or gone
FULL_SHARE = 0.75  # of the amplitude, from which a mode is no longer growing or fading
NOISE_ENVELOPE = 2.5  # times the background, which the envelope of noise stays below
FEWEST_TURNS = 5
SAMPLES_IN_CYCLE = 8  # for a walk
AMBIENT_PIECE = 16  # quarters of a frame, over which slow noise is judged
CLEAR_CYCLES = 5.0  # amplitude over the noise in half a cycle, for single cycles to be followed
SLOWED = 0.4  # share of its frequency that a mode has lost if it is on its way to a stop
FADED = 0.5  # of its usual flux, under which an island has faded rather than stopped
SHRUNK = 0.7  # the same, for one that kept much of its frequency
DEEPEST_SAG = 0.72  # of its frequency, that a mode may lose without being on its way to a stop
SAGGED = 0.3  # the most slowing that counts for a mode which fades


@dataclass(frozen=True)
class Edge:
    time: float
    full_time: float  # the nearest time within the mode at which it is at full size
    slowing: float  # the share of its usual frequency that the mode lacks at this edge
    usual: float = np.nan  # that frequency
    # dB/dt falls with the frequency, by this power of it. That of an aliased mode does not.
    weakening: float = np.nan
    island_left: float = np.nan  # the share of its usual flux that it has at this edge


def find_edge(band: Band, tracks: Tracks, track: int, way: int) -> Edge:
    """Its end if `way` is 1, and its onset if it is -1. Time then runs backwards in here."""
    step, part = tracks.frames.step, tracks.part(track)
    peaks = tracks.peaks.pick(part).pick(slice(None, None, way)).pick(slice(-USUAL_REACH, None))
    times = way * tracks.times[part][::way][-USUAL_REACH:]
    waveform = _alone(band, tracks.course(track), times, way)
    usual = float(_smoothed(peaks.frequency).max())
    amplitudes = _smoothed(peaks.amplitude[-EDGE_REACH:])
    full_size = float(amplitudes.max())
    backgrounds = np.sort((peaks.amplitude * np.exp(-peaks.prominence / 2))[-2 * EDGE_REACH :])
    # A strong mode's harmonics lift its background, so that is held against the time beyond it.
    beyond = scatter(waveform.values[-len(waveform.values) // 3 :]) / np.sqrt(
        step * waveform.rate / 3
    )
    noise = float(np.fmin(backgrounds[len(backgrounds) // 2], 3 * beyond))
    course = Course(
        np.append(times, times[-1] + step)[-EDGE_REACH - 1 :],
        np.append(peaks.frequency, peaks.frequency[-1])[-EDGE_REACH - 1 :],
    )
    time, full_time = _fading(waveform, course, step, full_size, noise)
    slowing = 1 - float(peaks.frequency[-2:].max()) / usual

    strong = len(times) - 1 - int(np.argmax(amplitudes[::-1] >= 0.5 * full_size))
    start = max(strong - 3, 0)
    quiet = float(np.fmin(backgrounds[len(backgrounds) // 4], 1.5 * beyond))
    turns = _walk(
        waveform, float(times[start]), float(peaks.frequency[start]), full_size, quiet, step
    )
    walked, island_left = False, _island_left(peaks, turns)
    fades = island_left < FADED and slowing < DEEPEST_SAG
    settled = slowing > SLOWED and np.ptp(peaks.frequency[-5:]) < 0.03 * peaks.frequency[-1]
    if not fades and len(turns.times) >= FEWEST_TURNS and slows_gradually(turns.times, usual):
        frequency, duration = final_slowing(turns.times)
        stop = times[start] + duration
        if stop - time > -1.5 * step:  # otherwise the walk lost a mode that went on
            slowing = max(slowing, 1 - frequency / usual)
            walked = stop > times[-1] + step / 2 or frequency < 2.5 * tracks.frames.bin_width
            time = stop if slowing > SLOWED else time
    # The rotation sags when the heating goes, and a mode may fade meanwhile without stopping.
    if fades or ((island_left < SHRUNK or settled) and slowing < 1.5 * SLOWED):
        slowing = min(slowing, SAGGED)
    if slowing > SLOWED and not walked and peaks.frequency[-1] > 2.5 * tracks.frames.bin_width:
        time = max(time, _coast(times, peaks.frequency, step))
    weakening = _weakening(peaks, usual)
    return Edge(way * float(time), way * full_time, max(slowing, 0), usual, weakening, island_left)


def _island_left(peaks: Peaks, turns: Turns) -> float:
    flux = peaks.amplitude / peaks.frequency
    last = flux_before_slowing(turns) if len(turns.times) >= FEWEST_TURNS else flux[-3:].max()
    return float(last / quantiles(flux, 0.6)[0])


def _smoothed(values: Floats) -> Floats:
    """The median of each three."""
    padded = np.concatenate((values[1:2], values, values[-2:-1]))
    return np.sort((padded[:-2], values, padded[2:]), axis=0)[1]


def _alone(band: Band, own: Course, times: Floats, way: int) -> Waveform:
    """The signal about the edge, without the oscillations that were there beside this one."""
    step, edge = band.tracks.frames.step, way * times[-1]
    inner, outer = way * times[-EDGE_REACH:][0] - way * 3 * step, edge + way * WALK_REACH * step
    start, end = sorted((inner, outer))
    waveform, courses = band.waveform.between(start, end).copy(), []
    for line in band.slower_lines:  # a slowing mode would seem to keep turning at a line's rate
        remove_tone(waveform, line.frequency)
    for other in np.flatnonzero((band.tracks.starts < end) & (band.tracks.ends > start)).tolist():
        course = band.tracks.course(other)
        first, last = np.searchsorted(course.times, (start, end))
        course = Course(course.times[first:last], course.frequency[first:last])
        beside = (own.times[0] <= course.times) & (course.times <= own.times[-1])
        apart = np.abs(course.frequency - np.interp(course.times, own.times, own.frequency))
        distinct = apart > 1.5 * band.tracks.frames.bin_width
        pickup = band.tracks.lines[band.tracks.bounds[other]] >= 0 and distinct.any()
        if np.count_nonzero(beside & distinct) >= 3 or pickup:
            courses.append(course)
    remove_oscillations(waveform, courses, step)
    if way > 0:
        return waveform
    last_time = waveform.start + (len(waveform.values) - 1) / waveform.rate
    return replace(waveform, values=waveform.values[::-1].copy(), start=-last_time)


def _fading(
    waveform: Waveform, course: Course, step: float, full_size: float, background: float
) -> tuple[float, float]:
    """When the envelope leaves for good, and when it was last at full size."""
    last, noise = float(course.times[-2]), NOISE_ENVELOPE * background
    if full_size < 2 * noise:  # too weak to time within the frame
        return last + step / 2, last
    found = demodulate(waveform, [course], step)
    block = found.length / waveform.rate
    # Over whole half-cycles, the part at twice the frequency averages out.
    half_cycle = 0.5 / course.frequency[-3:].max()
    width = round(np.ceil(step / 4 / half_cycle) * half_cycle / block)
    envelope = uniform_filter1d(np.abs(uniform_filter1d(found.amplitudes, max(width, 1))), 3)
    full = np.flatnonzero(envelope >= min(FULL_SHARE * full_size, envelope.max()))[-1]
    smooth = uniform_filter1d(envelope, BLOCKS // 2 + 1)
    visible = grey_closing(smooth >= max(EDGE_SHARE * full_size, noise), BLOCKS + 1)
    gone = full + int(np.argmin(np.append(visible[full:], False)))
    # A mode that fades steadily is there a little longer than it can be seen.
    lingering = (gone - full) * max(EDGE_SHARE, noise / full_size) / FULL_SHARE
    time = found.times[min(gone, len(envelope) - 1)] + lingering * block
    return float(time), float(found.times[full])


def _walk(
    waveform: Waveform, start: float, frequency: float, size: float, background: float, step: float
) -> Turns:
    rate, values = waveform.rate, waveform.values
    noise = background * np.sqrt(step * rate / 3)  # of one sample, from that in a Hann bin
    if size < CLEAR_CYCLES * noise / np.sqrt(max(rate / frequency / 2, 2)) or len(values) < 16:
        return NO_TURNS
    if (finer := int(np.ceil(SAMPLES_IN_CYCLE * frequency / rate))) > 1:
        mirrored = np.concatenate((values, values[::-1]))
        values = (
            finer
            * np.fft.irfft(np.fft.rfft(mirrored), finer * len(mirrored))[: finer * len(values)]
        )
        rate, noise = finer * rate, noise * np.sqrt(finer)
    sums = np.concatenate(([0], np.cumsum(values, dtype=float)))
    first = min(max(round((start - waveform.start) * rate), 0), len(values) - 1)
    # The walk must not carry on along slow noise once the mode has gone.
    floor = min(_ambient_swing(sums[first:], max(1, round(rate * step / 4))), 0.6 * size)
    return turning_points(sums, first, rate, frequency, float(noise), floor, step)


def _ambient_swing(sums: Floats, width: int) -> float:
    """How far slow noise can swing, judged where it is quietest."""
    means = np.diff(sums[::width]) / width
    pieces = means[: len(means) // AMBIENT_PIECE * AMBIENT_PIECE].reshape(-1, AMBIENT_PIECE)
    return float(1.6 * np.ptp(pieces, axis=1).min()) if len(pieces) else 0.0


def _coast(times: Floats, frequency: Floats, step: float) -> float:
    """When a track that has been slowing would stop, at its last rate."""
    back = max(len(times) - 6, 0)
    fall = (frequency[back] - frequency[-1]) / (times[-1] - times[back])
    return float(times[-1] + (min(frequency[-1] / fall, LONGEST_COAST * step) if fall > 0 else 0))


def _weakening(peaks: Peaks, usual: float) -> float:
    slow, fast = peaks.frequency < 0.6 * usual, peaks.frequency > 0.85 * usual
    if not slow.any() or not fast.any():
        return np.nan
    fallen = np.log(median(peaks.amplitude[slow]) / median(peaks.amplitude[fast][-EDGE_REACH:]))
    return float(np.clip(fallen / np.log(median(peaks.frequency[slow]) / usual), -0.5, 2))
