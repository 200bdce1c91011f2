"""Rasters, such as population or land use, read around the records."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import Transformer

from nestfinder.errors import InputError, import_extra
from nestfinder.schema import Floats

#: A raster of whole numbers holds classes if it has no more values than this. CORINE has 44.
MOST_CLASSES = 50
#: A larger part of a raster is read at a lower resolution.
MOST_PIXELS = 25_000_000
#: It is read this far beyond the records, in degrees.
MARGIN_DEG = 0.3
#: It misses the records if fewer than this share of them have a value.
LEAST_COVERED = 0.1


@dataclass(frozen=True)
class Raster:
    """The first band of a file, with NaN where it has no value."""

    values: Floats
    #: From degrees to the file's coordinates, and from those to columns and rows.
    project: Transformer
    to_pixel: Any

    @property
    def has_classes(self) -> bool:
        """Whether its values name classes, and are no quantity."""
        values = self.values.ravel()[:: 1 + self.values.size // 1_000_003]
        distinct = np.unique(values[np.isfinite(values)])
        return len(distinct) <= MOST_CLASSES and not (distinct % 1).any()

    def at(self, latitude: Floats, longitude: Floats) -> Floats:
        """Its value at each position, or NaN."""
        column, row = _pixels(self.project, self.to_pixel, latitude, longitude)
        rows, columns = self.values.shape
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        values = np.full(len(inside), np.nan)
        values[inside] = self.values[row[inside].astype(int), column[inside].astype(int)]
        return values


def read_raster(path: Path, latitude: Floats, longitude: Floats) -> Raster:
    """The part of a raster, in any CRS, that lies around these records."""
    rasterio = import_extra("rasterio", "geotiff")
    latitude, longitude = (one[:: 1 + len(one) // 10_000] for one in (latitude, longitude))
    misses = InputError(
        f"The raster {path.name} has no values where the records are, around {latitude[0]:.2f}, "
        f"{longitude[0]:.2f}. Give a --covariate that covers them, and check its coordinate system."
    )
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the path after --covariate.")
    try:
        with rasterio.open(path) as file:
            if not file.crs:
                raise InputError(
                    f"The raster {path.name} has no coordinate system. Save it again with one."
                )
            project = Transformer.from_crs(4326, file.crs.to_wkt(), always_xy=True)
            steps = np.array([[-1], [1]]) * MARGIN_DEG
            around = (latitude + steps).ravel(), (longitude + steps).ravel()
            pixels = np.array(_pixels(project, ~file.transform, *around))
            pixels = pixels[:, np.isfinite(pixels).all(axis=0)]
            start = np.floor(pixels.min(axis=1, initial=np.inf)).clip(0, file.shape[::-1])
            size = np.ceil(pixels.max(axis=1, initial=0)).clip(0, file.shape[::-1]) - start
            if size.min() <= 0:
                raise misses
            shape = np.ceil(size / max(1, (size.prod() / MOST_PIXELS) ** 0.5)).astype(int)
            window = rasterio.windows.Window(*start, *size)
            values = file.read(1, window=window, out_shape=tuple(shape[::-1]), masked=True)
            to_pixel = ~(file.window_transform(window) * rasterio.Affine.scale(*size / shape))
    except rasterio.errors.RasterioIOError:
        raise InputError(f"{path.name} is not a raster. Give --covariate a GeoTIFF.") from None
    raster = Raster(values.astype(np.float32).filled(np.nan), project, to_pixel)
    if np.isfinite(raster.at(latitude, longitude)).mean() < LEAST_COVERED:
        raise misses
    return raster


def _pixels(project: Transformer, affine: Any, latitude: Floats, longitude: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # a position that the CRS cannot hold is infinite
        xy = np.array(project.transform(longitude, latitude))
        return np.reshape(affine, (3, 3))[:2] @ np.vstack([xy, np.ones(len(latitude))])
