"""Placing freely: the intensity is drawn in tiles, as far as they could hold the next place."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy.linalg import toeplitz

from nestfinder.model.intensity import Intensity
from nestfinder.planning.greedy import Rules, select
from nestfinder.schema import Bools, Floats
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

CELLS_IN_RADIUS = 5
TILE_CELLS = 40
#: A tile is drawn this many cells wider, for the circles at its edge.
MARGIN = CELLS_IN_RADIUS + 1
#: A place is not worth listing below this many expected nests.
NEGLIGIBLE = 1e-6
Key = tuple[int, int]
#: A share of the nests in each cell of a grid, given the grid and a place.
Footprint = Callable[[Grid, Floats], Floats]


@dataclass(frozen=True)
class Gain:
    """What a search or a trap does to the nests around it."""

    #: It does nothing further out than this.
    radius_m: float
    #: The share of the nests that it takes, so that later places gain nothing from them.
    covers: Footprint
    #: The share that counts for its choice.
    counts: Footprint
    #: The least that a place must gain at a point, or at each of several.
    needs: Callable[[Floats], Any] = lambda xy: 0.0


def place(
    intensity: Intensity, gain: Gain, rules: Rules, count: int, standing: Floats | None = None
) -> tuple[Floats, Floats]:
    """Up to `count` places, best first, and what each gains. `standing` ones are already taken."""
    tiles = _Tiles(intensity, gain, rules, count)
    for xy in () if standing is None else standing:
        tiles.record(xy)
    return select(tiles, count, NEGLIGIBLE)[1:]


@dataclass
class _Tile:
    grid: Grid
    nests: Floats
    allowed: Bools
    #: Whether `allowed` knows the rules. Mostly the best cell keeps them, and no other is tested.
    ruled: bool = False
    #: How many of the places near it have been taken out of `nests`.
    applied: int = 0
    best: tuple[float, Floats] | None = None


class _Tiles:
    def __init__(self, intensity: Intensity, gain: Gain, rules: Rules, count: int) -> None:
        self.intensity, self.gain, self.rules, self.count = intensity, gain, rules, count
        self.cell_m = gain.radius_m / CELLS_IN_RADIUS
        self.side_m = TILE_CELLS * self.cell_m
        cells, origin = 2 * CELLS_IN_RADIUS + 1, np.zeros(2)
        self.bands = _separated(gain.counts(Grid(origin, cells * self.cell_m / 2, cells), origin))
        self.tiles: dict[Key, _Tile] = {}
        self.taken = np.zeros((0, 2))

    def bounds(self) -> Iterable[tuple[float, Key]]:
        """The likeliest tiles, by what the kernels centred in them could put into one circle."""
        xy, sigma_m, mass = self.intensity.kernels
        promise = mass * -np.expm1(-0.5 * (self.gain.radius_m / sigma_m) ** 2)
        xy, promise = binning.pool(
            xy, promise + 1e-300, binning.squares(xy, 3 * self.gain.radius_m)
        )
        most = 30 + self.count
        order = np.argsort(-promise, kind="stable")
        if len(self.rules.inside):
            around = Grid(np.zeros(2), self.side_m / 2, 3).xy
            order = order[np.any([self.rules.allows(xy[order] + way) for way in around], axis=0)]
        order = order[: 20 * most]
        order = order[
            np.argsort(
                -promise[order] * self.intensity.absences.missed_at(xy[order]), kind="stable"
            )
        ]
        keys = np.floor(np.vstack([self.rules.inside, xy[order]]) / self.side_m).astype(int)
        first = dict.fromkeys(map(tuple, keys.tolist()))
        return [(np.inf, key) for key in list(first)[: most + len(self.rules.inside)]]

    def best(self, key: Key) -> tuple[float, Floats]:
        tile = self.tiles.get(key) or self.tiles.setdefault(key, self._draw(key))
        reach_m = tile.grid.half_m + max(self.gain.radius_m, self.rules.separation_m)
        new = self.taken[tile.applied :]
        for xy in new[np.maximum(*np.abs(new - tile.grid.centre).T) < reach_m]:
            tile.nests *= 1 - self.gain.covers(tile.grid, xy)
            tile.allowed &= tile.grid.squared_from(xy) > self._apart_m**2
            tile.best = None
        tile.applied = len(self.taken)
        tile.best = tile.best or self._best(tile)
        return tile.best

    def take(self, key: Key, xy: Floats) -> Iterator[Key]:
        self.record(xy)
        yield key
        for step in product((-1, 0, 1), repeat=2):
            if (other := (key[0] + step[0], key[1] + step[1])) not in self.tiles:
                yield other

    def record(self, xy: Floats) -> None:
        self.taken = np.vstack([self.taken, xy])

    @property
    def _apart_m(self) -> float:
        return max(self.rules.separation_m, self.cell_m)

    def _draw(self, key: Key) -> _Tile:
        cells = TILE_CELLS + 2 * MARGIN
        grid = Grid(np.add(key, 0.5) * self.side_m, cells * self.cell_m / 2, cells)
        nests = self.intensity.draw(grid).astype(self.bands[1].dtype)  # exactly 0 on open water
        return _Tile(grid, nests, nests > 0)

    def _best(self, tile: _Tile) -> tuple[float, Floats]:
        """The best cell, and within it the top of a parabola through its neighbours."""
        across, along = self.bands
        gains = (across @ tile.nests @ along).sum(axis=0)
        x, y = _highest(gains, tile.allowed)
        grid, around = tile.grid, np.s_[x - 1 : x + 2, y - 1 : y + 2]
        xy = grid.centre + grid.offsets[[x, y]]
        if not tile.ruled and not self.rules.allows(Grid(xy, 1.5 * self.cell_m, 3).xy).all():
            tile.allowed &= self.rules.allows(grid.xy).reshape(gains.shape)
            tile.ruled = True
            return self._best(tile)
        if tile.allowed[x, y] and self.gain.needs(xy) > gains[x, y]:
            tile.allowed &= gains >= self.gain.needs(grid.xy).reshape(gains.shape)
            tile.allowed[x, y] = False
            return self._best(tile)
        if tile.allowed[around].all() and gains[x, y] >= gains[around].max():
            below, top, above = np.array([gains[around][:, 1], gains[around][1]]).T
            xy += self.cell_m * (above - below) / (2 * (2 * top - above - below) + 1e-30)
        return float(gains[x, y]) if tile.allowed[x, y] else -1, xy


def _separated(weights: Floats) -> tuple[Floats, Floats]:
    """Banded matrices A and B for which the sum of A X B is the tile X correlated with `weights`.

    A round footprint is symmetric, so it is a sum of a few products of a profile with itself.
    """
    values, profiles = np.linalg.eigh(weights)
    kept = np.abs(values) > 1e-5 * values.max()
    halves = np.pad(profiles.T[kept, CELLS_IN_RADIUS:], [(0, 0), (0, TILE_CELLS + MARGIN)])
    bands = np.array([toeplitz(half) for half in halves], weights.dtype)
    return values[kept, None, None] * bands, bands


def _highest(gains: Floats, allowed: Bools) -> tuple[int, int]:
    """The allowed cell with the highest gain, outside the margin."""
    own = np.where(allowed, gains, -1)[MARGIN:-MARGIN, MARGIN:-MARGIN]
    x, y = divmod(int(own.argmax()), TILE_CELLS)
    return x + MARGIN, y + MARGIN
