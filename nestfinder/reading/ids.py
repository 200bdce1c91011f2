"""Records' ids, and the keys that tell one record from all others."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nestfinder.reading.cells import each, no_text
from nestfinder.reading.columns import Columns
from nestfinder.reading.vocabulary import SOURCES

#: An email address, two words, or a phone number.
_FREE_TEXT = r"@|[^\W\d]{2}[\s,]+[^\W\d]{2}|^[+(0][\d ()./-]{8,}$"
_GUID = r"(?i)(uuid:|urn:uuid:)?\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?"


def read_ids(columns: Columns) -> pd.Series:
    """The ids, which reach the outputs, and so never a name or an address unless asked for."""
    ids = columns.text("id").str.removesuffix(".0")
    if "id" in columns.asked or ids.dropna().str.isdecimal().all():
        return ids
    spaced = np.array(ids.str.contains("[ @]"))
    spaced[spaced] = each(ids[spaced], lambda text: bool(re.search(_FREE_TEXT, text)), False)
    return ids.mask(spaced)


def keys(columns: Columns, ids: pd.Series) -> dict[str, Any]:
    """What tells each record from all others: in its source, at its origin, and within a file."""
    source = columns.source
    if source.own_ids:
        # A spreadsheet shortens long numbers to 2.45E+09, which many records then share.
        ids = ids.mask(ids.str.contains("E+", regex=False))
    key = first_key = f"{source.name}:" + ids if source.own_ids else _guids(ids)
    if "origin" in columns:
        origin = columns.text("origin").str.removesuffix(".0")
        first_key = (f"{source.origin}:" + origin if source.origin else _guids(origin)).fillna(key)
        for linked in (one for one in SOURCES if one.link):
            number = origin.str.replace(rf"^.*{linked.link}(\d+)(/|:\d+)?$", r"\1", regex=True)
            first_key = first_key.mask(
                origin.notna() & (number != origin), f"{linked.name}:" + number
            )
        ids = origin.fillna(ids)
    return {"key": key.array, "first_key": first_key.array, "local_key": ids.array}


def _guids(ids: pd.Series) -> pd.Series:
    """The ids that are unique the world over, in one spelling."""
    if not pc.any(pc.greater_equal(pc.binary_length(pa.array(ids)), 36)).as_py():
        return no_text(ids.index)
    return ids.where(ids.str.fullmatch(_GUID)).str.lower().str.strip("{}").str[-36:]
