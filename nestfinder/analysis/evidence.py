"""Observations as the model's evidence: arrays in metres and months."""

from typing import Any

import numpy as np
import pandas as pd

from nestfinder import seasons
from nestfinder.analysis.observations import Observations
from nestfinder.model.evidence.flights import Flights
from nestfinder.model.evidence.nests import Nests
from nestfinder.model.evidence.searches import Searches
from nestfinder.model.evidence.sightings import Sightings
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.evidence.traps import Traps
from nestfinder.model.parameters import FINDS_MIDDLE
from nestfinder.schema import Floats, Kind

#: How long a trap stood, where its row does not say.
USUAL_TRAP_DAYS = 7.0
#: The chance that a search finds a nest in its circle, where its row does not say.
USUAL_DETECTION = 0.8


def evidence(seen: Observations, usual_radius_m: float) -> Evidence:
    """The used rows. `usual_radius_m` is that of a search that gives none.

    An undated row is of the plan's day, and with no date at all that is the middle of a season.
    """
    records, latitude = seen.records, seen.records["latitude"].to_numpy()
    today = seasons.months(seen.date, [1, -1])
    now = float(np.nan_to_num(today[int(seen.southern)], nan=FINDS_MIDDLE))
    # In the other hemisphere, the plan's season may have begun in another year.
    shift = np.nan_to_num(12 * (now // 12 - np.floor(today / 12)))[(latitude < 0).astype(int)]

    def months(days: pd.Series) -> Floats:
        return seasons.months(days, latitude) + shift

    happened, known = months(seasons.seen(records)), months(seasons.known(records))
    # Without --as-of every row is known, also one that came in after the last hornet was seen.
    this_season = known[records["used"].to_numpy() & (known < 12 * (now // 12 + 1))]
    now = float(this_season.max(initial=now))
    undated = max(now, 12 * (now // 12) + seasons.SPRING_MONTHS)

    def columns(kind: Kind, **blanks: float) -> list[Any]:
        """Position and times of one kind, then these columns with their blanks filled."""
        rows = np.flatnonzero(seen.used(kind))
        return [
            seen.xy[rows],
            np.nan_to_num(happened[rows], nan=undated),
            np.nan_to_num(known[rows], nan=now),
            *(np.nan_to_num(records[name].to_numpy()[rows], nan=blanks[name]) for name in blanks),
        ]

    nests, flights = records[seen.used(Kind.NEST)], records[seen.used(Kind.FLIGHT)]
    removed = seasons.months(nests["removed"], nests["latitude"]) + shift[seen.used(Kind.NEST)]
    removed[nests["standing"]] = np.inf
    aimed = flights[["latitude", "longitude", "bearing_deg"]].to_numpy().T
    measures = [
        seen.projection.grid_bearing(*aimed),
        flights["round_trip_min"].to_numpy(),
        flights["hornet"].cat.codes.to_numpy(np.intp),
    ]
    hornets = seen.positive & ~seen.used(Kind.NEST)
    if np.isnan(happened[hornets]).all():  # then a nest that was destroyed may be long gone
        undated = 12 * (now // 12) + 11.99
    return Evidence(
        Sightings(*columns(Kind.SIGHTING, uncertainty_m=0)),
        Nests(*columns(Kind.NEST, uncertainty_m=0) + [removed]),
        Flights(*columns(Kind.FLIGHT) + measures),
        Traps(*columns(Kind.TRAP, count=1, days=USUAL_TRAP_DAYS)),
        Searches(*columns(Kind.SEARCH, radius_m=usual_radius_m, detection=USUAL_DETECTION)),
        now,
    )
