"""The rotating modes of a shot: the tracks that the forest accepts, with their exact edges."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.results import Result
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, Table
from fluxmark.science.shots.events.judging.judges import JUDGES, judge
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.rotating_mode.edges import SHRUNK, SLOWED, Edge, find_edge
from fluxmark.science.shots.events.rotating_mode.features import describe_tracks, segments
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS, Band
from fluxmark.science.shots.events.rotating_mode.pickup import STRAY, is_known
from fluxmark.science.shots.events.rotating_mode.tracks import FULL_PROMINENCE, Tracks
from fluxmark.science.shots.events.sawteeth.crashes import TRAINS
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.resampling import median, quantiles
from fluxmark.science.shots.timeline import STEP, Interval, mask_intervals

LOWEST_MODE = 270.0  # Hz
NEAREST_NYQUIST = 0.94  # of the Nyquist frequency
STEADIEST_MODE = 0.004  # of its frequency; a track on a line of the profile wanders less
FAINTEST_RIPPLE = 0.004  # of the soft X-ray level; pickup reaches that signal too, but faintly
LONGEST_STEADY = 99  # frames for which a plasma might hold a mode as steady as pickup
TOOTH_HARMONICS = 4.5  # fast sawteeth put lines in soft X-ray up to this many times their rate
# In frames. A mode that is lost for no longer, and had not slowed, went on; a weak one for twice.
LONGEST_LAPSE = 5
LONGEST_DROWNING = 30  # in interference that is louder than the mode
SAME_MODE = 0.35  # the logarithm of the frequency may change by this much across a lapse


@dataclass(frozen=True)
class Episode:
    onset: Edge
    end: Edge
    chance: float
    members: tuple[int, ...]  # among the candidates


@dataclass(frozen=True)
class Modes:
    candidates: Candidates  # one for each track, from its first frame to its last
    sources: list[tuple[Band, Tracks, int]] = field(default_factory=list)  # of each candidate
    episodes: list[Episode] = field(default_factory=list)


def _judge_tracks(results: ShotResults) -> Modes:
    plasma, oscillations = results[PLASMA], results[OSCILLATIONS]
    unseen = plasma.unseen(oscillations.unseen)
    cut = [(band, segments(results, band)) for band in oscillations.bands]
    cut = [(band, tracks) for band, tracks in cut if tracks.count]
    if not cut:
        return Modes(Candidates(unseen))
    tables = [describe_tracks(results, band, tracks) for band, tracks in cut]
    features = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    chances, features["novelty"] = judge(results, "RTM", features)
    starts = np.concatenate([tracks.starts for _, tracks in cut])
    ends = np.concatenate([tracks.ends for _, tracks in cut])

    hints, frequency = results.subject.hints, features["frequency"]
    has_breakdown = plasma.discharge.plasma[0] > plasma.record[0] + 2 * STEP
    _weigh_steady_tones(features, chances, hints.pickup_lines, has_breakdown)
    among_teeth = (features["from_sxr"] > 0) & (features["among_teeth"] > 0.5)
    chances[among_teeth & (features["tooth_harmonic"] < TOOTH_HARMONICS)] /= 5
    low, high = hints.mode_band or (LOWEST_MODE, np.inf)
    high = min(high, NEAREST_NYQUIST * oscillations.probe.rate / 2)
    beyond = (features["highest"] < low) | (frequency > high) | (frequency < 0.8 * low)
    doubted = zip(starts[beyond & (chances > 0.5)], ends[beyond & (chances > 0.5)], strict=True)
    mask = spans.contains(spans.union(doubted), plasma.times)
    reason = f"an oscillation lies outside the band of {low / 1e3:.3g} to {high / 1e3:.3g} kHz"
    unseen = plasma.unseen(oscillations.unseen | {reason: mask})
    chances[beyond] = 0
    sources = [(band, tracks, track) for band, tracks in cut for track in range(tracks.count)]
    return Modes(Candidates(unseen, starts, ends, chances, features), sources)


def _weigh_steady_tones(
    features: Table, chances: Floats, known: Sequence[float], has_breakdown: bool
) -> None:
    """What is known of pickup overrules the forest, in place."""
    # Noise makes a faint or slow line seem to wander.
    blur = np.where(features["line_spells"] > 0, features["blur"], 0)
    steady = features["wander"] < STRAY + blur
    in_core = (features["in_sxr"] > 0.5) & (features["sxr_depth"] > FAINTEST_RIPPLE)
    throughout = features["plasma_share"] > 0.9
    # One loud, even spell of a tone may well be a mode, although it is as steady as pickup.
    loud = (features["prominence"] > 6) & (features["share"] > -0.3) & (features["swell"] < 0.45)
    brief = ~throughout & (features["frames"] < np.log(LONGEST_STEADY))
    alone = (features["line_spells"] == 1) | steady & np.isnan(features["line_spells"])
    once = (
        loud & alone & (in_core | brief & np.isnan(features["in_sxr"]) & (features["frames"] > 3))
    )
    chances[steady & ~in_core] *= np.where(brief, 0.6, 0.3)[steady & ~in_core]
    chances[once] = np.maximum(chances[once], 0.6)
    # A record may be too short to show pickup come and go.
    chances[(steady | (features["share"] < -3.5)) & throughout & ~in_core] /= 4
    # No mode keeps one frequency from the breakdown to the end.
    lifelong = throughout & has_breakdown & (features["wander"] < STEADIEST_MODE + blur)
    chances[lifelong | (features["line_without_plasma"] >= 2)] /= 10
    chances[is_known(features["frequency"], known) & (features["wander"] < STEADIEST_MODE)] = 0


TRACKS: Result[Shot, Modes] = Result("tracks", 4, _judge_tracks, (OSCILLATIONS, TRAINS, JUDGES))


def find_episodes(results: ShotResults) -> list[Episode]:
    """In the order of their onsets. Those of different modes may overlap."""
    modes = results[TRACKS]
    found = modes.candidates
    accepted = np.flatnonzero(found.chances > 0.5)
    accepted = (
        accepted[[not _is_overtone(found, accepted, index) for index in accepted.tolist()]]
        if len(accepted)
        else accepted
    )
    is_slow = found.column("slow_band") > 0
    slow_ones = accepted[is_slow[accepted]]
    below = spans.union(zip(found.starts[slow_ones], found.ends[slow_ones], strict=True))
    episodes: list[Episode] = []
    # A mode's slow tail is also a track of the slow band, so the fast band comes first.
    for slow in (0, 1):
        taken = spans.union((episode.onset.time, episode.end.time) for episode in episodes)
        own = accepted[is_slow[accepted] == slow]
        joined: list[Episode] = []
        for index in own[np.argsort(found.starts[own])].tolist():
            band, tracks, track = modes.sources[index]
            span = [(found.starts[index], found.ends[index])]
            if slow and _is_tail(span, taken, tracks.frames.step):
                continue
            # A slow mode leaks into the lowest bin of the fast band.
            leaks = not slow and found.features["frequency"][index] < 2.2 * tracks.frames.bin_width
            if leaks and spans.duration(spans.intersection(span, below)) > 0.8 * spans.duration(
                span
            ):
                continue
            onset, end = (find_edge(band, tracks, track, way) for way in (-1, 1))
            _add(results, joined, Episode(onset, end, float(found.chances[index]), (index,)))
        episodes += joined
    episodes = [_within_view(results, episode) for episode in _without_fragments(episodes)]
    return [episode for episode in episodes if episode.onset.time < episode.end.time]


def _is_overtone(found: Candidates, accepted: Ints, index: int) -> bool:
    """A harmonic whose track strayed, at one end, onto something else."""
    if found.features["under_louder"][index] < 0.8:
        return False
    start, end, frequency = found.starts[index], found.ends[index], found.features["frequency"]
    shared = np.minimum(found.ends[accepted], end) - np.maximum(found.starts[accepted], start)
    ratios = frequency[index] / frequency[accepted[shared > 0.8 * (end - start)]]
    return bool((np.abs(ratios / 2 - 1) < 0.15).any())


def _is_tail(span: spans.Spans, taken: spans.Spans, step: float) -> bool:
    brief = spans.duration(span) < 8 * step
    return (
        brief
        and bool(spans.intersection(span, taken))
        and spans.duration(spans.difference(span, taken)) < 2.5 * step
    )


def _add(results: ShotResults, episodes: list[Episode], new: Episode) -> None:
    for place in range(len(episodes) - 1, max(len(episodes) - 6, -1), -1):
        old = episodes[place]
        if new.end.time > old.end.time and _continues(results, old, new):
            lengths = [max(each.end.time - each.onset.time, 1e-6) for each in (old, new)]
            chance = float(np.average([old.chance, new.chance], weights=lengths))
            usual = np.fmax(new.end.usual, old.end.usual if lengths[1] < 0.03 else np.nan)
            slowing = 1 - (1 - new.end.slowing) * new.end.usual / usual
            slowing = new.end.slowing if new.end.island_left < SHRUNK else slowing
            end = replace(new.end, usual=float(usual), slowing=float(slowing))
            episodes[place] = Episode(old.onset, end, chance, old.members + new.members)
            return
    episodes.append(new)


def _continues(results: ShotResults, old: Episode, new: Episode) -> bool:
    modes, plasma = results[TRACKS], results[PLASMA]
    (_, tracks, before), (_, _, after) = (
        modes.sources[i] for i in (old.members[-1], new.members[0])
    )
    step, frequency = tracks.frames.step, tracks.peaks.frequency
    last, first = frequency[tracks.part(before)][-3:], frequency[tracks.part(after)][:3]
    gap, unseen = new.onset.time - old.end.time, tracks.starts[after] - tracks.ends[before]
    if abs(np.log(last.mean() / first.mean())) > SAME_MODE or unseen < -3 * step:
        return False
    if max(old.end.slowing, new.onset.slowing) > 1.5 * SLOWED:
        return gap <= step
    weak = (
        modes.candidates.features["loudness"][[old.members[-1], new.members[0]]].min()
        < FULL_PROMINENCE + 1
    )
    if gap <= LONGEST_LAPSE * step * (2 if weak else 1):
        return True
    if gap > LONGEST_DROWNING * step:
        return False
    power: Floats = results[OSCILLATIONS].probe.power
    start, lost, found = plasma.rows(
        np.array([old.end.time - 20 * step, old.end.time, new.onset.time])
    )
    return quantiles(power[lost:found], 0.25)[0] > 1.5 * median(power[start:lost])


def _without_fragments(episodes: list[Episode]) -> list[Episode]:
    """Less the brief pieces that lie within a longer episode, such as those of its slowing."""
    kept: list[Episode] = []
    reach = -np.inf
    for episode in sorted(episodes, key=lambda each: (each.onset.time, -each.end.time)):
        if episode.end.time > reach + 5e-4 or episode.end.time - episode.onset.time > 0.015:
            kept.append(episode)
        reach = max(reach, episode.end.time)
    return kept


def _within_view(results: ShotResults, episode: Episode) -> Episode:
    """No edge reaches into time without plasma, or into a gap."""
    found = results[TRACKS].candidates
    inside = float(found.starts[episode.members[0]] + found.ends[episode.members[0]]) / 2
    start, end = next(
        (span for span in results[IN_VIEW] if span[0] <= inside < span[1]), (inside, inside)
    )
    onset = replace(episode.onset, time=max(episode.onset.time, start))
    return replace(episode, onset=onset, end=replace(episode.end, time=min(episode.end.time, end)))


def _in_view(results: ShotResults) -> list[spans.Span]:
    plasma = results[PLASMA]
    seen = plasma.present & ~results[OSCILLATIONS].probe.blind
    parts: list[Interval] = mask_intervals(seen, "", plasma.times)
    return [(part.start, part.end) for part in parts]


IN_VIEW: Result[Shot, list[spans.Span]] = Result("probe's view", 1, _in_view, (OSCILLATIONS,))
