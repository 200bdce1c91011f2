"""Positions named by their nearest town."""

from functools import cache

import pandas as pd
from numpy.typing import ArrayLike

from nestfinder.output.language import N_, _, distance
from nestfinder.spatial.places import nearest_towns

#: Nearer than this to a town's middle, a direction would say nothing.
IN_TOWN_M = 150
_FROM_TOWN = {
    "N": N_("{distance} N of {town}"),
    "NE": N_("{distance} NE of {town}"),
    "E": N_("{distance} E of {town}"),
    "SE": N_("{distance} SE of {town}"),
    "S": N_("{distance} S of {town}"),
    "SW": N_("{distance} SW of {town}"),
    "W": N_("{distance} W of {town}"),
    "NW": N_("{distance} NW of {town}"),
}


def places(latitude: ArrayLike, longitude: ArrayLike, step_m: int = 100) -> list[str]:
    """Each position's place, with its distance rounded to `step_m`. "" for a missing position.

    >>> places([49.0014], [-122.7355])
    ['1.2 km NE of Blaine']
    """
    found, length = nearest_towns(latitude, longitude), cache(distance)

    def name(town: str, distance_m: float, direction: str) -> str:
        if pd.isna(distance_m):
            return ""
        if distance_m < IN_TOWN_M:
            return _("in {town}", town=town)
        return _(_FROM_TOWN[direction], distance=length(distance_m), town=town)

    rounded_m = step_m * (found["distance_m"] / step_m).round()
    return list(map(name, found["town"], rounded_m, found["direction"]))
