"""Ground on the records' plane: what `status` judges, and where a trap can stand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.affinity import translate

from nestfinder.analysis.observations import Observations
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial import binning, land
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
        return cls(
            shapely.union_all(
                shapely.buffer(shapely.points(discs[:, :2]), discs[:, 2], quad_segs=4)
            )
        )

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
    pieces = []
    for zone, box in _boxes(seen, MARGIN_M).items():
        for turn in (0, -360)[: 1 + (box.east > 180)]:
            near = shapely.intersection(shapes, translate(shapely.box(*box), turn))
            pieces.append(_to_metres(shapely.segmentize(near, 0.02), seen, zone))
    return list(map(Ground, shapely.union_all(shapely.make_valid(pieces), axis=0)))


def ashore(seen: Observations, reach_m: float) -> Callable[[Floats], Bools]:
    """A test for the mapped land within reach of the records, and for ground that the map lacks.

    That is the ground around any record that lies on mapped water.
    """
    layers: list[list[shapely.Geometry]] = [[], [], []]
    for zone, box in _boxes(seen, reach_m).items():
        drawn = land.outline(box, most_points=1_000_000)
        for layer, shape in zip(layers, (drawn.land, drawn.lakes, drawn.islands), strict=True):
            layer += list(shapely.get_parts(_to_metres(shape, seen, zone)))
    shores, lakes, islands = (Ground(shapely.MultiPolygon(layer)).holds for layer in layers)

    def mapped(xy: Floats) -> Bools:
        return shores(xy) - lakes(xy) + islands(xy) > 0

    xy = binning.on_grid(seen.xy[seen.positive], land.COAST_ERROR_M / 10).xy
    afloat = KDTree(xy[~mapped(xy)])
    return lambda xy: (
        mapped(xy) | np.isfinite(afloat.query(xy, distance_upper_bound=land.COAST_ERROR_M)[0])
    )


def _boxes(seen: Observations, margin_m: float) -> dict[int, Box]:
    """A box around the used records of each of the plane's zones."""
    used = seen.records["used"].to_numpy()
    latitude, longitude = seen.records.loc[used, ["latitude", "longitude"]].to_numpy().T
    zone = seen.projection.zone_of(seen.xy[used])
    return {
        int(one): Box.around(latitude[zone == one], longitude[zone == one], margin_m)
        for one in np.unique(zone)
    }


def _to_metres(shapes: Any, seen: Observations, zone: int) -> Any:
    project, east_m = seen.projection.zones[zone], [zone * ZONE_PITCH_M, 0]
    return shapely.transform(shapes, lambda at: np.column_stack(project(*at.T)) + east_m)
