"""A plan as plain data, in degrees: all that the output needs."""

from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import pandas as pd

from nestfinder.analysis.crews import Rounds
from nestfinder.options import PlanOptions
from nestfinder.reading.earlier import History
from nestfinder.schema import Floats


@dataclass(frozen=True)
class Raster:
    """Expected undiscovered nests per km², north row first, on square cells."""

    values: Floats
    crs: str
    west_m: float
    north_m: float
    cell_m: float


@dataclass(frozen=True)
class Results:
    """Every geometry is in EPSG:4326."""

    options: PlanOptions
    #: The best sites for every budget up to 3k, best first. The first k are the plan.
    #: rank, site_id, latitude, longitude, radius_m,
    #: chance (of a nest) and expected_nests, both on the ground that no better site covers,
    #: expected_total (of this site and all better ones), evidence (strong, moderate or weak),
    #: sightings, flights, traps (its supporting records), last_seen,
    #: region_50_ha, region_90_ha, visit (its place on the route; missing past k), geometry,
    #: visited and visit_outcome (a crew's last try: nothing or no access)
    candidates: gpd.GeoDataFrame
    #: rank, level (0.5 and 0.9), geometry, for every candidate.
    regions: gpd.GeoDataFrame
    #: Bands that do not overlap, faintest first: nests_per_km2 (at least), geometry.
    surface: gpd.GeoDataFrame
    #: The same surface, if `options.geotiff` asks for it.
    raster: Raster | None
    #: The plain k-means++ centres: latitude, longitude, sightings.
    centroids: pd.DataFrame
    #: Where to put the next bait stations, for the first k sites: rank, order, latitude, longitude.
    stations: pd.DataFrame
    #: What plans on earlier days promised and found: see `analysis.track_record`.
    track_record: pd.DataFrame
    #: The start, if one was given, then the first k sites in visiting order:
    #: rank (missing for the start), latitude, longitude, leg_m (from the row before).
    route: pd.DataFrame
    #: The nests still to destroy, indexed as `records`: site_id, latitude, longitude, date,
    #: uncertainty_m, visited, visit_outcome.
    nests: pd.DataFrame
    #: Records far outside the known range: site_id, latitude, longitude, apart_m, rows.
    alerts: pd.DataFrame
    #: The crews' days, with `options.crews`. `route` is then empty unless it has a start.
    rounds: Rounds | None
    #: The alerts, and what became of each site: site_id, change, latitude, longitude, notes.
    changes: pd.DataFrame
    #: This plan and the one that it was compared with, for the next.
    history: History
    #: Every row read: `schema.COLUMNS`, and site (the rank that it supports, or 0),
    #: seasons_ago (0 for the plan's season), probability (for an unverified report),
    #: near_m and far_m (the distance band that a flight's round trip implies).
    records: pd.DataFrame
    #: The columns that `--show` asks for, as text, aligned with `records`.
    shown: pd.DataFrame
    #: The contents of summary.json, with notes as codes. `output.messages.plan.worded` words them.
    summary: dict[str, Any]

    @property
    def sites(self) -> gpd.GeoDataFrame:
        """The sites within the budget."""
        return self.candidates.iloc[: self.options.k]
