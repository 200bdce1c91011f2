"""Long-tailed kernel sums at a set of points, in time that is linear in the points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from nestfinder.schema import Floats
from nestfinder.spatial.binning import on_grid

_AROUND = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
#: What a point gets back of its own mass from one lattice, on average over its place in a cell.
_OWN_SHARE = 0.55**2


@dataclass(frozen=True)
class Blur:
    """A sum of bell-shaped kernels, each twice as wide as the one before.

    Mass is spread onto a sparse lattice by quadratic B-splines, and read back in the same way.
    Each coarser lattice is fed from the one before, so only the first costs much. On a lattice of
    side s, the bell's mean distance is about 0.9 s, and nothing is felt beyond 3 s along an axis.
    """

    #: Each takes values from a lattice's nodes to the finer lattice's, or to the points.
    steps: Sequence[Any]
    #: Each lattice's share of the mass, over the area of its cells.
    per_m2: Sequence[float]

    @classmethod
    def over(cls, xy: Floats, side_m: float, shares: Sequence[float]) -> Self:
        """The kernel that gives these shares of the mass to lattices of side 1, 2, 4... side_m."""
        sides_m = side_m * 2.0 ** np.arange(len(shares))
        steps = []
        for side in sides_m:
            xy, step = _lattice(xy, side)
            steps.append(step)
        return cls(steps, list(np.asarray(shares) / sides_m**2))

    def density(self, mass: Floats) -> Floats:
        """The mass per square metre at each point."""
        return self._sum(mass, self.per_m2)

    def count(self, mass: Floats, level: int = 0) -> Floats:
        """The mass near each point on one lattice: mass at the point itself counts about once."""
        # The finer lattices on the way add their variance to the bell's.
        widening = sum(0.25**finer for finer in range(level + 1))
        return self._sum(mass, [0.0] * level + [widening / _OWN_SHARE])

    def _sum(self, mass: Floats, weights: Sequence[float], level: int = 0) -> Floats:
        step = self.steps[level]
        nodes = step.T @ mass
        wider = self._sum(nodes, weights, level + 1) if level + 1 < len(weights) else 0
        return step @ (weights[level] * nodes + wider)


def _lattice(xy: Floats, side_m: float) -> tuple[Floats, Any]:
    """The centres of the cells around the points, and each point's weights on its nine."""
    cells = on_grid(xy, side_m)
    index = np.floor(xy / side_m)
    occupied = np.empty(cells.xy.shape)
    occupied[cells.of_point] = index
    nodes = on_grid((occupied[:, None] + (_AROUND + 0.5)).reshape(-1, 2), 1)
    within = (xy / side_m - index).T
    x, y = np.stack([(1 - within) ** 2 / 2, 0.5 + within * (1 - within), within**2 / 2], axis=2)
    weights = np.einsum("ni,nj->nij", x, y).ravel()
    columns = nodes.of_point.reshape(-1, 9)[cells.of_point].ravel()
    starts = np.arange(0, len(weights) + 1, 9)
    return nodes.xy * side_m, csr_array((weights, columns, starts), shape=(len(xy), len(nodes)))


def gaussian_density(xy: Floats, mass: Floats, sigma_m: float, at: Floats | None = None) -> Floats:
    """The mass per m² at the points, or `at` others, when each is spread by a bell this wide.

    `mass` may have several columns. The bell has the variance of a Gaussian, and nearly its shape.
    """
    if at is None:
        return Blur.over(xy, 2**0.5 * sigma_m, [1]).density(mass)
    none = np.zeros((len(at), *mass.shape[1:]))
    return gaussian_density(np.vstack([at, xy]), np.concatenate([none, mass]), sigma_m)[: len(at)]
