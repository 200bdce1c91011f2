"""Records' ids: those that may be shown, and the keys that tell one record from all others."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nestfinder.reading.cells import filled, no_text
from nestfinder.reading.columns import Columns
from nestfinder.reading.vocabulary import SOURCES
from nestfinder.schema import OWN_ID, Bools

_GUID = r"(?i)(uuid:|urn:uuid:)?\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?"
#: A long run of letters and digits in which they alternate is a hash or a database's key.
_TOKEN = r"[0-9a-fA-F]{12,}|(\w*[A-Za-z]\d+){2}[A-Za-z]\w{4,}|[A-Z]{1,2}"
_PHONE = r"^[+(]|(^|\D)(0[1-9]|00[1-9])([ ./-]?\d){7,}$|^(\d{1,3}[ ./-]){2,}\d{2,4}$"
#: The shape of a code, with 0 for each run of digits. A space comes only after a short prefix.
_CODE = re.compile(
    r"(?:(?:[A-Z]{1,4}|(?i:n[or°]|id|obs|nest|nid|trap|site|case|report|record|melding))\.? )?"
    r"#?[\w{}:/.#-]*0[\w{}:/.#-]*"
)


def shown_ids(ids: pd.Series, *, asked: bool = False) -> pd.Series:
    """The ids that look like ids. They reach pages, so any that could be a person's is left out.

    A word in an id must be shared with other ids, as a prefix is and a login is not, unless the
    user `asked` for this column.

    >>> shown_ids(pd.Series(["obs-17", "obs-18", "anna1984", "Mill Lane 4"])).dropna().tolist()
    ['obs-17', 'obs-18']
    """
    given = filled(ids)
    if not given.any():
        return ids
    digits = _where(ids.str.isdecimal())
    length = np.asarray(pc.binary_length(pa.array(ids)).fill_null(0))
    shown = digits & (length < 9)
    if (digits & ~shown).any():
        # A number this long is a phone's, unless most ids are numbers of about its length.
        shown |= digits & (length < np.median((length * digits)[given]) + 3)
    doubtful = given & (~digits | (length >= 9))
    if doubtful.any():
        rest = ids[doubtful]
        sound = _where(rest.str.fullmatch(f"{_GUID}|(?-i:{OWN_ID}|{_TOKEN})")) & ~digits[doubtful]
        if not sound.all():
            coded = _codes(rest, asked=asked) & (shown | ~digits)[doubtful]
            sound |= coded & ~_where(rest.str.replace(_PHONE, "@", regex=True).str.contains("@"))
        shown[doubtful] = sound
    return ids if shown[given].all() else ids.where(shown)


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


def _codes(ids: pd.Series, *, asked: bool) -> Bools:
    """Which ids have the shape of a code."""
    codes, shapes = pd.factorize(ids.str.replace(r"[0-9]+", "0", regex=True))
    distinct = np.bincount(codes[~ids.duplicated().to_numpy()])
    enough = min(max(2, distinct.sum() / 20), 20, distinct.sum())

    def is_code(shape: str, sharing: int) -> bool:
        if asked and re.fullmatch(r"[\w-]+", shape):
            return True
        worded = re.search(r"[^\W\d_]{3}", shape)
        return bool(_CODE.fullmatch(shape)) and (not worded or sharing >= enough)

    return np.array(list(map(is_code, shapes, distinct)), dtype=bool)[codes]


def _guids(ids: pd.Series) -> pd.Series:
    """The ids that are unique the world over, in one spelling."""
    if not pc.any(pc.greater_equal(pc.binary_length(pa.array(ids)), 36)).as_py():
        return no_text(ids.index)
    return ids.where(ids.str.fullmatch(_GUID)).str.lower().str.strip("{}").str[-36:]


def _where(found: pd.Series) -> Bools:
    return found.to_numpy(dtype=bool, na_value=False, copy=True)
