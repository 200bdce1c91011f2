"""What became of each site since an earlier plan, and which records are responsible."""

from typing import Any

import numpy as np
import pandas as pd

from nestfinder import __version__, seasons
from nestfinder.analysis.observations import Observations
from nestfinder.analysis.site_ids import SAME_PLACE
from nestfinder.reading.earlier import Snapshot
from nestfinder.schema import Bools, Ints, Kind, Note
from nestfinder.spatial.boxes import EARTH_RADIUS_M, unit_vectors
from nestfinder.spatial.projection import GEOD

#: In the order in which they are listed.
CHANGES = ("alert", "found", "new", "moved", "stronger", "weaker", "dropped", "same")
#: A site is stronger or weaker once its expected nests, or its records, change by this factor,
STEP = 1.25
#: and its expected nests by at least this much.
LEAST_STEP = 0.02
#: A plan remembers its records one by one up to this many. Beyond, their dates say which are new.
MOST_FINGERPRINTS = 50_000
MOST_IDS = 10_000
NAMED_RECORDS = 5
_FACTS = ["latitude", "longitude", "bearing_deg", "round_trip_min", "count", "days", "detection"]


def snapshot(seen: Observations, candidates: pd.DataFrame, k: int, known: pd.DataFrame) -> Snapshot:
    """What the next plan needs of this one. `known` are the ids that it inherited from."""
    places = ["site_id", "latitude", "longitude"]
    sites = pd.DataFrame(candidates.iloc[:k])
    sites = sites[[*places, "radius_m", "chance", "expected_nests"]].assign(
        records=sites[["sightings", "flights", "traps"]].sum(axis="columns")
    )
    others = pd.concat([candidates[places], known[places]]).drop_duplicates("site_id")
    others = others.iloc[len(sites) : MOST_IDS].round(6)
    rows = _this_season(seen)
    marks = None
    if len(rows) <= MOST_FINGERPRINTS:
        marks = np.sort(_fingerprints(seen.records.iloc[rows])).astype(">u4").tobytes().hex()
    other_ids = {name: [north, east] for name, north, east in others.to_numpy()}
    return Snapshot(__version__, seen.date, sites.round(6).to_dict("records"), other_ids, marks)


def new_rows(seen: Observations, before: Snapshot | None) -> Bools:
    """Which of this season's used records the earlier plan did not have."""
    new, rows = np.zeros(len(seen.records), dtype=bool), _this_season(seen)
    if before is None:
        return new
    if before.fingerprints is not None:
        had = np.frombuffer(bytes.fromhex(before.fingerprints), ">u4")
        new[rows] = ~np.isin(_fingerprints(seen.records.iloc[rows]), had)
    else:
        later = seasons.known(seen.records) > pd.Timestamp(before.date)
        on_its_sheet = seen.records["site_id"].isin(before.table["site_id"])
        new[rows] = (later | on_its_sheet).to_numpy()[rows]
    return new


def finds(seen: Observations, new: Bools, before: Snapshot | None) -> dict[str, Ints]:
    """The rows of the new nests at each earlier site: on its line of a sheet, or in its circle."""
    rows = np.flatnonzero(new & seen.used(Kind.NEST))
    if before is None or not before.sites or not len(rows):
        return {}
    sites, nests = before.table, seen.records.iloc[rows]
    apart_m = _apart_m(nests, sites)
    apart_m[nests["site_id"].astype(object).to_numpy()[:, None] == sites["site_id"].to_numpy()] = -1
    nearest = apart_m.argmin(axis=1)
    inside = apart_m.min(axis=1) <= sites["radius_m"].to_numpy()[nearest]
    return {sites["site_id"][n]: rows[inside & (nearest == n)] for n in np.unique(nearest[inside])}


def changes(
    seen: Observations,
    candidates: pd.DataFrame,
    now: Snapshot,
    before: Snapshot | None,
    new: Bools,
    alerts: pd.DataFrame,
    reach_m: float,
) -> pd.DataFrame:
    """A row for each alert and, given an earlier plan, for each site of either plan.

    The columns are site_id, change, latitude, longitude, and notes: a list that gives the reason.
    A new record is held responsible within `reach_m` of where the site was or is.
    """
    rows = [
        (
            one.site_id,
            "alert",
            one.latitude,
            one.longitude,
            [Note("far", m=one.apart_m), *_cite(seen, one.rows, new=False)],
        )
        for one in alerts.itertuples()
    ]
    if before is not None:
        found, fresh = finds(seen, new, before), np.flatnonzero(new)
        points = unit_vectors(
            *(seen.records[c].to_numpy()[fresh] for c in ("latitude", "longitude"))
        )
        was, are = ({site["site_id"]: site for site in plan.sites} for plan in (before, now))
        ranks = dict(zip(candidates["site_id"], candidates["rank"].tolist(), strict=True))
        for name in are | was:
            old, site = was.get(name), are.get(name)
            places = [(one["latitude"], one["longitude"]) for one in (old, site) if one]
            closeness = (points @ unit_vectors(*np.transpose(places)).T).max(axis=1)
            near = fresh[closeness >= np.cos(reach_m / EARTH_RADIUS_M)]
            if name in found:
                change, notes = "found", [*_cite(seen, found[name]), *[Note("stays")] * bool(site)]
            else:
                change, notes = _judge(seen, old, site, near, before.version == now.version)
                notes = [
                    *(
                        _cite(seen, near)
                        or [Note("nothing_near" if change == "same" else "elsewhere")]
                    ),
                    *notes,
                ]
                if site is None and name in ranks:
                    notes.append(Note("outranked", rank=ranks[name]))
            rows.append((name, change, *places[-1], notes))
    rows.sort(key=lambda row: CHANGES.index(row[1]))
    table = pd.DataFrame(rows, columns=["site_id", "change", "latitude", "longitude", "notes"])
    return table.astype({"site_id": "str", "change": "str", "latitude": float, "longitude": float})


def _judge(
    seen: Observations,
    old: dict[str, Any] | None,
    site: dict[str, Any] | None,
    near: Ints,
    same_model: bool,
) -> tuple[str, list[Note]]:
    """A site's change, and what its figures did. Those of two versions are not compared."""
    if old is None or site is None:
        return "new" if site else "dropped", []
    then, now = old["expected_nests"], site["expected_nests"]
    trend = (now - then) * same_model
    clear = abs(trend) >= LEAST_STEP and max(then, now) >= STEP * min(then, now)
    notes = [Note("expected", then=then, now=now)] * bool(abs(trend) >= LEAST_STEP)
    if (lost := int(old["records"] - site["records"])) > 0 and trend < 0:
        notes.append(Note("fewer_records", n=lost))
    moved_m = GEOD.inv(old["longitude"], old["latitude"], site["longitude"], site["latitude"])[2]
    if moved_m > SAME_PLACE * site["radius_m"]:
        return "moved", [Note("moved", m=moved_m), *notes]
    if clear:
        return "stronger" if trend > 0 else "weaker", notes
    hornets = seen.positive[near] & (seen.records["kind"].iloc[near] != Kind.NEST).to_numpy()
    if hornets.sum() >= max((STEP - 1) * old["records"], 1) and trend > -LEAST_STEP:
        return "stronger", notes
    if (~seen.positive[near]).any() and not hornets.any() and trend <= 0:
        return "weaker", notes
    return "same", notes


def _cite(seen: Observations, rows: Ints, *, new: bool = True) -> list[Note]:
    """For each kind among these records: how many, the latest day, and the rows of the last few."""
    if not len(rows):
        return []
    records = seen.records.iloc[rows]
    empty = (records["kind"] == Kind.TRAP) & (records["count"] == 0)
    kinds = records["kind"].astype("str").mask(empty, "empty trap")
    days = seasons.seen(records).sort_values(kind="stable", na_position="first")
    return [
        Note(
            "records",
            kind=kind,
            new=new,
            n=len(some),
            latest=some.max(),
            rows=some.index[-NAMED_RECORDS:].tolist(),
        )
        for kind, some in days.groupby(kinds)
    ]


def _this_season(seen: Observations) -> Ints:
    return np.flatnonzero(seen.records["used"].to_numpy() & (seen.seasons_ago <= 0))


def _fingerprints(records: pd.DataFrame) -> Any:
    """32 bits for each record, which survive a new export: its name and row play no part."""
    facts = records[_FACTS].round(5).assign(day=seasons.day_numbers(seasons.seen(records)))
    facts = facts.fillna(-1).assign(kind=records["kind"])
    facts["copy"] = facts.groupby(list(facts), observed=True).cumcount()
    return pd.util.hash_pandas_object(facts, index=False).to_numpy().astype(np.uint32)


def _apart_m(first: pd.DataFrame, second: pd.DataFrame) -> Any:
    one, other = (unit_vectors(table["latitude"], table["longitude"]) for table in (first, second))
    return EARTH_RADIUS_M * np.arccos(np.clip(one @ other.T, -1, 1))
