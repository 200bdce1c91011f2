"""The week's work: which crew goes to which standing nest or site, on which day."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.spatial.distance import cdist

from nestfinder import progress
from nestfinder.analysis.fit import Fit
from nestfinder.analysis.inputs import Area
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.picking import LOOKAHEAD, Picks, method_named, pick
from nestfinder.errors import InputError
from nestfinder.options import MAX_BUDGET, PlanOptions
from nestfinder.planning.rounds import Day, Week, one_more_day, schedule
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.boxes import unit_vectors
from nestfinder.spatial.circles import circle

#: The earth's greatest radius of curvature, so that no way is longer than it was planned to be.
RADIUS_M = 6_399_600
#: The solver is offered this many standing nests at most: those nearest to a depot.
MAX_NESTS = 1500
#: The crews choose among all the candidates of a plan whose budget is this much more than fits.
SPARE_BUDGET = 30


@dataclass(frozen=True)
class Rounds:
    """The crews' days."""

    #: name, latitude, longitude, days, hours.
    crews: pd.DataFrame
    #: In the order of work: crew, day, stop, job (search or destroy), site_id, latitude, longitude,
    #: expected_nests, leg_m (from the stop before), arrives_h (after setting out), and the whole
    #: day's day_m and day_h.
    jobs: pd.DataFrame
    #: The ids of the nests, and of the sites worth a search, that are in no crew's days.
    left_out: list[str]
    #: The best further day: crew, nests, searches, expected_nests. None if no job is left for one.
    one_more_day: dict[str, Any] | None

    def renamed(self, ids: dict[str, str]) -> "Rounds":
        """The same rounds, with other ids for some jobs."""
        names = [ids.get(name, name) for name in self.jobs["site_id"]]
        left_out = [ids.get(name, name) for name in self.left_out]
        return replace(self, jobs=self.jobs.assign(site_id=names), left_out=left_out)


def pick_for_crews(
    seen: Observations,
    fit: Fit,
    area: Area,
    crews: pd.DataFrame,
    nests: pd.DataFrame,
    options: PlanOptions,
    *,
    fill: bool,
) -> tuple[Picks, int, Rounds]:
    """The sites, the budget and the rounds. In the rounds, a site's id is its rank as text.

    The budget is `options.k` or, to `fill` the week, the number of searches that fit.
    """
    picks = pick(seen, fit, *_offer(crews, area, options, fill=fill))
    latitude, longitude = seen.projection.to_degrees(picks.xy)
    ranks = pd.Series(range(1, len(latitude) + 1)).astype("str")
    sites = pd.DataFrame(
        {
            "site_id": ranks,
            "latitude": latitude,
            "longitude": longitude,
            "expected_nests": picks.adds,
        }
    )
    rounds = _rounds(crews, nests, sites.iloc[: MAX_BUDGET if fill else options.k], options)
    if not fill:
        return picks, options.k, rounds
    scheduled = np.flatnonzero(ranks.isin(rounds.jobs["site_id"]))
    picks, order = _scheduled_first(picks, scheduled)
    # Of the sites that were passed over, only those better than a chosen one are worth naming.
    missed = {*nests["site_id"], *ranks[order[order <= scheduled.max(initial=0)]]}
    rounds = replace(rounds, left_out=[name for name in rounds.left_out if name in missed])
    return (
        picks,
        max(len(scheduled), 1),
        rounds.renamed(dict(zip(ranks[order], ranks, strict=False))),
    )


def _offer(
    crews: pd.DataFrame, area: Area, options: PlanOptions, *, fill: bool
) -> tuple[Area, PlanOptions]:
    """The area and the options with which to pick the sites that the crews choose from.

    No two circles overlap, so crews share no ground and any choice of sites keeps their gains. To
    `fill` the week, there are several sites for each that fits, all within a crew's reach.
    """
    apart_m = max(options.min_separation_m, 2.01 * options.radius_m)
    if not fill:
        return area, replace(options, min_separation_m=apart_m)
    searches = max(int((crews["days"] * (crews["hours"] // options.search_hours)).sum()), 1)
    if method_named(options.method).cluster is None:
        searches = min(searches + SPARE_BUDGET, MAX_BUDGET // LOOKAHEAD)
    reach_m = ((crews["hours"] - options.search_hours) / 2 * options.speed_kmh * 1000).clip(1, 1e6)
    ground = shapely.union_all(list(map(circle, crews["latitude"], crews["longitude"], reach_m)))
    if area.polygons is not None:
        ground = ground.intersection(area.polygons)
    shapely.prepare(ground)
    return (
        replace(area, polygons=ground),
        replace(options, min_separation_m=apart_m, k=min(searches, MAX_BUDGET)),
    )


def _rounds(
    crews: pd.DataFrame, nests: pd.DataFrame, sites: pd.DataFrame, options: PlanOptions
) -> Rounds:
    """The rounds that destroy the most nests and then expect to find the most.

    Both tables have site_id, latitude and longitude, and `sites` has expected_nests.
    """
    progress.announce("Planning the crews' days")
    nearest = np.argsort(_apart_m(crews, nests).min(axis=0), kind="stable")[:MAX_NESTS]
    destroy = nests.iloc[np.sort(nearest)].assign(job="destroy", expected_nests=0.0)
    columns = ["job", "site_id", "latitude", "longitude", "expected_nests"]
    jobs = pd.concat([destroy[columns], sites.assign(job="search")[columns]], ignore_index=True)
    places = pd.concat([crews, jobs])
    apart_m, urgent = _apart_m(places, places), (jobs["job"] == "destroy").to_numpy()
    week = Week(
        travel_s=np.ceil(apart_m * 3.6 / options.speed_kmh).astype(np.intp),
        days=crews["days"].to_numpy(),
        day_s=_seconds(crews["hours"].to_numpy()),
        work_s=_seconds(np.where(urgent, options.removal_hours, options.search_hours)),
        gain=jobs["expected_nests"].to_numpy(dtype=float),
        urgent=urgent,
    )
    _require_work(crews, week, options)
    days = schedule(week, seed=options.seed)
    table = _timetable(crews, jobs, days, week, apart_m)
    further = None
    if extra := one_more_day(week, days, seed=options.seed):
        further = {
            "crew": crews["name"].iloc[extra[0]],
            "nests": int(urgent[extra[1]].sum()),
            "searches": int((~urgent[extra[1]]).sum()),
            "expected_nests": round(float(week.gain[extra[1]].sum()), 3),
        }
    done = set(table["site_id"])
    undone = [name for name in (*nests["site_id"], *sites["site_id"]) if name not in done]
    return Rounds(crews, table, undone, further)


def _scheduled_first(picks: Picks, scheduled: Ints) -> tuple[Picks, Ints]:
    """The picks with the scheduled ones in front, and the number that each had before."""
    rest = np.setdiff1d(np.arange(len(picks.xy)), scheduled)
    order = np.append(scheduled, rest)[: LOOKAHEAD * max(len(scheduled), 1)]
    ranks = np.zeros(len(picks.xy) + 1, dtype=np.intp)
    ranks[order + 1] = 1 + np.arange(len(order))
    members = None if picks.members is None else ranks[picks.members]
    return replace(picks, sites=[picks.sites[n] for n in order], members=members), order


def _apart_m(first: pd.DataFrame, second: pd.DataFrame) -> Floats:
    """Great-circle distances, from the chords between unit vectors."""
    ends = (unit_vectors(table["latitude"], table["longitude"]) for table in (first, second))
    return 2 * RADIUS_M * np.arcsin(np.minimum(cdist(*ends) / 2, 1))


def _seconds(hours: Floats) -> Ints:
    return np.rint(hours * 3600).astype(np.intp)


def _require_work(crews: pd.DataFrame, week: Week, options: PlanOptions) -> None:
    """Refuse what can only be a slip. A crew that merely has nothing near stays at home."""
    if options.area is not None and not len(week.work_s):
        raise InputError("No site lies both in --area and within a crew's reach. Check the depots.")
    least_s = week.work_s.min() if len(week.work_s) else options.search_hours * 3600
    way_s = week.travel_s[: len(crews), len(crews) :].min(axis=1, initial=10**9)
    for crew, day_s, nearest_s in zip(crews.itertuples(), week.day_s, way_s, strict=True):
        start = f"Crew {crew.name!r} has a day of {crew.hours:g} hours, too short for any job"
        if day_s < least_s:
            raise InputError(
                f"{start}: the quickest takes {least_s / 3600:g} on the spot. Give it more hours, "
                "or lower --search-hours or --removal-hours."
            )
        if nearest_s > 12 * 3600 or not week.reachable.any():
            raise InputError(
                f"{start}: none is near enough to its depot at {crew.latitude:g}, "
                f"{crew.longitude:g}. Check that latitude and longitude are right and not swapped, "
                "give it more hours, or raise --speed."
            )


def _timetable(
    crews: pd.DataFrame, jobs: pd.DataFrame, days: list[Day], week: Week, apart_m: Floats
) -> pd.DataFrame:
    rows, worked = [], np.zeros(len(crews), dtype=int)
    for crew, some in days:
        worked[crew] += 1
        way = np.array([crew, *(len(crews) + job for job in some), crew])
        legs_m = apart_m[way[:-1], way[1:]]
        steps_s = week.travel_s[way[:-1], way[1:]] + np.append(0, week.work_s[some])
        clock_h, name = steps_s.cumsum() / 3600, crews["name"].iloc[crew]
        rows += [
            (job, name, worked[crew], n + 1, legs_m[n], clock_h[n], legs_m.sum(), clock_h[-1])
            for n, job in enumerate(some)
        ]
    when, figures = ["crew", "day", "stop"], ["leg_m", "arrives_h", "day_m", "day_h"]
    table = pd.DataFrame(rows, columns=["number", *when, *figures]).join(jobs, on="number")
    return table[[*when, *jobs, *figures]]
