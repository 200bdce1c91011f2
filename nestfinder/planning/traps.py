"""Traps: where they go, the share of the nests that they cover, and the zones to watch."""

import numpy as np
import shapely

from nestfinder.model.intensity import Intensity
from nestfinder.model.sources import Points
from nestfinder.planning import tiles
from nestfinder.planning.greedy import Rules
from nestfinder.planning.regions import contour
from nestfinder.planning.relief import blurred_drawing
from nestfinder.schema import Floats
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

ZONE_LEVELS = (0.5, 0.9, 0.99)
#: A trap leaves this share of its circle's nests to the next, so spare traps thicken the layout.
MISSED = 0.05
#: Gains are counted in these parts of all the nests, so that a faint intensity is filled too.
PARTS = 1e30
TILE_CELLS, MOST_TILES = 64, 80
#: Zones are drawn as far as this many deviations from each kernel.
TAIL = 3.5
#: With more kernels than this, zones are smoothed, or they would be thousands of specks.
CROWDED = 30_000


def place(
    intensity: Intensity, radius_m: float, rules: Rules, count: int, standing: Floats
) -> Floats:
    """`count` positions, best first, that fill the gaps between the `standing` traps.

    There are fewer only if the rules leave no room.
    """
    scale = PARTS / intensity.kernels[2].sum()
    gain = tiles.Gain(
        radius_m,
        covers=lambda grid, xy: (1 - MISSED) * grid.disc(xy, radius_m),
        counts=lambda grid, xy: scale * grid.disc(xy, radius_m).astype(float),
    )
    return tiles.place(intensity, gain, rules, count, standing)[0]


def covered(nests: Points, traps: Floats, radius_m: float) -> Floats:
    """The share of the nests within `radius_m` of the first 0, 1, 2... of the traps.

    >>> nests = Points(np.array([[0.0, 0], [900, 0]]), np.array([3.0, 1]))
    >>> covered(nests, np.array([[100.0, 0], [0, 100], [800, 0]]), 500).tolist()
    [0.0, 0.75, 0.75, 1.0]
    """
    trap, nest, _ = binning.pairs(traps, nests.xy, radius_m)
    first = np.full(len(nests), len(traps))
    np.minimum.at(first, nest, trap)
    added = binning.sums(first, nests.weight, len(traps) + 1)[:-1]
    return np.append(0, added.cumsum()) / (nests.weight.sum() or 1)


def zones(intensity: Intensity, cell_m: float) -> list[shapely.Geometry]:
    """The smallest ground that holds each of ZONE_LEVELS of the nests. Each holds the one before.

    They are drawn on cells of this size, or on larger ones if the nests are spread widely.
    """
    grids = _grids(intensity, cell_m)
    cell_m = grids[0].cell_m
    coarse = intensity.coarsened(cell_m)
    crowded = len(intensity.kernels[0]) > CROWDED
    drawn = [blurred_drawing(coarse, grid) if crowded else coarse.draw(grid) for grid in grids]
    values = np.sort(np.concatenate([one[1:, 1:].ravel() for one in drawn]).astype(float))[::-1]
    levels = values[np.searchsorted(values.cumsum(), np.multiply(ZONE_LEVELS, values.sum()))]
    shapes = [shapely.Polygon()]
    for level in levels:
        parts = [contour(*tile, level) for tile in zip(grids, drawn, strict=True)]
        shapes.append(shapely.simplify(shapely.union_all(parts), cell_m / 8) | shapes[-1])
    return shapes[1:]


def _grids(intensity: Intensity, cell_m: float) -> list[Grid]:
    """Tiles under all the kernels and their tails. Each shares its last cells with the next."""
    xy, sigma_m, _ = intensity.kernels
    reach_m, cell_m = TAIL * sigma_m.max(), float(np.ceil(cell_m))
    xy = binning.on_grid(xy, reach_m / 8).xy
    while True:
        side_m = TILE_CELLS * cell_m
        middles = binning.on_grid(xy, side_m / 4).xy
        around = Grid(np.zeros(2), reach_m + side_m / 4, int(4 * reach_m / side_m) + 2).xy
        touched = binning.on_grid((middles[:, None] + around).reshape(-1, 2), side_m)
        keys = np.floor(touched.xy / side_m)
        if len(keys) <= MOST_TILES or side_m > 1e6:
            return [Grid(at, (side_m + cell_m) / 2, TILE_CELLS + 1) for at in (keys + 0.5) * side_m]
        cell_m = float(np.ceil(cell_m * max(1.25, (len(keys) / MOST_TILES) ** 0.5)))
