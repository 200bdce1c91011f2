"""Every layer of a plan in one GeoPackage."""

from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import pandas as pd
import shapely

from nestfinder.analysis.results import Results
from nestfinder.output.exports import site_table
from nestfinder.output.ids import shown_ids
from nestfinder.output.waypoints import routes
from nestfinder.schema import Kind
from nestfinder.spatial.circles import circle

#: The columns of a record that hold no text of a person's own.
_RECORD = ["file", "row", "kind", "date", "reported", "uncertainty_m", "removed", "standing"]
_RECORD += ["bearing_deg", "round_trip_min", "count", "days", "radius_m", "detection"]


def geopackage(results: Results) -> bytes:
    """The layers sites, circles, regions, stations, routes, nests and records, in EPSG:4326."""
    import pyogrio

    usual = pyogrio.get_gdal_config_option("OGR_CURRENT_DATE")
    # GDAL stamps each layer with the time, which would make every run's bytes differ.
    pyogrio.set_gdal_config_options(
        {"OGR_CURRENT_DATE": f"{results.summary['date'] or '2000-01-01'}T00:00:00.000Z"}
    )
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "plan.gpkg"
            for name, (kind, table, shapes) in _layers(results).items():
                layer = gpd.GeoDataFrame(table.reset_index(drop=True), geometry=shapes, crs=4326)
                pyogrio.write_dataframe(
                    layer,
                    path,
                    name,
                    geometry_type=kind,
                    promote_to_multi=kind == "MultiPolygon",
                    dataset_options={"VERSION": "1.2"},
                )
            return path.read_bytes()
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": usual})


def _layers(results: Results) -> dict[str, tuple[str, pd.DataFrame, gpd.array.GeometryArray]]:
    """Each layer's type of geometry, its fields and its shapes."""
    sites, ids = site_table(results.sites), results.sites[["rank", "site_id"]]
    regions, stations = results.regions.merge(ids), results.stations.merge(ids)
    circles = list(map(circle, sites["latitude"], sites["longitude"], sites["radius_m"]))
    stops = routes(results)
    lines = stops[stops.duplicated("route", keep=False)]
    ways = shapely.linestrings(
        lines[["longitude", "latitude"]].to_numpy(float), indices=pd.factorize(lines["route"])[0]
    )
    days = lines.drop_duplicates("route")[["route", "crew", "day"]]
    used = results.records[results.records["used"]]
    records = used[_RECORD].astype({"file": "str", "kind": "str"})
    records.insert(2, "id", shown_ids(used, results.records))
    is_nest = records["kind"] == Kind.NEST
    nests = records.loc[is_nest, :"standing"].drop(columns="kind").join(results.nests["site_id"])
    return {
        "sites": ("Point", sites, _points(sites)),
        "circles": (
            "MultiPolygon",
            sites[["rank", "site_id", "radius_m"]],
            gpd.array.from_shapely(circles),
        ),
        "regions": ("MultiPolygon", regions[["rank", "site_id", "level"]], regions.geometry.array),
        "stations": ("Point", stations[["rank", "site_id", "order"]], _points(stations)),
        "routes": (
            "LineString",
            days.astype({"route": "str", "crew": "str", "day": "Int64"}),
            gpd.array.from_shapely(ways),
        ),
        "nests": ("Point", nests, _points(used[is_nest])),
        "records": ("Point", records, _points(used)),
    }


def _points(table: pd.DataFrame) -> gpd.array.GeometryArray:
    return gpd.points_from_xy(table["longitude"], table["latitude"])
