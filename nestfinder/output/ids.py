"""Which ids a page may show. An id column can hold logins, phone numbers and addresses."""

import pandas as pd

_GUID = r"\{?[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\}?"
#: The forms that are ids whatever stands beside them.
_FORMS = (
    _GUID,
    r"\d{1,8}|(?:[1-9]|000)\d+",  # a longer number that starts with 0 is a phone's
    r"(?:19|20)\d\d[\d./_-]*\d|\d{1,3}[./_-]\d{1,3}",  # 2024-0012, 12.3
    r"(?:[A-Za-z]{1,2}[_-]?|[A-Z]{3,5}[_-])\d{1,8}(?:[/_-]\d{1,6})?",  # r12, RATO-2024-0012
    r"\d*[a-f][0-9a-f]{9,}|(?:[A-Za-z]+\d+){3,}[A-Za-z]*",  # a hash, or a random key
    rf"(?:https?://[\w./-]+/|(?:[\w.-]+:){{2,}})(?:\d+|{_GUID})/?",  # a record's address
)
#: A series is a name and a number, as in report-17. Its ids are judged by this many of a file.
_SERIES, _SAMPLE = r"[A-Za-z][A-Za-z_:#-]*\d[\d./_-]*", 200


def shown_ids(some: pd.DataFrame, records: pd.DataFrame) -> pd.Series:
    """The `id` of some of the records where it looks like an id, and otherwise a missing value.

    A word with a number, which could be a login, counts only if most ids of a file have that word.

    >>> table = pd.DataFrame({"file": "a", "id": ["nest-1", "nest-2", "sam85", "nest-7"]})
    >>> shown_ids(table, table).dropna().tolist()
    ['nest-1', 'nest-2', 'nest-7']
    """
    sample = records[["file", "id"]].groupby("file", observed=True).head(_SAMPLE)
    sample = sample.dropna().drop_duplicates()
    sample["word"] = _word(sample["id"])
    alike = sample.groupby(["file", "word"], observed=True)["id"].transform("size")
    total = sample.groupby("file", observed=True)["id"].transform("size")
    series, ids = sample["word"][(alike > 1) & (alike > total / 2)], some["id"]
    in_series = ids.str.fullmatch(_SERIES) & _word(ids).isin(series)
    return ids.where(ids.str.fullmatch(f"(?:{'|'.join(_FORMS)})") | in_series)


def _word(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"\d.*", "", regex=True)
