"""Positions on the sphere: boxes, which may cross the 180th meridian, and great circles."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from nestfinder.schema import Bools, Floats

EARTH_RADIUS_M = 6_371_000
DEGREE_M = EARTH_RADIUS_M * np.pi / 180


class Box(NamedTuple):
    """Edges in degrees. Across the 180th meridian, `east` runs on past 180."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def around(cls, latitude: ArrayLike, longitude: ArrayLike, margin_m: float = 0) -> Self:
        """The narrowest box that holds these positions, with a margin on every side.

        >>> Box.around([-17, -16], [179.5, -179.5])
        Box(west=179.5, south=-17.0, east=180.5, north=-16.0)
        """
        latitude, longitude = np.asarray(latitude, float), np.asarray(longitude, float)
        west, east = longitude.min(), longitude.max()
        if east - west > 180:
            ordered = np.unique(longitude % 360)
            widest = np.argmax(np.diff(ordered, prepend=ordered[-1] - 360))
            west = ordered[widest]
            east = west + (ordered[widest - 1] - west) % 360
        margin = margin_m / DEGREE_M
        south, north = max(latitude.min() - margin, -90), min(latitude.max() + margin, 90)
        margin /= np.cos(np.radians(max(-south, north)))
        west, east = west - margin, east + margin
        if east - west >= 360:
            west, east = -180, 180
        turns = 360 * ((west + 180) // 360)
        return cls(*map(float, (west - turns, south, east - turns, north)))

    def unwrap(self, longitude: ArrayLike) -> Floats:
        """Longitudes as the box counts them, from its west edge eastwards."""
        longitude = np.asarray(longitude, float)
        return longitude - 360 * ((longitude - self.west) // 360)

    def holds(self, latitude: Floats, longitude: Floats) -> Bools:
        """Which positions are in the box."""
        between = (self.south <= latitude) & (latitude <= self.north)
        return between & (self.unwrap(longitude) <= self.east)


def unit_vectors(latitude: ArrayLike, longitude: ArrayLike) -> Floats:
    """Positions as rows of x, y and z on a sphere of radius 1."""
    up, around = np.radians(latitude), np.radians(longitude)
    return np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def great_circle(from_y: Floats, from_x: Floats, y: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The distance in metres between latitudes and longitudes, and the first bearing in degrees."""
    a, b, turn = np.radians([from_y, y, x - from_x])
    east = np.cos(b) * np.sin(turn)
    north = np.cos(a) * np.sin(b) - np.sin(a) * np.cos(b) * np.cos(turn)
    up = np.sin(a) * np.sin(b) + np.cos(a) * np.cos(b) * np.cos(turn)
    angle = np.arctan2(np.hypot(east, north), up)
    return angle * EARTH_RADIUS_M, np.degrees(np.arctan2(east, north))
