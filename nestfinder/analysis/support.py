"""The records that stand behind each site."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from nestfinder import seasons
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.picking import Picks
from nestfinder.schema import Floats, Ints, Kind
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

#: A record supports a site within this many foraging ranges, as 95% of foragers are.
SUPPORT_RANGES = 2.4
#: Bait draws hornets from further: in Flanders, from up to 2,046 m, which is 5.2 ranges.
BAIT_RANGES = 6


def supporters(seen: Observations, picks: Picks, range_m: float, radius_m: float) -> list[Ints]:
    """For each pick, the rows that support it. A row can support several.

    They are this season's hornets within the radius or SUPPORT_RANGES, unless a known nest that
    was alive then lies nearer. A flight also supports its nearest pick within BAIT_RANGES. A
    clusterer's pick has its own cluster in place of the rows that were clustered.
    """
    hornets = seen.positive & seen.current & ~seen.used(Kind.NEST)
    if picks.members is not None:
        hornets[seen.clustered] = False
    rows, reach_m = np.flatnonzero(hornets), max(radius_m, SUPPORT_RANGES * range_m)
    if len(rows) > 10_000:  # squares rule most of them out more cheaply than a tree does
        side_m = max(reach_m, BAIT_RANGES * range_m)
        around = picks.xy[:, None] + Grid(np.zeros(2), 1.5 * side_m, 3).xy
        keys = binning.keys(around.reshape(-1, 2), side_m)
        rows = rows[pd.Index(binning.keys(seen.xy[rows], side_m)).isin(keys)]
    limit_m = np.where(seen.used(Kind.FLIGHT)[rows], max(reach_m, BAIT_RANGES * range_m), reach_m)
    apart_m, nearest = KDTree(picks.xy).query(
        seen.xy[rows], distance_upper_bound=limit_m.max(initial=0)
    )
    rows, nearest = rows[apart_m <= limit_m], nearest[apart_m <= limit_m]
    xy, nest_m = seen.xy[rows], _to_live_nest_m(seen, rows)
    found = []
    for at, near in enumerate(KDTree(xy).query_ball_point(picks.xy, reach_m)):
        own = np.union1d(np.array(near, dtype=np.intp), np.flatnonzero(nearest == at))
        own = rows[own[np.hypot(*(xy[own] - picks.xy[at]).T) < nest_m[own]]]
        cluster = own[:0] if picks.members is None else seen.clustered[picks.members == at + 1]
        found.append(np.append(cluster, own))
    return found


def likeliest_site(xy: Floats, picks: Picks, support: list[Ints], range_m: float) -> Ints:
    """For each row of `xy`, the rank of the likeliest of the picks that it supports, or 0.

    A pick's weight is its expected nests times exp(-2 d / range), the density at a distance d of
    foragers whose mean distance is the range.
    """
    ranks, best = np.zeros(len(xy), dtype=np.intp), np.full(len(xy), -np.inf)
    for at, rows in enumerate(support):
        apart_m = np.hypot(*(xy[rows] - picks.xy[at]).T)
        weight = np.log(max(picks.adds[at], 1e-12)) - 2 * apart_m / range_m
        ranks[rows[weight > best[rows]]] = at + 1
        best[rows] = np.maximum(best[rows], weight)
    return ranks


def _to_live_nest_m(seen: Observations, rows: Ints) -> Floats:
    """How far each row is from its nearest known nest, or infinity if that was gone by then."""
    known = seen.used(Kind.NEST) & seen.current
    nests = seen.records[known]
    gone = seasons.day_numbers(nests["removed"].fillna(seasons.seen(nests)).mask(nests["standing"]))
    apart_m, nest = KDTree(seen.xy[known]).query(seen.xy[rows])
    day = seasons.day_numbers(seasons.seen(seen.records))[rows]
    return np.where(day > np.append(gone, np.nan)[nest], np.inf, apart_m)
