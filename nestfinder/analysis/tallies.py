"""What the records of each season add up to: counts, the ground occupied, and its edge."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from nestfinder import seasons
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.grounds import Ground
from nestfinder.analysis.observations import Observations
from nestfinder.model.parameters import SAME_STATION_M
from nestfinder.schema import Bools, Floats, Ints, Kind
from nestfinder.spatial import binning

#: The area of occupancy is counted in squares of this side, as in the IUCN Red List.
SQUARE_M, SQUARE_KM2 = 2000, 4.0
#: The edge is the distance from the first finds within which this share of the squares lie.
EDGE = 0.95
#: Two seasons need this many squares between them for their edges to be compared.
LEAST_SQUARES = 4
#: A square further than this from the first finds belongs to another incursion.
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
        """Each season's figures. `blanks` says why its spread is missing, if it is."""
        first = self.season[self.positive].min(initial=span.stop)
        origin, before = self[self.season == first].squares(), np.zeros(0)
        origin = np.median(origin, axis=0) if len(origin) else np.zeros(2)
        for season in span:
            own = self[self.season == season]
            squares = own.squares()
            away_m = np.hypot(*(squares - origin).T)
            away_m = away_m[away_m < FURTHEST_M]
            enough = len(away_m) and len(before) and len(away_m) + len(before) >= LEAST_SQUARES
            moved_m = np.quantile(away_m, EDGE) - np.quantile(before, EDGE) if enough else np.nan
            why = "no_finds" if not len(squares) else "few_finds" if len(before) else "no_earlier"
            yield {
                "sightings": int(own.sighting.sum()),
                "nests_found": int(own.nest.sum()),
                "nests_destroyed": int((own.nest & ~own.standing).sum()),
                "caught": round(own.caught.sum()),
                "traps": int(binning.groups(own.xy[own.trap], SAME_STATION_M).max(initial=-1) + 1),
                "searches": int(own.search.sum()),
                "occupied_km2": len(squares) * SQUARE_KM2,
                "spread_km": round(moved_m / 1000, 1),
                "blanks": [] if enough else [why],
            }
            before = away_m
