"""What the surface says about one site: its chance, and where its nest is if it has one."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import shapely
from contourpy import contour_generator

from nestfinder.model.surface import Surface
from nestfinder.planning.ground import Ground
from nestfinder.schema import Floats
from nestfinder.spatial.grid import Grid

#: One nest dominates a circle when it gives this share of what the circle is expected to hold.
DOMINANT = 0.35


@dataclass(frozen=True)
class Belief:
    """The chance that a circle holds a nest, and that nest's probability in each cell."""

    chance: float
    grid: Grid
    share: Floats

    def region(self, level: float) -> shapely.Geometry:
        """The smallest ground that holds the nest with this probability."""
        return contour(self.grid, np.pad(self.share[1:-1, 1:-1], 1), self._densest(level)[-1])

    def area_ha(self, level: float) -> float:
        return len(self._densest(level)) * self.grid.cell_m**2 / 10_000

    def _densest(self, level: float) -> Floats:
        shares = np.sort(self.share, axis=None)[::-1]
        return shares[: np.searchsorted(shares.cumsum(), level) + 1]


def belief(ground: Ground, site: Floats) -> Belief:
    """Follow the nest that dominates the circle, past its edge too. If none does, stay inside."""
    surface, grid = ground.surface, ground.circle(site)
    disc = grid.disc(site, ground.radius_m)
    inside = surface.by_owner(grid, disc)
    chance = 1 - np.prod(1 - inside[:-1].clip(0, 1)) * np.exp(-inside[-1])
    middle = np.exp(-grid.squared_from(site) / (ground.radius_m / 2) ** 2)
    owner = main_owner(surface.by_owner(grid, middle))
    if owner is None:
        # The floor keeps a region for a centroid that lies far from all evidence.
        share = (surface.draw(grid) + 1e-30) * disc
    else:
        grid = surface.extent(owner, 80)
        share = surface.draw(grid, owner)
    return Belief(float(chance), grid, share / share.sum())


def main_owner(by_owner: Floats, besides: Collection[int] = ()) -> int | None:
    """The single nest, if there is one, that dominates these expected nests."""
    single = by_owner[:-1].copy()
    single[list(besides)] = 0
    return int(single.argmax()) if single.max(initial=0) > DOMINANT * by_owner.sum() else None


def nest_position(surface: Surface, owner: int, start: Floats, radius_m: float) -> Floats:
    """The mean position of a nest, over the part of its ground that a circle there would hold."""
    grid = surface.extent(owner, 48)
    mass, xy, position = surface.draw(grid, owner), grid.xy, start
    for _ in range(30):  # mean shift
        weight = (mass * grid.disc(position, max(radius_m, 2 * grid.cell_m))).ravel()
        if not weight.any():
            break
        position = weight @ xy / weight.sum()
    return position


def contour(grid: Grid, values: Floats, least: float) -> shapely.Geometry:
    """The ground on which the values reach a level."""
    x, y = grid.offsets + grid.centre[:, None]
    filled = contour_generator(x, y, values.T, fill_type="OuterOffset").filled(
        least * 0.999, np.inf
    )
    rings = [np.split(points, cuts[1:-1]) for points, cuts in zip(*filled, strict=True)]
    shape = shapely.MultiPolygon([(outer, holes) for outer, *holes in rings])
    return shape if shape.is_valid else shape.buffer(0)
