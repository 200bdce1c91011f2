"""What a confirmation would change, and the grounds for each report's place in the queue."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from nestfinder import seasons
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.triage.odds import Judgement
from nestfinder.schema import Bools, Floats
from nestfinder.spatial.binning import on_grid

#: A colony of an earlier season is dead, and only says where its queens may be.
WORTH_A_SEASON_LATER = 0.25
#: A queen seen in spring says only roughly where her nest will be.
WORTH_IN_SPRING = 0.5
#: A factor on the odds is put into words from this size.
NOTABLE = 1.5
#: Distances are given in these steps, which say enough and pin down no home.
_STEPS_M = np.array([0.5, 1, 2, 3, 5, 10, 20, 30, 50, 100, 200]) * 1000
#: A confirmed record counts as nearby from this weight, which it has at about three ranges.
_NEARBY = 0.3


def seasons_old(reports: pd.DataFrame, as_of: date | None, plan_day: date | None) -> Floats:
    """How many seasons before `as_of`, or else before the latest record, each report was seen."""
    latest = as_of or pd.Series([seasons.known(reports).max(), pd.Timestamp(plan_day)]).max()
    now = seasons.season(pd.Timestamp(latest).to_datetime64(), reports["latitude"])
    return np.nan_to_num(now - seasons.season(seasons.seen(reports), reports["latitude"])).clip(0)


def news(judgement: Judgement, age: Floats, queen: Bools) -> Floats:
    """What confirming each report would add: 1 for a new region's first, this season.

    It is 1 / (1 + confirmed nearby) * (1 + 1 / (1 + colonies around)) / 2, discounted for a spring
    `queen` and for each season of `age`. The weights are a judgement, and were not fitted.
    """
    new_colony = 1 / (1 + judgement.known_nearby)
    new_region = 1 / (1 + judgement.colonies_around)
    worth = WORTH_A_SEASON_LATER**age * np.where(queen, WORTH_IN_SPRING, 1)
    return new_colony * (1 + new_region) / 2 * worth


def grounds(judgement: Judgement, age: Floats, queen: Bools, photo: Floats) -> dict[str, Any]:
    """Why each open report stands where it does, as a code or NaN for each consideration."""
    known, calendar, locality = judgement.known_nearby, judgement.calendar, judgement.locality
    return {
        "photo": _first(
            photo_like=photo >= 0.8, photo_unlike=photo <= 0.2, photo_unclear=photo >= 0
        ),
        "locality": _first(often_right=locality >= NOTABLE, often_wrong=locality <= 1 / NOTABLE),
        "calendar": _first(likely_time=calendar >= NOTABLE, unlikely_time=calendar <= 1 / NOTABLE),
        "news": _first(
            earlier_season=age > 0,
            well_known=known >= 3,
            queen=queen,
            known_colony=known >= _NEARBY,
            new_colony=judgement.colonies_around >= _NEARBY,
            new_area=known >= 0,
        ),
    }


def whereabouts(
    seen: Observations, waiting: Bools, spring: Bools, range_m: float
) -> dict[str, Any]:
    """How far each open report is from a confirmed record, preferably of its own season."""
    period = 2 * seen.seasons_ago + spring
    xy, when = seen.xy[waiting], period[waiting]

    def metres_from(rows: Bools, to_xy: Floats) -> Floats:
        places = on_grid(seen.xy[rows], 50).xy
        return KDTree(places, balanced_tree=False, compact_nodes=False).query(to_xy)[0]

    own_m, other_m = np.full((2, len(xy)), np.inf)
    for one in np.unique(period[seen.positive]):
        rows, same = seen.positive & (period == one), when == one
        found_m = metres_from(rows, xy)
        own_m[same] = found_m[same]
        other_m[~same] = np.minimum(other_m, found_m)[~same]
    own = own_m <= np.maximum(other_m, 3 * range_m)
    step = np.searchsorted(_STEPS_M, np.where(own, own_m, other_m))
    near, alone = step < len(_STEPS_M), np.full(len(xy), not seen.positive.any())
    where = _first(alone=alone, far=~near, near=own, near_other_season=near)
    return {"distance_m": _STEPS_M[step.clip(max=len(_STEPS_M) - 1)], "where": where}


def _first(**cases: Bools) -> pd.Categorical:
    """For each report, the name of the first case that holds, if any does."""
    return pd.Categorical.from_codes(
        np.select(list(cases.values()), range(len(cases)), -1), list(cases)
    )
