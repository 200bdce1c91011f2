"""The intensity of undiscovered nests.

    intensity(x) = (colonies(x) + background(x) × habitat(x)) × missed(x) × land(x)

It has no extent, so it costs the same however far apart the records are.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nestfinder.model.colonies import Colonies
from nestfinder.model.evidence.absences import Absences
from nestfinder.model.sources import Points
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.grid import Grid

#: A factor on the intensity at each of some points.
Factor = Callable[[Floats], Floats]


def everywhere(xy: Floats) -> Floats:
    """The factor that changes nothing."""
    return np.ones(len(xy))


@dataclass(frozen=True)
class Layer:
    """Round Gaussians of one deviation, sorted from west to east, each with its expected nests."""

    sigma_m: float
    x: Floats
    y: Floats
    mass: Floats

    @classmethod
    def of(cls, points: Points, sigma_m: float) -> Self:
        """A Gaussian on each of these points."""
        order = np.flatnonzero(points.weight)
        order = order[np.argsort(points.xy[order, 0])]
        return cls(sigma_m, points.xy[order, 0], points.xy[order, 1], points.weight[order])

    @property
    def points(self) -> Points:
        """The centres, with their expected nests."""
        return Points(np.column_stack([self.x, self.y]), self.mass)

    def near(self, grid: Grid) -> Floats:
        """Rows of x, y, deviation and mass, for the Gaussians that reach a grid."""
        (x, y), reach_m = grid.centre, grid.half_m + 4 * max(self.sigma_m, grid.cell_m / 2)
        start, stop = self.x.searchsorted((x - reach_m, x + reach_m))
        rows = start + np.flatnonzero(np.abs(self.y[start:stop] - y) < reach_m)
        return np.array(
            [self.x[rows], self.y[rows], np.full(len(rows), self.sigma_m), self.mass[rows]]
        )


@dataclass(frozen=True)
class Intensity:
    colonies: Colonies
    background: list[Layer]
    absences: Absences
    #: The deviation of the log of the background's total.
    sd: float
    habitat: Factor = everywhere
    land: Factor = everywhere

    def parts(self, grid: Grid) -> tuple[Floats, Ints, Floats]:
        """Expected nests in each cell: the background's, then the colonies near and theirs."""
        background, near, x, y, escaped = self._terms(grid)
        return background * escaped, near, x.mT @ self.colonies.mass[near] @ y * escaped

    def draw(self, grid: Grid) -> Floats:
        """Expected nests in each cell."""
        background, near, x, y, escaped = self._terms(grid)
        rows = (self.colonies.mass[near] @ y).reshape(-1, grid.cells)
        return (background + x.reshape(-1, grid.cells).T @ rows) * escaped

    def colony(self, index: int, cells: int) -> tuple[Grid, Floats]:
        """A grid around one colony, and the chance of its nest in each cell."""
        own = self.colonies.grids[index]
        grid = Grid(own.centre, float(own.half_m), cells)
        x, y = self._profiles(grid, np.array([index]))
        return grid, x[0].T @ self.colonies.mass[index] @ y[0] * self._escaped(grid)

    def at(self, xy: Floats, cell_m: float) -> Floats:
        """Expected nests per m² at some points, as drawn on cells of this size."""
        cells = 48
        tiles, within = np.divmod(np.floor(xy / cell_m).astype(np.intp), cells)
        density = np.zeros(len(xy))
        for tile, rows in pd.DataFrame(tiles).groupby([0, 1]).indices.items():
            grid = Grid(np.add(tile, 0.5) * cells * cell_m, cells * cell_m / 2, cells)
            density[rows] = self.draw(grid)[*within[rows].T] / cell_m**2
        return density

    def sample(self, count: int) -> tuple[Points, Points]:
        """Random points of the background and of the colonies, weighted by their expected nests.

        The weights within any shape sum to about the nests that are expected there.
        """
        rng, grids = np.random.default_rng(0), self.colonies.grids
        cell, weight = _systematic(self.colonies.mass.ravel(), count)
        colony, *within = np.unravel_index(cell, self.colonies.mass.shape)
        within_m = (np.transpose(within) + rng.random((len(cell), 2))) * grids.cell_m[colony, None]
        own = Points(grids.centre[colony] - grids.half_m[colony, None] + within_m, weight)
        spread = scatter(self.background, count)
        spread = replace(spread, weight=spread.weight * self.habitat(spread.xy))
        return tuple(  # type: ignore[return-value]
            Points(one.xy, one.weight * self.absences.missed_at(one.xy) * self.land(one.xy))
            for one in (spread, own)
        )

    @cached_property
    def kernels(self) -> tuple[Floats, Floats, Floats]:
        """The centre, the deviation and the expected nests of every Gaussian and every colony."""
        sigmas = (np.full(len(one.mass), one.sigma_m) for one in self.background)
        return (
            np.vstack([self.colonies.xy, *(one.points.xy for one in self.background)]),
            np.hstack([self.colonies.sigma_m, *sigmas]),
            np.hstack([self.colonies.chance, *(one.mass for one in self.background)]),
        )

    def coarsened(self, cell_m: float) -> Self:
        """The same at the scale of these cells, from fewer Gaussians."""
        layers = [
            Layer.of(one.points.pooled(cell_m), one.sigma_m) if one.sigma_m < cell_m else one
            for one in self.background
        ]
        return replace(self, background=layers)

    def _terms(self, grid: Grid) -> tuple[Floats, Ints, Floats, Floats, Floats]:
        gaussians = np.hstack([layer.near(grid) for layer in self.background])
        x, y = grid.profiles(gaussians[:2].T, gaussians[2])
        background = (x.T * gaussians[3].astype(np.float32)) @ y
        if self.habitat is not everywhere:
            background *= self.habitat(grid.xy).reshape(background.shape)
        grids = self.colonies.grids
        apart_m = np.maximum(*np.abs(grids.centre - grid.centre).T)
        near = np.flatnonzero(apart_m < grids.half_m + grid.half_m + grid.cell_m)
        return background, near, *self._profiles(grid, near), self._escaped(grid)

    def _profiles(self, grid: Grid, colonies: Ints) -> tuple[Floats, Floats]:
        """How each column of these colonies' cells spreads over a grid's, and each row."""
        own = self.colonies.grids[colonies]
        return grid.profiles(own.centre[:, None] + own.offsets[..., None], own.cell_m[:, None] / 2)

    def _escaped(self, grid: Grid) -> Floats:
        escaped = self.absences.missed(grid[None])[0]
        # Most grids are all land, which a few points show: open water is kilometres wide.
        probes = Grid(grid.centre, 1.1 * grid.half_m, min(int(grid.half_m / 500) + 3, 16))
        if not self.land(probes.xy).all():
            escaped *= self.land(grid.xy).reshape(escaped.shape)
        return escaped


def scatter(layers: list[Layer], count: int) -> Points:
    """Random points from some layers, with equal weights that sum to their expected nests."""
    row, weight = _systematic(np.hstack([one.mass for one in layers]), count)
    sigma_m = np.repeat([one.sigma_m for one in layers], [len(one.mass) for one in layers])[row]
    centres = np.vstack([one.points.xy for one in layers])[row]
    return Points(
        centres + np.random.default_rng(1).normal(size=centres.shape) * sigma_m[:, None], weight
    )


def _systematic(mass: Floats, count: int) -> tuple[Ints, Floats]:
    """Evenly spaced draws in proportion to the mass, and the mass that each stands for."""
    total = mass.sum(dtype=float)
    marks = (np.arange(count if total > 0 else 0) + 0.5) / count * total
    return np.searchsorted(mass.cumsum(dtype=float), marks), np.full(len(marks), total / count)
