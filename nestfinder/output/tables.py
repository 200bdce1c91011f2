"""Tables as CSV that a spreadsheet opens without running any of it."""

from codecs import BOM_UTF8
from io import BytesIO

import pandas as pd
import pyarrow as pa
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
    texts = {str(name): _inert(cells) for name, cells in frame.items()}
    header = _inert(pd.Series(list(texts)))
    quoted = any(cells.str.contains(r'[",;\t\r\n]').any() for cells in (header, *texts.values()))
    if quoted:  # Arrow then quotes every text, so numbers must stay numbers.
        texts |= {str(name): cells for name, cells in frame.select_dtypes("number").items()}
    style = csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    file = BytesIO()
    for columns in ([[name] for name in header], list(texts.values())):
        csv.write_csv(pa.table(columns, list(texts)), file, style)
    return file.getvalue() if file.getvalue().isascii() else BOM_UTF8 + file.getvalue()


def _inert(cells: pd.Series) -> pd.Series:
    texts = cells.astype("str").reset_index(drop=True)
    formulas = texts[texts.str.contains(_FORMULA)]
    texts.update("'" + formulas[~formulas.str.fullmatch(_NUMBER)])
    return texts
