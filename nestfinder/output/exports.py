"""A plan as files for spreadsheets, GIS programs and GPS receivers."""

import json
import re
from io import BytesIO
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from nestfinder.analysis.results import Raster, Results
from nestfinder.errors import import_extra
from nestfinder.output.messages import sites as wording
from nestfinder.output.messages.plan import worded
from nestfinder.output.page import json_columns
from nestfinder.output.tables import csv_bytes

#: Marks a GeoTIFF as ours, so that a later run may clear it away.
RASTER_MARK = "nestfinder: expected undiscovered nests per square kilometre"
_DECIMALS = {"latitude": 6, "longitude": 6, "region_50_ha": 2, "region_90_ha": 2}
_DECIMALS |= {"chance": 4, "expected_nests": 4, "expected_total": 4}


def site_table(results: Results) -> pd.DataFrame:
    """The sites, rounded to what matters."""
    table = pd.DataFrame(results.sites.drop(columns="geometry")).round(_DECIMALS)
    last_seen = pd.to_datetime(table["last_seen"]).dt.strftime("%Y-%m-%d")
    return table.assign(last_seen=last_seen, visit=table["visit"].astype("Int64"))


def sites_geojson(results: Results) -> bytes:
    """A point for each site, with the columns of sites.csv."""
    return _features(site_table(results), results.sites.geometry)


def regions_geojson(results: Results) -> bytes:
    """The 50% and 90% regions of each site."""
    regions = results.regions.merge(results.sites[["rank", "site_id"]], on="rank")
    return _features(regions[["rank", "site_id", "level"]], regions.geometry)


def sites_kml(results: Results) -> bytes:
    """A placemark for each site."""
    return _through_gdal(_waypoints(results, "Description"), "KML", "sites", NameField="name")


def sites_gpx(results: Results) -> bytes:
    """A waypoint for each site, and a route through them in visiting order."""
    waypoints = _through_gdal(_waypoints(results, "desc"), "GPX", "waypoints", CREATOR="nestfinder")
    if results.route.empty:
        return waypoints
    names = ["Start" if pd.isna(rank) else f"Site {rank:.0f}" for rank in results.route["rank"]]
    stops = _points(results.route, route_fid=0, route_name="Visiting order", name=names)
    # pyogrio writes one layer to a GPX file, so the route is lifted out of a second.
    route = re.findall(rb"<rte>.*</rte>\s*", _through_gdal(stops, "GPX", "route_points"), re.DOTALL)
    return waypoints.replace(b"</gpx>", route[0] + b"</gpx>")


def excluded_csv(results: Results) -> bytes:
    """Every row that was not used, with its reason."""
    records = results.records
    return csv_bytes(records.loc[~records["used"], ["file", "row", "id", "reason"]])


def summary_json(results: Results) -> bytes:
    """The summary, for people and programs."""
    return (json.dumps(worded(results.summary), indent=2, allow_nan=False) + "\n").encode()


def surface_tif(raster: Raster) -> bytes:
    """The surface as a GeoTIFF of one band."""
    rasterio = import_extra("rasterio", "geotiff")
    height, width = raster.values.shape
    corner = rasterio.Affine(raster.cell_m, 0, raster.west_m, 0, -raster.cell_m, raster.north_m)
    layout = {"width": width, "height": height, "count": 1, "crs": raster.crs, "transform": corner}
    with rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", dtype="float32", compress="deflate", **layout) as tif:
            tif.update_tags(TIFFTAG_IMAGEDESCRIPTION=RASTER_MARK)
            tif.write(raster.values.astype(np.float32), 1)
        return memory.read()


def _features(table: pd.DataFrame, shapes: gpd.GeoSeries) -> bytes:
    rounded = shapely.transform(shapely.orient_polygons(shapes.to_numpy()), lambda xy: xy.round(6))
    frame = gpd.GeoDataFrame(json_columns(table), geometry=rounded)
    return (frame.to_json(drop_id=True, separators=(",", ":")) + "\n").encode()


def _waypoints(results: Results, description_field: str) -> gpd.GeoDataFrame:
    sites = list(results.sites.itertuples())
    names = pd.array([f"Site {site.rank}" for site in sites], dtype="str")
    texts = [". ".join(map(": ".join, wording.site_facts(site))) + "." for site in sites]
    return _points(results.sites, name=names, **{description_field: pd.array(texts, dtype="str")})


def _points(places: pd.DataFrame, **fields: Any) -> gpd.GeoDataFrame:
    points = gpd.points_from_xy(places["longitude"].round(6), places["latitude"].round(6))
    return gpd.GeoDataFrame(fields, geometry=points, crs=4326)


def _through_gdal(frame: gpd.GeoDataFrame, driver: str, layer: str, **options: str) -> bytes:
    import pyogrio

    target = BytesIO()
    pyogrio.write_dataframe(
        frame, target, driver=driver, layer=layer, geometry_type="Point", dataset_options=options
    )
    return target.getvalue()
