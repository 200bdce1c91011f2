"""Circles on the ellipsoid, as polygons in degrees."""

import numpy as np
import shapely

from nestfinder.spatial.projection import GEOD, cut_at_meridian

_BEARINGS_DEG = np.arange(360, 0, -5.0)


def circle(latitude: float, longitude: float, radius_m: float) -> shapely.Geometry:
    """The ground within a distance of a position. One across the 180th meridian is cut there."""
    same = np.ones_like(_BEARINGS_DEG)
    east, north, _ = GEOD.fwd(longitude * same, latitude * same, _BEARINGS_DEG, radius_m * same)
    east = longitude + (east - longitude + 180) % 360 - 180
    return cut_at_meridian(shapely.Polygon(np.column_stack([east, north])))
