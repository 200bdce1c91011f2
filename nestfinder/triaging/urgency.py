"""What a confirmation would change, and each report's case in plain words."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from nestfinder import likelihood
from nestfinder.model.verdicts import Judgement
from nestfinder.output.page import distance
from nestfinder.schema import Bools, Floats
from nestfinder.seasons import season, season_month
from nestfinder.spatial.binning import on_grid
from nestfinder.survey import SPRING_MONTHS, Survey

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


def seasons_old(survey: Survey) -> Floats:
    """How many seasons before `as_of`, or else before the latest report, each open one was seen."""
    reports = survey.records[likelihood.open_reports(survey)]
    days = survey.days[reports.index]
    heard = reports["reported"].fillna(days).max()
    latest = survey.options.as_of or pd.Series([heard, pd.Timestamp(survey.date)]).max()
    now = season(pd.Timestamp(latest).to_datetime64(), reports["latitude"])
    return np.nan_to_num(now - season(days, reports["latitude"])).clip(0)


def news(survey: Survey, judgement: Judgement, age: Floats) -> Floats:
    """What confirming each report would add: 1 for a new region's first, this season."""
    new_colony = 1 / (1 + judgement.known_nearby)
    new_region = 1 / (1 + judgement.colonies_around)
    worth = WORTH_A_SEASON_LATER**age * np.where(_queens(survey), WORTH_IN_SPRING, 1)
    return new_colony * (1 + new_region) / 2 * worth


def reasons(survey: Survey, judgement: Judgement, age: Floats, photo_score: Floats) -> list[str]:
    """Why each open report stands where it does."""
    known, calendar, locality = judgement.known_nearby, judgement.calendar, judgement.locality
    clauses = [
        _whereabouts(survey),
        _first(
            (photo_score >= 0.8, " Its photo looks like the species."),
            (photo_score <= 0.2, " Its photo looks like something else."),
            (photo_score >= 0, " Its photo is unclear."),
        ),
        _first(
            (locality >= NOTABLE, " Reports from around here have often been right."),
            (locality <= 1 / NOTABLE, " Reports from around here have often been wrong."),
        ),
        _first(
            (calendar >= NOTABLE, " Seen at a likely time of year."),
            (calendar <= 1 / NOTABLE, " Seen at an unlikely time of year."),
        ),
        _first(
            (age > 0, " It is from an earlier season, so its colony is dead."),
            (known >= 3, " Several are confirmed nearby, so one more would add little."),
            (_queens(survey), " If true, it was a spring queen, who may have nested some way off."),
            (known >= _NEARBY, " If true, it would help to place a known colony."),
            (judgement.colonies_around >= _NEARBY, " If true, it would point to a new colony."),
            (known >= 0, " If true, it would be the first in its area."),
        ),
    ]
    return list(map("".join, zip(*clauses, strict=True)))


def _in_spring(survey: Survey) -> Bools:
    return season_month(survey.days, survey.records["latitude"]) % 12 < SPRING_MONTHS


def _queens(survey: Survey) -> Bools:
    return _in_spring(survey)[likelihood.open_reports(survey)]


def _first(*cases: tuple[Bools, str]) -> list[str]:
    """For each report, the words of the first case that holds, if any does."""
    holds, words = zip(*cases, strict=True)
    return np.array([*words, ""], dtype=object)[np.select(holds, range(len(words)), -1)].tolist()


def _whereabouts(survey: Survey) -> list[str]:
    """How far each open report is from a confirmed record, preferably of its own season."""
    waiting = likelihood.open_reports(survey)
    period = 2 * survey.seasons_ago + _in_spring(survey)
    xy, when = survey.xy[waiting], period[waiting]
    if not survey.positive.any():
        return ["Nothing is confirmed yet."] * len(xy)

    def metres_from(rows: Bools, to_xy: Floats) -> Floats:
        places = on_grid(survey.xy[rows], 50).xy
        return KDTree(places, balanced_tree=False, compact_nodes=False).query(to_xy)[0]

    own_m, other_m = np.full((2, len(xy)), np.inf)
    for one in np.unique(period[survey.positive]):
        rows, same = survey.positive & (period == one), when == one
        found_m = metres_from(rows, xy)
        own_m[same] = found_m[same]
        other_m[~same] = np.minimum(other_m, found_m)[~same]
    own = own_m <= np.maximum(other_m, 3 * survey.range_m)
    step = np.searchsorted(_STEPS_M, np.where(own, own_m, other_m))
    return _first(
        *(
            ((step == at) & which, f"Within {distance(metres)} of a confirmed record{of}.")
            for which, of in ((own, ""), (~own, " of another season"))
            for at, metres in enumerate(_STEPS_M)
        ),
        (step >= 0, f"Over {distance(_STEPS_M[-1])} from any confirmed record."),
    )
