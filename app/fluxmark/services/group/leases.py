"""Which items each reviewer has in front of them, so that two are not given the same."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from fluxmark.services.group.people import Person

Item = TypeVar("Item")

LEASE_SECONDS = 300
MOST_LEASED = 50  # a script that lists a whole queue must not take it from everyone else


class Leases:
    """Only a courtesy, and so only in memory: stale writes are refused whatever is leased."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._held: dict[tuple[str, str], tuple[float, set[int]]] = {}
        self._lock = threading.Lock()

    def take(
        self,
        domain: str,
        person: Person,
        choose: Callable[[set[int]], Sequence[Item]],
        subject_of: Callable[[Item], int],
    ) -> Sequence[Item]:
        """`choose` is told what others hold. Its answer replaces this reviewer's lease."""
        if not person.may_act_as("reviewer"):
            return choose(set())
        reviewer = person.name
        with self._lock:
            now = self._clock()
            taken = {
                subject
                for (held_domain, holder), (expiry, subjects) in self._held.items()
                if held_domain == domain and holder != reviewer and expiry > now
                for subject in subjects
            }
            items = choose(taken)
            mine = {subject_of(item) for item in items[:MOST_LEASED]}
            self._held[domain, reviewer] = now + LEASE_SECONDS, mine
            return items
