"""From what the user gave to tables of records."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from nestfinder import progress
from nestfinder.errors import InputError, OptionError
from nestfinder.options import ReadOptions
from nestfinder.reading.columns import Columns
from nestfinder.reading.formats import companions, open_tables
from nestfinder.reading.parts import REASONS, Part, read_part
from nestfinder.reading.shapes import existing, with_positions
from nestfinder.reading.tables import Table, distinct_names, limit_rows
from nestfinder.reading.vocabulary import ROLES, fold
from nestfinder.schema import Note, Reason

#: A sheet beside others that has none of these is a list of places, such as towns or apiaries.
_SIGNS_OF_RECORDS = ["date", "reported", "year", "status", "kind", "species", "outcome", "count"]
_SIGNS_OF_RECORDS += ["bearing_deg", "round_trip_min"]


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
    for one, name in zip(given, names, strict=True):
        progress.announce(f"Reading {name}")
        tables, sha256 = _open(one, list(asked.values()))
        chosen = _with_records(tables, asked, name, opened.notes)
        rows = sum(len(columns.table.cells) for columns in chosen)
        opened.inputs.append({"file": name, "sha256": sha256, "rows": rows})
        limit_rows(sum(entry["rows"] for entry in opened.inputs), "The input")
        again = isinstance(one, Path) and any(map(one.samefile, opened.paths))
        for columns in chosen:
            try:
                part = read_part(columns, options, show, alone=len(given) == 1)
            except InputError as error:
                raise TableError(str(error), columns) from None
            if again:
                code = np.int8(REASONS.index(Reason.DUPLICATE))
                part.records["reason"] = part.records["reason"].clip(upper=code)
            opened.parts.append(part)
        opened.paths.extend(companions(one) if isinstance(one, Path) else [])
    _require_columns(opened.parts, [*filter(None, asked.values()), *dict(options.where), *show])
    return opened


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
        return open_tables(source, named), _file_sha256(source)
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
    located = [columns for columns in located if len(columns.table.cells)] or located[:1]
    chosen = [c for c in located if any(role in c for role in _SIGNS_OF_RECORDS)] or located
    for columns in (columns for columns in located if columns not in chosen):
        notes.append(Note("part_not_read", file=name, part=columns.table.part))
    if len(chosen) > 1:
        labels = distinct_names(f"{name}:{columns.table.part}" for columns in chosen)
        for columns, label in zip(chosen, labels, strict=True):
            columns.name = label
    return chosen


def _no_position(every: list[Columns], name: str) -> str:
    headers = max((columns.headers for columns in every), key=len, default=[])
    if not headers:
        return f"{name} holds no table. Give a file with a header row and a record on each row."
    return (
        f"{name} has no coordinates: no columns for latitude and longitude were found. "
        f"Its columns are {_some(headers)}. Name them with --column latitude=NAME "
        "--column longitude=NAME, or --column position=NAME if one cell holds both."
    )


def _require_columns(parts: list[Part], names: list[str]) -> None:
    headers = list(dict.fromkeys(header for part in parts for header in part.headers))
    for name in (name for name in names if not any(name in part.found for part in parts)):
        choices = get_close_matches(name, headers) or headers
        raise OptionError(f"No file has a column {name!r}. Use one of: {_some(choices)}.")


def _some(headers: list[str]) -> str:
    return ", ".join(repr(header[:40]) for header in headers[:30]) + ", ..." * (len(headers) > 30)
