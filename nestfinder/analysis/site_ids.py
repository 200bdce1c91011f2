"""Ids that last from one week's plan to the next: S for a site, N for a nest, A for an alert."""

import hashlib
from collections.abc import Collection, Iterable
from itertools import chain, count, pairwise

import numpy as np
import pandas as pd

from nestfinder import seasons
from nestfinder.analysis.observations import Observations
from nestfinder.reading.earlier import Snapshot
from nestfinder.schema import Floats, Ints, Kind, Reason
from nestfinder.spatial import binning
from nestfinder.spatial.boxes import EARTH_RADIUS_M, unit_vectors

#: No vowels, so no words, and nothing that is misread in handwriting.
ALPHABET = "34679CDFHJKMNPRTWX"
#: A site within this share of its radius of where it was has not moved.
SAME_PLACE = 0.4


def site_ids(seen: Observations, xy: Floats, supported: Ints, radius_m: float) -> list[str]:
    """Name each site after its earliest record, because later records do not change that.

    Its records are the nests in its circle, and the rows for which `supported` holds its rank.
    """
    nests, hornets = np.flatnonzero(seen.used(Kind.NEST)), np.flatnonzero(supported)
    site, nest, _ = binning.pairs(xy, seen.xy[nests], radius_m)
    site, rows = np.append(site, supported[hornets] - 1), np.append(nests[nest], hornets)
    order = np.lexsort((rows, seasons.known(seen.records).to_numpy()[rows], site))
    starts = np.searchsorted(site[order], np.arange(len(xy) + 1))
    positions = seen.records[["latitude", "longitude"]].to_numpy()
    own = np.column_stack(seen.projection.to_degrees(xy)).round(2)
    names: dict[str, None] = {}
    for number, (start, end) in enumerate(pairwise(starts)):
        earliest = positions[rows[order[start:end][:9]]]
        names[_free("S", map(_key, earliest), _key(own[number]), names)] = None
    return list(names)


def position_ids(letter: str, places: pd.DataFrame) -> "pd.Series[str]":
    """Name each row after its latitude and longitude."""
    names: dict[str, None] = {}
    for key in map(_key, places[["latitude", "longitude"]].to_numpy()):
        names[_free(letter, [key], key, names)] = None
    return pd.Series(list(names), places.index, dtype="str")


def known_sites(records: pd.DataFrame, last: Snapshot | None) -> pd.DataFrame:
    """The sites of the last plan and of the field sheets: site_id, latitude, longitude, planned."""
    columns = ["site_id", "latitude", "longitude"]
    named = records[records["site_id"].notna() & records["latitude"].notna()]
    # With neither an outcome nor a circle, a row only mentions a site, as regions.geojson's do.
    tables = [
        named.loc[(named["reason"] != Reason.NO_OUTCOME) | named["radius_m"].notna(), columns]
    ]
    if last is not None:
        others = pd.DataFrame([(name, *at) for name, at in last.other_ids.items()], columns=columns)
        tables = [last.table[columns], others, *tables]
    known = pd.concat(tables, ignore_index=True)
    known = known.astype({"site_id": "str", "latitude": float, "longitude": float})
    known["planned"] = known.index < len(last.sites if last else ())
    # Anything else that was typed there is free text, which must not spread to the outputs.
    return known[known["site_id"].str.fullmatch(f"S-[{ALPHABET}]{{5}}")]


def inherited(
    sites: pd.DataFrame, k: int, known: pd.DataFrame, found: Collection[str]
) -> list[str]:
    """The ids of the sites, once each has taken that of a known site in its circle.

    `known` has site_id, latitude, longitude and planned. The first k sites choose first, and
    prefer a site at the same place, then a planned one, then the nearest. One of them that is left
    takes the id of a planned site that it overlaps. The id of a site whose nest was `found` passes
    only to a site at the same place.
    """
    radius_m = sites["radius_m"].max() if len(sites) else 1
    ends = (EARTH_RADIUS_M * unit_vectors(t["latitude"], t["longitude"]) for t in (sites, known))
    site, other, apart_m = binning.pairs(next(ends), next(ends), 2 * radius_m)
    name, was_planned = known["site_id"].to_numpy()[other], known["planned"].to_numpy(bool)[other]
    reach = np.select([np.isin(name, list(found)), (site < k) & was_planned], [SAME_PLACE, 2], 1)
    rather = 2 * (apart_m > SAME_PLACE * radius_m) + (~was_planned & (site < k))
    names: dict[int, str] = {}
    given = set()
    for pair in np.lexsort((other, apart_m.round(), rather, site >= k, apart_m > radius_m)):
        if (
            apart_m[pair] <= reach[pair] * radius_m
            and site[pair] not in names
            and name[pair] not in given
        ):
            names[site[pair]] = name[pair]
            given.add(name[pair])
    taken = {*known["site_id"]}
    for number, own in enumerate(sites["site_id"]):
        if number not in names:
            names[number] = _free("S", [], own, taken) if own in taken else own
            taken.add(names[number])
    return [names[number] for number in range(len(sites))]


def _free(letter: str, keys: Iterable[str], stem: str, taken: Collection[str]) -> str:
    """The first code that is not taken: of these keys, and then of the stem with a number."""
    for key in chain(keys, (f"{stem} {n}" for n in count())):
        digest = hashlib.sha256(key.encode()).digest()
        name = f"{letter}-" + "".join(ALPHABET[byte % len(ALPHABET)] for byte in digest[:5])
        if name not in taken:
            break
    return name


def _key(position: Floats) -> str:
    return f"{position[0]:.5f} {position[1]:.5f}"
