"""The chosen sites in degrees, with their chances, their support and their route."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.spatial.distance import cdist

from nestfinder import seasons
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.picking import Picks
from nestfinder.analysis.site_ids import site_ids
from nestfinder.model.parameters import SAME_STATION_M
from nestfinder.planning.regions import Location
from nestfinder.planning.rounds import shortest_path
from nestfinder.planning.stations import suggest
from nestfinder.reading.cells import among
from nestfinder.schema import Floats, Ints, Kind, Reason
from nestfinder.spatial import binning
from nestfinder.spatial.boxes import EARTH_RADIUS_M, unit_vectors
from nestfinder.spatial.projection import GEOD

STATIONS_FOR_SITE = 3
#: The least chance, and the fewest places with supporting records, for each grade of evidence.
GRADES = {"strong": (0.7, 3), "moderate": (0.35, 2)}
_COUNTED = {"sightings": Kind.SIGHTING, "flights": Kind.FLIGHT, "traps": Kind.TRAP}


def table(
    seen: Observations,
    picks: Picks,
    locations: list[Location],
    support: list[Ints],
    supported: Ints,
    route: pd.DataFrame,
    radius_m: float,
) -> gpd.GeoDataFrame:
    """A row for each pick, as `Results.candidates` describes it."""
    ranks, days = np.arange(1, len(picks.xy) + 1), seasons.seen(seen.records).to_numpy()
    latitude, longitude = seen.projection.to_degrees(picks.xy)
    is_kind = {name: seen.used(kind) for name, kind in _COUNTED.items()}
    chance = np.array([site.chance for site in picks.sites])
    least = min(least for least, _ in GRADES.values())
    recent = (rows[seen.current[rows]][:1000] for rows in support)
    places = np.array(
        [
            likely and len(np.unique(binning.groups(seen.xy[rows], SAME_STATION_M)))
            for rows, likely in zip(recent, chance >= least, strict=True)
        ]
    )
    graded = [(chance >= least) & (places >= fewest) for least, fewest in GRADES.values()]
    stops = route["rank"].dropna()
    columns = {
        "rank": ranks,
        "site_id": site_ids(seen, picks.xy, supported, radius_m),
        "latitude": latitude,
        "longitude": longitude,
        "radius_m": radius_m,
        "chance": chance,
        "expected_nests": picks.adds,
        "expected_total": picks.adds.cumsum(),
        "evidence": np.select(graded, list(GRADES), "weak"),
        **{name: np.array([it[r].sum() for r in support], int) for name, it in is_kind.items()},
        "last_seen": pd.to_datetime(
            [np.fmax.reduce(days[rows], initial=np.datetime64("NaT")) for rows in support]
        ),
        "region_50_ha": [one.area_ha(0.5) for one in locations],
        "region_90_ha": [one.area_ha(0.9) for one in locations],
        "visit": pd.Series(range(1, len(stops) + 1), stops, "Int64").reindex(ranks).array,
    }
    return gpd.GeoDataFrame(columns, geometry=shapely.points(longitude, latitude), crs=4326)


def last_visits(seen: Observations, sites: pd.DataFrame) -> pd.DataFrame:
    """For each site or nest, the day it was last `visited` this season, and the `visit_outcome`.

    That is `nothing` or `no access`, on its own row of a sheet or in a circle around its position.
    """
    barred = among(seen.records["reason"], Reason.NO_ACCESS)
    rows = np.flatnonzero((seen.used(Kind.SEARCH) | barred) & (seen.seasons_ago == 0))
    visits = seen.records.iloc[rows].assign(barred=barred[rows]).dropna(subset=["latitude"])
    xy, visits_xy = (
        seen.projection.to_metres(t["latitude"], t["longitude"]) for t in (sites, visits)
    )
    # A nest has no radius, and only a visit to the nest itself counts.
    radius_m = np.nan_to_num(sites.reindex(columns=["radius_m"]).to_numpy(dtype=float)[:, 0])
    site, visit, apart_m = binning.pairs(xy, visits_xy, 2 * radius_m.max(initial=1))
    visits = visits.iloc[visit]
    own = visits["site_id"].astype(object).to_numpy() == sites["site_id"].to_numpy()[site]
    inside = apart_m < np.fmin(visits["radius_m"].to_numpy(), radius_m[site])
    table = pd.DataFrame(
        {
            "visited": seasons.seen(visits).to_numpy(),
            "visit_outcome": pd.array(
                np.where(visits["barred"], "no access", "nothing"), dtype="str"
            ),
        },
        sites.index[site],
    )[own | inside].sort_values(["visited", "visit_outcome"], na_position="first")
    return table[~table.index.duplicated(keep="last")].reindex(sites.index)


def route(latitude: Floats, longitude: Floats, start: tuple[float, float] | None) -> pd.DataFrame:
    """A short way from the start, or else from the first site, through all the sites."""
    stops = list(zip(range(1, len(latitude) + 1), latitude, longitude, strict=True))
    if start and stops:
        stops.insert(0, (None, *start))  # type: ignore[arg-type]
    route = pd.DataFrame(stops, columns=["rank", "latitude", "longitude"])
    route = route.astype({"rank": "Int64", "latitude": float, "longitude": float})
    ends = unit_vectors(route["latitude"], route["longitude"])
    path = shortest_path(EARTH_RADIUS_M * cdist(ends, ends))
    here, before = (
        route[["longitude", "latitude"]].to_numpy()[at].T
        for at in (path, np.append(path[:1], path[:-1]))
    )
    legs_m = GEOD.inv(*before, *here)[2]
    return route.iloc[path].assign(leg_m=legs_m).reset_index(drop=True)


def stations(seen: Observations, locations: list[Location], fit: Fit, area: Area) -> pd.DataFrame:
    """The next bait stations for each site: rank, order, latitude, longitude."""
    used_xy, range_m = seen.xy[seen.used(Kind.FLIGHT) & seen.current], fit.model.foraging_m
    rows = [
        (rank, order, *position)
        for rank, one in enumerate(locations, start=1)
        for xy in [suggest(one, used_xy, range_m, area.holds, STATIONS_FOR_SITE)]
        for order, position in enumerate(zip(*seen.projection.to_degrees(xy), strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["rank", "order", "latitude", "longitude"])
