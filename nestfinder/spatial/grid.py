"""A square patch of ground, cut into cells."""

from dataclasses import dataclass

import numpy as np

from nestfinder.schema import Floats


@dataclass(frozen=True)
class Grid:
    """Arrays on a grid are indexed [x, y]."""

    centre: Floats
    half_m: float
    cells: int

    @property
    def cell_m(self) -> float:
        return 2 * self.half_m / self.cells

    @property
    def offsets(self) -> Floats:
        """The cells' distances from the centre, along either axis."""
        return (np.arange(self.cells) - (self.cells - 1) / 2) * self.cell_m

    @property
    def xy(self) -> Floats:
        """The cells' centres, in the order of `ravel`."""
        offsets = self.offsets
        return self.centre + np.column_stack(
            [np.repeat(offsets, self.cells), np.tile(offsets, self.cells)]
        )

    def squared_from(self, point: Floats) -> Floats:
        """Each cell's squared distance from a point."""
        x, y = (self.offsets + (self.centre - point)[:, None]) ** 2
        return x[:, None] + y

    def disc(self, point: Floats, radius_m: float) -> Floats:
        """The share of each cell that lies within a circle."""
        inside_m = radius_m - np.sqrt(self.squared_from(point))
        return np.clip(inside_m / self.cell_m + 0.5, 0, 1) * min(1, (radius_m / self.cell_m) ** 2)

    def profiles(self, xy: Floats, sigma_m: Floats) -> tuple[Floats, Floats]:
        """The share of each round Gaussian in each column of cells, and in each row."""
        # A Gaussian narrower than this would slip between the cells' centres.
        sigma = np.maximum(sigma_m, 0.55 * self.cell_m).astype(np.float32)[..., None]
        apart = self.offsets.astype(np.float32) - (xy - self.centre).T[..., None].astype(np.float32)
        share = np.exp(np.maximum(apart * apart * (-0.5 / sigma**2), -25))
        share *= np.float32(self.cell_m / np.sqrt(2 * np.pi)) / sigma
        return share[0], share[1]

    def around(self, weight: Floats, limit_m: float) -> "Grid":
        """A grid of as many cells that fits a distribution drawn on this one."""
        xy, share = self.xy, weight.ravel() / weight.sum()
        mean = share @ xy
        spread_m = np.sqrt((share @ (xy - mean) ** 2).max() + self.cell_m**2 / 4)
        return Grid(mean, min(4.5 * spread_m, limit_m), self.cells)
