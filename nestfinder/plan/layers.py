"""What a map shows besides the sites, in degrees."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from nestfinder import clustering
from nestfinder.likelihood import probabilities
from nestfinder.model import flights
from nestfinder.options import ClusterOptions
from nestfinder.plan.sites import Sites
from nestfinder.planning.relief import Relief
from nestfinder.planning.results import Raster
from nestfinder.spatial.projection import ZONE_PITCH_M
from nestfinder.survey import Survey

if TYPE_CHECKING:
    import geopandas as gpd

MAP_TILES = 40
RASTER_TILES = 1000
#: The raster covers the ground within this many tiles of the best site.
RASTER_REACH_TILES = 40


def regions(sites: Sites) -> "gpd.GeoDataFrame":
    ranks = range(1, len(sites.beliefs) + 1)
    rows = [(rank, level, sites.region(rank, level)) for rank in ranks for level in (0.5, 0.9)]
    return _shapes(rows, ["rank", "level"])


def surface(survey: Survey) -> "gpd.GeoDataFrame":
    bands = _relief(survey, MAP_TILES).bands()
    rows = [(level, survey.projection.shape_to_degrees(shape)) for level, shape in bands]
    return _shapes(rows, ["nests_per_km2"])


def raster(survey: Survey, sites: Sites) -> Raster:
    """The surface around the best site, on the projection of its zone."""
    best = np.vstack([sites.picks.xy, survey.xy[survey.positive]])[:1]
    tiles = [
        (grid, values)
        for grid, values in _relief(survey, RASTER_TILES).tiles
        if np.abs(grid.centre - best).max() < min(2 * grid.half_m * RASTER_REACH_TILES, 3e6)
    ]
    image, (west_m, north_m) = Relief(tiles).mosaic()
    zone = survey.projection.zone_of(best)[0]
    crs = survey.projection.zones[zone].crs.to_wkt()
    return Raster(image, crs, west_m - zone * ZONE_PITCH_M, north_m, tiles[0][0].cell_m)


def centroids(survey: Survey, sites: Sites) -> pd.DataFrame:
    """The plain k-means++ centres."""
    options, xy = sites.options, survey.xy[survey.clustered]
    plain = options.method == "kmeans" and options.init == ClusterOptions.init
    labels = sites.picks.labels if plain else None
    if labels is None:
        budget = ClusterOptions(k=options.k)
        labels = clustering.cluster(xy, "kmeans", budget, range_m=survey.range_m, seed=options.seed)
    centres, sizes = clustering.centroids(xy, labels)
    latitude, longitude = survey.projection.to_degrees(centres)
    return pd.DataFrame({"latitude": latitude, "longitude": longitude, "sightings": sizes})


def records(survey: Survey, sites: Sites) -> pd.DataFrame:
    near_m, far_m = flights.LAW.band_m(survey.records["round_trip_min"].to_numpy())
    return survey.records.assign(
        site=sites.rank_of_rows(),
        seasons_ago=survey.seasons_ago,
        probability=probabilities(survey),
        near_m=near_m,
        far_m=far_m,
    )


def _relief(survey: Survey, most_tiles: int) -> Relief:
    return Relief.of(survey.model.surface, survey.model.foraging.range_m / 6, most_tiles)


def _shapes(rows: list[Any], columns: list[str]) -> "gpd.GeoDataFrame":
    import geopandas as gpd

    return gpd.GeoDataFrame(rows, columns=[*columns, "geometry"], geometry="geometry", crs=4326)
