"""A plan as files for spreadsheets and GIS programs."""

import json
from dataclasses import asdict

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from nestfinder.analysis.crews import Rounds
from nestfinder.analysis.results import Raster, Results
from nestfinder.errors import import_extra
from nestfinder.output.messages.places import places
from nestfinder.output.messages.plan import worded
from nestfinder.output.messages.sites import last_visit
from nestfinder.output.messages.week import change_table
from nestfinder.output.page import json_columns
from nestfinder.output.tables import csv_bytes
from nestfinder.reading.earlier import History

RASTER_UNIT = "nestfinder: expected undiscovered nests per square kilometre"
_DECIMALS = {"latitude": 6, "longitude": 6, "region_50_ha": 2, "region_90_ha": 2}
_DECIMALS |= {"chance": 4, "expected_nests": 4, "expected_total": 4}


def named_sites(sites: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """The sites as users get them: with their `place`, and a crew's last visit as a `note`."""
    notes = [last_visit(site) or None for site in sites.itertuples()]
    named = sites.drop(columns=["visited", "visit_outcome", "geometry"]).assign(
        place=pd.array(places(sites["latitude"], sites["longitude"]), dtype="str"),
        note=pd.array(notes, dtype="str"),
    )
    return gpd.GeoDataFrame(named, geometry=sites.geometry)


def site_table(sites: gpd.GeoDataFrame) -> pd.DataFrame:
    """The sites as a plain table, rounded to what matters."""
    table = pd.DataFrame(named_sites(sites).drop(columns="geometry")).round(_DECIMALS)
    last_seen = pd.to_datetime(table["last_seen"]).dt.strftime("%Y-%m-%d")
    return table.assign(last_seen=last_seen, visit=table["visit"].astype("Int64"))


def changes_table(changes: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """The contents of changes.csv: site_id, change, reason."""
    return change_table(changes, records)[["site_id", "change", "reason"]]


def sites_geojson(table: pd.DataFrame) -> bytes:
    """A point for each row of `site_table`."""
    return features(table, gpd.GeoSeries.from_xy(table["longitude"], table["latitude"]))


def regions_geojson(results: Results) -> bytes:
    """The 50% and 90% regions of each site."""
    regions = results.regions.merge(results.sites[["rank", "site_id"]], on="rank")
    return features(regions[["rank", "site_id", "level"]], regions.geometry)


def rounds_csv(rounds: Rounds) -> bytes:
    """A row for each job, in the order of work."""
    jobs = rounds.jobs.drop(columns=["day_m", "day_h"]).round(
        _DECIMALS | {"leg_m": 0, "arrives_h": 2}
    )
    return csv_bytes(jobs.assign(place=places(jobs["latitude"], jobs["longitude"])))


def history_json(history: History) -> bytes:
    """What the next plan in this folder needs of this one."""
    return (json.dumps(asdict(history), default=str, sort_keys=True) + "\n").encode()


def excluded_csv(records: pd.DataFrame) -> bytes:
    """Every row that was not used, with its reason."""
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
            tif.update_tags(TIFFTAG_IMAGEDESCRIPTION=RASTER_UNIT)
            tif.write(raster.values.astype(np.float32), 1)
        return memory.read()


def features(table: pd.DataFrame, shapes: gpd.GeoSeries) -> bytes:
    """GeoJSON, with a row of the table for each shape."""
    rounded = shapely.transform(shapely.orient_polygons(shapes.to_numpy()), lambda xy: xy.round(6))
    frame = gpd.GeoDataFrame(json_columns(table), geometry=rounded)
    return (frame.to_json(drop_id=True, separators=(",", ":")) + "\n").encode()
