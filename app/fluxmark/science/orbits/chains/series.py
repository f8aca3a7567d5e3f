"""Follow each chain from one plot of a series to the next."""

from collections.abc import Sequence

from fluxmark.science.orbits.chains.chain import Chain


def follow_chains(plots: Sequence[Sequence[Chain]]) -> list[list[int]]:
    """A track number for each chain of each plot; the tracks count from 0 as they first appear.

    A chain continues the nearest track of its resonance, however long that has been absent.
    """
    latest: list[Chain] = []
    tracks = []
    for chains in plots:
        pairs = sorted(
            (abs(chain.radius - last.radius), position, track)
            for position, chain in enumerate(chains)
            for track, last in enumerate(latest)
            if _alike(chain, last)
        )
        matched: dict[int, int] = {}
        for _, position, track in pairs:
            if position not in matched and track not in matched.values():
                matched[position] = track
        for position, chain in enumerate(chains):
            track = matched.setdefault(position, len(latest))
            latest[track : track + 1] = [chain]
        tracks.append([matched[position] for position in range(len(chains))])
    return tracks


def _alike(chain: Chain, other: Chain) -> bool:
    same_n = chain.n is None or other.n is None or chain.n == other.n
    same_rotation = round((chain.rotation_number - other.rotation_number) % 1, 6) in (0, 1)
    return chain.m == other.m and same_n and same_rotation and chain.shear * other.shear >= 0
