"""The crews' rounds on real registers, against filling their days in rank order.

The control takes the sites of a plain plan, kept apart as the crews' are, and puts each job where
it adds least travel. A second control may let crews' circles overlap, which the rounds never do.
The depots and the standing nests are invented: depots are k-means centres of the records, and the
latest nests are taken to be still standing.

Usage: python benchmarks/rounds.py [FOLDER]   (with belgium/ and bizkaia/)
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import haversine_distances

import nestfinder
from nestfinder.options import CrewOptions
from nestfinder.planning.rounds import Week, fill_in_order

REGIONS = {
    "Belgium": (["belgium/sightings.csv", "belgium/nests.csv"], "2023-08-12"),
    "Bizkaia": (["bizkaia/nests.csv"], "2019-08-01"),
}
#: Crews, depots and standing nests.
TEAMS = [(3, 2, 0), (3, 2, 12), (10, 4, 0), (10, 4, 40)]
APART_M = 1005
DEGREES = ["latitude", "longitude"]


def week_of(crews, nests, sites, gains):
    """The routing problem of these crews with the default times. Nests come before sites."""
    places = np.radians(pd.concat([crews, nests, sites])[DEGREES].to_numpy(dtype=float))
    travel_h = 6371 * haversine_distances(places) / CrewOptions.speed_kmh
    urgent = np.arange(len(nests) + len(sites)) < len(nests)
    work_h = np.where(urgent, CrewOptions.removal_hours, CrewOptions.search_hours)
    travel_s, day_s, work_s = (
        np.ceil(3600 * hours).astype(int) for hours in (travel_h, crews["hours"].to_numpy(), work_h)
    )
    gain = np.append(np.zeros(len(nests)), gains)
    return Week(travel_s, crews["days"].to_numpy(), day_s, work_s, gain, urgent)


def timed(records, **options):
    start = time.process_time()
    return nestfinder.locate(records, **options), time.process_time() - start


def trial(records, as_of, crews, depots, standing):
    records = records[records["date"] <= as_of].sort_values("date", kind="stable")
    nests = records[records["kind"] == "nest"].tail(standing)
    records = records.assign(removed=records["date"].where(records["kind"] == "nest"))
    records.loc[nests.index, "removed"] = "no"
    centres = KMeans(depots, n_init=10, random_state=0).fit(records[DEGREES]).cluster_centers_
    team = pd.DataFrame(centres[np.arange(crews) % depots], columns=DEGREES)
    team = team.assign(name=range(crews), days=5, hours=8)

    plan, seconds = timed(records, as_of=as_of, crews=team)
    plain_seconds = timed(records, as_of=as_of)[1]
    nests = pd.DataFrame(plan.summary["found_to_destroy"], columns=DEGREES)

    def in_rank_order(apart_m):
        ranked = nestfinder.locate(records, as_of=as_of, k=10 * crews, min_separation_m=apart_m)
        week = week_of(team, nests, ranked.candidates, ranked.candidates["expected_nests"])
        done = [job for _, jobs in fill_in_order(week) for job in jobs]
        return week.urgent[done].sum(), week.gain[done].sum()

    ours, (destroyed, control) = plan.summary["rounds"], in_rank_order(APART_M)
    return {
        "crews": crews,
        "standing": len(nests),
        "destroyed": f"{ours['nests']} / {destroyed}",
        "expected": f"{ours['expected_nests']:.1f} / {control:.1f}",
        "gain": f"{ours['expected_nests'] / control - 1:+.1%}",
        "over overlapping": f"{ours['expected_nests'] / in_rank_order(0)[1] - 1:+.1%}",
        "added CPU s": round(seconds - plain_seconds, 1),
    }


def main(folder="../shared/data"):
    for name, (files, as_of) in REGIONS.items():
        records = pd.concat([pd.read_csv(Path(folder) / file) for file in files], ignore_index=True)
        records["status"] = "confirmed"
        table = pd.DataFrame(trial(records, as_of, *team) for team in TEAMS)
        print(f"{name}, {as_of}: the rounds / rank order\n{table.to_string(index=False)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
