"""GIS files and GeoDataFrames: as tables of records, or as shapes."""

import os
import warnings
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.tables import Table, from_frame, limit_rows
from nestfinder.schema import OWN_ID, Reason
from nestfinder.spatial.boxes import DEGREE_M


def read_layers(path: Path) -> list[Table]:
    """The layers of a GIS file. Of a GPX file, only the waypoints are records."""
    suffix, layers = path.suffix.lower(), gis_layers(path)
    folders = _kml_folders(path) if suffix in (".kml", ".kmz") else {}
    made_here = False
    if suffix == ".gpx":
        layers = [layer for layer in layers if layer[0] == "waypoints"]
        with path.open("rb") as file:
            made_here = b'creator="nestfinder"' in file.read(1000)
    tables = []
    for name, layer in layers:
        cells = with_positions(layer)
        own = np.full(len(cells), made_here)
        # A waypoint of a plan carries its id, also after a trip through a crew's GPS.
        for header in cells.columns.intersection(["name", "desc", "Name", "description"]):
            if suffix in (".gpx", ".kml", ".kmz"):
                own |= cells[header].str.contains(OWN_ID).to_numpy(dtype=bool, na_value=False)
        title = folders.get(name, (name,))
        tables.append(Table(cells, title, suffix == ".shp", {Reason.OWN_OUTPUT: cells.index[own]}))
    return tables


def _kml_folders(path: Path) -> dict[str, tuple[str, ...]]:
    """For each layer that GDAL makes of a folder, the names of the folders that lead to it."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            documents = [archive.read(name) for name in archive.namelist() if name.endswith(".kml")]
    else:
        documents = [path.read_bytes()]
    titles: dict[str, tuple[str, ...]] = {}
    seen: Counter[str] = Counter()

    def visit(element: ElementTree.Element, above: tuple[str, ...]) -> None:
        for child in element:
            if child.tag.endswith(("Folder", "Document")):
                seen[name := child.findtext("{*}name", "").strip()] += 1
                titles[name if seen[name] == 1 else f"{name} (#{seen[name]})"] = (*above, name)
                visit(child, (*above, name))

    roots = list(map(ElementTree.fromstring, documents))
    for root in roots:
        visit(root, ())
    addressed, located = (
        any(root.find(f".//{{*}}{tag}") is not None for root in roots)
        for tag in ("address", "coordinates")
    )
    if addressed and not located:
        raise InputError(
            f"{path.name} has addresses but no coordinates, and nestfinder looks up no address. "
            "Open it in Google Earth and save it again, or export it with latitudes and longitudes."
        )
    return titles


def with_positions(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame's cells as text, with its geometry, if it has any, as columns of coordinates."""
    if getattr(frame, "active_geometry_name", None) is None:
        return from_frame(frame)
    shapes = frame.geometry
    if shapes.crs is not None:
        shapes = shapes.to_crs(4326)
    west, south, east, north = shapes.bounds.to_numpy().T
    x, y = ("x", "y") if shapes.crs is None else ("longitude", "latitude")
    added = {f"geometry {x}": (west + east) / 2, f"geometry {y}": (south + north) / 2}
    if shapes.crs is not None and ((east > west) | (north > south)).any():
        across = np.hypot((east - west) * np.cos(np.radians(north)), north - south)
        added["geometry uncertainty"] = np.round(across / 2 * DEGREE_M)
    return from_frame(pd.DataFrame(frame).drop(columns=frame.geometry.name).assign(**added))


def read_shapes(source: Any) -> Any:
    """The shapes of a GIS file, a GeoDataFrame, a GeoSeries or a geometry, in EPSG:4326."""
    import geopandas as gpd
    import shapely

    name = "The geometry"
    if isinstance(source, str | os.PathLike):
        path = existing(source)
        name, parts = path.name, [layer.geometry for _, layer in gis_layers(path, spatial=True)]
    elif isinstance(source, gpd.GeoDataFrame | gpd.GeoSeries):
        parts = [source.geometry]
    elif isinstance(source, shapely.Geometry):
        parts = [gpd.GeoSeries([source])]
    else:
        raise InputError(
            f"Shapes cannot be read from a {type(source).__name__}. "
            "Give a GIS file, a GeoDataFrame or a shapely geometry."
        )
    found = [s for part in parts for s in (part.to_crs(4326) if part.crs else part)]
    shapes = gpd.GeoSeries([s for s in found if s is not None and not s.is_empty], crs=4326)
    if shapes.empty:
        raise InputError(f"{name} holds no shapes. Give a GIS file, such as GeoJSON, that does.")
    if (np.abs(shapes.total_bounds) > [360, 90, 360, 90]).any():
        raise InputError(
            f"{name} is not in degrees, and does not say which system it is in. "
            "Save it with its CRS: a Shapefile needs its .prj file beside it."
        )
    return shapes.force_2d().make_valid()


def existing(source: str | os.PathLike[str]) -> Path:
    """The path of a file that is there."""
    path = Path(source).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the files in it.")
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    return path


def gis_layers(path: Path, *, spatial: bool = False) -> list[tuple[str, Any]]:
    """The name and the frame of each layer of a GIS file or, if `spatial`, of each with shapes."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings(action="ignore"):
            layers = []
            # GDAL would refuse the whole file for one 30 February.
            options = {"DATE_AS_STRING": "YES"} if "json" in path.suffix.lower() else {}
            for name, geometry in pyogrio.list_layers(path):
                if geometry is not None or not spatial:
                    limit_rows(pyogrio.read_info(path, name)["features"], path.name)
                    layer = pyogrio.read_dataframe(
                        path, name, datetime_as_string=True, on_invalid="fix", **options
                    )
                    layers.append((name, layer))
    except (DataSourceError, DataLayerError, ValueError) as error:
        raise InputError(
            f"{path.name} cannot be read as a GIS file ({error}). Export it again as GeoJSON or "
            "GeoPackage. A Shapefile needs its .shx and .dbf files beside it."
        ) from error
    return layers
