"""The table of crews: who they are, where they start, and how long they work."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from nestfinder.errors import InputError
from nestfinder.options import ReadOptions
from nestfinder.reading.cells import number, tidy, typed
from nestfinder.reading.columns import Columns
from nestfinder.reading.coordinates import on_earth
from nestfinder.reading.formats import open_tables
from nestfinder.reading.positions import read_positions
from nestfinder.reading.shapes import existing, with_positions
from nestfinder.reading.tables import Table
from nestfinder.reading.vocabulary import fold

MAX_CREWS = 100
MAX_DAYS = 31
#: The words that a column's name may start or end with, best first.
_NAMES = {
    "name": "name crew team nom équipe naam ploeg trupp nombre equipo cuadrilla",
    "days": "days jours dagen tage días",
    "hours": "hours heures uren stunden horas",
}
_EXAMPLE = "It needs name, latitude, longitude (the depot), days and hours (a day's length)."


def read_crews(source: Any, options: ReadOptions) -> pd.DataFrame:
    """A row for each crew in a file or DataFrame: name, latitude, longitude, days, hours."""
    columns = _open(source)
    headers = _headers(columns)
    name, days, hours = (tidy(columns.table.cells[headers[role]]) for role in _NAMES)
    if not 0 < len(name) <= MAX_CREWS:
        raise InputError(f"{columns.name} has {len(name):,} crews. List from 1 to {MAX_CREWS}.")
    depots = read_positions(columns, options, alone=False)
    crews = pd.DataFrame(
        {
            "name": name.str.replace(r"[\s\x00-\x1f]+", " ", regex=True),
            "latitude": depots.latitude,
            "longitude": depots.longitude,
            "days": days.fillna("").map(_days),
            "hours": hours.fillna("").map(_hours),
        }
    )
    repeated = crews["name"].str.casefold().duplicated()
    placed = on_earth(depots.latitude, depots.longitude)
    whole = crews["days"].isin(range(1, MAX_DAYS + 1))
    in_a_day = crews["hours"].between(0, 24, inclusive="right")
    faults = {
        "has no name. Give it one": name.isna(),
        "has the name of an earlier crew. Give each its own": repeated,
        "has no depot that can be read. Give its latitude and longitude": ~placed,
        f"needs a whole number of days from 1 to {MAX_DAYS}. Leave out a crew that is off": ~whole,
        "needs the hours of one day, more than 0 and at most 24": ~in_a_day,
    }
    for fault, rows in faults.items():
        for row, called in crews["name"][rows].items():
            who = "the crew" if pd.isna(called) else f"crew {called!r}"
            raise InputError(f"{columns.name}, row {row}: {who} {fault}.")
    return crews.astype({"days": int, "hours": float}).reset_index(drop=True)


def _open(source: Any) -> Columns:
    """The first of the source's tables that has a position."""
    if isinstance(source, pd.DataFrame):
        name, tables = "The crews' table", [Table(with_positions(source))]
    elif isinstance(source, Path):
        name, tables = source.name, open_tables(existing(source), list(_NAMES))
    else:
        raise InputError(
            f"Crews cannot be read from a {type(source).__name__}. Give a path or a DataFrame."
        )
    for table in tables:
        if (columns := Columns(table, {}, name)).position:
            return columns
    raise InputError(f"{name} gives no crew a depot. {_EXAMPLE}")


def _headers(columns: Columns) -> dict[str, str]:
    found: dict[str, str] = {}
    # Hours go first, so that "hours on working days" is not taken for the days.
    for role in reversed(_NAMES):
        free = [header for header in columns.headers if header not in found.values()]
        keys = list(map(fold, _NAMES[role].split()))
        whole = [header for key in keys for header in free if fold(header) == key]
        part = [h for key in keys for h in free if fold(h).startswith(key) or fold(h).endswith(key)]
        if not whole + part:
            raise InputError(f"{columns.name} has no column for each crew's {role}. {_EXAMPLE}")
        found[role] = (whole + part)[0]
    return found


def _days(text: str) -> float:
    return number(re.sub(r"\s*(d|j|days?|jours?|dag(en)?|tage?|días?)$", "", typed(text)))


def _hours(text: str) -> float:
    """Hours as people write them.

    >>> _hours("7,5"), _hours("7:30"), _hours("7h30"), _hours("8 hours")
    (7.5, 7.5, 7.5, 8.0)
    """
    if clock := re.fullmatch(r"(\d\d?) ?[:hu] ?([0-5]\d)(:00)?", typed(text)):
        return int(clock[1]) + int(clock[2]) / 60
    return number(re.sub(r"\s*(h[a-z]*|u[a-z]*|st[a-z]*)\.?$", "", typed(text)))
