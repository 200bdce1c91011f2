"""The chosen sites in degrees, with their chances, their support and their route."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from nestfinder import seasons
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.picking import Picks
from nestfinder.analysis.site_ids import site_ids
from nestfinder.model.flights import SAME_STATION_M
from nestfinder.planning.regions import Belief
from nestfinder.planning.rounds import shortest_path
from nestfinder.planning.stations import suggest
from nestfinder.schema import Floats, Ints, Kind
from nestfinder.spatial import binning
from nestfinder.spatial.projection import GEOD

#: A record supports a site within this many foraging ranges, as 95% of foragers are.
SUPPORT_RANGES = 2.4
STATIONS_FOR_SITE = 3
#: The least chance, and the fewest places with supporting records, for each grade of evidence.
GRADES = {"strong": (0.7, 3), "moderate": (0.35, 2)}
_COUNTED = {"sightings": Kind.SIGHTING, "flights": Kind.FLIGHT, "traps": Kind.TRAP}


def table(
    seen: Observations,
    picks: Picks,
    beliefs: list[Belief],
    support: list[Ints],
    route: pd.DataFrame,
    radius_m: float,
) -> gpd.GeoDataFrame:
    """A row for each pick, as `Results.candidates` describes it."""
    ranks, days = np.arange(1, len(picks.xy) + 1), seasons.seen(seen.records)
    latitude, longitude = seen.projection.to_degrees(picks.xy)
    is_kind = {name: seen.used(kind) for name, kind in _COUNTED.items()}
    chance = np.array([one.chance for one in beliefs])
    recent = (seen.xy[rows[seen.current[rows]][:1000]] for rows in support)
    places = np.array([len(np.unique(binning.groups(xy, SAME_STATION_M))) for xy in recent])
    # A circle that mostly repeats a better one is only as good as what it adds.
    new = np.minimum(chance, picks.adds)
    graded = [(new >= least) & (places >= fewest) for least, fewest in GRADES.values()]
    stops = route["rank"].dropna()
    columns = {
        "rank": ranks,
        "site_id": site_ids(seen, picks.xy, support, radius_m),
        "latitude": latitude,
        "longitude": longitude,
        "radius_m": radius_m,
        "chance": chance,
        "expected_nests": picks.adds,
        "expected_total": picks.adds.cumsum(),
        "evidence": np.select(graded, list(GRADES), "weak"),
        **{name: np.array([it[r].sum() for r in support], int) for name, it in is_kind.items()},
        "last_seen": pd.to_datetime([days.iloc[rows].max() for rows in support]),
        "region_50_ha": [one.area_ha(0.5) for one in beliefs],
        "region_90_ha": [one.area_ha(0.9) for one in beliefs],
        "visit": pd.Series(range(1, len(stops) + 1), stops, "Int64").reindex(ranks).array,
    }
    return gpd.GeoDataFrame(columns, geometry=shapely.points(longitude, latitude), crs=4326)


def reach_m(fit: Fit, radius_m: float) -> float:
    """How far from a site a record can be and support it."""
    return max(radius_m, SUPPORT_RANGES * fit.model.foraging.range_m)


def support(seen: Observations, picks: Picks, reach_m: float) -> list[Ints]:
    """The rows behind each pick: its cluster, or this season's hornets within reach."""
    rows = _hornets(seen)
    rows = rows[_nearest_rank(picks.xy, seen.xy[rows], reach_m) > 0]
    near = KDTree(seen.xy[rows]).query_ball_point(picks.xy, reach_m, return_sorted=True)
    found = [rows[np.array(some, dtype=np.intp)] for some in near]
    if picks.members is None:
        return found
    others = np.isin(np.arange(len(seen.xy)), seen.clustered, invert=True)
    return [
        np.append(seen.clustered[picks.members == rank], some[others[some]])
        for rank, some in enumerate(found, start=1)
    ]


def rank_of_rows(seen: Observations, picks: Picks, k: int, reach_m: float) -> Ints:
    """For each record, the nearest of the first k picks that it supports, or else any, or 0."""
    ranks, rows = np.zeros(len(seen.xy), dtype=np.intp), _hornets(seen)
    planned, later = (_nearest_rank(xy, seen.xy[rows], reach_m) for xy in (picks.xy[:k], picks.xy))
    ranks[rows] = np.where(planned > 0, planned, later)
    if picks.members is not None:
        ranks[seen.clustered] = picks.members
    return ranks


def route(latitude: Floats, longitude: Floats, start: tuple[float, float] | None) -> pd.DataFrame:
    """A short way from the start, or else from the first site, through all the sites."""
    stops = list(zip(range(1, len(latitude) + 1), latitude, longitude, strict=True))
    if start and stops:
        stops.insert(0, (None, *start))  # type: ignore[arg-type]
    route = pd.DataFrame(stops, columns=["rank", "latitude", "longitude"])
    route = route.astype({"rank": "Int64", "latitude": float, "longitude": float})
    north, east = (np.tile(route[c], (len(route), 1)) for c in ("latitude", "longitude"))
    apart_m = GEOD.inv(east, north, east.T.copy(), north.T.copy())[2]
    path = shortest_path(apart_m)
    legs_m = apart_m[np.append(path[:1], path[:-1]), path]
    return route.iloc[path].assign(leg_m=legs_m).reset_index(drop=True)


def stations(seen: Observations, beliefs: list[Belief], fit: Fit, area: Area) -> pd.DataFrame:
    """The next bait stations for each site: rank, order, latitude, longitude."""
    used_xy, range_m = seen.xy[seen.used(Kind.FLIGHT) & seen.current], fit.model.foraging.range_m
    rows = [
        (rank, order, *position)
        for rank, one in enumerate(beliefs, start=1)
        for xy in [suggest(one, used_xy, range_m, area.holds, STATIONS_FOR_SITE)]
        for order, position in enumerate(zip(*seen.projection.to_degrees(xy), strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["rank", "order", "latitude", "longitude"])


def _hornets(seen: Observations) -> Ints:
    return np.flatnonzero(seen.positive & seen.current & ~seen.used(Kind.NEST))


def _nearest_rank(sites: Floats, xy: Floats, reach_m: float) -> Ints:
    """The rank of each point's nearest site, or 0 if none is within reach."""
    apart_m, nearest = KDTree(sites).query(xy, distance_upper_bound=reach_m)
    return np.where(np.isfinite(apart_m), nearest + 1, 0)
