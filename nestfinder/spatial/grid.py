"""Square patches of ground, cut into cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from nestfinder.schema import Floats, Ints


@dataclass(frozen=True)
class Grid:
    """One square of cells, or a stack of them along a first axis. Arrays are indexed [x, y]."""

    centre: Floats
    #: Half the side: a number, or one for each square of a stack.
    half_m: Any
    cells: int

    def __getitem__(self, rows: Any) -> Self:
        """Some squares of a stack. `grid[None]` makes a stack of a single square."""
        return type(self)(self.centre[rows], np.asarray(self.half_m)[rows], self.cells)

    @property
    def cell_m(self) -> Any:
        """The side of a cell."""
        return 2 * self.half_m / self.cells

    @cached_property
    def offsets(self) -> Floats:
        """The cells' distances from the centre, along either axis."""
        return np.multiply.outer(self.cell_m, np.arange(self.cells) - (self.cells - 1) / 2)

    @property
    def xy(self) -> Floats:
        """The centres of a single square's cells, in the order of `ravel`."""
        xy = np.empty((self.cells, self.cells, 2))
        xy[..., 0], xy[..., 1] = self.offsets[:, None], self.offsets
        return xy.reshape(-1, 2) + self.centre

    def seen_from(self, point: Floats) -> tuple[Any, Any]:
        """How far east and north of a point each cell is, as a float32 column and row."""
        apart = ((self.centre - point)[..., None] + self.offsets[..., None, :]).astype(np.float32)
        return apart[..., 0, :, None], apart[..., 1, None, :]

    def squared_from(self, point: Floats) -> Floats:
        """Each cell's squared distance from a point."""
        east, north = self.seen_from(point)
        return east**2 + north**2

    def disc(self, point: Floats, radius_m: Any) -> Floats:
        """The share of each cell that lies within a circle."""
        radius, cell = (np.asarray(m, np.float32)[..., None, None] for m in (radius_m, self.cell_m))
        inside = (radius - np.sqrt(self.squared_from(point))) / cell + 0.5
        return inside.clip(0, 1) * np.minimum(1, (radius / cell) ** 2)

    def profiles(self, xy: Floats, sigma_m: Floats) -> tuple[Floats, Floats]:
        """The share of each round Gaussian in each column of a single square, and in each row."""
        # A Gaussian narrower than this would slip between the cells' centres.
        sigma = np.maximum(sigma_m, 0.55 * self.cell_m).astype(np.float32)[..., None]
        apart = np.moveaxis(xy - self.centre, -1, 0)[..., None].astype(np.float32)
        apart = self.offsets.astype(np.float32) - apart
        share = np.exp(np.maximum(apart * apart * (-0.5 / sigma**2), -25))
        share *= np.float32(self.cell_m / np.sqrt(2 * np.pi)) / sigma
        return share[0], share[1]

    def moments(self, weight: Floats) -> tuple[Floats, Floats]:
        """The mean position of a distribution on each square, and its variance along each axis."""
        margins = np.stack([weight.sum(axis=-1), weight.sum(axis=-2)], axis=-2).astype(float)
        margins /= margins.sum(axis=-1, keepdims=True)
        offsets = self.offsets[..., None, :]
        mean = (margins * offsets).sum(axis=-1)
        return self.centre + mean, (margins * (offsets - mean[..., None]) ** 2).sum(axis=-1)

    def around(self, weight: Floats, limit_m: float) -> Self:
        """Squares of as many cells that fit the distributions drawn on these."""
        mean, variance = self.moments(weight)
        spread_m = np.sqrt(variance.max(axis=-1) + self.cell_m**2 / 4)
        return type(self)(mean, np.minimum(4 * spread_m, limit_m), self.cells)

    def near(self, xy: Floats, reach_m: Any) -> tuple[Ints, Ints]:
        """Each pair of a square of this stack and a point within `reach_m` of it, by square."""
        from scipy.spatial import KDTree

        reach_m = np.broadcast_to(reach_m, len(xy))
        if len(self.centre) == 1:
            point = np.flatnonzero(np.abs(xy[:, 0] - self.centre[0, 0]) < self.half_m + reach_m)
            square = np.zeros_like(point)
        else:
            furthest_m = reach_m + self.half_m.max(initial=0)
            found = KDTree(self.centre).query_ball_point(xy, furthest_m, p=np.inf)
            point = np.repeat(np.arange(len(xy)), [len(some) for some in found])
            square = np.concatenate([[], *found]).astype(np.intp)
        apart_m = np.abs(xy[point] - self.centre[square]).max(axis=1)
        kept = np.flatnonzero(apart_m < self.half_m[square] + reach_m[point])
        kept = kept[np.argsort(square[kept], kind="stable")]
        return square[kept], point[kept]


def sum_by(label: Ints, values: Floats, labels: int) -> Floats:
    """The sum of the arrays in `values` that have each label. `label` must be sorted."""
    from scipy.sparse import csr_array

    if labels == 1:
        return values.sum(axis=0, keepdims=True)
    starts = np.searchsorted(label, np.arange(labels + 1))
    ones = np.ones(len(label), values.dtype)
    members = csr_array((ones, np.arange(len(label)), starts), shape=(labels, len(label)))
    flat = values.reshape(len(label), int(np.prod(values.shape[1:])))
    return (members @ flat).reshape(labels, *values.shape[1:])
