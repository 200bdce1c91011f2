"""Seasons and dates. A season begins on 1 April in the north, and on 1 October in the south."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.schema import Bools, Floats

#: Hornets seen in this many first months of a season are queens, with no colony yet.
SPRING_MONTHS = 2
#: From this month of a season on, counting from 0, its colonies are dead or dying.
WINTER_MONTH = 9
#: New queens start to leave this many months into a season: on 1 October in the north.
QUEENS_MONTH = 6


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
    """Dates as whole months since the season of 1970 began at these latitudes. NaN if undated."""
    return np.floor(months(days, latitude))


def season(days: Any, latitude: Any) -> Floats:
    """The year in which each date's season began at these latitudes. NaN if undated.

    >>> season(["2024-03-31", "2024-04-01", "2024-04-01"], [50, 50, -37]).tolist()
    [2023.0, 2024.0, 2023.0]
    """
    return 1970 + np.floor(season_month(days, latitude) / 12)


def in_spring(days: Any, latitude: Any) -> Bools:
    """Which dates fall in the months when the only hornets are queens."""
    month = season_month(days, latitude)
    return month - 12 * np.floor(month / 12) < SPRING_MONTHS  # `%` is slow on NaN


def months(days: Any, latitude: Any) -> Floats:
    """Dates as months since the season of 1970 began, counting to noon. NaN if undated.

    >>> (months(["2024-04-01", "2024-09-16"], 50) % 12).round(2).tolist()
    [0.02, 5.52]
    """
    days = np.asarray(days, dtype="datetime64[s]")
    codes, distinct = pd.factorize(days.ravel())  # a large file has few distinct days
    index = pd.DatetimeIndex(distinct)
    north = 12 * (index.year - 1970) + index.month - 4 + (index.day - 0.5) / index.days_in_month
    return np.append(north, np.nan)[codes].reshape(days.shape) - 6 * (np.asarray(latitude) < 0)


def first_day(month: int, southern: bool) -> date:
    """The day on which a month of `season_month` begins."""
    return np.datetime64(month + (9 if southern else 3), "M").item()


def queens_fly(year: int, southern: bool) -> date:
    """The day on which the new queens of the season that began in this year start to leave."""
    return first_day(12 * (year - 1970) + QUEENS_MONTH, southern)


def built(month: Any) -> Floats:
    """The share of a season's nests that stand where they will stay, so many months into it.

    Colonies move out of their primary nests from May to July (vespavelutina.eu).
    """
    return np.interp(month, [1, 4], [0.001, 1])


def queens_flown(month: Any) -> Floats:
    """The share of a colony's new queens that have left it, so many months into its season."""
    return np.interp(month, [QUEENS_MONTH, WINTER_MONTH - 1], [0, 1])
