"""CSV and TSV files, as exports and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from nestfinder.errors import InputError
from nestfinder.reading.tables import (
    HEADER_ROWS,
    Table,
    find_header,
    header_score,
    limit_rows,
    under_header,
)
from nestfinder.schema import Reason

#: The first that fits is taken: almost any bytes are valid cp1252, and few are UTF-8 by chance.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_BYTES = 100_000
_BLOCK_BYTES = 2**22


def read_delimited(path: Path, named: Collection[str]) -> Table:
    """The table in a text file. `named` are columns that the user says it has."""
    data = _utf8(path)
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    separators = [mark for mark in ",;\t|" if mark == "," or mark in head]
    layouts = [_layout(head, separator, named) for separator in separators]
    _, separator, header, top, lines = max(layouts, key=lambda layout: layout[0])
    start = sum(map(len, data[:_HEAD_BYTES].splitlines(keepends=True)[:lines]))
    body, overlong = _read_body(data, start, separator, len(header), top + 2, path.name)
    return Table(under_header(body, header), faults={Reason.OVERLONG: overlong})


def _read_body(
    text: bytes, start: int, separator: str, width: int, first_row: int, name: str
) -> tuple[pd.DataFrame, list[int]]:
    """The rows of UTF-8 text from an offset, and the numbers of those with too many cells."""
    data = memoryview(text)[start:]
    lines = (text.count(b"\n", start, -1) or text.count(b"\r", start, -1)) + 1
    limit_rows(lines, name)
    if not len(data) or not width:
        return pd.DataFrame(columns=range(width), dtype="str"), []
    try:
        # Where every line is a whole row, quotes guard nothing. GBIF leaves them unpaired.
        body = _parse(data, width, delimiter=separator, quote_char=False)
    except pa.ArrowInvalid:
        body, overlong = _quoted_rows(data, separator, width, first_row)
        if len(body) != lines:
            _refuse_swallowed_rows(body, separator, name)
        return body, overlong
    for column, cells in body.items():
        if cells.str.contains('"', regex=False).any():
            inner = cells.str.replace(r'^ *"(.*)" *$', r"\1", regex=True)
            body[column] = inner.where(inner == cells, inner.str.replace('""', '"'))
    return body.set_axis(body.index + first_row), []


def _utf8(path: Path) -> bytes:
    data = path.read_bytes()
    if data.isascii():
        return data
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    if not readings:
        raise InputError(f"{path.name} is not text in a known encoding. Save it as CSV UTF-8.")
    return str(min(readings, key=lambda text: _ENCODINGS.index(text.encoding))).encode()


def _layout(
    head: str, separator: str, named: Collection[str]
) -> tuple[tuple[int, ...], str, list[str], int, int]:
    """How well a separator fits, the header that it gives, its row from 0, and its last line."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [(row, reader.line_num) for row in islice(reader, HEADER_ROWS)] or [([], 0)]
    top = find_header([row for row, _ in rows], named)
    header, lines = rows[top]
    return (*header_score(header, named), len(header)), separator, header, top, lines


def _parse(data: memoryview, width: int, threads: bool = True, **dialect: object) -> pd.DataFrame:
    names = [str(n) for n in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=threads, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(ignore_empty_lines=False, **dialect),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    return table.to_pandas().set_axis(range(width), axis="columns")


def _quoted_rows(
    data: memoryview, separator: str, width: int, first_row: int
) -> tuple[pd.DataFrame, list[int]]:
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number + first_row - 1] = row.text
        return "skip"

    parse = partial(_parse, data, width, delimiter=separator, newlines_in_values=True)
    try:
        body = parse()
    except pa.ArrowInvalid:
        # Rows of another width come with their numbers only on one thread.
        body = parse(threads=False, invalid_row_handler=set_aside)
    numbers = pd.RangeIndex(first_row, first_row + len(body) + len(uneven))
    body.index = numbers.drop(list(uneven)) if uneven else numbers
    rows = {
        number: next(csv.reader([text[:_HEAD_BYTES]], delimiter=separator, skipinitialspace=True))
        for number, text in uneven.items()
    }
    if rows:
        fitted = [(row + [""] * width)[:width] for row in rows.values()]
        body = pd.concat([body, pd.DataFrame(fitted, list(rows), dtype="str")]).sort_index()
    return body, [number for number, row in rows.items() if "".join(row[width:]).strip()]


def _refuse_swallowed_rows(body: pd.DataFrame, separator: str, name: str) -> None:
    """Stop at a cell of several lines that holds other rows' cells."""
    mark = re.escape(separator)
    pair = rf"(?:^|[\r\n{mark}])-?\d+[.,]\d+{mark}-?\d+[.,]\d+(?:$|[\r\n{mark}])"
    for _, cells in body.items():
        long = cells[cells.str.contains(r"[\r\n]")]
        wide = long.str.count(mark) >= body.shape[1] - 1
        for row in long.index[wide & long.str.contains(pair)]:
            raise InputError(
                f'{name}, row {row}: a quotation mark (") opens a cell and is not closed, '
                "so the cell swallows the rows below. Remove that mark, or close it."
            )
