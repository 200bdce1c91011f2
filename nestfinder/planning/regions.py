"""Where a site's nest is, if it has one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from contourpy import contour_generator

from nestfinder.model.intensity import Intensity
from nestfinder.planning.sites import Circle
from nestfinder.schema import Floats
from nestfinder.spatial.grid import Grid

#: One nest dominates a circle when it gives this share of what the circle is expected to hold.
DOMINANT = 0.35
CELLS = 48


@dataclass(frozen=True)
class Location:
    """The probability of a site's nest in each cell, given that there is one."""

    grid: Grid
    share: Floats

    def region(self, level: float) -> shapely.Geometry:
        """The smallest ground that holds the nest with this probability."""
        return contour(self.grid, self.share, self._densest(level)[-1])

    def area_ha(self, level: float) -> float:
        return len(self._densest(level)) * self.grid.cell_m**2 / 10_000

    def _densest(self, level: float) -> Floats:
        shares, held = self._ranked
        return shares[: held.searchsorted(level) + 1]

    @cached_property
    def _ranked(self) -> tuple[Floats, Floats]:
        shares = np.sort(self.share, axis=None)[::-1]
        return shares, shares.cumsum()


def location(intensity: Intensity, circle: Circle) -> Location:
    """Follow the colony that dominates a circle, past its edge too. If none does, stay inside."""
    grid = circle.grid
    background, by_colony = circle.holds(
        np.exp(-grid.squared_from(grid.centre) / (grid.half_m / 2) ** 2)
    )
    if by_colony.max(initial=0) > DOMINANT * (background + by_colony.sum()):
        grid, share = intensity.colony(circle.colonies[by_colony.argmax()], CELLS)
    else:
        # The floor keeps a region for a centroid that lies far from all evidence.
        share = (circle.background + circle.by_colony.sum(axis=0) + 1e-30) * circle.disc
    share = share.astype(float)
    share[[0, -1]] = share[:, [0, -1]] = 0
    return Location(grid, share / share.sum())


def contour(grid: Grid, values: Floats, low: float, high: float = np.inf) -> shapely.Geometry:
    """The ground on which the values reach a level, and stay under another."""
    x, y = grid.offsets + grid.centre[:, None]
    lines = contour_generator(x, y, values.T, fill_type="ChunkCombinedOffsetOffset")
    (points,), (rings,), (outers,) = lines.filled(low * 0.999, high * 0.999)  # type: ignore[misc]
    if points is None or outers is None:
        return shapely.MultiPolygon()
    offsets = (rings, outers, np.array([0, len(outers) - 1]))
    shape = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets)[0]
    return shape if shape.is_valid else shape.buffer(0)
