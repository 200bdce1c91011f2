"""The chance that a nest goes unnoticed through one season of traps, searches and public watch.

Nobody knows how well a programme's traps and public find a lone nest. So that chance is worked
out for several equally likely levels of both, and a programme keeps its level from year to year.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nestfinder import seasons
from nestfinder.model import kernel
from nestfinder.model.evidence.searches import Searches
from nestfinder.model.evidence.timeline import DAYS_IN_MONTH, Evidence
from nestfinder.model.parameters import SAME_STATION_M, SIZE_SHAPE
from nestfinder.model.sources import Points
from nestfinder.schema import Floats
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid
from nestfinder.spatial.smoothing import gaussian_density

#: Assumed: the hornets caught in a day by a trap beside a nest, at each level. All are below the
#: rate that plans assume, since here an overrated trap is the costly error.
CATCHES_PER_DAY = np.array([0.005, 0.015, 0.05, 0.15, 0.5])
#: Assumed: the chance that the public reports a nest's hornets in a season, at each level. Half of
#: Washington's detections came from the public (its Department of Agriculture, December 2022).
REPORTED = np.array([0.0, 0.1, 0.2, 0.3, 0.4])
#: The public counts in full where this many traps, searches and rejected reports show that people
#: are looking, within about `WATCH_DISPERSALS` dispersal distances. With fewer it counts less.
WATCHERS, WATCH_DISPERSALS = 50, 3.0
#: A trap catches nothing from further than this many foraging ranges.
TRAP_RANGES = 3.0
_MONTHS = np.linspace(0, seasons.WINTER_MONTH - 1, 81)
_FORAGING_DAYS = seasons.built(_MONTHS).cumsum() * _MONTHS[1] * DAYS_IN_MONTH


def foraging_days(month: Floats | float) -> Floats:
    """The days on which a colony could have been caught, so many months into its season.

    They count as nests are built, and end with November in the north.

    >>> np.diff(foraging_days(np.array([0, 1, 4, 6, 8, 12]))).round().tolist()
    [0.0, 47.0, 61.0, 61.0, 0.0]
    """
    return np.interp(month, _MONTHS, _FORAGING_DAYS)


@dataclass(frozen=True)
class Surveillance:
    """One season's effort, none of which found anything."""

    #: Each weighs its days among foragers.
    traps: Points
    searches: Searches
    #: Signs that people are looking, each weighing the part of the season that it speaks for.
    watchers: Points
    #: The share of the season's foraging days that have passed.
    elapsed: float
    range_m: float
    dispersal_m: float

    @classmethod
    def of(
        cls, evidence: Evidence, rejected: Floats, since: float, range_m: float, dispersal_m: float
    ) -> Self:
        """The effort from the time `since` to the end of its season, or to `evidence.now`.

        `rejected` are the positions of that time's reports of other insects.
        """
        start = 12 * (since // 12)
        traps, searches = evidence.traps, evidence.searches
        traps = traps[(traps.count == 0) & (traps.seen > since) & (traps.seen < start + 12)]
        searches = searches[(searches.seen > since) & (searches.seen < start + 12)]
        checked = np.minimum(traps.seen, evidence.now)
        set_up = np.maximum(checked - traps.days / DAYS_IN_MONTH, since)
        days = foraging_days(checked - start) - foraging_days(set_up - start)
        first, last, whole = foraging_days(np.array([since, evidence.now, start + 12]) - start)
        # Traps in one garden, and rows that overlap in time, count once.
        stations = binning.means(traps.xy, binning.groups(traps.xy, SAME_STATION_M))
        days = np.minimum(binning.sums(stations.of_point, days), last - first)
        others = np.vstack([searches.xy, rejected])
        return cls(
            Points(stations.xy, days).pooled(range_m / 4),
            replace(searches, detection=searches.detection * seasons.built(searches.seen - start)),
            Points(
                np.vstack([stations.xy, others]),
                np.append(np.minimum(days / 90, 1), np.ones(len(others))),
            ),
            float((last - first) / whole),
            range_m,
            dispersal_m,
        )

    def with_only(self, traps: Floats, days: float) -> Self:
        """A whole season with these traps and nothing else, each for so many days."""
        return replace(
            self,
            traps=Points(traps, np.full(len(traps), days)),
            searches=self.searches[np.zeros(0, np.intp)],
            watchers=Points(traps, np.ones(len(traps))),
            elapsed=1.0,
        )

    def missed(self, xy: Floats) -> Floats:
        """The chance that a nest at each point goes unnoticed, with a row for each level.

            (1 + a E / k) ^ -k × Π (1 - detection) × (1 - p × watch)

        E sums the traps' days, weighted by the foraging kernel. Colonies differ in their catches
        as a gamma of shape k does. a and p are the level's catch rate and chance of a report.
        """
        nest, trap, apart_m = binning.pairs(xy, self.traps.xy, TRAP_RANGES * self.range_m)
        near = kernel.nearness(apart_m**2, kernel.scale_m(self.range_m))
        exposure = binning.sums(nest, near * self.traps.weight[trap], len(xy))
        missed = (1 + np.outer(CATCHES_PER_DAY, exposure) / SIZE_SHAPE) ** -SIZE_SHAPE
        if len(self.searches) and len(xy):
            missed *= self.searches.missed(Grid(xy, np.ones(len(xy)), 1)).ravel()
        return missed * (1 - np.outer(REPORTED, self._watch(xy)))

    def _watch(self, xy: Floats) -> Floats:
        if not len(self.watchers) or not len(xy):
            return np.zeros(len(xy))
        sigma_m = WATCH_DISPERSALS * self.dispersal_m / 2
        density = gaussian_density(self.watchers.xy, self.watchers.weight, sigma_m, xy)
        return self.elapsed * np.minimum(density * 2 * np.pi * sigma_m**2 / WATCHERS, 1)
