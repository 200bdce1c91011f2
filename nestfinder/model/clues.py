"""Tracks, catches and witnesses in one list. Each clue comes from one nest, or from none."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nestfinder.model import kernel
from nestfinder.model.flights import Track
from nestfinder.model.sightings import Sightings
from nestfinder.model.traps import Catch
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.grid import Grid

Lead = Track | Catch


@dataclass(frozen=True)
class Clues:
    """A clue's likelihood is a density over its nest's position.

    A witness's is the foraging kernel. The leads from fieldwork, which come first in the list,
    each have their own.
    """

    xy: Floats
    blur_m: Floats
    day: Floats
    leads: list[Lead]
    range_m: float

    @classmethod
    def of(cls, leads: list[Lead], witnesses: Sightings, range_m: float) -> Self:
        return cls(
            xy=np.vstack([*(lead.xy for lead in leads), witnesses.xy]),
            # A stated uncertainty is the radius of a circle, which is about two deviations.
            blur_m=np.append(np.zeros(len(leads)), witnesses.uncertainty_m / 2),
            day=np.append([lead.day for lead in leads], witnesses.day),
            leads=leads,
            range_m=range_m,
        )

    def sigmas(self, clues: Ints, more_blur_m: Floats | float = 0.0) -> Floats:
        """The kernel of each of these witnesses."""
        return kernel.sigmas(self.range_m, np.hypot(self.blur_m[clues], more_blur_m))

    def likelihood_on(self, grid: Grid, clues: Ints) -> Floats:
        """A row for each clue, and a column for each cell."""
        sigma_m = self.sigmas(clues)[..., None]
        apart = grid.offsets - (self.xy[clues] - grid.centre).T[:, :, None, None]
        x, y = np.exp(np.maximum(-0.5 * (apart / sigma_m) ** 2, -100)) / sigma_m
        x *= kernel.WEIGHTS[:, None] / (2 * np.pi)
        rows = (x.transpose(0, 2, 1) @ y).reshape(len(clues), -1)
        for row in np.flatnonzero(clues < len(self.leads)):
            rows[row] = self._of_lead(clues[row], grid.xy)
        return rows

    def likelihood_at(self, clues: Ints, xy: Floats, uncertainty_m: Floats | float = 0.0) -> Floats:
        """The likelihood of each clue at one position, or at its own one of several."""
        xy = np.broadcast_to(xy, (len(clues), 2))
        squared = ((self.xy[clues] - xy) ** 2).sum(axis=1)
        values = kernel.density(squared, self.sigmas(clues, uncertainty_m / 2))
        for row in np.flatnonzero(clues < len(self.leads)):
            values[row] = self._of_lead(clues[row], xy[row : row + 1])[0]
        return values

    def alone(self, clue: int) -> tuple[Grid, Floats]:
        """Where a clue's nest is, by that clue alone: a grid, and each cell's probability."""
        if clue < len(self.leads):
            grid = self._extents[clue][0]
        else:
            grid = Grid(self.xy[clue], 3.5 * np.hypot(self.range_m, self.blur_m[clue]), 32)
        return grid, self.likelihood_on(grid, np.array([clue]))[0] * grid.cell_m**2

    def _of_lead(self, clue: int, xy: Floats) -> Floats:
        return self.leads[clue].likelihood(xy, self.range_m) / self._extents[clue][1]

    @cached_property
    def _extents(self) -> list[tuple[Grid, float]]:
        """Each lead's ground, and the constant that makes its likelihood a density."""
        extents = []
        for lead in self.leads:
            grid = Grid(lead.xy, kernel.REACH * self.range_m, 48)
            for _ in range(2):
                mass = lead.likelihood(grid.xy, self.range_m) * grid.cell_m**2
                grid = grid.around(mass, kernel.REACH * self.range_m)
            extents.append((grid, float(mass.sum())))
        return extents
