"""Site ids that last from one week's plan to the next."""

import hashlib
import re
from itertools import chain, count

import numpy as np

from nestfinder import seasons
from nestfinder.analysis.observations import Observations
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning

#: No vowels, so no words, and nothing that is misread in handwriting.
ALPHABET = "34679CDFHJKMNPRTWX"
_PATTERN = f"S-[{ALPHABET}]{{5}}"


def site_ids(seen: Observations, xy: Floats, support: list[Ints], radius_m: float) -> list[str]:
    """A site takes the id of a field sheet's site in its circle, nearest pairs first.

    Any other is named after its earliest record, because later records do not change that.
    """
    names = _from_sheets(seen, xy, radius_m)
    taken = set(seen.records["site_id"].cat.categories)
    positions = seen.records[["latitude", "longitude"]]
    known = seasons.known(seen.records).to_numpy()
    own = np.column_stack(seen.projection.to_degrees(xy)).round(2)
    for site, rows in enumerate(support):
        if site not in names:
            rows = rows[np.hypot(*(seen.xy[rows] - xy[site]).T) < radius_m]
            earliest = positions.iloc[rows[np.argsort(known[rows], kind="stable")[:9]]].to_numpy()
            keys = chain(map(_key, earliest), (f"{_key(own[site])} {n}" for n in count()))
            names[site] = next(name for name in map(_code, keys) if name not in taken)
            taken.add(names[site])
    return [names[site] for site in range(len(xy))]


def _from_sheets(seen: Observations, xy: Floats, radius_m: float) -> dict[int, str]:
    records = seen.records
    # Anything else that was typed there is free text, which must not spread to the outputs.
    ours = [name for name in records["site_id"].cat.categories if re.fullmatch(_PATTERN, name)]
    listed = records[records["site_id"].isin(ours) & records["latitude"].notna()]
    listed_xy = seen.projection.to_metres(listed["latitude"], listed["longitude"])
    sites, rows, apart_m = binning.pairs(xy, listed_xy, radius_m)
    names: dict[int, str] = {}
    for pair in np.argsort(apart_m, kind="stable"):
        if (name := listed["site_id"].iloc[rows[pair]]) not in names.values():
            names.setdefault(int(sites[pair]), name)
    return names


def _key(position: Floats) -> str:
    return f"{position[0]:.5f} {position[1]:.5f}"


def _code(key: str) -> str:
    digest = hashlib.sha256(key.encode()).digest()
    return "S-" + "".join(ALPHABET[byte % len(ALPHABET)] for byte in digest[:5])
