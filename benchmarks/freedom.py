"""Is stated freedom true as often as it says? Simulated eradications, many of which fail.

    python benchmarks/freedom.py [PROGRAMMES]

Each programme draws its own hornet, traps, public and crews. After a first season it keeps a grid
of traps around the first finds for five more. Every season with no find is then scored: `status`
states a freedom, and the simulation knows whether there was a nest.
"""

import sys

import numpy as np
import pandas as pd

import nestfinder
from nestfinder.spatial.projection import Projection
from nestfinder.species import MANDARINIA, VELUTINA

SEASONS = 6
#: Inland, so that the coast plays no part.
CENTRE = (47.5, 2.0)


def grid(finds: pd.DataFrame, spacing_m: float, reach_m: float) -> pd.DataFrame:
    """Traps on a square grid, within a distance of the middle of the finds."""
    plane = Projection.fit(finds.latitude, finds.longitude)
    middle = plane.to_metres(finds.latitude.median(), finds.longitude.median())
    steps = np.arange(-(reach_m // spacing_m), reach_m // spacing_m + 1) * spacing_m
    xy = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    latitude, longitude = plane.to_degrees(middle + xy[np.hypot(*xy.T) <= reach_m])
    return pd.DataFrame({"latitude": latitude, "longitude": longitude})


def programme(seed: int) -> pd.DataFrame:
    """One programme's seasons with no find: the stated freedom, and the truth."""
    rng = np.random.default_rng([seed, 1])
    hornet = (VELUTINA, MANDARINIA)[rng.integers(2)]
    catch, public = 10 ** rng.uniform(-3, 0), rng.choice([0, 0.1, 0.4])
    incursion = nestfinder.Incursion(
        nests=rng.integers(1, 5),
        species=hornet.name,
        centre=CENTRE,
        reported=0.7,
        catch_per_day=catch,
        growth=rng.uniform(1, 3),
        spread=rng.uniform(0.5, 1.5),
        seed=seed,
    )
    records = [incursion.season()]
    if records[0].empty:
        return pd.DataFrame()
    incursion.reported = public
    reach_m = hornet.dispersal_m * rng.uniform(1, 4)
    traps = grid(records[0], reach_m * (np.pi / rng.choice([30, 200, 1000])) ** 0.5, reach_m)
    records += [incursion.season(traps) for _ in range(SEASONS - 1)]
    table = nestfinder.status(pd.concat(records)).seasons.merge(incursion.truth, on="season")
    table = table.assign(free=table.nests == 0, catch=catch, public=public, programme=seed)
    return table[table.occupied_km2 == 0]


def calibration(scored: pd.DataFrame) -> pd.DataFrame:
    """The mean stated freedom and the share that was free, in bands of the former."""
    return scored.groupby(pd.cut(scored.freedom, [0, 0.5, 0.8, 0.9, 0.95, 1]), observed=True).agg(
        programmes=("programme", "nunique"),
        seasons=("free", "size"),
        stated=("freedom", "mean"),
        free=("free", "mean"),
    )


if __name__ == "__main__":
    scored = pd.concat(map(programme, range(int(sys.argv[1]) if sys.argv[1:] else 600)))
    groups = {
        "All": scored,
        "Traps that catch under 0.01 a day beside a nest": scored[scored.catch < 0.01],
        "No public reports after the first season": scored[scored.public == 0],
    }
    for title, rows in groups.items():
        print(f"\n{title}\n{calibration(rows).round(3).to_string()}")
    held = scored.nests.between(scored.nests_left_low, scored.nests_left_high).mean()
    print(f"\nThe interval of nests left held the truth in {held:.0%} of {len(scored)} seasons.")
