"""The candidates for rotating modes: every track, the accepted ones out to their exact edges."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.rotating_mode.edges import SLOWED
from fluxmark.science.shots.events.rotating_mode.episodes import TRACKS, Episode
from fluxmark.science.shots.events.sawteeth.emission import EMISSION

KINK_DEPTH = 0.065  # of the soft X-ray level
ISLAND_LOSS = 0.08  # of that level, which an island takes as it grows
SETTLING = 0.1  # s, at most
KINK_DOUBT = 0.49  # of its chance is left to such a mode, which makes it undecided


def _find_modes(results: ShotResults) -> Candidates:
    found = results[TRACKS].candidates
    starts, ends = (
        np.clip(times, *results[PLASMA].discharge.plasma) for times in (found.starts, found.ends)
    )
    # An accepted track that is in no episode is a piece of another's.
    chances = np.where(found.chances > 0.5, 0, found.chances)
    for episode in results[ACTIVITY].episodes:
        joints = [found.starts[member] for member in episode.members[1:]]
        edges = np.clip([episode.onset.time, *joints, np.inf], episode.onset.time, episode.end.time)
        for member, span in zip(episode.members, pairwise(edges), strict=True):
            (starts[member], ends[member]), chances[member] = span, found.chances[member]
        if _may_be_kink(results, episode):
            chances[list(episode.members)] *= KINK_DOUBT
    return replace(found, starts=starts, ends=ends, chances=chances)


def _may_be_kink(results: ShotResults, episode: Episode) -> bool:
    """A 1/1 mode shakes the core far more than an island further out does.

    It does not lock, takes the place of the sawteeth, and costs the plasma little heat.
    """
    found, emission = results[TRACKS].candidates, results[EMISSION]
    main = max(episode.members, key=lambda member: found.ends[member] - found.starts[member])
    deep = found.features["sxr_depth"][main] > KINK_DEPTH and found.features["in_sxr"][main] > 0.5
    if not deep or emission is None or max(episode.onset.slowing, episode.end.slowing) > SLOWED:
        return False
    start, end = episode.onset.time, episode.end.time
    lag = min((end - start) / 3, SETTLING)
    starts = np.array([start - lag, start + lag, end - lag, end + lag])
    before, early, late, after = emission.means(starts, starts + lag)
    cools = early < (1 - ISLAND_LOSS) * before or late < (1 - ISLAND_LOSS) * after
    return not cools and found.features["among_teeth"][main] < 0.5


MODES = stored_candidates("RTM candidates", 2, _find_modes, ACTIVITY)
