"""What a map shows besides the sites, in degrees."""

import geopandas as gpd
import numpy as np
import pandas as pd

from nestfinder import clustering
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.picking import Picks
from nestfinder.analysis.results import Raster
from nestfinder.analysis.triage.probability import judgement, open_reports
from nestfinder.model.evidence import flights
from nestfinder.options import ClusterOptions, MethodOptions
from nestfinder.planning.regions import Location
from nestfinder.planning.relief import Relief
from nestfinder.schema import Floats
from nestfinder.spatial.projection import ZONE_PITCH_M, Projection

MAP_TILES, MAP_PEAKS = 40, 1000
RASTER_TILES = 1000
#: The raster covers the ground within this many tiles of the best site.
RASTER_REACH_TILES = 40


def regions(locations: list[Location], projection: Projection) -> gpd.GeoDataFrame:
    """The ground that holds each site's nest with a probability of 0.5, and of 0.9."""
    rows = [
        (rank, level, projection.shape_to_degrees(one.region(level)))
        for rank, one in enumerate(locations, start=1)
        for level in (0.5, 0.9)
    ]
    return gpd.GeoDataFrame(rows, columns=["rank", "level", "geometry"], crs=4326)


def surface(fit: Fit, projection: Projection) -> gpd.GeoDataFrame:
    """The intensity of undiscovered nests, as bands."""
    bands = _relief(fit, MAP_TILES, MAP_PEAKS).bands()
    rows = [(level, projection.shape_to_degrees(shape)) for level, shape in bands]
    return gpd.GeoDataFrame(rows, columns=["nests_per_km2", "geometry"], crs=4326)


def raster(seen: Observations, fit: Fit, sites: Floats) -> Raster:
    """The surface around the best site, on the projection of its zone."""
    best = np.vstack([sites, seen.xy[seen.positive]])[:1]
    tiles = [
        (grid, values)
        for grid, values in _relief(fit, RASTER_TILES).tiles
        if np.abs(grid.centre - best).max() < min(2 * grid.half_m * RASTER_REACH_TILES, 3e6)
    ]
    image, (west_m, north_m) = Relief(tiles).mosaic()
    zone = seen.projection.zone_of(best)[0]
    crs = seen.projection.zones[zone].crs.to_wkt()
    return Raster(image, crs, west_m - zone * ZONE_PITCH_M, north_m, tiles[0][0].cell_m)


def centroids(
    seen: Observations, picks: Picks, range_m: float, options: MethodOptions
) -> pd.DataFrame:
    """The plain k-means++ centres."""
    xy = seen.xy[seen.clustered]
    plain = options.method == "kmeans" and options.init == ClusterOptions.init
    labels = picks.labels if plain else None
    if labels is None:
        budget = ClusterOptions(k=options.k, restarts=-(-100 // options.k))
        labels = clustering.cluster(xy, "kmeans", budget, range_m=range_m, seed=options.seed)
    centres, sizes = clustering.centroids(xy, labels)
    latitude, longitude = seen.projection.to_degrees(centres)
    return pd.DataFrame({"latitude": latitude, "longitude": longitude, "sightings": sizes})


def records(seen: Observations, fit: Fit, species: str | None) -> pd.DataFrame:
    """The records, with what their popups say of them."""
    near_m, far_m = flights.LAW.band_m(seen.records["round_trip_min"].to_numpy())
    probability = np.full(len(seen.records), np.nan)
    probability[open_reports(seen.records)] = judgement(seen, fit, species, fit.range_m).probability
    return seen.records.assign(
        seasons_ago=seen.seasons_ago, probability=probability, near_m=near_m, far_m=far_m
    )


def _relief(fit: Fit, most_tiles: int, most_peaks: float = np.inf) -> Relief:
    return Relief.of(fit.model.intensity, fit.model.foraging_m / 6, most_tiles, most_peaks)
