"""One greedy selection: each place in turn goes where it adds most to those before it.

What a place adds can only shrink as others are taken, so an old figure is an upper bound, and
only the best offer needs to be worked out again (Minoux 1978).
"""

import heapq
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import count as counter
from typing import Protocol, TypeVar

import numpy as np

from nestfinder.schema import Bools, Floats

Key = TypeVar("Key", bound=Hashable)


def anywhere(xy: Floats) -> Bools:
    """The rule that allows every place."""
    return np.ones(len(xy), dtype=bool)


@dataclass(frozen=True)
class Rules:
    """Where a place may go."""

    allows: Callable[[Floats], Bools] = anywhere
    separation_m: float = 0.0
    #: Points within the allowed ground, so that it is looked at even if far from all records.
    inside: Floats = field(default_factory=lambda: np.zeros((0, 2)))


class Offers(Protocol[Key]):
    """Sources of places, each known by a key."""

    def bounds(self) -> Iterable[tuple[float, Key]]:
        """The first keys, each with the most that it might add."""

    def best(self, key: Key) -> tuple[float, Floats]:
        """What this key's best place adds now, and where it is. Less than 0 if it has none."""

    def take(self, key: Key, xy: Floats) -> Iterable[Key]:
        """Take that place, and name the keys to look at next."""


def select(offers: Offers[Key], count: int, least: float = 0.0) -> tuple[list[Key], Floats, Floats]:
    """Up to `count` places that each add at least `least`: their keys, positions and gains."""
    turn = counter()
    waiting = [(-bound, next(turn), key) for bound, key in offers.bounds()]
    heapq.heapify(waiting)
    keys: list[Key] = []
    places, gains = [], []
    while waiting and len(keys) < count:
        key = heapq.heappop(waiting)[2]
        gain, xy = offers.best(key)
        if gain < least:
            continue
        if waiting and gain < -waiting[0][0]:
            heapq.heappush(waiting, (-gain, next(turn), key))
            continue
        keys.append(key)
        places.append(xy)
        gains.append(gain)
        for other in offers.take(key, xy):
            heapq.heappush(waiting, (-gain, next(turn), other))
    return keys, np.reshape(places, (-1, 2)), np.array(gains)
