"""Stretches of time as sets. A set is its spans in order, none touching the next."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from fluxmark.science.arrays import Bools, Floats

Span = tuple[float, float]  # seconds, from the first up to but not including the second
Spans = Sequence[Span]


def union(*parts: Iterable[Span]) -> list[Span]:
    """The parts may be in any order, and overlap."""
    merged: list[Span] = []
    for start, end in sorted(chain(*parts)):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        elif start < end:
            merged.append((start, end))
    return merged


def within(spans: Spans, start: float, end: float) -> Iterator[Span]:
    for place in range(bisect_right(spans, start, key=itemgetter(1)), len(spans)):
        first, last = spans[place]
        if first >= end:
            return
        yield max(first, start), min(last, end)


def intersection(spans: Spans, others: Spans) -> list[Span]:
    return [shared for start, end in spans for shared in within(others, start, end)]


def difference(spans: Spans, removed: Spans) -> list[Span]:
    left = []
    for start, end in spans:
        edges = [start, *chain(*within(removed, start, end)), end]
        left += [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
    return left


def duration(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def contains(spans: Spans, times: Floats) -> Bools:
    return np.searchsorted(np.ravel(spans), times, side="right") % 2 == 1
