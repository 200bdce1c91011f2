"""The ground that `status` judges, on the records' plane."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from shapely.affinity import translate

from nestfinder.analysis.observations import Observations
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial.boxes import Box
from nestfinder.spatial.projection import ZONE_PITCH_M

#: Polygons are cut off this far beyond the records, where the plane would distort them.
MARGIN_M = 1_000_000
POINTS = 3000


@dataclass(frozen=True, eq=False)
class Ground:
    """Polygons in metres, or None for everywhere."""

    shape: shapely.Geometry | None

    @classmethod
    def around(cls, xy: Floats, reach_m: Floats) -> Self:
        """The ground within a distance of each of some points."""
        discs = np.unique(np.column_stack([xy, reach_m]).round(-1), axis=0)
        return cls(shapely.union_all(shapely.buffer(shapely.points(discs[:, :2]), discs[:, 2], 4)))

    @property
    def km2(self) -> float:
        """Its area."""
        return float(shapely.area(self.shape)) / 1e6

    def rows(self, xy: Floats, reach_m: float = 0.0) -> Ints:
        """The points that are on it, or within a distance of it."""
        if self.shape is None:
            return np.arange(len(xy))
        shapely.prepare(self.shape)
        west, south, east, north = self.shape.bounds + reach_m * np.array([-1, -1, 1, 1])
        rows = np.flatnonzero((west <= xy[:, 0]) & (xy[:, 0] <= east))
        rows = rows[(south <= xy[rows, 1]) & (xy[rows, 1] <= north)]
        if reach_m:
            return rows[shapely.dwithin(self._outline, shapely.points(xy[rows]), reach_m)]
        return rows[shapely.intersects_xy(self.shape, xy[rows])]

    def holds(self, xy: Floats) -> Floats:
        """1 for each point that is on it, and 0 for the others."""
        return np.bincount(self.rows(xy), minlength=len(xy)).astype(float)

    def points(self) -> Floats:
        """About POINTS points, spread evenly over it."""
        parts = shapely.get_parts(self.shape)
        step_m = (shapely.area(parts).sum() / POINTS) ** 0.5
        found = [shapely.get_coordinates(shapely.point_on_surface(self.shape))]
        for part in parts[shapely.area(parts) > 0]:
            west, south, east, north = np.divide(part.bounds, step_m)
            # Each row is shifted, so that the points cannot fall in step with a grid of traps.
            x, y = np.mgrid[np.floor(west) - 1 : east, np.floor(south) : north]
            xy = np.column_stack([(x + 0.618 * y % 1).ravel(), (y + 0.382 * x % 1).ravel()])
            found.append(step_m * xy[shapely.intersects_xy(part, step_m * xy)])
        return np.vstack(found)

    @cached_property
    def _outline(self) -> shapely.Geometry:
        outline = shapely.simplify(self.shape, 100)
        shapely.prepare(outline)
        return outline


def on_plane(shapes: list[shapely.Geometry], seen: Observations) -> list[Ground]:
    """Polygons in degrees, as grounds. Each of the plane's zones gets the part that is near it."""
    used: Bools = seen.records["used"].to_numpy()
    latitude, longitude = seen.records.loc[used, ["latitude", "longitude"]].to_numpy().T
    zone_of, pieces = seen.projection.zone_of(seen.xy[used]), []
    for zone in np.unique(zone_of):
        box = Box.around(latitude[zone_of == zone], longitude[zone_of == zone], MARGIN_M)

        def to_metres(degrees: Floats, zone: int = zone) -> Floats:
            x, y = seen.projection.zones[zone](*degrees.T)
            return np.column_stack([x + zone * ZONE_PITCH_M, y])

        for turn in (0, -360)[: 1 + (box.east > 180)]:
            near = shapely.intersection(shapes, translate(shapely.box(*box), turn))
            pieces.append(shapely.transform(shapely.segmentize(near, 0.02), to_metres))
    return list(map(Ground, shapely.union_all(shapely.make_valid(pieces), axis=0)))
