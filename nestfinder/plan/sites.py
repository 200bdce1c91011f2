"""The chosen sites in degrees, with their chances, their support and their route."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from nestfinder.model.flights import SAME_STATION_M
from nestfinder.options import PlanOptions
from nestfinder.plan.names import site_ids
from nestfinder.planning import stations
from nestfinder.planning.regions import belief
from nestfinder.planning.route import shortest_path
from nestfinder.schema import Ints, Kind
from nestfinder.spatial import binning
from nestfinder.spatial.projection import GEOD
from nestfinder.survey import Picks, Survey

if TYPE_CHECKING:
    import geopandas as gpd

#: A record supports a site within this many foraging ranges, as 95% of foragers are.
SUPPORT_RANGES = 2.4
STATIONS_FOR_SITE = 3
#: The least chance, and the fewest places with supporting records, for each word.
GRADES = {"strong": (0.7, 3), "moderate": (0.35, 2)}


class Sites:
    """The picks of one plan."""

    def __init__(self, survey: Survey, options: PlanOptions, picks: Picks) -> None:
        self.survey, self.options, self.picks = survey, options, picks
        self.ground = survey.ground(options)
        self.beliefs = [belief(self.ground, site) for site in picks.xy]
        self.latitude, self.longitude = survey.projection.to_degrees(picks.xy)
        self.planned = min(options.k, len(picks.xy))
        self.reach_m = max(options.radius_m, SUPPORT_RANGES * survey.model.foraging.range_m)

    def table(self) -> "gpd.GeoDataFrame":
        """A row for each site, as `Results.candidates` describes it."""
        import geopandas as gpd

        ranks = np.arange(1, len(self.beliefs) + 1)
        kind, day = self.survey.records["kind"], self.survey.days
        kinds = {"sightings": Kind.SIGHTING, "flights": Kind.FLIGHT, "traps": Kind.TRAP}
        is_kind = {name: (kind == one).to_numpy() for name, one in kinds.items()}
        counts = {
            name: np.array([it[rows].sum() for rows in self.support], dtype=int)
            for name, it in is_kind.items()
        }
        chance = np.array([one.chance for one in self.beliefs])
        places = np.array([self._places(rows) for rows in self.support])
        # A circle that mostly repeats a better one is only as good as what it adds.
        new = np.minimum(chance, self.picks.adds)
        graded = [(new >= least) & (places >= fewest) for least, fewest in GRADES.values()]
        stops = self.route["rank"].dropna()
        table = {
            "rank": ranks,
            "site_id": site_ids(self.survey, self.picks.xy, self.support, self.options.radius_m),
            "latitude": self.latitude,
            "longitude": self.longitude,
            "radius_m": self.options.radius_m,
            "chance": chance,
            "expected_nests": self.picks.adds,
            "expected_total": self.picks.adds.cumsum(),
            "evidence": np.select(graded, list(GRADES), "weak"),
            **counts,
            "last_seen": pd.to_datetime([day.iloc[rows].max() for rows in self.support]),
            "region_50_ha": [one.area_ha(0.5) for one in self.beliefs],
            "region_90_ha": [one.area_ha(0.9) for one in self.beliefs],
            "visit": pd.Series(range(1, len(stops) + 1), stops, "Int64").reindex(ranks).array,
        }
        points = shapely.points(self.longitude, self.latitude)
        return gpd.GeoDataFrame(table, geometry=points, crs=4326)

    def region(self, rank: int, level: float) -> shapely.Geometry:
        return self.survey.projection.shape_to_degrees(self.beliefs[rank - 1].region(level))

    @cached_property
    def support(self) -> list[Ints]:
        """The rows behind each site: its cluster, or this season's hornets within a flight."""
        rows, _ = self._within_reach
        near = KDTree(self.survey.xy[rows]).query_ball_point(self.picks.xy, self.reach_m)
        found = [rows[np.sort(np.array(some, dtype=np.intp))] for some in near]
        if (members := self.picks.members) is None:
            return found
        clustered = self.survey.clustered
        return [
            np.append(clustered[members == rank], some[~self.survey.is_clustered[some]])
            for rank, some in enumerate(found, start=1)
        ]

    def rank_of_rows(self) -> Ints:
        """For each record, the nearest planned site that it supports, or else any, or 0."""
        ranks = np.zeros(len(self.survey.records), dtype=np.intp)
        rows, nearest = self._within_reach
        ranks[rows] = nearest + 1
        planned = KDTree(self.picks.xy[: self.planned])
        apart_m, nearest = planned.query(self.survey.xy[rows], distance_upper_bound=self.reach_m)
        ranks[rows[np.isfinite(apart_m)]] = nearest[np.isfinite(apart_m)] + 1
        if self.picks.members is not None:
            ranks[self.survey.clustered] = self.picks.members
        return ranks

    @cached_property
    def route(self) -> pd.DataFrame:
        """From the start, or else from the best site, through all the planned ones."""
        stops = [(n + 1, self.latitude[n], self.longitude[n]) for n in range(self.planned)]
        if self.options.start and stops:
            stops.insert(0, (None, *self.options.start))  # type: ignore[arg-type]
        route = pd.DataFrame(stops, columns=["rank", "latitude", "longitude"])
        route = route.astype({"rank": "Int64", "latitude": float, "longitude": float})
        latitude, longitude = (
            np.tile(route[c], (len(route), 1)) for c in ("latitude", "longitude")
        )
        apart_m = GEOD.inv(longitude, latitude, longitude.T.copy(), latitude.T.copy())[2]
        path = shortest_path(apart_m)[: len(route)] if stops else np.zeros(0, dtype=np.intp)
        legs_m = apart_m[np.append(path[:1], path[:-1]), path]
        return route.iloc[path].assign(leg_m=legs_m).reset_index(drop=True)

    def stations(self) -> pd.DataFrame:
        survey = self.survey
        used_xy = survey.xy[survey.used(Kind.FLIGHT) & survey.current]
        range_m, allowed = survey.model.foraging.range_m, self.ground.in_area
        rows = [
            (rank, order, *position)
            for rank, one in enumerate(self.beliefs[: self.planned], start=1)
            for xy in [stations.suggest(one, used_xy, range_m, allowed, STATIONS_FOR_SITE)]
            for order, position in enumerate(zip(*survey.projection.to_degrees(xy), strict=True), 1)
        ]
        return pd.DataFrame(rows, columns=["rank", "order", "latitude", "longitude"])

    def _places(self, rows: Ints) -> int:
        """At how many gardens, stations and traps this season's records among these were made."""
        xy = self.survey.xy[rows[self.survey.current[rows]][:1000]]
        return len(np.unique(binning.groups(xy, SAME_STATION_M)))

    @cached_property
    def _within_reach(self) -> tuple[Ints, Ints]:
        """This season's hornet records near any site, and the nearest site to each."""
        survey = self.survey
        rows = np.flatnonzero(survey.positive & survey.current & ~survey.used(Kind.NEST))
        for axis, sites in enumerate(self.picks.xy.T):  # most rows are ruled out far more cheaply
            low, high = sites.min(initial=np.inf), sites.max(initial=-np.inf)
            along = survey.xy[rows, axis]
            rows = rows[(along > low - self.reach_m) & (along < high + self.reach_m)]
        tree = KDTree(self.picks.xy)
        apart_m, nearest = tree.query(survey.xy[rows], distance_upper_bound=self.reach_m)
        return rows[np.isfinite(apart_m)], nearest[np.isfinite(apart_m)]
