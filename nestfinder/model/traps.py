"""Traps. Catches rise towards a nest, and an empty trap speaks against one."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from nestfinder.model import kernel
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

#: Assumed where a trap's row does not say how long it stood.
USUAL_DAYS = 7.0
#: Assumed of a trap right beside a nest: the mean, and the shape of a gamma around it.
CATCH_PER_DAY = 1.0
CATCH_SHAPE = 1.0
#: Baits and spots differ, so however many hornets are caught, they count as at most this many.
MOST_INDEPENDENT = 15
#: Rows this close together are visits to one trap.
SAME_TRAP_M = 30.0
#: A nest's hornets are looked for in the traps within this many foraging ranges.
NEARBY_RANGES = 4


@dataclass(frozen=True)
class Catch:
    """A peak in the catches, with the traps around it, empty ones too: all that one nest gave."""

    xy: Floats
    traps: "Traps"
    station: int

    @property
    def trust(self) -> float:
        return 1 - 0.6 ** float(self.traps.count.sum())

    @property
    def day(self) -> float:
        return float(np.fmax.reduce(self.traps.day))

    def likelihood(self, nest_xy: Floats, range_m: float) -> Floats:
        """Poisson counts, averaged over how readily the colony is caught, up to a constant."""
        count = self.traps.count

        def log_fit(xy: Floats) -> Floats:
            near = _nearness(cdist(xy, self.traps.xy, "sqeuclidean"), range_m)
            effort = CATCH_SHAPE / CATCH_PER_DAY + near @ self.traps.days
            fit = np.log(near) @ count - (CATCH_SHAPE + count.sum()) * np.log(effort)
            return fit / (1 + count.sum() / MOST_INDEPENDENT)

        return np.exp((log_fit(nest_xy) - log_fit(self.xy[None])).clip(-300, 300))


@dataclass(frozen=True)
class Traps:
    xy: Floats
    count: Floats
    days: Floats
    day: Floats  # of the last catch

    def pooled(self) -> "Traps":
        """One row for each trap, with its total catch and effort."""
        label = binning.groups(self.xy, SAME_TRAP_M)
        xy, _ = binning.pool(self.xy, None, label)
        day = np.full(len(xy), np.nan)
        np.fmax.at(day, label, np.where(self.count > 0, self.day, np.nan))
        days = np.nan_to_num(self.days, nan=USUAL_DAYS)
        count, days = (np.bincount(label, one).astype(float) for one in (self.count, days))
        return Traps(xy, count, days, day)

    def sort(self, range_m: float) -> tuple[list[Catch], "Traps"]:
        """A catch for each peak in the daily count, and the empty traps that are part of none."""
        caught = np.flatnonzero(self.count > 0)
        peak = np.full(len(self.xy), -1)
        peak[caught] = caught[self._peaks(caught, range_m)]
        tree, catches, apart = KDTree(self.xy), [], peak < 0
        for top in np.unique(peak[caught]):
            near = np.array(tree.query_ball_point(self.xy[top], NEARBY_RANGES * range_m))
            rows = np.union1d(near[peak[near] < 0], np.flatnonzero(peak == top))
            catches.append(Catch(self.xy[top], self._only(rows), station=-1 - int(top)))
            apart[rows] = False
        return catches, self._only(np.flatnonzero(apart))

    def missed(self, grid: Grid, range_m: float) -> Floats:
        """The chance that these traps would have stayed empty, with a nest in each cell."""
        near = np.abs(self.xy - grid.centre).max(axis=1) < grid.half_m + NEARBY_RANGES * range_m
        effort = np.zeros((grid.cells, grid.cells))
        for xy, days in zip(self.xy[near], self.days[near], strict=True):
            effort += days * _nearness(grid.squared_from(xy), range_m)
        return (1 + effort * CATCH_PER_DAY / CATCH_SHAPE) ** -CATCH_SHAPE

    def _only(self, rows: Ints) -> "Traps":
        return Traps(self.xy[rows], self.count[rows], self.days[rows], self.day[rows])

    def _peaks(self, rows: Ints, range_m: float) -> Ints:
        """Climb from each trap to the nearest richer one: a close one, or a far richer one."""
        rate = self.count[rows] / np.maximum(self.days[rows], 1)
        low, high, apart_m = binning.pairs(self.xy[rows], self.xy[rows], NEARBY_RANGES * range_m)
        richer = (rate[high] > rate[low]) | ((rate[high] == rate[low]) & (high < low))
        steps = np.flatnonzero(richer & ((apart_m < 2 * range_m) | (rate[high] >= 3 * rate[low])))
        steps = steps[np.argsort(apart_m[steps], kind="stable")]
        climbers, first = np.unique(low[steps], return_index=True)
        up = np.arange(len(rows))
        up[climbers] = high[steps[first]]
        while (up[up] != up).any():
            up = up[up]
        return up


def _nearness(squared_m2: Floats, range_m: float) -> Floats:
    """The catch at these distances from a nest, as a share of the catch beside it."""
    sigma_m = kernel.sigmas(range_m)
    return kernel.density(squared_m2, sigma_m) / kernel.density(np.zeros(()), sigma_m)
