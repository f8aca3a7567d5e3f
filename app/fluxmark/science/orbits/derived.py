"""Derived orbits: the first 1000, 1500, ... points of a line, and the whole of it."""

FIRST_LENGTH = 1000
STEP = 500
# From here on each length doubles, so that measuring them all costs a few times the whole orbit.
LAST_EVEN_STEP = 10_000


def derived_lengths(count: int) -> list[int]:
    """The lengths at which an orbit of `count` points is judged, ending with `count` itself.

    >>> derived_lengths(2200)
    [1000, 1500, 2000, 2200]
    """
    lengths = []
    length = FIRST_LENGTH
    while length < count:
        lengths.append(length)
        length += STEP if length < LAST_EVEN_STEP else length
    return [*lengths, count]
