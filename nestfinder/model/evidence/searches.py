"""Searches that found nothing: each would have found a nest in its circle with some chance."""

from dataclasses import dataclass

import numpy as np

from nestfinder.model.evidence.records import Records
from nestfinder.schema import Floats
from nestfinder.spatial.grid import Grid, sum_by


@dataclass(frozen=True)
class Searches(Records):
    radius_m: Floats
    detection: Floats

    def missed(self, grids: Grid) -> Floats:
        """The chance that every search misses a nest in each cell of a stack of grids."""
        grid, search = grids.near(self.xy, self.radius_m)
        found = grids[grid].disc(self.xy[search], self.radius_m[search])
        found *= self.detection[search, None, None].astype(np.float32)
        return np.exp(sum_by(grid, np.log(np.maximum(1 - found, 1e-9)), len(grids.centre)))
