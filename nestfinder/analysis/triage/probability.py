"""How likely each open report is to be the species."""

import numpy as np
import pandas as pd

from nestfinder import seasons
from nestfinder.analysis.fit import Fit, queens_range_m
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.triage.odds import UNDATED, Judgement, Reports, judge
from nestfinder.schema import Bools, Kind, Reason


def open_reports(records: pd.DataFrame) -> Bools:
    """Which rows wait for a verdict, and are sound in every other way."""
    return (records["reason"] == Reason.UNVERIFIED).to_numpy()


def judgement(
    seen: Observations, fit: Fit | None, species: str | None, range_m: float
) -> Judgement:
    """The open reports' probabilities, in the order of the records, and what went into them."""
    waiting = open_reports(seen.records)
    if not waiting.any():
        return Judgement(*np.empty((5, 0)))
    rejected = (seen.records["reason"] == Reason.REJECTED).to_numpy()
    kind = seen.records["kind"]
    asked = kind.isin([Kind.SIGHTING, *kind[waiting | rejected].unique()]).to_numpy()
    rows = np.flatnonzero(waiting | rejected | seen.positive)
    months = seasons.season_month(seasons.seen(seen.records), seen.records["latitude"])[rows]
    undated = np.isnan(months)
    season, month = np.divmod(np.nan_to_num(months).astype(np.intp), 12)
    season = -seen.seasons_ago[rows] if seen.date else season - season.max()
    season[undated], month[undated] = 0, UNDATED
    reports = Reports(
        xy=seen.xy[rows],
        day=np.nan_to_num(seasons.day_numbers(seasons.known(seen.records))[rows]).astype(np.intp),
        season=season,
        month=month,
        spring=month < seasons.SPRING_MONTHS,
        confirmed=seen.positive[rows],
        rejected=rejected[rows],
        unasked=~asked[rows],
    )
    colonies = fit and fit.model.intensity.colonies
    nests = (colonies.xy, colonies.chance) if colonies else (np.empty((0, 2)), np.empty(0))
    return judge(reports, *nests, range_m=range_m, dispersal_m=queens_range_m(species, range_m))
