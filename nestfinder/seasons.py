"""Seasons and dates. A season begins on 1 April in the north, and on 1 October in the south."""

from typing import Any

import numpy as np
import pandas as pd

from nestfinder.schema import Bools, Floats

#: Hornets seen in this many first months of a season are queens, with no colony yet.
SPRING_MONTHS = 2
#: From this month of a season on, counting from 0, its colonies are dead or dying.
WINTER_MONTH = 9


def seen(records: pd.DataFrame) -> pd.Series:
    """The day on which each record was seen, or else reported."""
    return records["date"].fillna(records["reported"])


def known(records: pd.DataFrame) -> pd.Series:
    """The day on which each record was reported, or else seen."""
    return records["reported"].fillna(records["date"])


def day_numbers(days: Any) -> Floats:
    """Dates as days since 1 January 1970, with NaN for a missing one."""
    seconds = np.asarray(days, dtype="datetime64[s]")
    return np.where(np.isnat(seconds), np.nan, seconds.view(np.int64) // 86_400)


def season_month(days: Any, latitude: Any) -> Floats:
    """Dates as months since the season of 1970 began at these latitudes. NaN if undated."""
    months = np.asarray(days, dtype="datetime64[s]").astype("datetime64[M]")
    first = np.where(np.asarray(latitude) < 0, 9, 3)
    return np.where(np.isnat(months), np.nan, months.astype(np.int64) - first)


def season(days: Any, latitude: Any) -> Floats:
    """The year in which each date's season began at these latitudes. NaN if undated.

    >>> season(["2024-03-31", "2024-04-01", "2024-04-01"], [50, 50, -37]).tolist()
    [2023.0, 2024.0, 2023.0]
    """
    return 1970 + np.floor(season_month(days, latitude) / 12)


def in_spring(days: Any, latitude: Any) -> Bools:
    """Which dates fall in the months when the only hornets are queens."""
    months = season_month(days, latitude)
    return months - 12 * np.floor(months / 12) < SPRING_MONTHS  # `%` is slow on NaN
