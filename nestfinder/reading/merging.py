"""Rows that are one record, and reports that are one nest."""

from itertools import product
from math import dist
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nestfinder import seasons
from nestfinder.reading.cells import among, coded, filled
from nestfinder.reading.dates import NO_DAY
from nestfinder.reading.removals import Fate
from nestfinder.schema import Bools, Floats, Ints, Kind, Status
from nestfinder.spatial.boxes import EARTH_RADIUS_M, unit_vectors

SAME_NEST_M = 30.0

#: Two copies of a record differ by rounding at most: about 20 m.
_SAME_PLACE_DEG = 2e-4


def duplicates(records: pd.DataFrame, sound: Bools) -> Bools:
    """Which sound rows repeat another. The firmest verdict stays, and a nest before a sighting."""
    repeated = np.zeros(len(records), dtype=bool)
    open_rows = sound & ~among(records["kind"], Kind.FLIGHT)
    for key in ("key", "first_key", "local_key", "site_id"):
        rows = np.flatnonzero(open_rows & ~repeated & filled(records[key]))
        if not len(rows):
            continue
        codes = _codes(records[key])[rows]
        shared = np.bincount(codes)[codes] > 1
        if not shared.any():
            continue
        copies = records.iloc[rows[shared]].assign(group=codes[shared])
        if key in ("local_key", "site_id"):
            copies["group"] = _same_day_and_place(copies)
        firm = [among(copies["status"], status) for status in (Status.REJECTED, Status.CONFIRMED)]
        copies["rank"] = np.select(firm, [0, 2], 4) + ~among(copies["kind"], Kind.NEST)
        copies = copies.sort_values("rank", kind="stable")
        repeated[copies.index[copies["group"].duplicated()]] = True
        nests = copies[among(copies["kind"], Kind.NEST)]
        _share_fate(records, nests.index, nests["group"].to_numpy())
    return repeated


def same_nests(records: pd.DataFrame, used: Bools, plan_day: Any) -> Bools:
    """Which used rows report a nest again. The first report takes on what they say of removal."""
    again = np.zeros(len(records), dtype=bool)
    rows = used & among(records["kind"], Kind.NEST)
    if rows.sum() < 2:
        return again
    nests = records.loc[rows, ["latitude", "longitude", "date", "reported"]]
    nests = nests.loc[seasons.known(nests).sort_values(kind="stable").index]
    season = seasons.season(seasons.seen(nests).fillna(plan_day), nests["latitude"])
    points = unit_vectors(nests["latitude"], nests["longitude"]) * EARTH_RADIUS_M
    first = _first_within(points, np.nan_to_num(season))
    again[nests.index] = first != np.arange(len(nests))
    _share_fate(records, nests.index, first)
    return again


def _codes(keys: pd.Series) -> Ints:
    """A number for each distinct key. Keys that are numbers are told apart far sooner as such."""
    if keys.dtype == "str":
        text = pa.array(keys)
        plain = pc.and_(pc.ascii_is_decimal(text), pc.less(pc.binary_length(text), 16))
        if not text.null_count and pc.all(plain).as_py():
            numbers = np.asarray(pc.cast(text, pa.int64()))
            rising = (numbers[1:] > numbers[:-1]).all()
            return np.arange(len(keys)) if rising else pd.factorize(numbers)[0]
    return coded(keys)[0]


def _same_day_and_place(copies: pd.DataFrame) -> pd.Series:
    """Finer groups, for ids such as 1, 2, 3 that another file or year may use for other records."""
    facts = ["group", "date", "kind", "count", "detection"]
    groups = copies.groupby(facts, dropna=False, observed=True).ngroup()
    ordered = copies.assign(group=groups).sort_values(["group", "latitude", "longitude"])
    steps = ordered[["group", "latitude", "longitude"]].diff().abs()
    return (~(steps <= _SAME_PLACE_DEG).all(axis="columns")).cumsum()


def _first_within(points: Floats, season: Floats) -> Ints:
    """For each point, the first near it that is itself a first, so that nests form no chains.

    Firsts are kept in cubes twice as wide as `SAME_NEST_M`, of which a point need look in eight.
    """
    scaled, strides = points / (2 * SAME_NEST_M), 2 ** np.array([0, 18, 36])
    own, corner = (np.floor(at).astype(int) @ strides for at in (scaled, scaled - 0.5))
    around = (np.array(list(product((0, 1), repeat=3))) @ strides).tolist()
    years = (season.astype(int) % 256) << 54
    cubes: dict[int, list[int]] = {}
    places, firsts = points.tolist(), list(range(len(points)))
    for point, (cube, start) in enumerate(
        zip((own + years).tolist(), (corner + years).tolist(), strict=True)
    ):
        near = [other for step in around for other in cubes.get(start + step, ())]
        if near := [other for other in near if dist(places[point], places[other]) <= SAME_NEST_M]:
            firsts[point] = min(near)
        else:
            cubes.setdefault(cube, []).append(point)
    return np.array(firsts)


def _share_fate(records: pd.DataFrame, rows: pd.Index, group: Ints) -> None:
    """Give the first row of each group the last word of its rows on whether the nest stands.

    A report that says nothing changes nothing, and a removal with no date is the last word.
    """
    reports = records.loc[rows, ["date", "removed", "fate"]].assign(group=group, row=rows)
    reports = reports[reports["group"].duplicated(keep=False)]
    if not reports["fate"].any():
        return
    when = reports["removed"].fillna(reports["date"])
    reports = reports.assign(
        said=reports["fate"] >= Fate.STANDING,
        final=when.isna() & (reports["fate"] == Fate.DESTROYED),
        when=when,
    )
    ordered = reports.sort_values(["said", "final", "when", "fate"], na_position="first")
    ordered.loc[~ordered["said"], "fate"] = ordered.groupby("group")["fate"].transform("max")
    last = ordered.drop_duplicates("group", keep="last").set_index("group").sort_index()
    whole = reports.groupby("group").agg(row=("row", "first"), removed=("removed", "max"))
    stood = (reports["fate"] == Fate.STANDING).groupby(reports["group"]).any()
    removed = whole["removed"].fillna(last["when"].where(stood))
    records.loc[whole["row"], "removed"] = np.where(last["fate"] == Fate.DESTROYED, removed, NO_DAY)
    records.loc[whole["row"], "fate"] = last["fate"].to_numpy()
