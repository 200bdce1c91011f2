"""Rows that are one record, and reports that are one nest."""

from typing import Any

import numpy as np
import pandas as pd

from nestfinder import seasons
from nestfinder.reading.cells import among
from nestfinder.reading.dates import NO_DAY
from nestfinder.schema import Bools, Floats, Ints, Kind, Status

SAME_NEST_M = 30.0

_EARTH_RADIUS_M = 6_371_000
#: Two copies of a record differ by rounding at most: about 20 m.
_SAME_PLACE_DEG = 2e-4


def duplicates(records: pd.DataFrame, sound: Bools) -> Bools:
    """Which sound rows repeat another. Of the copies, the one with the firmest verdict stays."""
    repeated = np.zeros(len(records), dtype=bool)
    open_rows = sound & ~among(records["kind"], Kind.FLIGHT)
    for key in ("key", "first_key", "local_key", "site_id"):
        keys = records[key]
        rows = np.flatnonzero(open_rows & ~repeated & keys.notna().to_numpy())
        codes = pd.factorize(keys.iloc[rows])[0]
        shared = np.bincount(codes)[codes] > 1
        if not shared.any():
            continue
        copies = records.iloc[rows[shared]].assign(group=codes[shared])
        if key in ("local_key", "site_id"):
            copies["group"] = _same_day_and_place(copies)
        copies["rank"] = np.select(
            [among(copies["status"], s) for s in (Status.REJECTED, Status.CONFIRMED)], [0, 1], 2
        )
        copies = copies.sort_values("rank", kind="stable")
        repeated[copies.index[copies["group"].duplicated()]] = True
        nests = copies[among(copies["kind"], Kind.NEST)]
        _share_removal(records, nests.index, nests["group"].to_numpy())
    return repeated


def same_nests(records: pd.DataFrame, used: Bools, plan_day: Any) -> Bools:
    """Which used rows report a nest again. The first report takes on what they say of removal."""
    again = np.zeros(len(records), dtype=bool)
    nests = records[used & among(records["kind"], Kind.NEST)]
    if len(nests) < 2:
        return again
    nests = nests.loc[seasons.known(nests).sort_values(kind="stable").index]
    north, east = np.radians(nests["latitude"]), np.radians(nests["longitude"])
    sphere = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    season = seasons.season(seasons.seen(nests).fillna(plan_day), nests["latitude"])
    # As a fourth axis, the season keeps the nests of different years far apart.
    first = _first_within(np.column_stack([*sphere, np.nan_to_num(season)]) * _EARTH_RADIUS_M)
    again[nests.index] = first != np.arange(len(nests))
    _share_removal(records, nests.index, first)
    return again


def _same_day_and_place(copies: pd.DataFrame) -> pd.Series:
    """Finer groups, for ids such as 1, 2, 3 that another file or year may use for other records."""
    facts = copies[["group", "date", "kind", "count", "detection"]]
    ordered = copies.assign(group=facts.groupby(list(facts), dropna=False).ngroup())
    ordered = ordered.sort_values(["group", "latitude", "longitude"])
    steps = ordered[["group", "latitude", "longitude"]].diff().abs()
    return (~(steps <= _SAME_PLACE_DEG).all(axis="columns")).cumsum()


def _first_within(points: Floats) -> Ints:
    """For each point, the first near it that is itself a first, so that nests form no chains."""
    from scipy.spatial import KDTree

    places, index, inverse = np.unique(points, axis=0, return_index=True, return_inverse=True)
    tree = KDTree(places)
    crowded = np.flatnonzero(tree.query(places, k=2)[0][:, 1] <= SAME_NEST_M)
    owner = index.copy()
    for place in crowded[np.argsort(index[crowded])]:
        if owner[place] == index[place]:
            near = np.array(tree.query_ball_point(places[place], SAME_NEST_M))
            owner[near[(owner[near] == index[near]) & (index[near] > index[place])]] = index[place]
    return owner[inverse]


def _share_removal(records: pd.DataFrame, rows: pd.Index, group: Ints) -> None:
    """Give the first row of each group the last word of its rows on whether the nest stands."""
    reports = records.loc[rows, ["date", "removed", "standing"]].assign(group=group, row=rows)
    reports = reports[reports["group"].duplicated(keep=False)]
    if reports.empty:
        return
    # On one day, a date of removal outweighs "no", which outweighs a blank.
    reports["weight"] = 2 * reports["removed"].notna() + reports["standing"]
    reports["when"] = reports["removed"].fillna(reports["date"])
    ordered = reports.sort_values(["when", "weight"], na_position="first", kind="stable")
    last = ordered.drop_duplicates("group", keep="last").set_index("group").sort_index()
    whole = reports.groupby("group").agg(
        row=("row", "first"), removed=("removed", "max"), stood=("standing", "any")
    )
    removed = whole["removed"].fillna(last["when"].where(whole["stood"]))
    records.loc[whole["row"], "removed"] = np.where(last["standing"], NO_DAY, removed)
    records.loc[whole["row"], "standing"] = last["standing"].to_numpy()
