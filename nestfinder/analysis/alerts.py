"""Confirmed records far outside the known range, each of which may be a new outbreak."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from nestfinder import seasons
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.site_ids import position_ids
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.boxes import EARTH_RADIUS_M, unit_vectors

#: The farthest that any hornet's queens are thought to fly. `species` has the source.
FAR_M = 30_000
#: A group with more records than this is itself known range, once a plan has seen it.
FEW_RECORDS = 5
_CELL_DEG = 0.05


def alerts(seen: Observations, new: Bools) -> pd.DataFrame:
    """A row for each group of this season's hornets or nests that is `FAR_M` from all the others.

    The largest group is the known range. Any other is an alert if it has few records, or only
    `new` ones. The columns are site_id, the latitude and longitude of its first record, apart_m
    (to the nearest record outside it) and rows (its own).
    """
    rows = np.flatnonzero(seen.positive)
    latitude, longitude = (
        seen.records[axis].to_numpy()[rows] for axis in ("latitude", "longitude")
    )
    group = _groups(latitude, longitude)
    found = []
    if group.max() > 0:
        days = np.nan_to_num(seasons.day_numbers(seasons.known(seen.records))[rows], nan=1e6)
        facts = pd.DataFrame({"day": days, "old": seen.seasons_ago[rows] > 0, "new": new[rows]})
        groups = facts.groupby(group).agg(
            size=("day", "size"), day=("day", "min"), old=("old", "any"), new=("new", "all")
        )
        known_range = groups.sort_values(
            ["new", "old", "size", "day"], ascending=[True, False, False, True]
        )
        others = known_range.iloc[1:]
        suspect = others.index[~others["old"] & (others["new"] | (others["size"] <= FEW_RECORDS))]
        points = unit_vectors(latitude, longitude) if len(suspect) else np.zeros((0, 3))
        for one in suspect:
            own = np.flatnonzero(group == one)
            own = own[np.argsort(days[own], kind="stable")]
            if (apart_m := _gap_m(points, own)) > FAR_M:
                found.append((latitude[own[0]], longitude[own[0]], apart_m, rows[own]))
    table = pd.DataFrame(found, columns=["latitude", "longitude", "apart_m", "rows"])
    table = table.astype(dict.fromkeys(["latitude", "longitude", "apart_m"], float))
    table = table.sort_values("apart_m", ascending=False, kind="stable", ignore_index=True)
    return table.assign(site_id=position_ids("A", table))


def _groups(latitude: Floats, longitude: Floats) -> Ints:
    """Label the positions by single linkage at `FAR_M`, with one of them standing for each cell."""
    cell = binning.squares(np.column_stack([longitude, latitude]), _CELL_DEG)
    one = np.zeros(cell.max() + 1, dtype=np.intp)
    one[cell] = np.arange(len(cell))
    tree = KDTree(unit_vectors(latitude[one], longitude[one]))
    near = tree.query_pairs(FAR_M / EARTH_RADIUS_M, output_type="ndarray")
    links = coo_array((np.ones(len(near), dtype=bool), tuple(near.T)), shape=(tree.n, tree.n))
    return connected_components(links, directed=False)[1][cell]


def _gap_m(points: Floats, own: Ints) -> float:
    """The distance from some unit vectors to the nearest of the others."""
    closeness = points @ points[own[0]]
    spread = np.arccos(min(closeness[own].min(), 1))
    closeness[own] = -np.inf
    # By the triangle inequality, nothing beyond this can be nearest to any of the group.
    near = closeness >= np.cos(min(np.arccos(min(closeness.max(), 1)) + spread + 1e-6, np.pi))
    chord = KDTree(points[own]).query(points[near])[0].min()
    return 2 * EARTH_RADIUS_M * np.arcsin(min(chord / 2, 1))
