"""Spending the budget: each circle in turn goes where it adds the most expected nests."""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import correlate
from scipy.spatial import KDTree

from nestfinder.planning.ground import Ground
from nestfinder.planning.regions import main_owner, nest_position
from nestfinder.schema import Bools, Floats
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

CELLS_IN_RADIUS = 5
TILE_CELLS = 48
MARGIN_CELLS = CELLS_IN_RADIUS + 1
#: A circle may take in a nest already found only where it is expected to hold this many more.
WORTH_RETURNING = 0.3
#: A site is not worth listing below this many expected nests.
NEGLIGIBLE = 1e-6


def rank(ground: Ground, candidates: Floats, count: int) -> tuple[list[int], Floats]:
    """The best of some fixed candidates, best first, and the expected nests that each adds."""
    waiting = [(-np.inf, index) for index in range(len(candidates))]
    chosen: list[int] = []
    gains = []
    while waiting and len(chosen) < count:
        _, index = heapq.heappop(waiting)
        if not ground.allows(candidates[index]):
            continue
        gain = ground.adds(candidates[index]).sum()
        # What a circle adds can only shrink, so an old figure is an upper bound.
        if waiting and gain < -waiting[0][0]:
            heapq.heappush(waiting, (-gain, index))
        else:
            ground.take(candidates[index])
            chosen.append(index)
            gains.append(gain)
    return chosen, np.array(gains)


def propose(ground: Ground, count: int, found_xy: Floats, also_xy: Floats) -> Floats:
    """Place circles freely. `found_xy` are known nests, and `also_xy` more places to look at."""
    leads, promise = _leads(ground)
    first = min(3 * count + 10, len(leads))
    tiles = _Tiles(ground, KDTree(found_xy))
    tiles.open(np.vstack([leads[:first], also_xy]))
    located: set[int] = set()
    while len(ground.sites) < count:
        gain, site = tiles.best()
        if first < len(leads) and promise[first] > gain:
            tiles.open(leads[first : first + 20])
            first += 20
            continue
        if gain < NEGLIGIBLE:
            break
        adds = ground.adds(site)
        owner = main_owner(adds, besides=located)
        if owner is not None:
            located.add(owner)
            nest = nest_position(ground.surface, owner, site, ground.radius_m)
            site = nest if ground.allows(nest) else site
        ground.take(site)
        tiles.update(site)
    return ground.sites


def _leads(ground: Ground) -> tuple[Floats, Floats]:
    """Places worth a close look, best first, and roughly what a circle there could hold."""
    surface, radius_m = ground.surface, ground.radius_m
    inside = surface.mass * -np.expm1(-0.5 * (radius_m / surface.sigma_m) ** 2)
    xy, promise = binning.pool(surface.xy, inside, binning.squares(surface.xy, 3 * radius_m))
    near_area = ground.in_area(xy)
    for offset in Grid(np.zeros(2), 6 * radius_m, 3).xy:
        near_area[~near_area] = ground.in_area(xy[~near_area] + offset)
    order = np.argsort(-promise * near_area, kind="stable")
    return xy[order], (promise * near_area)[order]


@dataclass
class _Tile:
    grid: Grid
    nests: Floats
    allowed: Bools
    beside_found: Bools
    gain: float = 0.0
    cell: int = 0


class _Tiles:
    """The parts of the surface that have been drawn, each knowing its best circle."""

    def __init__(self, ground: Ground, found: KDTree) -> None:
        self.ground, self.found = ground, found
        self.cell_m = ground.radius_m / CELLS_IN_RADIUS
        cells = 2 * CELLS_IN_RADIUS + 1
        origin = np.zeros(2)
        self.disc = Grid(origin, cells * self.cell_m / 2, cells).disc(origin, ground.radius_m)
        self.tiles: dict[tuple[int, int], _Tile] = {}

    def open(self, leads: Floats) -> None:
        """Draw the tiles within a few circles of these places."""
        side_m = TILE_CELLS * self.cell_m
        corners = leads[:, None] + Grid(np.zeros(2), side_m / 2, 2).xy
        keys = np.unique(np.rint(corners.reshape(-1, 2) / side_m).astype(int), axis=0)
        half_m, cells = side_m / 2 + MARGIN_CELLS * self.cell_m, TILE_CELLS + 2 * MARGIN_CELLS
        for key in keys:
            if tuple(key) not in self.tiles:
                self.tiles[tuple(key)] = self._draw(Grid(key * side_m, half_m, cells))

    def best(self) -> tuple[float, Floats]:
        tile = max(self.tiles.values(), key=lambda tile: tile.gain)
        return tile.gain, tile.grid.xy[tile.cell]

    def update(self, site: Floats) -> None:
        reach_m = max(self.ground.radius_m, self.ground.separation_m)
        x, y = site
        for tile in self.tiles.values():
            (east, north), half_m = tile.grid.centre, tile.grid.half_m
            if abs(east - x) < half_m + reach_m and abs(north - y) < half_m + reach_m:
                self._cover(tile, site)
                self._score(tile)

    def _draw(self, grid: Grid) -> _Tile:
        shape = (grid.cells, grid.cells)
        allowed = np.zeros(shape, dtype=bool)
        allowed[MARGIN_CELLS:-MARGIN_CELLS, MARGIN_CELLS:-MARGIN_CELLS] = True
        allowed[allowed] = self.ground.in_area(grid.xy[allowed.ravel()])
        radius_m = self.ground.radius_m
        found_m = np.full(shape, np.inf)
        if self.found.n:
            found_m = self.found.query(grid.xy, distance_upper_bound=radius_m)[0].reshape(shape)
        allowed &= found_m > radius_m / 4
        tile = _Tile(grid, self.ground.surface.draw(grid), allowed, found_m <= radius_m)
        for site in self.ground.sites:
            self._cover(tile, site)
        self._score(tile)
        return tile

    def _cover(self, tile: _Tile, site: Floats) -> None:
        tile.nests *= 1 - tile.grid.disc(site, self.ground.radius_m)
        tile.allowed &= (
            tile.grid.squared_from(site) > max(self.ground.separation_m, self.cell_m) ** 2
        )

    def _score(self, tile: _Tile) -> None:
        gains = correlate(tile.nests, self.disc, mode="constant") * tile.allowed
        gains[tile.beside_found & (gains < WORTH_RETURNING)] = 0
        tile.cell = int(gains.argmax())
        tile.gain = float(gains.flat[tile.cell])
