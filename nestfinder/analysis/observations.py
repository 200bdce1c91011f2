"""Records placed on a plane and in the plan's season."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from nestfinder import seasons
from nestfinder.parallel import together
from nestfinder.reading.cells import among
from nestfinder.schema import Bools, Floats, Ints, Kind, Reason
from nestfinder.spatial.projection import Projection


@dataclass(frozen=True)
class Observations:
    """The records table, and arrays with one entry for each of its rows."""

    records: pd.DataFrame
    projection: Projection
    #: The plan's day: `as_of`, or else that of the latest hornet evidence, or else of any.
    date: date | None
    #: In metres. NaN unless the row is used, rejected or unverified.
    xy: Floats
    #: 0 for the plan's season, which undated rows are of.
    seasons_ago: Ints
    #: Used, and of a hornet or a nest.
    positive: Bools
    #: Of this season's colonies: neither of an earlier season, nor a spring queen.
    current: Bools

    def used(self, *kinds: Kind) -> Bools:
        """Which rows are used and of these kinds."""
        return _used(self.records, *kinds)

    @cached_property
    def southern(self) -> bool:
        """Whether most of the used rows lie south of the equator."""
        return bool((self.records["latitude"][self.records["used"]] < 0).mean() > 0.5)

    @cached_property
    def clustered(self) -> Ints:
        """The rows that a clusterer is given: the sightings or, with none, all positive ones."""
        sightings = self.used(Kind.SIGHTING)
        return np.flatnonzero(sightings if sightings.any() else self.positive)


def observe(records: pd.DataFrame, as_of: date | None) -> Observations:
    """Place the records. Only used rows choose the projection, so no other can move a site."""
    used = records["used"].to_numpy()
    latitude, longitude = records["latitude"].to_numpy(), records["longitude"].to_numpy()
    placed = used | among(records["reason"], Reason.REJECTED, Reason.UNVERIFIED)
    centring = used if used.any() else placed
    projection = Projection.fit(latitude[centring], longitude[centring])
    xy = np.full((len(records), 2), np.nan)
    caught = _used(records, Kind.TRAP) & (records["count"] != 0).to_numpy()
    positive = caught | _used(records, Kind.SIGHTING, Kind.FLIGHT, Kind.NEST)
    xy[placed], timing = together(
        lambda: projection.to_metres(latitude[placed], longitude[placed]),
        lambda: _in_season(records, positive, as_of),
    )
    day, ago, queens = timing
    current = (ago == 0) & ~queens
    return Observations(records, projection, day, xy, ago.astype(np.intp), positive, current)


def _in_season(
    records: pd.DataFrame, positive: Bools, as_of: date | None
) -> tuple[date | None, Floats, Bools]:
    """The plan's day, how many seasons before it each row is, and which are spring queens."""
    days, latitude = seasons.seen(records), records["latitude"].to_numpy()
    dated = (days[_used(records, Kind.SIGHTING, Kind.FLIGHT, Kind.TRAP)], days[positive])
    day = as_of or next((some.max().date() for some in dated if some.notna().any()), None)
    ago = np.nan_to_num(seasons.season(day, latitude) - seasons.season(days, latitude))
    return day, ago, seasons.in_spring(days, latitude) & _used(records, Kind.SIGHTING, Kind.TRAP)


def without(records: pd.DataFrame, rows: Ints, reason: Reason) -> pd.DataFrame:
    """A copy of the records, with these rows excluded too."""
    records = records.copy()
    records.loc[rows, "used"], records.loc[rows, "reason"] = False, reason.value
    return records


def _used(records: pd.DataFrame, *kinds: Kind) -> Bools:
    return records["used"].to_numpy() & among(records["kind"], *kinds)
