"""How foragers thin out with distance from their nest: a round Student's t.

    f(r) = (1 + r² / (ν s²)) ^ -(ν/2 + 1) / (2π s²)

With ν = 4 the mean distance is π s / 2. There is no cut-off.
"""

from typing import Any

import numpy as np

from nestfinder.model.parameters import KERNEL_FREEDOM
from nestfinder.schema import Floats

#: Fewer than two foragers in a hundred are further out than this many mean distances.
REACH = 4.0


def scale_m(range_m: Any, uncertainty_m: Any = 0.0) -> Any:
    """The scale s for a mean distance, widened for a position known to `uncertainty_m`.

    A stated uncertainty is the radius of a circle, which is about two deviations.
    """
    return np.hypot(range_m * 2 / np.pi, uncertainty_m / 2)


def nearness(squared_m2: Floats, scale: Any) -> Floats:
    """The kernel at these squared distances, over its value at the nest."""
    core = np.asarray(KERNEL_FREEDOM * scale**2, squared_m2.dtype)
    ratio = core / (core + squared_m2)
    ratio *= ratio * ratio
    return ratio


def density(squared_m2: Floats, scale: Any) -> Floats:
    """The density per m² at these squared distances."""
    return nearness(squared_m2, scale) / np.asarray(2 * np.pi * scale**2, squared_m2.dtype)


def within(distance_m: Any, scale: Any) -> Any:
    """The share of the foragers within a distance.

    >>> within(np.array([0.82, 2.37]) * 400, scale_m(400)).round(2).tolist()
    [0.5, 0.95]
    """
    return 1 - (1 + (distance_m / scale) ** 2 / KERNEL_FREEDOM) ** (-KERNEL_FREEDOM / 2)
