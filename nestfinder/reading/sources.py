"""From what the user gave to tables of records."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from nestfinder import progress
from nestfinder.errors import InputError, OptionError
from nestfinder.options import ReadOptions
from nestfinder.parallel import together
from nestfinder.reading.columns import Columns
from nestfinder.reading.dates import Window
from nestfinder.reading.formats import companions, open_tables
from nestfinder.reading.misdated import far_ahead
from nestfinder.reading.parts import REASONS, Part, read_part
from nestfinder.reading.shapes import existing, with_positions
from nestfinder.reading.tables import Table, distinct_names, limit_rows
from nestfinder.reading.taxa import counts, listed
from nestfinder.reading.titles import PLACES, read_title
from nestfinder.reading.vocabulary import ROLES, fold, plain
from nestfinder.schema import Kind, Note, Reason, Status

#: A sheet beside others that has none of these is a list of places, such as towns or apiaries.
_SIGNS_OF_RECORDS = ["date", "reported", "year", "status", "kind", "species", "outcome", "count"]
_SIGNS_OF_RECORDS += ["bearing_deg", "round_trip_min", "removed", "nest_detail"]
#: Sheets are worked on after the latest report, and may be of plans made up to this long before.
_SEASON = np.timedelta64(183, "D")


@dataclass(frozen=True)
class Opened:
    """Everything that was given, interpreted table by table."""

    parts: list[Part]
    inputs: list[dict[str, Any]]
    paths: list[Path]
    notes: list[Note]


class TableError(InputError):
    """A table's columns were found, but its cells are ambiguous."""

    def __init__(self, message: str, columns: Columns) -> None:
        super().__init__(message)
        self.columns = columns


def open_sources(source: Any, options: ReadOptions, show: Sequence[str]) -> Opened:
    """Read a path, a DataFrame or a list of those."""
    given = [_checked(one) for one in (source if isinstance(source, list | tuple) else [source])]
    if not given:
        raise InputError("There is nothing to read. Give at least one file or DataFrame.")
    asked = _asked_roles(options)
    names = distinct_names(one.name if isinstance(one, Path) else "table" for one in given)
    opened = Opened([], [], [], [])
    tables: list[Columns] = []
    repeats: list[Columns] = []
    for one, name in zip(given, names, strict=True):
        progress.announce(f"Reading {name}")
        found, sha256 = _open(one, list(asked.values()))
        chosen = _with_records(found, asked, name, opened.notes)
        opened.inputs.append({"file": name, "sha256": sha256, "rows": sum(map(len, chosen))})
        limit_rows(sum(entry["rows"] for entry in opened.inputs), "The input")
        tables += chosen
        repeats += chosen if isinstance(one, Path) and any(map(one.samefile, opened.paths)) else []
        opened.paths.extend(companions(one) if isinstance(one, Path) else [])
    _require_columns(tables, [*filter(None, asked.values()), *dict(options.where), *show])
    _require_values(tables, options.where)

    parts: dict[Columns, Part] = {}
    # The reports go first, because their dates settle how a crew wrote its own.
    for columns in sorted(tables, key=_is_sheet):
        window = _window(parts.values(), options.as_of) if _is_sheet(columns) else None
        try:
            part = read_part(columns, options, show, alone=len(given) == 1, window=window)
        except InputError as error:
            raise TableError(str(error), columns) from None
        if columns in repeats:
            code = np.int8(REASONS.index(Reason.DUPLICATE))
            part.records["reason"] = part.records["reason"].clip(upper=code)
        parts[columns] = part
    opened.parts.extend(parts[columns] for columns in tables)
    return opened


def _is_sheet(columns: Columns) -> bool:
    return columns.source.holds in ("sheet", Kind.TRAP)


def _window(parts: Iterable[Part], as_of: date | None) -> Window | None:
    """From the first day of the reports' latest half year to their last, or to --as-of."""
    last = np.array([as_of] if as_of else [], dtype="datetime64[s]")
    days = np.concatenate([last, *(part.records["date"].dropna() for part in parts)])
    days = days[days <= last[0]] if as_of else days[~far_ahead(days)]
    return (days[days > days.max() - _SEASON].min(), days.max()) if len(days) else None


def _checked(source: Any) -> Path | pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, str | os.PathLike):
        return existing(source)
    raise InputError(
        f"Records cannot be read from a {type(source).__name__}. "
        "Give a path, a DataFrame, a GeoDataFrame or a list of those."
    )


def _asked_roles(options: ReadOptions) -> dict[str, str]:
    """The column for each role in --column. A role may go without its unit."""
    roles = {fold(role): role for role in ROLES}
    roles |= {
        fold(role.rpartition("_")[0]): role
        for role in ROLES
        if role.endswith(("_m", "_min", "_deg"))
    }
    roles |= {"lat": "latitude", "lon": "longitude"}
    for role in (role for role, _ in options.columns if fold(role) not in roles):
        raise OptionError(f"--column has no role {role!r}. Use one of: {', '.join(ROLES)}.")
    return {roles[fold(role)]: name for role, name in options.columns}


def _open(source: Path | pd.DataFrame, named: list[str]) -> tuple[list[Table], str]:
    """A source's tables and its SHA-256, which for a DataFrame is that of its cells as CSV."""
    if isinstance(source, Path):
        tables = partial(open_tables, source, named)
        return together(tables, partial(_file_sha256, source))
    limit_rows(len(source), "The DataFrame")
    cells, text = with_positions(source), pa.BufferOutputStream()
    arrow_csv.write_csv(pa.Table.from_pandas(cells, preserve_index=False), text)
    return [Table(cells)], hashlib.sha256(text.getvalue()).hexdigest()


def _file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _with_records(
    tables: list[Table], asked: dict[str, str], name: str, notes: list[Note]
) -> list[Columns]:
    """Those of a file's sheets, layers or members that hold records."""
    every = [Columns(table, asked, name) for table in tables]
    located = [columns for columns in every if columns.position]
    if not located:
        raise InputError(_no_position(every, name))
    located = [columns for columns in located if len(columns)] or located[:1]
    # A plan's GeoPackage has the records too, which would count twice.
    whole = name.lower().endswith(".gpkg") and any(c.source.holds == "results" for c in located)
    for columns in located:
        if columns.source.holds == "results" or (whole and not _is_sheet(columns)):
            rows = columns.table.cells.index[~columns.has("site_id")]
            columns.table = replace(columns.table, faults={Reason.OWN_OUTPUT: rows})
            columns.source = replace(columns.source, holds="results")
    chosen = list(filter(_holds_records, located)) or located
    for columns in (columns for columns in located if columns not in chosen):
        notes.append(Note("part_not_read", file=name, part=columns.table.title[-1]))
    if len(chosen) > 1:
        labels = distinct_names(f"{name}:{columns.table.title[-1]}" for columns in chosen)
        # Beside a layer of confirmed sightings, one that is not called so holds the others.
        sorted_out = {
            c.title.kind or Kind.SIGHTING for c in chosen if c.title.status == "confirmed"
        }
        for columns, label in zip(chosen, labels, strict=True):
            columns.name = label
            if not columns.title.status and (columns.title.kind or Kind.SIGHTING) in sorted_out:
                columns.title = replace(columns.title, status=Status.UNVERIFIED)
    return chosen


def _holds_records(columns: Columns) -> bool:
    own = read_title(columns.table.title[1:])
    if own.kind == PLACES and not any(role in columns for role in ("species", "status", "count")):
        return False
    return bool(own.kind or own.status) or any(role in columns for role in _SIGNS_OF_RECORDS)


def _no_position(every: list[Columns], name: str) -> str:
    headers = max((columns.headers for columns in every), key=len, default=[])
    if not headers:
        return f"{name} holds no table. Give a file with a header row and a record on each row."
    return (
        f"{name} has no coordinates: no columns for latitude and longitude were found. "
        f"Its columns are {_some(headers)}. Name them with --column latitude=NAME "
        "--column longitude=NAME, or --column position=NAME if one cell holds both."
    )


def _require_columns(tables: list[Columns], names: list[str]) -> None:
    headers = list(dict.fromkeys(header for columns in tables for header in columns.headers))
    for name in (name for name in names if not any(columns.find(name) for columns in tables)):
        choices = get_close_matches(name, headers) or headers
        raise OptionError(f"No file has a column {name!r}. Use one of: {_some(choices)}.")


def _require_values(tables: list[Columns], where: Sequence[tuple[str, str]]) -> None:
    """Refuse a --where that keeps no row of any table that has its column."""
    for name in dict(where):
        wanted = [value for column, value in where if column == name]
        columns = [table.cells(header) for table in tables if (header := table.find(name))]
        values = sum(map(counts, columns), Counter[str]())
        present = {*map(plain, values), *[""] * any(cells.hasnans for cells in columns)}
        if present and present.isdisjoint(map(plain, wanted)):
            raise InputError(
                f"--where matches no row: {name!r} is never {_some(wanted)}. "
                f"Its values are: {listed(values) or 'all blank'}."
            )


def _some(headers: list[str]) -> str:
    return ", ".join(repr(header[:40]) for header in headers[:30]) + ", ..." * (len(headers) > 30)
