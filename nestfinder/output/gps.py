"""Waypoints and routes as GPX and KML, written by GDAL.

Waypoints are a table of name, description, type, latitude and longitude. Routes are a table of
route (its name), name, latitude and longitude, in the order of visits.
"""

import re
from io import BytesIO
from typing import Any

import geopandas as gpd
import pandas as pd

_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"


def kml(waypoints: pd.DataFrame, layer: str) -> bytes:
    """A placemark for each waypoint."""
    points = _points(waypoints, name="name", Description="description")
    return _through_gdal(points, "KML", layer, NameField="name")


def gpx(waypoints: pd.DataFrame, routes: pd.DataFrame | None = None) -> bytes:
    """The waypoints, and after them any routes."""
    points = _points(waypoints, name="name", desc="description", type="type")
    text = _through_gdal(points, "GPX", "waypoints", CREATOR="nestfinder")
    if routes is None or routes.empty:
        return text
    stops = _points(routes, route_name="route", name="name")
    stops.insert(0, "route_fid", pd.factorize(routes["route"])[0])
    # pyogrio writes one layer to a GPX file, so the routes are lifted out of a second.
    lines = re.findall(rb"<rte>.*</rte>\s*", _through_gdal(stops, "GPX", "route_points"), re.DOTALL)
    return text.replace(b"</gpx>", lines[0] + b"</gpx>")


def _points(table: pd.DataFrame, **fields: str) -> gpd.GeoDataFrame:
    """The table's positions, with its text columns under the names that a format has for them."""
    texts: dict[str, Any] = {
        field: table[column].astype("str").str.replace(_NOT_XML, " ", regex=True).array
        for field, column in fields.items()
    }
    east, north = (table[axis].astype(float).round(6) for axis in ("longitude", "latitude"))
    return gpd.GeoDataFrame(texts, geometry=gpd.points_from_xy(east, north), crs=4326)


def _through_gdal(frame: gpd.GeoDataFrame, driver: str, layer: str, **options: str) -> bytes:
    import pyogrio

    target = BytesIO()
    pyogrio.write_dataframe(
        frame, target, driver=driver, layer=layer, geometry_type="Point", dataset_options=options
    )
    return target.getvalue()
