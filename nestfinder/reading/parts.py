"""One table as records, before it meets the others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.options import ReadOptions
from nestfinder.reading.cells import among, each, filled, labels
from nestfinder.reading.columns import Columns
from nestfinder.reading.dates import Dates, Window, read_dates
from nestfinder.reading.effort import read_effort
from nestfinder.reading.ids import keys, read_ids
from nestfinder.reading.kinds import read_kinds
from nestfinder.reading.measures import declination_deg
from nestfinder.reading.positions import read_positions
from nestfinder.reading.removals import Fate, read_removals
from nestfinder.reading.sheets import read_outcomes, require_timely
from nestfinder.reading.taxa import read_species
from nestfinder.reading.verdicts import absences, beside_the_point, read_statuses
from nestfinder.reading.vocabulary import fold, meaning, plain
from nestfinder.schema import Bools, Floats, Kind, Note, Reason

REASONS = [reason.value for reason in Reason]
#: The code of a row that has no reason against it. A lower code is a stronger reason.
SOUND = len(REASONS)
_LABELS = ("station", "hornet", "site_id", "crew", "photo")
_MEASURES = ("bearing_deg", "round_trip_min", "count", "days", "radius_m", "detection", "hours")


@dataclass(frozen=True)
class Part:
    """A table's records, and how they were arrived at."""

    name: str
    source: str
    headers: list[str]
    roles: dict[str, list[str]]
    #: The schema's columns, with `reason` as a code, and those that screening needs.
    records: pd.DataFrame
    shown: pd.DataFrame
    unknown: dict[tuple[str, str], Counter[str]]
    #: The species of the rows that go by the name in --species.
    matched: Counter[str]
    date_order: str | None
    notes: list[Note]


def exclude(codes: Any, faults: Mapping[Reason, Bools]) -> None:
    """Give rows these reasons, unless they have a stronger one."""
    for reason, rows in faults.items():
        if rows.any():
            np.minimum(codes, REASONS.index(reason), out=codes, where=rows)


def read_part(
    columns: Columns,
    options: ReadOptions,
    show: Sequence[str],
    *,
    alone: bool,
    window: Window | None = None,
) -> Part:
    """Interpret a table, which is `alone` if the options can be meant for no other.

    `show` names the columns to keep as text, and `window` is when a sheet's work was likely done.
    """
    sheet = read_outcomes(columns)
    kind, unknown_kind = read_kinds(columns, sheet, options.kind)
    nests, sightings = among(kind, Kind.NEST), among(kind, Kind.SIGHTING)
    place = read_positions(columns, options, sheet, alone=alone)
    fate, removal_cells = read_removals(columns, nests, sheet)
    cells = {role: columns[role] for role in ("date_set", "planned") if role in columns}
    cells |= {"date": _date_cells(columns, sightings), "reported": columns["reported"]}
    cells["removed"] = removal_cells
    order = options.date_order or columns.source.date_order
    dates = read_dates(cells, place.longitude, order, window, columns.name)
    if "planned" in columns:
        require_timely(columns, dates["date"].day, dates["planned"].day, sheet)
    absent = absences(columns, nests)
    effort = read_effort(columns, kind, absent, _days_out(dates) if "date_set" in columns else None)
    # Finding nothing is part of the work of a trap or a search.
    looked = among(kind, Kind.TRAP, Kind.SEARCH)
    absent = (absent | effort.none_seen & ~beside_the_point(columns, "count", nests)) & ~looked
    reports = (nests | sightings) & ~sheet.rows
    species, matched = read_species(columns, options.species, looked)

    codes = each(columns["reason"], _earlier_reason, np.int8(SOUND))
    exclude(codes, sheet.faults | effort.faults | place.faults | _row_faults(columns, options))
    exclude(codes, {Reason.UNKNOWN_KIND: unknown_kind, Reason.ABSENT: absent})
    ids = read_ids(columns)
    date, removed = dates["date"].day, dates["removed"].day
    if nests.any():
        # A register may date a nest by its removal alone, and a crew a removal by its visit.
        date = np.where(np.isnat(date) & np.isnat(dates["reported"].day), removed, date)
        removed = np.where(
            sheet.destroyed & (fate == Fate.DESTROYED) & np.isnat(removed), date, removed
        )
    records = pd.DataFrame(
        {
            "row": columns.table.cells.index.to_numpy(dtype=np.int64),
            "id": ids.array,
            "latitude": place.latitude,
            "longitude": place.longitude,
            "uncertainty_m": place.uncertainty_m,
            "date": date,
            "reported": dates["reported"].day,
            "removed": removed,
            "species": species,
            "status": read_statuses(columns, reports, nests, absent, options.confirmed),
            "kind": kind,
            # One array serves for all the measures that a table lacks.
            **dict.fromkeys(_MEASURES, pd.Series(np.full(len(columns), np.nan), copy=False)),
            **effort.measures,
            **{role: columns[role].array for role in _LABELS},
            "reason": codes,
            "fate": fate,
            "latest": dates["date"].latest,
            "worked": sheet.worked
            | looked & (columns.has("date") & (columns.source.holds == "trap")),
            **keys(columns, ids),
        },
        copy=False,
    )
    if options.magnetic or "magnet" in fold(str(columns["bearing_deg"].name)):
        _to_true_north(records)

    unread = np.count_nonzero(filled(cells["date"]) & np.isnat(dates["date"].day))
    shown = {name: columns.cells(header).array for name in show if (header := columns.find(name))}
    return Part(
        name=columns.name,
        source=columns.source.name,
        headers=columns.headers,
        roles=columns.roles,
        records=records,
        shown=pd.DataFrame(shown, records.index),
        unknown=columns.unknown,
        matched=matched,
        date_order=next((found.order for found in dates.values() if found.order), None),
        notes=_notes(columns, options, reports, int(unread)),
    )


def _date_cells(columns: Columns, sightings: Bools) -> pd.Series:
    """The column of dates. The day of a report stands in where there is no other."""
    if "year" in columns:
        day, month = (" " + columns.text(role) for role in ("day", "month"))
        parts = columns.text("year") + (month + day.fillna("")).fillna("")
        return parts.str.replace(r"\.0\b", "", regex=True)
    if "date" in columns and "date_end" in columns:
        first, last = columns.text("date"), columns.text("date_end")
        return first.mask(sightings & filled(last) & (first != last), first + " to " + last)
    return columns["date" if "date" in columns or "date" in columns.asked else "reported"]


def _days_out(dates: Mapping[str, Dates]) -> Floats:
    return (dates["date"].day - dates["date_set"].day) / np.timedelta64(1, "D")


def _earlier_reason(text: str) -> np.int8:
    """Records that are read again stay excluded, unless their status was all that was wrong."""
    lasting = REASONS[: REASONS.index(Reason.OUTLIER)]
    return np.int8(lasting.index(text) if text in lasting else SOUND)


def _row_faults(columns: Columns, options: ReadOptions) -> dict[Reason, Bools]:
    table, left_out, total = columns.table, columns.none(), columns.none()
    allowed: dict[str, set[str]] = {}
    for name, value in options.where:
        if header := columns.find(name):
            allowed.setdefault(header, set()).add(plain(value))
    for header, values in allowed.items():
        cells = columns.cells(header)
        left_out |= ~np.where(filled(cells), among(labels(cells, plain), *values), "" in values)
    if len(columns) > 1:
        total[-1] = any(
            meaning(text, "row") == "total" for text in table.cells.iloc[-1, :2].dropna()
        )
    faults = {
        reason: table.cells.index.isin(rows) for reason, rows in table.faults.items() if len(rows)
    }
    return faults | {Reason.TOTAL: total, Reason.FILTERED: left_out}


def _notes(columns: Columns, options: ReadOptions, reports: Bools, unread: int) -> list[Note]:
    notes, file, source = [], columns.name, columns.source
    if (
        reports.any()
        and source.holds != "results"
        and not len(columns.table.faults.get(Reason.OWN_OUTPUT, ()))
    ):
        if "status" in columns and not columns.has("status").any():
            notes.append(Note("blank_status", file=file, name=columns["status"].name))
        elif "status" not in columns and columns.title.status not in (None, "confirmed"):
            notes.append(Note("titled_status", file=file))
        elif "status" not in columns and "presence" not in columns:
            notes.append(Note("no_status", file=file))
    if source.species and "species" not in columns and not options.species:
        notes.append(Note("implied_species", file=file, source=source.name, species=source.species))
    if unread:
        notes.append(Note("unread_dates", file=file, n=unread))
    missing = sorted(name for name in dict(options.where) if not columns.find(name))
    return notes + [Note("no_where_column", file=file, name=name) for name in missing]


def _to_true_north(records: pd.DataFrame) -> None:
    flights = records[records["bearing_deg"].between(0, 360) & records["latitude"].notna()]
    north, east = flights["latitude"].to_numpy(), flights["longitude"].to_numpy()
    true = flights["bearing_deg"] + declination_deg(north, east, flights["date"])
    records.loc[flights.index, "bearing_deg"] = true % 360
