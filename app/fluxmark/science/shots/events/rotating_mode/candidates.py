"""The candidates for rotating modes: every track, the accepted ones out to their exact edges."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.rotating_mode.episodes import TRACKS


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
    return replace(found, starts=starts, ends=ends, chances=chances)


MODES = stored_candidates("RTM candidates", 1, _find_modes, ACTIVITY)
