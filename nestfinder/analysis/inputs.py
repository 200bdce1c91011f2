"""What a command that chooses sites reads: its records and its area."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from nestfinder import clustering, progress
from nestfinder.analysis.fit import fit, given_range_m
from nestfinder.analysis.observations import observe, without
from nestfinder.errors import OptionError
from nestfinder.options import Options, SiteOptions
from nestfinder.reading import Intake, load, read_shapes
from nestfinder.schema import Bools, Floats, Kind, Reason
from nestfinder.spatial.projection import Projection, cut_at_meridian


def usable(source: Any, options: SiteOptions, *, keep: tuple[str, ...] = ()) -> Intake:
    """Read the sources, drop outliers if asked to, and raise InputError if no row is left."""
    progress.announce("Reading")
    intake = load(source, options, keep=keep)
    intake.require_used()
    if options.drop_outliers:
        seen = observe(intake.records, options.as_of)
        rows = np.flatnonzero(seen.used(Kind.SIGHTING))
        range_m = (
            given_range_m(intake.species, options) or fit(seen, intake.species, options).range_m
        )
        far = rows[clustering.outliers(seen.xy[rows], range_m)]
        intake = replace(intake, records=without(intake.records, far, Reason.OUTLIER))
        intake.require_used()
    return intake


def input_paths(intake: Intake, options: Options) -> list[Path]:
    """Every file that was read, none of which the output may replace."""
    named = [getattr(options, name, None) for name in ("area", "basemap", "by", "crews")]
    named += getattr(options, "covariates", ())
    return [*intake.paths, *(one for one in named if isinstance(one, Path))]


@dataclass(frozen=True)
class Area:
    """Where sites may go: polygons in degrees, or None for anywhere, asked about in metres."""

    polygons: shapely.Geometry | None
    projection: Projection

    def holds(self, xy: Floats) -> Bools:
        """Which points lie inside."""
        if self.polygons is None:
            return np.ones(len(xy), dtype=bool)
        return shapely.contains_xy(self.polygons, *self.projection.to_degrees(xy)[::-1])

    def samples(self) -> Floats:
        """A point in each of the first 100 polygons."""
        points = shapely.point_on_surface(shapely.get_parts(self.polygons)[:100])
        return self.projection.to_metres(*shapely.get_coordinates(points).T[::-1])


def read_area(source: Any, projection: Projection) -> Area:
    """The area in a GIS file, a GeoDataFrame or a geometry."""
    if source is None:
        return Area(None, projection)
    parts = shapely.get_parts(shapely.make_valid(list(map(cut_at_meridian, read_shapes(source)))))
    polygons = shapely.union_all(parts[shapely.area(parts) > 0])
    if polygons.is_empty:
        raise OptionError("--area holds no polygon. Give a file of polygons, not points or lines.")
    shapely.prepare(polygons)
    return Area(polygons, projection)
