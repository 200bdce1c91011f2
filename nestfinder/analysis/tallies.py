"""What the records of each season add up to: counts, the ground occupied, and its edge."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import shapely

from nestfinder import seasons
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.grounds import Ground
from nestfinder.analysis.observations import Observations
from nestfinder.model.parameters import SAME_STATION_M
from nestfinder.schema import Bools, Floats, Ints, Kind
from nestfinder.spatial import binning

#: The area of occupancy is counted in squares of this side, as in the IUCN Red List.
SQUARE_M, SQUARE_KM2 = 2000, 4.0
#: The edge has moved as far as this share of the places beyond it lie. A place is this wide.
EDGE, PLACE_M = 0.9, 250
#: A place further than this from all earlier finds belongs to another incursion.
FURTHEST_M = 2e6


@dataclass(frozen=True)
class Tallies:
    """Columns with a row for each used record. Seasons count from that of 1970."""

    xy: Floats
    season: Ints
    #: The months of its season that had passed.
    month: Floats
    #: Whether it shows a hornet or a nest.
    positive: Bools
    sighting: Bools
    nest: Bools
    standing: Bools
    #: Whether it is said to stand, or has a day of removal.
    fate_known: Bools
    trap: Bools
    search: Bools
    caught: Floats

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def of(cls, seen: Observations, fit: Fit) -> Self:
        """The used records. An undated one is of the plan's day."""
        records, now, trap = seen.records, fit.model.evidence.now, seen.used(Kind.TRAP)
        months = seasons.months(seasons.seen(records), records["latitude"])
        return cls(
            seen.xy,
            int(now // 12) - seen.seasons_ago.clip(0),
            np.nan_to_num(months, nan=now) % 12,
            seen.positive,
            seen.used(Kind.SIGHTING),
            seen.used(Kind.NEST),
            records["standing"].to_numpy(),
            (records["standing"] | records["removed"].notna()).to_numpy(),
            trap,
            seen.used(Kind.SEARCH),
            np.nan_to_num(records["count"].to_numpy(), nan=1) * trap,
        )[records["used"].to_numpy()]

    def on(self, ground: Ground) -> Self:
        """Those that are on some ground."""
        return self[ground.rows(self.xy)]

    def squares(self) -> Floats:
        """The middle of the finds in each occupied square."""
        return binning.on_grid(self.xy[self.positive], SQUARE_M).xy

    def by_season(self, span: range) -> Iterator[dict[str, Any]]:
        """Each season's figures. `blanks` holds the reasons for those that are missing."""
        hull = shapely.MultiPoint()
        for season in span:
            own = self[self.season == season]
            places = binning.on_grid(own.xy[own.positive], PLACE_M).xy
            blanks = ["no_finds"] if not len(places) else ["no_earlier"] if hull.is_empty else []
            spread_km = np.nan if blanks else round(_beyond_m(hull, places) / 1000, 1)
            hull = shapely.convex_hull(hull | shapely.multipoints(places).convex_hull)
            fate_known = own.fate_known[own.nest].any() or not own.nest.any()
            yield {
                "sightings": int(own.sighting.sum()),
                "nests_found": int(own.nest.sum()),
                "nests_destroyed": int((own.nest & ~own.standing).sum()) if fate_known else np.nan,
                "caught": round(own.caught.sum()),
                "traps": int(binning.groups(own.xy[own.trap], SAME_STATION_M).max(initial=-1) + 1),
                "searches": int(own.search.sum()),
                "occupied_km2": len(own.squares()) * SQUARE_KM2,
                "spread_km": spread_km,
                "blanks": blanks if fate_known else [*blanks, "no_fate"],
            }


def _beyond_m(hull: shapely.Geometry, places: Floats) -> float:
    """How far the places that lie outside a hull reach beyond it. 0 if none does."""
    outside = places[~shapely.intersects_xy(hull, places)]
    away_m = shapely.distance(hull, shapely.points(outside))
    away_m = away_m[away_m < FURTHEST_M]
    return float(np.quantile(away_m, EDGE)) if len(away_m) else 0.0
