"""Simulated sparse outbreaks: nests found against the peers, and how honest the odds are.

Usage: python benchmarks/outbreaks.py [OUTBREAKS_PER_WORLD] [FIRST_SEED]
"""

import sys

import numpy as np
import pandas as pd
import shapely
from scipy.spatial.distance import cdist

import nestfinder
from nestfinder import clustering
from nestfinder.analysis.simulation import Habits, outbreak
from nestfinder.options import ClusterOptions, SimulateOptions
from nestfinder.planning.sites import finds
from nestfinder.spatial.projection import Projection

#: None of these worlds flies by the model's kernel.
WORLDS = {
    "as `simulate` makes it": Habits(),
    "exponential flights, mean 500 m": Habits(distances=lambda rng, n: rng.exponential(1.27, n)),
    "log-normal flights, mean 600 m": Habits(distances=lambda rng, n: rng.lognormal(0.24, 0.6, n)),
    "small villages, little seen outside": Habits(
        distances=lambda rng, n: rng.gamma(2, 0.63, n),
        village_m=400,
        km2_for_each_village=8,
        countryside=0.08,
    ),
    "large towns, half are repeats": Habits(
        distances=lambda rng, n: rng.rayleigh(1.0, n),
        village_m=1500,
        km2_for_each_village=50,
        repeats=0.5,
    ),
}


def sparse_outbreak(habits, seed):
    """5 to 12 nests and 50 to 200 sightings, in 20 by 20 km."""
    rng = np.random.default_rng(seed)
    size = {"nests": rng.integers(5, 13), "sightings": rng.integers(50, 201)}
    return outbreak(SimulateOptions(**size, mistaken=0, seed=seed), habits)


def trial(habits, seed):
    """The nests that each method finds within 250 m, and a row for each of the 15 best sites."""
    world = sparse_outbreak(habits, seed)
    plan = nestfinder.locate(world.reports)
    plane = Projection.fit(world.nests.latitude, world.nests.longitude)
    seen, nests, sites = (
        plane.to_metres(t.latitude, t.longitude)
        for t in (world.reports, world.nests, plan.candidates)
    )
    found = {"forage": finds(sites[:5], nests, 250).sum()}
    heat = nestfinder.locate(world.reports, method="heatmap").sites
    found["heat map"] = finds(plane.to_metres(heat.latitude, heat.longitude), nests, 250).sum()
    for method in ("dbscan", "kmeans"):
        labels = clustering.cluster(seen, method, ClusterOptions(), range_m=600, seed=0)
        found[method] = finds(clustering.centroids(seen, labels)[0][:5], nests, 250).sum()
    apart_m = cdist(sites, nests)
    nearest = world.nests.iloc[apart_m.argmin(axis=1)]
    rows = pd.DataFrame({"chance": plan.candidates.chance, "miss_m": apart_m.min(axis=1)})
    rows["found"] = finds(sites, nests, 500) > 0
    for level in (0.5, 0.9):
        regions = [plan.region(rank, level) for rank in plan.candidates["rank"]]
        rows[level] = shapely.contains_xy(regions, *nearest[["longitude", "latitude"]].to_numpy().T)
    return found, rows


def main(count=100, first_seed=1000):
    print(
        "| world | forage | heat map | DBSCAN | k-means++ | ratios | 50% | 90% | stated | found |"
    )
    everything = []
    for index, (name, habits) in enumerate(WORLDS.items()):
        seeds = first_seed + index * count + np.arange(count)
        found, rows = zip(*(trial(habits, seed) for seed in seeds), strict=True)
        everything.append((pd.DataFrame(found), pd.concat(rows)))
        print(line(name, *everything[-1]), flush=True)
    found, rows = (pd.concat(tables) for tables in zip(*everything, strict=True))
    print(line("all", found, rows))
    for name, some in (("The five sites", rows[rows.index < 5]), ("All 15", rows)):
        bins = some.groupby(pd.cut(some.chance, [0, 0.2, 0.4, 0.6, 0.8, 1]))
        table = bins.agg(
            sites=("chance", "size"), stated=("chance", "mean"), found=("found", "mean")
        )
        print(name, table.round(2), sep="\n")


def line(name, found, rows):
    forage, heat, dbscan, kmeans = found.mean()
    rows = rows[rows.index < 5]
    # A site has a nest if one is within a flight of it, and that is the nest its region is for.
    held = rows[rows.miss_m <= 1000]
    means = [f"{mean:.2f}" for mean in (forage, heat, dbscan, kmeans)]
    ratios = f"{forage / dbscan:.2f}, {forage / kmeans:.1f}"
    shares = [held[0.5], held[0.9], rows.chance, rows.found]
    return f"| {' | '.join([name, *means, ratios, *(f'{s.mean():.0%}' for s in shares)])} |"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
