"""The surface of expected undiscovered nests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nestfinder.model.absences import Absences
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

#: The owner of ground that no single nest accounts for.
NOBODY = -1
#: Centres, standard deviations and expected nests of round Gaussians.
Blobs = tuple[Floats, Floats, Floats]
#: Gaussians with their owner, or with one each.
Part = tuple[Blobs, Ints | int]


def patch(grid: Grid, mass: Floats) -> Blobs:
    """A Gaussian for each cell that matters."""
    kept = mass > 1e-5 * mass.sum()
    return grid.xy[kept], np.full(kept.sum(), grid.cell_m / 2), mass[kept]


@dataclass(frozen=True)
class Surface:
    """A sum of round Gaussians, lowered by failed searches and empty traps.

    It has no extent, so it costs the same however far apart the records are. The Gaussians of
    one owner are the possible positions of one nest. Those of NOBODY can hold any number.
    """

    xy: Floats  # sorted by x
    sigma_m: Floats
    mass: Floats
    owner: Ints
    absences: Absences

    @classmethod
    def of(cls, parts: list[Part], absences: Absences) -> Self:
        """Join sets of Gaussians, each with its owners."""
        xy, sigma_m, mass = (np.concatenate([blobs[i] for blobs, _ in parts]) for i in range(3))
        owner = np.concatenate([np.broadcast_to(who, len(blobs[2])) for blobs, who in parts])
        order = np.argsort(xy[:, 0])
        order = order[mass[order] > 0]
        return cls(xy[order], sigma_m[order], mass[order], owner[order], absences)

    def coarsened(self, cell_m: float) -> Self:
        """The same at the scale of these cells, from fewer Gaussians and with no owners."""
        fine = self.sigma_m < cell_m
        square = binning.squares(self.xy[fine], cell_m)
        xy, mass = binning.pool(self.xy[fine], self.mass[fine], square)
        variance = np.bincount(square, (self.mass * self.sigma_m**2)[fine]) / mass
        wide = (self.xy[~fine], self.sigma_m[~fine], self.mass[~fine])
        return self.of([((xy, np.sqrt(variance), mass), NOBODY), (wide, NOBODY)], self.absences)

    def draw(self, grid: Grid, owner: int | None = None) -> Floats:
        """Expected nests in each cell: all of them, or one owner's."""
        near = self._near(grid)
        if owner is not None:
            near = near[self.owner[near] == owner]
        x, y = grid.profiles(self.xy[near], self.sigma_m[near])
        return (x.T * self.mass[near].astype(np.float32)) @ y * self.absences.missed(grid)

    def at(self, xy: Floats, cell_m: float) -> Floats:
        """Expected nests per m² at some points, as drawn on cells of this size."""
        cells = 64
        tiles, within = np.divmod(np.floor(xy / cell_m).astype(np.intp), cells)
        density = np.zeros(len(xy))
        for tile, rows in pd.DataFrame(tiles).groupby([0, 1]).indices.items():
            grid = Grid(np.add(tile, 0.5) * cells * cell_m, cells * cell_m / 2, cells)
            density[rows] = self.draw(grid)[*within[rows].T] / cell_m**2
        return density

    def by_owner(self, grid: Grid, ground: Floats) -> Floats:
        """Expected nests on some share of each cell, by owner, with NOBODY's last."""
        near = self._near(grid)
        x, y = grid.profiles(self.xy[near], self.sigma_m[near])
        inside = ((x @ (ground * self.absences.missed(grid)).astype(np.float32)) * y).sum(axis=1)
        slots = len(self._owned) + 1
        return np.bincount(self.owner[near] % slots, self.mass[near] * inside, slots).astype(float)

    def extent(self, owner: int, cells: int) -> Grid:
        """A grid that holds nearly all of one owner's ground."""
        rows = self._owned[owner]
        share = self.mass[rows] / self.mass[rows].sum()
        centre = share @ self.xy[rows]
        variance = (share @ (self.xy[rows] - centre) ** 2).max() + share @ self.sigma_m[rows] ** 2
        return Grid(centre, 4.5 * float(np.sqrt(variance)), cells)

    @cached_property
    def _owned(self) -> list[Ints]:
        """The Gaussians of each owner."""
        rows = np.flatnonzero(self.owner != NOBODY)
        rows = rows[np.argsort(self.owner[rows], kind="stable")]
        return np.split(rows, np.bincount(self.owner[rows]).cumsum())[:-1]

    @cached_property
    def _by_width(self) -> list[tuple[Ints, Floats, Floats, Floats, float]]:
        """The wide Gaussians and the narrow, which can be looked for in a far thinner strip."""
        reach_m = 4 * self.sigma_m
        wide = reach_m > reach_m.max(initial=0) / 16
        return [
            (rows, self.xy[rows, 0], self.xy[rows, 1], reach_m[rows], reach_m[rows].max(initial=0))
            for rows in (np.flatnonzero(wide), np.flatnonzero(~wide))
        ]

    def _near(self, grid: Grid) -> Ints:
        half_m, near = grid.half_m + 2 * grid.cell_m, []
        for rows, x, y, reach_m, widest_m in self._by_width:
            start, stop = x.searchsorted(grid.centre[0] + np.array([-1, 1]) * (half_m + widest_m))
            strip = slice(start, stop)
            apart_m = np.maximum(abs(x[strip] - grid.centre[0]), abs(y[strip] - grid.centre[1]))
            near.append(rows[strip][apart_m < half_m + reach_m[strip]])
        return np.concatenate(near)
