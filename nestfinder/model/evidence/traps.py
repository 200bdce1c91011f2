"""Traps. Catches rise towards a nest, and an empty trap speaks against one.

A trap that stands for t days at a distance r from a nest catches a Poisson number of its hornets,
with a mean of a t f(r) / f(0). The colony's activity a is a gamma around CATCH_PER_DAY.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from nestfinder.model import kernel
from nestfinder.model.evidence.records import Records, latest
from nestfinder.model.parameters import (
    CATCH_PER_DAY,
    CATCH_SHAPE,
    SAME_STATION_M,
    SIGHTING_CORRELATION,
)
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid, sum_by

#: A peak in the catches is read from at most this many traps around it.
NEIGHBOURS = 16


@dataclass(frozen=True)
class Catches:
    """Each peak in the catches, with the traps around it, empty ones too: what one nest gave."""

    xy: Floats
    seen: Floats
    doubt: Floats
    station: Ints
    #: A row for each peak and a column for each trap: its offset from the peak, count and days.
    around_m: Floats
    count: Floats
    days: Floats
    scale_m: float

    def likelihood(self, rows: Ints, east_m: Floats, north_m: Floats) -> Floats:
        """The chance of the counts, averaged over the activity, over that of a nest at the peak."""
        zero = np.zeros((len(rows), 1, 1), east_m.dtype)
        fit = self._log_fit(rows, east_m, north_m) - self._log_fit(rows, zero, zero)
        return np.exp(fit.clip(-50, 50))

    def _log_fit(self, rows: Ints, east_m: Floats, north_m: Floats) -> Floats:
        x, y, count, days = (
            column[rows].T[..., None, None].astype(np.float32)
            for column in (self.around_m[..., 0], self.around_m[..., 1], self.count, self.days)
        )
        fit, effort = 0.0, CATCH_SHAPE / CATCH_PER_DAY
        for trap in range(len(x)):
            near = kernel.nearness((east_m - x[trap]) ** 2 + (north_m - y[trap]) ** 2, self.scale_m)
            fit, effort = fit + count[trap] * np.log(near), effort + days[trap] * near
        caught = count.sum(axis=0)
        # Baits and spots differ, so many hornets say less than as many independent ones would.
        return (fit - (CATCH_SHAPE + caught) * np.log(effort)) / (1 + SIGHTING_CORRELATION * caught)


@dataclass(frozen=True)
class Traps(Records):
    count: Floats
    days: Floats

    def pooled(self) -> Self:
        """One row for each trap, with its total catch and days, and the time of its last catch."""
        label = binning.groups(self.xy, SAME_STATION_M)
        xy, _ = binning.pool(self.xy, None, label)
        seen = latest(label, np.where(self.count > 0, self.seen, -np.inf))
        count, days = (np.bincount(label, one).astype(float) for one in (self.count, self.days))
        return type(self)(xy, seen, seen, count, days)

    def split(self, range_m: float) -> tuple[Catches, Self]:
        """The peaks in the daily catch, and the empty traps that are near none of them."""
        tree, reach_m = KDTree(self.xy), kernel.REACH * range_m
        peak = np.append(self._peaks(range_m), -2)
        tops = np.unique(peak[peak >= 0])
        columns = range(1, min(NEIGHBOURS, max(len(self), 1)) + 1)
        _, near = tree.query(self.xy[tops], list(columns), distance_upper_bound=reach_m)
        own = (peak[near] == -1) | (peak[near] == tops[:, None])
        near = np.where(own, near, tops[:, None])
        count = self.count[near] * own
        catches = Catches(
            self.xy[tops],
            seen=self.seen[near].max(axis=1),
            doubt=count.sum(axis=1) ** -2.0,
            station=-1 - tops,
            around_m=self.xy[near] - self.xy[tops, None],
            count=count,
            days=self.days[near] * own,
            scale_m=float(kernel.scale_m(range_m)),
        )
        return catches, self[np.setdiff1d(np.flatnonzero(self.count == 0), near)]

    def missed(self, grids: Grid, range_m: float) -> Floats:
        """The chance that these traps stay empty, with a nest in each cell of a stack of grids."""
        grid, trap = grids.near(self.xy, kernel.REACH * range_m)
        near = kernel.nearness(grids[grid].squared_from(self.xy[trap]), kernel.scale_m(range_m))
        near *= self.days[trap, None, None].astype(np.float32)
        effort = sum_by(grid, near, len(grids.centre))
        return (1 + effort * (CATCH_PER_DAY / CATCH_SHAPE)) ** -CATCH_SHAPE

    def _peaks(self, range_m: float) -> Ints:
        """Climb from each catch to the nearest richer one, if it is close or far richer.

        Returns the trap at which each climb ends, and -1 for an empty trap.
        """
        caught = np.flatnonzero(self.count > 0)
        xy, rate = self.xy[caught], self.count[caught] / np.maximum(self.days[caught], 1)
        apart_m, other = KDTree(xy).query(
            xy, NEIGHBOURS, distance_upper_bound=kernel.REACH * range_m
        )
        up = np.arange(len(caught))
        theirs, own = np.append(rate, -1)[other], rate[:, None]
        richer = (theirs > own) | ((theirs == own) & (other < up[:, None]))
        step = richer & ((apart_m < 2 * range_m) | (theirs >= 3 * own))
        up = np.where(step.any(axis=1), other[up, step.argmax(axis=1)], up)
        while (up[up] != up).any():
            up = up[up]
        peak = np.full(len(self), -1)
        peak[caught] = caught[up]
        return peak
