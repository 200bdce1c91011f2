"""Simulated seasons, replayed week by week: the nests destroyed before queens fly.

Each Monday the crews get their days. A search finds each nest in its circle with a chance of 0.8,
and a nest that is found is a job for a later week. Once destroyed, it sends out no more hornets.
nestfinder learns all this from the filled sheets. The controls get the same crews, the same
routing and the same luck. A plain control works from all sightings. A careful one ignores those
near a nest that was found, and ground that was searched lately. Each is scored with the best of
its settings. Crews that are told where the nests are show how many their hours allow.

Usage: python benchmarks/season.py [SEASONS]
"""

import sys
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from rounds import DEGREES, week_of
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, KMeans

import nestfinder
from nestfinder.planning.rounds import schedule
from nestfinder.spatial.projection import Projection

RADIUS_M, DETECTION = 500, 0.8
#: A sighting this near to a nest is one of its foragers.
FORAGING_M = 1000
CENTRE = 51.0, 4.0
MONDAYS = pd.date_range("2025-07-21", "2025-09-22", freq="7D")
#: The options of `simulate`, and the days a week of each crew.
WORLDS = {
    "an outbreak": ({"nests": 25, "sightings": 150, "side_m": 30_000}, [2]),
    "an established population": ({"nests": 120, "sightings": 720, "side_m": 30_000}, [3, 3]),
}
PLANE = Projection.fit(*np.array([CENTRE]).T)


def metres(table):
    return PLANE.to_metres(*table[DEGREES].to_numpy(dtype=float).T)


def nearest_m(xy, others):
    return cdist(xy, others).min(axis=1, initial=np.inf)


def replay(world, crews, seed, plan):
    """The nests that are destroyed if `plan(reports, sheet, crews, day)` gives each week's jobs."""
    nests_xy, rng = metres(world.nests), np.random.default_rng(seed)
    noticed = rng.random((len(MONDAYS), len(nests_xy))) < DETECTION
    apart_m = cdist(metres(world.reports), nests_xy)
    home = np.where(apart_m.min(axis=1) < FORAGING_M, apart_m.argmin(axis=1), -1)
    found, gone = np.zeros(len(nests_xy), bool), np.full(len(nests_xy) + 1, pd.Timestamp.max)
    rows = []
    for week, monday in enumerate(MONDAYS):
        days = world.reports["date"]
        reports = world.reports[(days < monday) & (days <= gone[home])]
        sheet = pd.DataFrame(rows, columns=["site_id", *DEGREES, "outcome", "date"])
        jobs = plan(reports, sheet, crews, monday)
        for job, apart_m in zip(jobs.itertuples(), cdist(metres(jobs), nests_xy), strict=True):
            day = monday + pd.Timedelta(days=job.day - 1)
            if job.job == "destroy":
                gone[apart_m.argmin()] = day
                rows.append((job.site_id, job.latitude, job.longitude, "destroyed", day))
                continue
            new = (apart_m < RADIUS_M) & noticed[week] & ~found
            found |= new
            finds = [(*at, "nest") for at in world.nests.loc[new, DEGREES].to_numpy()]
            for outcome in finds or [(job.latitude, job.longitude, "nothing")]:
                rows.append((job.site_id, *outcome, day))
    return (gone < pd.Timestamp.max).sum()


def by_nestfinder(reports, sheet, crews, day):
    is_find = sheet["outcome"] == "nest"
    sheet = sheet.assign(
        radius_m=np.where(sheet["outcome"] == "destroyed", np.nan, RADIUS_M),
        nest_latitude=sheet["latitude"].where(is_find),
        nest_longitude=sheet["longitude"].where(is_find),
    )
    return nestfinder.locate(
        [reports, sheet][: 1 + bool(len(sheet))], crews=crews, as_of=day
    ).rounds


def by_control(choose, rest_days, reports, sheet, crews, day):
    """The jobs when `choose(xy, searches)` ranks places by the sightings, which come oldest first.

    With `rest_days` the control is careful, and lets ground rest so long after a failed search.
    """
    found, destroyed = (sheet[sheet["outcome"] == word] for word in ("nest", "destroyed"))
    standing = found[nearest_m(metres(found), metres(destroyed)) > 1]
    xy = metres(reports)
    if rest_days:
        xy = xy[nearest_m(xy, metres(found)) > FORAGING_M]
    lately = sheet["date"] > day - pd.Timedelta(days=rest_days)
    recent = sheet[(sheet["outcome"] == "nothing") & lately]
    searches, taken = 2 * crews["days"].sum(), metres(recent)
    for place in choose(xy, searches + len(recent)) if len(xy) else ():
        if nearest_m([place], taken)[0] > RADIUS_M:
            taken = np.vstack([taken, place])
    sites = pd.DataFrame(
        np.column_stack(PLANE.to_degrees(taken[len(recent) :][: 3 * searches])), columns=DEGREES
    )
    week = week_of(crews, standing, sites, 1 / np.sqrt(np.arange(1, len(sites) + 1)))
    jobs = pd.concat([standing[DEGREES].assign(job="destroy"), sites.assign(job="search")])
    days = schedule(week, iterations=200)
    order = [job for _, some in days for job in some]
    crew_of_day = [crew for crew, _ in days]
    numbers = [
        crew_of_day[: n + 1].count(crew) for n, (crew, some) in enumerate(days) for _ in some
    ]
    return jobs.iloc[order].assign(day=numbers, site_id=None)


def by_oracle(nests, reports, sheet, crews, day):
    """The jobs when the sites are the nests that are left, those with most neighbours first."""
    xy = metres(nests)
    xy = xy[nearest_m(xy, metres(sheet[sheet["outcome"] == "nest"])) > 1]
    xy = xy[np.argsort(-(cdist(xy, xy) < RADIUS_M).sum(axis=1), kind="stable")]
    return by_control(lambda *_: xy, 0, reports, sheet, crews, day)


def largest_first(xy, labels):
    centres = pd.DataFrame(xy).groupby(labels).mean().to_numpy()
    return centres[np.argsort(-np.unique(labels, return_counts=True)[1], kind="stable")]


def k_means(xy, searches):
    k = min(searches, len(np.unique(xy, axis=0)))
    return largest_first(xy, KMeans(k, n_init=3, random_state=0).fit_predict(xy))


def dbscan(eps_m, xy, _):
    return largest_first(xy, DBSCAN(eps_m, min_samples=1).fit_predict(xy))


CONTROLS = {
    "k-means++ centres": [k_means],
    "DBSCAN's largest clusters": [partial(dbscan, eps_m) for eps_m in (300, 500, 800)],
    "the newest sightings": [lambda xy, _: xy[::-1]],
}
REST_DAYS = {"plain": [0], "careful": [15, 100]}


def main(seasons=10):
    for name, (options, days) in WORLDS.items():
        crews = pd.DataFrame({"name": range(len(days)), "days": days, "hours": 8})
        crews[DEGREES] = CENTRE
        seeds = range(7000, 7000 + seasons)
        worlds = {
            seed: nestfinder.simulate(**options, mistaken=0, centre=CENTRE, seed=seed)
            for seed in seeds
        }

        def destroyed(plan, worlds=worlds, crews=crews):
            return np.array([replay(world, crews, seed, plan) for seed, world in worlds.items()])

        ours = destroyed(by_nestfinder)
        print(f"In {name} of {options['nests']} nests, with {sum(days)} crew-days a week:")
        print(f"  nestfinder: {ours.mean():.1f}")
        told = [
            replay(it, crews, seed, partial(by_oracle, it.nests)) for seed, it in worlds.items()
        ]
        print(f"  told where the nests are: {np.mean(told):.1f}")
        for (control, ways), (care, rests) in product(CONTROLS.items(), REST_DAYS.items()):
            tried = (destroyed(partial(by_control, *setting)) for setting in product(ways, rests))
            theirs = max(tried, key=np.mean)
            margin = 1.96 * np.std(ours - theirs, ddof=1) / np.sqrt(seasons)
            ratio, more = ours.mean() / theirs.mean(), np.mean(ours - theirs)
            print(
                f"  {control}, {care}: {theirs.mean():.1f}",
                f"({ratio:.2f} times, {more:+.1f} ± {margin:.1f})",
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
