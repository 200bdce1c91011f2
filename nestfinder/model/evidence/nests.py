"""Nests already found. They account for the hornets seen while they stood, and send out queens."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from nestfinder import seasons
from nestfinder.model import kernel
from nestfinder.model.evidence.records import Records
from nestfinder.model.parameters import FADING, SURVIVAL_MONTHS
from nestfinder.schema import Floats, Ints

#: A hornet is put down to one of this many nearest nests.
NEAREST = 3


@dataclass(frozen=True)
class Nests(Records):
    uncertainty_m: Floats
    #: When it was destroyed: infinite if it stands, and NaN if nobody says.
    removed: Floats

    def around(self, xy: Floats, seen: Floats, range_m: float) -> tuple[Ints, Floats]:
        """The nests nearest to hornets seen at these places and times, and how alive each was.

        Both have a row for each hornet. Alive is 1 while a nest stands, and 0 out of reach.
        A nest with no word on its removal is taken as destroyed when it was found.
        """
        columns = list(range(1, min(NEAREST, len(self)) + 1))
        apart_m, nest = KDTree(self.xy).query(
            xy,
            columns,
            distance_upper_bound=1.5 * kernel.REACH * range_m,
            workers=1 + (len(xy) > 1e4),
        )
        nest = nest.clip(max=len(self) - 1)
        last = np.where(np.isnan(self.removed), self.seen, self.removed)[nest]
        late = (seen[:, None] - last).clip(0, 10 * SURVIVAL_MONTHS)
        return nest, np.exp(-((late / SURVIVAL_MONTHS) ** 2)) * np.isfinite(apart_m)

    @property
    def queens(self) -> Floats:
        """Each nest's weight as a source of the next season's nests.

        One destroyed before its queens flew sent none, and only marks ground that suits hornets.
        """
        flown = np.nan_to_num(seasons.queens_flown(self.removed - 12 * self.season), nan=1)
        return FADING**2 + (1 - FADING**2) * flown
