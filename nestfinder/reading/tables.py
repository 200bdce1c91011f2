"""A table of text with a header, whatever it came from."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice, zip_longest
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nestfinder.errors import InputError
from nestfinder.reading.vocabulary import fold, roles_named
from nestfinder.schema import Reason

MAX_ROWS = 20_000_000
#: How far down a file its header may be.
HEADER_ROWS = 50


@dataclass(frozen=True)
class Table:
    """The cells of one file, sheet or layer."""

    #: Text, indexed by each row's number in its file.
    cells: pd.DataFrame
    #: The names of its file, and of its folders, layer or sheet there, outermost first.
    title: tuple[str, ...] = ()
    #: Whether its format cuts column names to ten characters.
    short_names: bool = False
    #: The numbers of the rows that the format itself shows to be no records, by reason.
    faults: Mapping[Reason, Sequence[int]] = field(default_factory=dict)


def limit_rows(rows: int, name: str) -> None:
    """Refuse more rows than can be held."""
    if rows > MAX_ROWS:
        raise InputError(
            f"{name} has more than {MAX_ROWS:,} rows, which is the limit. "
            "Export one region, species or season at a time."
        )


def header_score(row: Iterable[str], named: Collection[str]) -> tuple[bool, int]:
    """Whether a row names a position, and how many known or `named` columns it names."""
    cells = [cell for cell in row if len(cell) < 80 and any(map(str.isalpha, cell))]
    roles = [roles_named(cell) for cell in cells]
    found = frozenset[str]().union(*roles)
    asked = len(set(map(fold, cells)) & set(map(fold, named)))
    located = "position" in found or {"x", "y"} <= found
    located |= any("latitude" in one and "longitude" not in one for one in roles)
    return (located and len(cells) > 1) or asked > 1, sum(map(bool, roles)) + asked


def find_header(rows: Sequence[Sequence[str]], named: Collection[str]) -> int:
    """Which of a file's first rows is its header."""
    scores = [(*header_score(row, named), any(map(str.strip, row))) for row in rows]
    return scores.index(max(scores))


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a number after each one that repeats."""
    result: dict[str, None] = {}
    for name in names:
        candidates = (name if n == 1 else f"{name} ({n})" for n in range(1, len(result) + 2))
        result[next(one for one in candidates if one not in result)] = None
    return list(result)


def under_header(body: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """The rows that are not empty, with their columns named."""
    names = (" ".join(name.split()) or f"column {n}" for n, name in enumerate(header, start=1))
    body = body.set_axis(distinct_names(names), axis="columns")
    empty = body.index
    for _, cells in body.items():
        if empty.empty:
            return body
        cells = cells if len(empty) == len(cells) else cells.loc[empty]
        empty = empty[(cells == "") | cells.str.isspace()]
    return body.drop(empty)


def cell_text(value: Any) -> str:
    """A typed cell as it would be in a CSV file."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)


def from_rows(rows: Iterable[Sequence[Any]], title: str, named: Collection[str]) -> Table:
    """The table in a sheet's rows, of which only those with something in them cost memory."""
    texts = {
        number: list(map(cell_text, row))
        for number, row in enumerate(rows, start=1)
        if any(row) or 0 in row
    }
    head = list(islice(texts.values(), HEADER_ROWS)) or [[]]
    top = find_header(head, named)
    columns = [c[top:] for c in zip_longest(*texts.values(), fillvalue="") if any(c[top:])]
    cells = {n: pd.array(column[1:], "str") for n, column in enumerate(columns)}
    body = pd.DataFrame(cells, pd.Index(list(texts)[top + 1 :], int))
    return Table(under_header(body, [column[0] for column in columns]), (title,))


def from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame's cells as text, with rows numbered from 1. A named index counts as a column."""
    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    columns = (_column_text(column) for _, column in frame.items())
    names = distinct_names(str(name).strip() for name in frame.columns)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), pd.RangeIndex(1, len(frame) + 1))


def _column_text(column: pd.Series) -> Any:
    if column.dtype.kind == "f":
        given = column.dropna()
        if (given.abs() < 2**53).all() and (given == given.round()).all():
            column = column.astype("Int64")  # Ids with a gap among them come as floats.
    if column.dtype.kind in "biufM" or isinstance(column.dtype, pd.StringDtype):
        return pd.array(pc.cast(pa.array(column), pa.large_string()), dtype="str")
    return pd.array(column.map(cell_text, na_action="ignore").astype(object), dtype="str")
