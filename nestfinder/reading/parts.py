"""One table as records, before it meets the others."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.options import ReadOptions
from nestfinder.reading.cells import among, each, filled, labels, meanings
from nestfinder.reading.columns import Columns
from nestfinder.reading.dates import NO_DAY, read_dates
from nestfinder.reading.evidence import Evidence
from nestfinder.reading.measures import declination_deg
from nestfinder.reading.positions import read_positions
from nestfinder.reading.taxa import read_species
from nestfinder.reading.vocabulary import SOURCES, fold, meaning, plain
from nestfinder.schema import Bools, Kind, Note, Reason

REASONS = [reason.value for reason in Reason]
#: The code of a row that has no reason against it. A lower code is a stronger reason.
SOUND = len(REASONS)

#: An email address, two words, or a phone number.
_FREE_TEXT = r"@|[^\W\d]{2}[\s,]+[^\W\d]{2}|^[+(0][\d ()./-]{8,}$"
_GUID = r"\{?[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\}?"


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
    #: The names in the options that are columns of this table.
    found: set[str]
    unknown: dict[str, Counter[str]]
    #: The species of the rows that go by the name in --species.
    matched: Counter[str]
    date_order: str | None
    notes: list[Note]


def exclude(codes: Any, faults: Mapping[Reason, Bools]) -> None:
    """Give rows these reasons, unless they have a stronger one."""
    for reason, rows in faults.items():
        np.minimum(codes, REASONS.index(reason), out=codes, where=rows)


def read_part(columns: Columns, options: ReadOptions, show: Sequence[str], *, alone: bool) -> Part:
    """Interpret a table, which is `alone` if the options can be meant for no other."""
    rows = columns.table.cells.index
    evidence = Evidence(columns, options)
    place = read_positions(columns, options, evidence.found_nest, alone=alone)
    nests = among(evidence.kind, Kind.NEST)
    texts = {
        "date": _date_cells(columns, among(evidence.kind, Kind.SIGHTING)),
        "reported": columns["reported"],
    }
    texts["removed"] = (
        columns["removed"].where(nests) if "removed" in columns else columns["removed"]
    )
    order = options.date_order or columns.source.date_order
    dates = read_dates(texts, place.longitude, order, columns.name)
    species, matched = read_species(columns, options.species)
    if (effort := among(evidence.kind, Kind.TRAP, Kind.SEARCH)).any():
        # The "none" of an empty trap is no species.
        species = species.mask(effort & among(meanings(columns["species"], "outcome"), "no"))
    implied = columns.source.species if "species" not in columns and not options.species else None
    if implied:
        species = species.cat.set_categories([implied]).fillna(implied)

    codes = each(columns["reason"], _earlier_reason, SOUND).astype(np.int8)
    exclude(codes, evidence.faults | place.faults | _row_faults(columns, options))
    ids = _ids(columns)
    records = pd.DataFrame(
        {
            "row": rows.to_numpy(dtype=np.int64),
            "id": ids.array,
            "latitude": place.latitude,
            "longitude": place.longitude,
            "uncertainty_m": place.uncertainty_m,
            **{role: found.day for role, found in dates.items()},
            "species": species,
            "status": evidence.status,
            "kind": evidence.kind,
            "standing": evidence.standing,
            **evidence.measures,
            **{role: labels(columns[role]) for role in ("station", "hornet", "site_id", "photo")},
            "reason": codes,
            "latest": np.where(np.isnat(dates["date"].day), dates["date"].latest, NO_DAY),
            "searched": evidence.found_nest,
            **_keys(columns, ids),
        },
        copy=False,
    )
    # A register may date a nest by its removal alone.
    undated = np.isnat(dates["date"].day) & np.isnat(dates["reported"].day)
    if nests.any():
        records["date"] = records["date"].mask(undated, records["removed"])
    if options.magnetic or "magnet" in fold(str(columns["bearing_deg"].name)):
        _to_true_north(records)

    notes, file = [], columns.name
    judged = any(role in columns for role in ("status", "presence", "outcome"))
    if not judged and among(evidence.kind, Kind.SIGHTING, Kind.NEST).any():
        notes.append(Note("no_status", file=file))
    if implied:
        notes.append(
            Note("implied_species", file=file, source=columns.source.name, species=implied)
        )
    if unread := np.count_nonzero(filled(texts["date"]) & np.isnat(dates["date"].day)):
        notes.append(Note("unread_dates", file=file, n=int(unread)))
    wanted = [*show, *(name for name, _ in options.where), *(name for _, name in options.columns)]
    headers = {name: header for name in wanted if (header := columns.find(name))}
    for name in sorted(dict(options.where).keys() - headers.keys()):
        notes.append(Note("no_where_column", file=file, name=name))
    shown = {name: columns.cells(headers[name]).array for name in show if name in headers}
    return Part(
        name=columns.name,
        source=columns.source.name,
        headers=columns.headers,
        roles=columns.roles,
        records=records,
        shown=pd.DataFrame(shown, records.index),
        found=set(headers),
        unknown=evidence.unknown,
        matched=matched,
        date_order=next((found.order for found in dates.values() if found.order), None),
        notes=notes,
    )


def _date_cells(columns: Columns, sightings: Bools) -> pd.Series:
    """The column of dates. The day of a report stands in where there is no other."""
    if "year" in columns:
        day, month = (" " + columns[role] for role in ("day", "month"))
        parts = columns["year"] + (month + day.fillna("")).fillna("")
        return parts.str.replace(r"\.0\b", "", regex=True)
    if "date" in columns and "date_end" in columns:
        first, last = columns["date"], columns["date_end"]
        return first.mask(sightings & filled(last) & (first != last), first + " to " + last)
    return columns["date" if "date" in columns or "date" in columns.asked else "reported"]


def _earlier_reason(text: str) -> int:
    """Records that are read again stay excluded, unless their status was all that was wrong."""
    return REASONS.index(text) if text in REASONS[: REASONS.index(Reason.OUTLIER)] else SOUND


def _row_faults(columns: Columns, options: ReadOptions) -> dict[Reason, Bools]:
    cells = columns.table.cells
    left_out, total = np.zeros((2, len(cells)), dtype=bool)
    allowed: dict[str, set[str]] = {}
    for name, value in options.where:
        if header := columns.find(name):
            allowed.setdefault(header, set()).add(plain(value))
    for header, values in allowed.items():
        left_out |= ~among(labels(columns.cells(header).fillna(""), plain), *values)
    if len(cells) > 1:
        total[-1] = any(meaning(text, "row") == "total" for text in cells.iloc[-1, :2].dropna())
    overlong = cells.index.isin(columns.table.overlong)
    return {Reason.OVERLONG: overlong, Reason.TOTAL: total, Reason.FILTERED: left_out}


def _ids(columns: Columns) -> pd.Series:
    """The ids, which reach the outputs, and so never a name or an address unless asked for."""
    ids = columns["id"].str.removesuffix(".0")
    if "id" in columns.asked:
        return ids
    spaced = np.array(ids.str.contains(" ", regex=False) | ids.str.contains("@", regex=False))
    spaced[spaced] = each(ids[spaced], lambda text: bool(re.search(_FREE_TEXT, text)), False)
    return ids.mask(spaced) if spaced.any() else ids


def _keys(columns: Columns, ids: pd.Series) -> dict[str, Any]:
    """What tells a record from all others: in its source, at its origin, and within a file."""
    origin = columns["origin"].str.removesuffix(".0")
    # A spreadsheet shortens long numbers to 2.45E+09, which many records then share.
    ids = ids.mask(ids.str.contains("E+", regex=False)) if columns.source.own_ids else ids
    key = f"{columns.source.name}:" + ids if columns.source.own_ids else _guids(ids)
    first_key = key
    if "origin" in columns:
        first_key = _guids(origin).fillna(key)
        for source in (source for source in SOURCES if source.link):
            linked = origin.str.replace(rf"^.*{source.link}(\d+)/?$", r"\1", regex=True)
            first_key = first_key.mask(
                origin.notna() & (linked != origin), f"{source.name}:" + linked
            )
        ids = origin.fillna(ids)
    return {"key": key.array, "first_key": first_key.array, "local_key": ids.array}


def _guids(ids: pd.Series) -> pd.Series:
    """The ids that are unique the world over, in one spelling."""
    return ids.where(ids.str.fullmatch(_GUID)).str.strip("{}").str.lower()


def _to_true_north(records: pd.DataFrame) -> None:
    flights = records[records["bearing_deg"].between(0, 360) & records["latitude"].notna()]
    north, east = flights["latitude"].to_numpy(), flights["longitude"].to_numpy()
    true = flights["bearing_deg"] + declination_deg(north, east, flights["date"])
    records.loc[flights.index, "bearing_deg"] = true % 360
