"""Where a site may go, and what its circle adds to those already chosen."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from nestfinder.model.surface import Surface
from nestfinder.schema import Bools, Floats
from nestfinder.spatial.grid import Grid


@dataclass
class Ground:
    """The surface, the rules for sites, and the sites so far."""

    surface: Surface
    radius_m: float
    separation_m: float
    in_area: Callable[[Floats], Bools]
    sites: Floats = field(default_factory=lambda: np.zeros((0, 2)))

    def take(self, site: Floats) -> None:
        self.sites = np.vstack([self.sites, site])

    def allows(self, site: Floats) -> bool:
        apart_m = np.hypot(*(self.sites - site).T).min(initial=np.inf)
        return bool(apart_m >= self.separation_m and self.in_area(site[None])[0])

    def uncovered(self, grid: Grid) -> Floats:
        """The share of each cell that no site covers yet."""
        share = np.ones((grid.cells, grid.cells))
        near = np.abs(self.sites - grid.centre).max(axis=1) < grid.half_m + self.radius_m
        for site in self.sites[near]:
            share *= 1 - grid.disc(site, self.radius_m)
        return share

    def circle(self, site: Floats) -> Grid:
        return Grid(site, 1.05 * self.radius_m, 32)

    def adds(self, site: Floats) -> Floats:
        """The expected nests that a site would add, by owner."""
        grid = self.circle(site)
        return self.surface.by_owner(grid, grid.disc(site, self.radius_m) * self.uncovered(grid))
