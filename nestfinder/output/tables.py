"""Tables as CSV that a spreadsheet opens without running any of it."""

from codecs import BOM_UTF8
from io import BytesIO

import pandas as pd
import pyarrow as pa
from pyarrow import compute as pc
from pyarrow import csv

_FORMULA = r"^(?:[\s\xa0]*[=+\-@]|[\t\r])"
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The table without its index. Missing values are blank, and days are written YYYY-MM-DD.

    Text that a spreadsheet would take for a formula gets a leading apostrophe. The encoding is
    UTF-8, with the mark that Excel needs if there is anything beyond ASCII.

    >>> csv_bytes(pd.DataFrame({"id": ["=1+1", "-7"], "x": [-1.5, None]}))
    b"id,x\\n'=1+1,-1.5\\n-7,\\n"
    """
    header = _inert(pa.array(list(map(str, frame)), pa.string()))
    columns = [_column(cells) for _, cells in frame.items()]
    texts = [one for one in (header, *columns) if not _is_number(one)]
    if not any(pc.any(pc.match_substring_regex(one, r'[",;\t\r\n]')).as_py() for one in texts):
        style, columns = "none", list(map(_with_point, columns))
    else:  # Arrow then quotes every text.
        style = "needed"
    file, options = BytesIO(), csv.WriteOptions(include_header=False, quoting_style=style)
    for part in ([[name] for name in header.to_pylist()], columns):
        csv.write_csv(pa.table(part, header.to_pylist()), file, options)
    return file.getvalue() if file.getvalue().isascii() else BOM_UTF8 + file.getvalue()


def _column(cells: pd.Series) -> pa.Array:
    if cells.dtype.kind in "iuf":
        return pa.array(cells)
    codes, distinct = (None, cells) if cells.dtype == "str" else pd.factorize(cells)
    texts = _inert(pa.array(pd.Series(distinct).astype("str"), pa.string()))
    return texts if codes is None else texts.take(pa.array(codes, mask=codes < 0))


def _inert(texts: pa.Array) -> pa.Array:
    formula = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(formula).as_py():
        return texts
    formula = pc.and_not(formula, pc.match_substring_regex(texts, f"^{_NUMBER}$"))
    return pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)


def _is_number(column: pa.Array) -> bool:
    return column.type != pa.string()


def _with_point(column: pa.Array) -> pa.Array:
    """Floats as 500.0, so that they read back as floats."""
    if not pa.types.is_floating(column.type):
        return column
    return pc.replace_substring_regex(column.cast(pa.string()), r"^(-?\d+)$", r"\1.0")
