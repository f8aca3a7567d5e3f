"""How far found events are from marked ones."""

from collections.abc import Sequence

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import Interval, Timeline, event_masks


def wrong_milliseconds(timeline: Timeline, marked: Sequence[Interval], times: Floats) -> Bools:
    """Where any event is missed or invented. One that "cannot be told" there counts as neither."""
    differs = event_masks(timeline.intervals, EVENTS, times) != event_masks(marked, EVENTS, times)
    return np.count_nonzero(differs & ~event_masks(timeline.cannot_tell, EVENTS, times), axis=1) > 0
