"""The whole surface, drawn at a scale that a map or a raster can hold."""

from bisect import bisect
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import Self

import numpy as np
import shapely

from nestfinder.model.intensity import Intensity
from nestfinder.planning.regions import contour
from nestfinder.schema import Floats
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

TILE_CELLS = 64
#: Two peaks can be told apart this many cells from each other.
PEAK_CELLS = 5
#: The map's bands hold about these shares of the expected nests.
BAND_SHARES = (0.9, 0.75, 0.5, 0.25, 0.1)


@dataclass(frozen=True)
class Relief:
    """Expected nests per km², on tiles that share their last row and column with the next."""

    tiles: list[tuple[Grid, Floats]]

    @classmethod
    def of(
        cls, intensity: Intensity, cell_m: float, most_tiles: int, most_peaks: float = np.inf
    ) -> Self:
        """Draw with cells of this size, or with larger ones if that takes too many tiles.

        Ground that could hold more than `most_peaks` separate peaks is drawn blurred.
        """
        # The faintest tails, with 2% of the nests between them, bring in no tiles of their own.
        xy, sigma_m, mass = intensity.kernels
        order = np.argsort(mass / sigma_m**2)
        rows = order[mass[order].cumsum() > 0.02 * mass.sum()]
        rows = rows[:: 1 + len(rows) // 10_000]
        sharp, blurred = xy[rows[sigma_m[rows] < 10 * cell_m]], False
        while True:
            side_m = TILE_CELLS * cell_m
            reach_m = np.minimum(2.5 * sigma_m[rows, None], side_m / 2)
            corners = [xy[rows] + reach_m * way for way in Grid(np.zeros(2), 2, 2).xy]
            touched = np.vstack([_tiles_under(xy, side_m) for xy in corners])
            centres = _tiles_under(touched, side_m)
            peaks = binning.squares(sharp, PEAK_CELLS * cell_m).max(initial=0) / most_peaks
            blurred |= peaks > 1
            if (excess := max(len(centres) / most_tiles, peaks)) <= 1 or side_m > 1e6:
                break
            cell_m *= max(1.25, excess**0.5)
        intensity = intensity.coarsened(cell_m)
        grids = [Grid(centre, (side_m + cell_m) / 2, TILE_CELLS + 1) for centre in centres]
        draw = partial(blurred_drawing, intensity) if blurred else intensity.draw
        return cls([(grid, draw(grid) * 1e6 / cell_m**2) for grid in grids])

    def bands(self) -> list[tuple[float, shapely.Geometry]]:
        """Round levels, faintest first, each with the ground between it and the next."""
        values = np.sort(np.concatenate([values.ravel() for _, values in self.tiles]))[::-1]
        levels = values[np.searchsorted(values.cumsum(), np.multiply(BAND_SHARES, values.sum()))]
        rounded = sorted({float(f"{level:.0e}") for level in levels})
        rounded = rounded[bisect(rounded, self._rim()) :]
        bands = [
            (low, shapely.multipolygons(self._between(low, high)))
            for low, high in pairwise([*rounded, np.inf])
            if values[0] > low
        ]
        return [band for band in bands if band[1] and not band[1].is_empty]

    def _between(self, low: float, high: float) -> list[shapely.Polygon]:
        """Each tile's polygons. They meet at the tiles' edges, and are not merged."""
        shapes = [
            contour(grid, values, low, high) for grid, values in self.tiles if values.max() > low
        ]
        return list(shapely.get_parts(shapes))

    def _rim(self) -> float:
        """The highest value where the tiles end. A band below it would end in a straight line."""
        side_m = TILE_CELLS * self.tiles[0][0].cell_m
        drawn = {tuple(grid.centre // side_m) for grid, _ in self.tiles}
        return max(
            float(values.take(-1 if way > 0 else 0, axis).max())
            for grid, values in self.tiles
            for axis, way in product((0, 1), (-1, 1))
            if tuple(grid.centre // side_m + way * np.eye(2)[axis]) not in drawn
        )

    def mosaic(self) -> tuple[Floats, Floats]:
        """One image, north row first, and the position of its north-west corner."""
        cell_m = self.tiles[0][0].cell_m
        corners = np.array(
            [grid.centre + grid.half_m * np.array([-1, 1]) for grid, _ in self.tiles]
        )
        corner = np.array([corners[:, 0].min(), corners[:, 1].max()])
        starts = np.rint(np.abs(corners - corner) / cell_m).astype(int)
        image = np.zeros(starts.max(axis=0)[::-1] + TILE_CELLS + 1, dtype=np.float32)
        for (column, row), (grid, values) in zip(starts, self.tiles, strict=True):
            image[row : row + grid.cells, column : column + grid.cells] = values.T[::-1]
        return image, corner


def blurred_drawing(intensity: Intensity, grid: Grid) -> Floats:
    """Expected nests in each cell, smoothed over a few cells so that contours stay simple."""
    wider = Grid(grid.centre, grid.half_m + 4 * grid.cell_m, grid.cells + 8)
    spread, _ = grid.profiles(grid.centre + wider.offsets[:, None], np.array(1.3 * grid.cell_m))
    return spread.T @ intensity.draw(wider) @ spread


def _tiles_under(xy: Floats, side_m: float) -> Floats:
    """The centres of the tiles that hold any of these points."""
    middles, _ = binning.pool(xy, None, binning.squares(xy, side_m))
    return (np.floor(middles / side_m) + 0.5) * side_m
