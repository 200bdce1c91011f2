"""The records around which undiscovered nests are expected, each with its weight."""

from dataclasses import dataclass, replace

import numpy as np

from nestfinder import seasons
from nestfinder.model.evidence.absences import Absences
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.parameters import FADING, SAME_PLACE_M
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.smoothing import gaussian_density

#: Points in all directions, at distances that follow an exponential with a mean of 1.
_TURNS = np.arange(24) + 0.5
_SPIRAL = -np.log(_TURNS / 24)[:, None] * np.column_stack(
    [np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS)]
)


@dataclass(frozen=True)
class Points:
    """Weighted positions."""

    xy: Floats
    weight: Floats

    def __len__(self) -> int:
        return len(self.xy)

    def pooled(self, side_m: float) -> "Points":
        """The same weight on fewer points: one for each occupied square of this side."""
        xy, weight = self.xy[self.weight > 0], self.weight[self.weight > 0]
        return Points(*binning.pool(xy, weight, binning.squares(xy, side_m)))

    def density(self, sigma_m: float) -> tuple[Floats, Ints]:
        """The weight per m², smoothed this widely, at some places, and each point's place."""
        cells = binning.on_grid(self.xy, sigma_m / 2, self.weight)
        return gaussian_density(cells.xy, cells.weights, sigma_m), cells.of_point


def joined(*some: Points) -> Points:
    """All these points together."""
    return Points(np.vstack([one.xy for one in some]), np.hstack([one.weight for one in some]))


def votes(xy: Floats, weight: Floats | None = None, side_m: float = SAME_PLACE_M) -> Points:
    """One point for each place, whose records share one vote: the mean of their weights."""
    label = binning.groups(xy, side_m)
    xy, total = binning.pool(xy, None if weight is None else weight + 1e-12, label)
    return Points(xy, total / np.bincount(label))


def older(evidence: Evidence, range_m: float, dispersal_m: float) -> tuple[Points, Points]:
    """The nests of other seasons, and the hornets of those seasons and of this spring.

    Each weighs 1 if it is from last season or this spring, and less: for each further season,
    for a nest that was destroyed before its queens flew, and for the traps and searches that have
    since found nothing where those queens would have gone.
    """
    season = evidence.season
    nests = evidence.nests[evidence.nests.season != season]
    spring = 12 * season + seasons.SPRING_MONTHS
    hornets = [
        table[(table.season != season) | ((table.seen < spring) & (table is not evidence.flights))]
        for table in evidence.hornets
    ]
    xy = np.vstack([nests.xy, *(table.xy for table in hornets)])
    seen = np.hstack([nests.seen, *(table.seen for table in hornets)])
    own, first = np.floor(seen / 12), len(nests)
    weight = FADING ** (np.abs(season - own) - 1).clip(0, 20)
    weight[:first] *= nests.queens
    if (nests.queens < 1).any() and len(xy) > first:
        nest, alive = nests.around(xy[first:], seen[first:], range_m)
        alive *= nests.season[nest] == own[first:, None]
        weight[first:] *= 1 - (alive * (1 - nests.queens[nest])).max(axis=1)
    for past in np.unique(np.hstack([evidence.traps.season, evidence.searches.season])):
        if past < season and (since := own <= past).any():
            then = replace(evidence, now=12 * past + 11).of_colonies()
            absences = Absences(then.searches, then.traps[then.traps.count == 0], range_m)
            escaped = _escaped(xy[since], absences, dispersal_m)
            # A nest of that very season sent its own queens, whatever else escaped around it.
            stood = ((own == past) & (np.arange(len(own)) < first))[since]
            weight[since] *= np.where(stood, (1 + escaped) / 2, escaped)
    return Points(xy[:first], weight[:first]), Points(xy[first:], weight[first:])


def _escaped(xy: Floats, absences: Absences, dispersal_m: float) -> Floats:
    """The chance that a nest at an exponential distance from each point escaped the absences."""
    cells = binning.on_grid(xy, dispersal_m / 4)
    around = (cells.xy[:, None] + dispersal_m * _SPIRAL).reshape(-1, 2)
    return absences.missed_at(around).reshape(len(cells), -1).mean(axis=1)[cells.of_point]
