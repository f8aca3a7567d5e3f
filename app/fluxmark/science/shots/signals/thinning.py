"""A timeline with no more intervals than a drawing of it has pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fluxmark.science.shots.judgement import by_type
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import Interval, Timeline, in_order


def thinned(timeline: Timeline, record: Span, width: int) -> Timeline:
    """Of an event with more intervals than `width`, those within a pixel are joined."""
    parts = timeline.intervals, timeline.cannot_tell
    if max(map(len, parts)) <= width:
        return timeline
    pixel = (record[1] - record[0]) / width
    intervals, cannot_tell = (
        in_order(
            each
            for its in by_type(part).values()
            for each in (its if len(its) <= width else _joined(its, pixel))
        )
        for part in parts
    )
    return Timeline(intervals, cannot_tell)


def _joined(intervals: Sequence[Interval], gap: float) -> Iterator[Interval]:
    """Each run is as sure as its least sure interval."""
    starts, ends, confidence = np.array([(i.start, i.end, i.confidence) for i in intervals]).T
    firsts = np.flatnonzero(np.append(True, starts[1:] - ends[:-1] >= gap))
    last_ends, least = np.maximum.reduceat(ends, firsts), np.minimum.reduceat(confidence, firsts)
    for first, end, sureness in zip(firsts.tolist(), last_ends, least, strict=True):
        yield replace(intervals[first], end=float(end), confidence=float(sureness), reason="")
