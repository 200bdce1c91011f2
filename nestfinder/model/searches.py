"""Searches that found nothing."""

from dataclasses import dataclass

import numpy as np

from nestfinder.schema import Floats
from nestfinder.spatial.grid import Grid

#: Assumed where a row does not give the chance that the search would have found a nest.
USUAL_DETECTION = 0.8


@dataclass(frozen=True)
class Searches:
    xy: Floats
    radius_m: Floats
    detection: Floats

    def missed(self, grid: Grid) -> Floats:
        """The chance that every search would have missed a nest in each cell."""
        near = np.abs(self.xy - grid.centre).max(axis=1) < grid.half_m + self.radius_m
        chance = np.ones((grid.cells, grid.cells))
        detection = np.nan_to_num(self.detection[near], nan=USUAL_DETECTION)
        for xy, radius_m, found in zip(self.xy[near], self.radius_m[near], detection, strict=True):
            chance *= 1 - found * grid.disc(xy, radius_m)
        return chance
