"""Where the next bait stations would shrink a site's region most."""

from collections.abc import Callable

import numpy as np

from nestfinder.model.evidence.flights import LAW
from nestfinder.model.parameters import SAME_STATION_M
from nestfinder.planning.regions import Location
from nestfinder.schema import Bools, Floats
from nestfinder.spatial.grid import Grid

#: The possible nests over which a station's worth is averaged.
SAMPLES = 150


def suggest(
    location: Location,
    used_xy: Floats,
    range_m: float,
    allowed: Callable[[Floats], Bools],
    count: int,
) -> Floats:
    """Pick stations one by one, each for the least expected area with those before it.

    A bearing fixes the nest across its line and a round trip along it, both the better the
    closer the station is. The closer it is, too, the likelier that hornets come at all.
    """
    quantiles = (np.arange(SAMPLES) + 0.5) / SAMPLES
    nests = location.grid.xy[np.searchsorted(location.share.ravel().cumsum(), quantiles)]
    spread = np.cov(nests.T) + np.eye(2) * location.grid.cell_m**2
    half_m = max(1.5 * np.sqrt(np.trace(spread)), 3 * SAME_STATION_M)
    options = Grid(nests.mean(axis=0), half_m, 13).xy
    options = options[allowed(options)]

    towards = nests - options[:, None]
    distance_m = np.hypot(*towards.transpose(2, 0, 1)) + 1e-9
    along = towards / distance_m[..., None]
    across = along[..., ::-1] * [1, -1]
    across_m = np.hypot(LAW.bearing_rad * distance_m, LAW.swerve_m)
    along_m = (LAW.early + LAW.late) / 2 * (distance_m + LAW.turnaround_min * LAW.speed_m_per_min)
    gained = _outer(across / across_m[..., None]) + _outer(along / along_m[..., None])
    visited = np.exp(-0.5 * (distance_m / (2 * range_m)) ** 2)

    known = np.broadcast_to(np.linalg.inv(spread), (SAMPLES, 2, 2))
    chosen: list[Floats] = []
    for _ in range(count):
        area = (visited * _area(known + gained) + (1 - visited) * _area(known)).mean(axis=1)
        for taken in (*used_xy[np.hypot(*(used_xy - nests[0]).T) < 6 * half_m], *chosen):
            area[np.hypot(*(options - taken).T) < 2 * SAME_STATION_M] = np.inf
        if not np.isfinite(area).any():
            break
        best = area.argmin()
        chosen.append(options[best])
        known = known + gained[best] * visited[best, :, None, None]
    return np.reshape(chosen, (-1, 2))


def _outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]


def _area(information: Floats) -> Floats:
    """In proportion to the area of the error ellipse."""
    return (information[..., 0, 0] * information[..., 1, 1] - information[..., 0, 1] ** 2) ** -0.5
