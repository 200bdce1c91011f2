"""Degrees to metres and back, on a projection chosen from the data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from pyproj import Geod, Proj
from shapely.affinity import translate

from nestfinder.schema import Floats, Ints
from nestfinder.spatial.boxes import unit_vectors

GEOD = Geod(ellps="WGS84")
#: A stereographic zone of this radius, 1,100 km, stretches distances by under 0.8%.
ZONE_RADIUS_DEG = 10.0
#: Zones lie side by side on one plane, further apart than anything within a zone.
ZONE_PITCH_M = 2e7


@dataclass(frozen=True)
class Projection:
    """One plane in metres, made of as many local conformal zones as the data needs."""

    centres: Floats  # unit vectors
    zones: tuple[Proj, ...]

    @classmethod
    def fit(cls, latitude: Any, longitude: Any) -> Self:
        """Choose zones that cover these positions."""
        row = np.floor(np.asarray(latitude) + 90).astype(np.intp)
        column = np.floor(np.asarray(longitude) + 180).astype(np.intp)
        rows, columns = np.divmod(np.flatnonzero(np.bincount(row * 361 + column)), 361)
        centres = np.array(_zone_centres(unit_vectors(rows - 89.5, columns - 179.5)))
        x, y, z = centres.T
        origins = zip(np.degrees(np.arcsin(z)), np.degrees(np.arctan2(y, x)), strict=True)
        zones = [
            Proj(f"+proj=sterea +lat_0={a:.3f} +lon_0={o:.3f} +ellps=WGS84") for a, o in origins
        ]
        return cls(centres, tuple(zones))

    def to_metres(self, latitude: Any, longitude: Any) -> Floats:
        """Positions as rows of x and y."""
        latitude, longitude = np.atleast_1d(latitude, longitude)
        if len(self.zones) == 1:
            return np.column_stack(self.zones[0](longitude, latitude))
        nearest = np.argmax(unit_vectors(latitude, longitude) @ self.centres.T, axis=1)
        xy = self._by_zone(nearest, np.column_stack([longitude, latitude]), inverse=False)
        return xy + np.outer(nearest, [ZONE_PITCH_M, 0])

    def to_degrees(self, xy: Floats) -> tuple[Floats, Floats]:
        """The latitudes and longitudes of rows of x and y."""
        if len(self.zones) == 1:
            return self.zones[0](xy[:, 0], xy[:, 1], inverse=True)[::-1]
        zone = self.zone_of(xy)
        lonlat = self._by_zone(zone, xy - np.outer(zone, [ZONE_PITCH_M, 0]), inverse=True)
        return lonlat[:, 1], lonlat[:, 0]

    def zone_of(self, xy: Floats) -> Ints:
        """Which zone holds each point. A mean of points from several zones is meaningless."""
        return np.clip(np.rint(xy[:, 0] / ZONE_PITCH_M), 0, len(self.zones) - 1).astype(np.intp)

    def grid_bearing(self, latitude: Floats, longitude: Floats, bearing_deg: Floats) -> Floats:
        """True bearings as radians clockwise from the plane's y axis."""
        ahead = GEOD.fwd(longitude, latitude, np.zeros(len(latitude)), np.ones(len(latitude)))
        north = self.to_metres(ahead[1], ahead[0]) - self.to_metres(latitude, longitude)
        return np.radians(bearing_deg) + np.arctan2(north[:, 0], north[:, 1])

    def shape_to_degrees(self, shape: shapely.Geometry) -> shapely.Geometry:
        """A shape in EPSG:4326."""
        shape = shapely.transform(shape, lambda xy: np.column_stack(self.to_degrees(xy)[::-1]))
        return cut_at_meridian(shape)

    def _by_zone(self, zone: Ints, pairs: Floats, *, inverse: bool) -> Floats:
        result = np.empty(pairs.shape)
        for index, project in enumerate(self.zones):
            inside = zone == index
            first, second = pairs[inside].T
            result[inside] = np.column_stack(project(first, second, inverse=inverse))
        return result


def cut_at_meridian(shape: shapely.Geometry) -> shapely.Geometry:
    """A shape in degrees, cut in two where it jumps across the 180th meridian or runs past it."""
    west, _, east, _ = shape.bounds
    if not (east - west > 270 or east > 180):
        return shape
    pieces = []
    for part in shapely.get_parts(shape):
        longitude = shapely.get_coordinates(part)[:, 0]
        steps = np.abs(np.diff(longitude))
        if ((steps > 270) & (steps < 360)).any():
            part = shapely.transform(part, lambda xy: xy + (xy < 0) * [360, 0])
        if part.bounds[2] <= 180:
            pieces.append(part)
            continue
        for turn in (0, 360):
            half = shapely.make_valid(part) & shapely.box(turn - 180, -90, turn + 180, 90)
            pieces.append(translate(half, -turn))
    return shapely.union_all(shapely.make_valid(pieces))


def _zone_centres(cells: Floats) -> list[Floats]:
    """Cut the occupied cells across their widest gap until each part is small enough."""
    mean = cells.mean(axis=0)
    if (cells @ mean).min() > np.cos(np.radians(ZONE_RADIUS_DEG)) * np.linalg.norm(mean):
        return [mean / np.linalg.norm(mean)]
    along = cells @ np.linalg.svd(cells - mean, full_matrices=False)[2][0]
    order = np.argsort(along)
    left = np.arange(1, len(cells))
    cut = 1 + np.argmax(np.diff(along[order]) * np.minimum(left, left[::-1]) ** 0.25)
    return _zone_centres(cells[order[:cut]]) + _zone_centres(cells[order[cut:]])
