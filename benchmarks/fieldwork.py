"""In simulation: do the suggested bait stations, and planning again, pay?

Usage: python benchmarks/fieldwork.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd
from outbreaks import WORLDS, sparse_outbreak

import nestfinder
from nestfinder.spatial.projection import GEOD

MOST_STATIONS = 8
SEARCHES = 10
RADIUS_M, DETECTION = 250, 0.8


def apart_m(table, place):
    there = np.full(len(table), place.longitude), np.full(len(table), place.latitude)
    return GEOD.inv(table.longitude.to_numpy(), table.latitude.to_numpy(), *there)[2]


def joined(evidence):
    return pd.concat(evidence).assign(status="confirmed", species="Vespa velutina")


def stations_needed(seed, way):
    """From three sightings: the placements until site 1 is within 100 m, or 9 after eight."""
    rng = np.random.default_rng(seed)
    world = nestfinder.simulate(nests=1, sightings=3, mistaken=0, seed=seed)
    evidence = [world.reports]
    for placed in range(MOST_STATIONS + 1):
        plan = nestfinder.locate(joined(evidence), k=1)
        site = plan.sites.iloc[0]
        if apart_m(world.nests, site)[0] <= 100:
            return placed
        if way == "suggested":
            station = plan.stations.head(1)
        else:
            bearing, metres = rng.uniform(0, 360), way * np.sqrt(rng.random())
            longitude, latitude, _ = GEOD.fwd(site.longitude, site.latitude, bearing, metres)
            station = pd.DataFrame({"latitude": [latitude], "longitude": [longitude]})
        if len(flights := world.flights(station, seed=100 * seed + placed)):
            evidence.append(flights)
        else:  # a station that no hornet came to is an empty trap
            day = world.reports.date.max()
            evidence.append(
                station[["latitude", "longitude"]].assign(kind="trap", count=0, days=1, date=day)
            )
    return MOST_STATIONS + 1


def nests_found(seed, replan):
    """The nests that ten searches find, each of which can miss a nest that is there."""
    world = sparse_outbreak(list(WORLDS.values())[seed % len(WORLDS)], seed)
    luck = np.random.default_rng(seed).random((SEARCHES, len(world.nests)))
    evidence, found = [world.reports], np.zeros(len(world.nests), dtype=bool)
    first = nestfinder.locate(evidence, k=SEARCHES, radius_m=RADIUS_M).sites
    day = world.reports.date.max()
    for turn in range(len(first)):
        site = first.iloc[turn]
        if replan:
            site = nestfinder.locate(joined(evidence), k=1, radius_m=RADIUS_M).sites.iloc[0]
        new = ~found & (apart_m(world.nests, site) <= RADIUS_M) & (luck[turn] < DETECTION)
        found |= new
        search = {"latitude": [site.latitude], "longitude": site.longitude, "kind": "search"}
        nothing = pd.DataFrame(search).assign(radius_m=RADIUS_M, detection=DETECTION)
        evidence.append((world.nests[new] if new.any() else nothing).assign(date=day))
    return found.sum()


def mean(values):
    return f"{np.mean(values):.2f} ± {1.96 * np.std(values) / np.sqrt(len(values)):.2f}"


def main(trials=100):
    seeds = range(5000, 5000 + trials)
    ways = {"suggested": "suggested", "random within 500 m": 500, "random within 1 km": 1000}
    placed = pd.DataFrame(
        {name: [stations_needed(s, way) for s in seeds] for name, way in ways.items()}
    )
    placed = placed[placed["suggested"] > 0]
    print(f"Placements to get within 100 m, in the {len(placed)} trials that did not start there:")
    for name, needed in placed.items():
        print(f"  {name}: {mean(needed)}")
    listed, replanned = (
        np.array([nests_found(s, replan) for s in seeds]) for replan in (False, True)
    )
    print(f"Nests found down the first list: {mean(listed)}; planning again: {mean(replanned)}.")
    print(f"The gain, paired: {mean(replanned - listed)}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
