"""Where the next bait stations would shrink a site's region most."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from nestfinder.model.evidence.flights import LAW
from nestfinder.model.parameters import SAME_STATION_M
from nestfinder.planning.regions import Location
from nestfinder.schema import Bools, Floats
from nestfinder.spatial.grid import Grid

#: The possible nests over which a station's worth is averaged.
SAMPLES = 48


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
    options = Grid(nests.mean(axis=0), half_m, 11).xy
    options = options[allowed(options)]

    east, north = np.moveaxis(nests - options[:, None], -1, 0)
    distance_m = np.sqrt(east**2 + north**2) + 1e-9
    x, y = east / distance_m, north / distance_m
    across = 1 / ((LAW.bearing_rad * distance_m) ** 2 + LAW.swerve_m**2)
    along = (
        (LAW.early + LAW.late) / 2 * (distance_m + LAW.turnaround_min * LAW.speed_m_per_min)
    ) ** -2
    # Fisher information, as the entries xx, xy and yy of each matrix.
    gained = np.array(
        [along * x * x + across * y * y, (along - across) * x * y, along * y * y + across * x * x]
    )
    visited = np.exp(-0.5 * (distance_m / (2 * range_m)) ** 2)
    used_xy = used_xy[np.abs(used_xy - nests[0]).max(axis=1) < 6 * half_m]
    free = cdist(options, used_xy).min(axis=1, initial=np.inf) >= 2 * SAME_STATION_M

    known = np.linalg.inv(spread).ravel()[[0, 1, 3], None, None]
    chosen: list[Floats] = []
    while len(chosen) < count and free.any():
        area = (visited * _area(known + gained) + (1 - visited) * _area(known)).mean(axis=1)
        best = np.where(free, area, np.inf).argmin()
        chosen.append(options[best])
        free &= np.hypot(*(options - options[best]).T) >= 2 * SAME_STATION_M
        known = known + gained[:, best, None] * visited[best]
    return np.reshape(chosen, (-1, 2))


def _area(information: Floats) -> Floats:
    """In proportion to the area of the error ellipse."""
    return 1 / np.sqrt(information[0] * information[2] - information[1] ** 2)
