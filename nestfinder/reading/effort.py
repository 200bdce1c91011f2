"""The measures of flights, traps and searches."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import METRES, among, each, number, quantities, typed
from nestfinder.reading.columns import Columns
from nestfinder.reading.measures import read_bearings, read_round_trips
from nestfinder.schema import Bools, Floats, Kind, Reason

MAX_SEARCH_RADIUS_M = 20_000

_DAYS = dict.fromkeys(["d", "day", "days", "nights", "j", "jours", "dagen", "tage", "días"], 1.0)
_DAYS |= {"h": 1 / 24, "hours": 1 / 24, "week": 7.0, "weeks": 7.0}
_HOURS = dict.fromkeys(
    ["h", "hr", "hrs", "hour", "hours", "heures", "u", "uur", "std", "horas"], 1.0
)
_HOURS |= {"min": 1 / 60, "minutes": 1 / 60}


@dataclass(frozen=True)
class Effort:
    """The measures that a table has, NaN in rows of another kind, and their faults."""

    measures: dict[str, Floats]
    faults: dict[Reason, Bools]
    #: The sightings and nests with a count of 0.
    none_seen: Bools


def read_effort(columns: Columns, kind: pd.Series, absent: Bools, days_out: Any) -> Effort:
    """Read the measures. `days_out` is the time from each trap's setting to its date, if known."""
    flights, traps, searches = (among(kind, one) for one in (Kind.FLIGHT, Kind.TRAP, Kind.SEARCH))
    measures, faults = {}, {}
    for role, rows, read, sound, reason in (
        ("bearing_deg", flights, _bearings, lambda v: (v >= 0) & (v <= 360), Reason.BAD_BEARING),
        ("round_trip_min", flights, _minutes, lambda v: v > 0, Reason.BAD_TIME),
        ("days", traps, _days, lambda v: v > 0, Reason.BAD_DAYS),
        ("radius_m", searches, _radii, lambda v: v > 0, Reason.BAD_RADIUS),
        ("detection", searches, _chances, lambda v: (v >= 0) & (v <= 1), Reason.BAD_DETECTION),
    ):
        if (given := rows & columns.has(role)).any():
            measures[role] = np.full(len(rows), np.nan)
            measures[role][given] = read(columns[role][given], columns)
            faults[reason] = given & ~sound(measures[role])
    measured = columns.has("bearing_deg") | columns.has("round_trip_min")
    faults[Reason.NO_MEASURE] = flights & ~measured
    if "date_set" in columns:
        known = traps & ~columns.has("days") & (days_out > 0)
        measures["days"] = np.where(known, days_out, measures.get("days", np.nan))
    if "hours" in columns:
        measures["hours"] = _durations(columns["hours"], _HOURS, 1)
    if "count" not in columns and not traps.any():
        return Effort(measures, faults, columns.none())

    count = quantities(columns["count"], {}, columns.thousands)
    count[among(columns.meanings(columns["count"], "outcome", "answer"), "nothing", "no")] = 0
    uncounted = traps & ~columns.has("count")
    count[uncounted & absent] = 0
    if "count" not in columns:
        count[uncounted & ~absent & columns.has("presence")] = 1
    untouched = uncounted & np.isnan(count) & ~columns.has("date") & ~columns.has("days")
    faults[Reason.NOT_CHECKED] = untouched
    faults[Reason.BAD_COUNT] = (count < 0) | traps & np.isnan(count)
    measures["count"] = np.where(traps, count, np.nan)
    return Effort(measures, faults, (count == 0) & ~flights & ~traps & ~searches)


def _bearings(cells: pd.Series, columns: Columns) -> Floats:
    return read_bearings(cells, columns.side_of_o, columns.name)


def _minutes(cells: pd.Series, _: Columns) -> Floats:
    return read_round_trips(cells)


def _days(cells: pd.Series, _: Columns) -> Floats:
    return _durations(cells, _DAYS, 1 / 24)


def _durations(cells: pd.Series, units: dict[str, float], hour: float) -> Floats:
    """Amounts of time, which may be written as 2:30, 2h30 or 168:00:00."""

    def from_clock(text: str) -> float:
        found = re.fullmatch(r"(\d+) ?[:hu] ?(\d\d)(:\d\d)?", text)
        return (int(found[1]) + int(found[2]) / 60) * hour if found else math.nan

    return np.fmax(quantities(cells, units), each(cells, from_clock))


def _radii(cells: pd.Series, columns: Columns) -> Floats:
    radius_m = quantities(cells, METRES, columns.thousands)
    for row, text in cells[radius_m > MAX_SEARCH_RADIUS_M].items():
        raise InputError(
            f"{columns.name}, row {row}: a search radius of {text} is over the limit of "
            f"{MAX_SEARCH_RADIUS_M // 1000} km. Check its unit, or give several smaller searches."
        )
    return radius_m


def _chances(cells: pd.Series, columns: Columns) -> Floats:
    """Chances from fractions or percentages. The column as a whole settles what 1 and 0.5 are."""
    values = each(cells, lambda text: number(typed(text).strip("%~± ")))
    for row, text in cells[np.isnan(values)].items():
        raise InputError(
            f"{columns.name}, row {row}: the detection {text[:40]!r} is no number. Write the "
            "chance that the search would have found a nest, as 0.3 or 30%, or leave it blank."
        )
    marked = each(cells, lambda text: "%" in text, False)
    bare = values[~marked]
    fractions, percentages = ((bare > 0) & (bare < 1)).any(), (bare > 1).any()
    headed = bool(re.search(r"%|pct|percent", str(cells.name), re.IGNORECASE))
    if headed and fractions and not percentages:
        raise InputError(
            f"{columns.name}: {cells.name!r} is headed as percentages, but holds only numbers up "
            "to 1. If those are chances, call the column detection. Otherwise write them as 0.5%."
        )
    return np.where(
        marked | (values > 1) | headed | (percentages and not fractions), values / 100, values
    )
