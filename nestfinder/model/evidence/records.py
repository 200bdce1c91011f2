"""What all kinds of evidence have in common."""

from dataclasses import dataclass, fields
from typing import Any, Protocol, Self

import numpy as np

from nestfinder.schema import Floats, Ints


@dataclass(frozen=True)
class Records:
    """Columns of equal length. Times are months, with a season starting at each multiple of 12."""

    xy: Floats
    #: When it happened.
    seen: Floats
    #: When the programme learnt of it.
    known: Floats

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: Any) -> Self:
        if rows.dtype == bool and rows.all():
            return self
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def season(self) -> Floats:
        """Each record's season."""
        return np.floor(self.seen / 12)


class Fieldwork(Protocol):
    """Encounters of hornets, each of which comes from one nest or is a stray."""

    @property
    def xy(self) -> Floats:
        """Where each was made."""

    @property
    def seen(self) -> Floats:
        """When its hornets were last seen."""

    @property
    def doubt(self) -> Floats:
        """Its odds of being a stray, over those of a single sighting."""

    @property
    def station(self) -> Ints:
        """Two encounters with the same number cannot come from one nest."""

    def likelihood(self, rows: Ints, east_m: Floats, north_m: Floats) -> Floats:
        """How well nests so far east and north of these encounters fit, up to a constant.

        The distances have a first axis that goes with `rows`, and two more that broadcast.
        """


def latest(label: Ints, seen: Floats) -> Floats:
    """The last time that each label has."""
    last = np.full(label.max(initial=-1) + 1, -np.inf)
    np.maximum.at(last, label, seen)
    return last
