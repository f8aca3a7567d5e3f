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

KINK_DEPTH = 0.09  # of the soft X-ray level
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
        if _may_be_kink(episode, found):
            chances[list(episode.members)] *= KINK_DOUBT
    return replace(found, starts=starts, ends=ends, chances=chances)


def _may_be_kink(episode: Episode, found: Candidates) -> bool:
    """A 1/1 mode shakes the core far more than an island further out does, and does not lock."""
    main = max(episode.members, key=lambda member: found.ends[member] - found.starts[member])
    deep = found.features["sxr_depth"][main] > KINK_DEPTH and found.features["in_sxr"][main] > 0.5
    return bool(deep and max(episode.onset.slowing, episode.end.slowing) < SLOWED)


MODES = stored_candidates("RTM candidates", 2, _find_modes, ACTIVITY)
