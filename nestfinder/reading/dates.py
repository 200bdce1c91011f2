"""Dates as exports and people write them, to the day."""

import calendar
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import coded, each, extract, number, typed
from nestfinder.reading.vocabulary import fold, words
from nestfinder.schema import Floats

Span = tuple[date, date]
#: A first and a last day, as NumPy's dates.
Window = tuple[Any, Any]

NO_DAY = np.datetime64("NaT", "s")
#: A range of days no longer than this is dated by its first.
LONGEST_RANGE = timedelta(days=14)

_ORDERS = ("dmy", "mdy")
_YEARS = range(1905, 2100)
_SERIAL_ZERO, _EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_CLOCK = (
    r"(?i)(?:(?:T|/|,?\s+(?:(?:at|à|om|um|-)\s+)?)\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|T\d\d$)"
    r"(?:\s?[ap]\.?m\.?)?"
    r"(?:\s?(?:Z|UTC|GMT|[A-Z]{1,3}T|Uhr)\b)?(?:\s?[-+]\d\d(?::?\d\d)?\b)?"
)
_ISO_TIME = r"\d{4}-\d\d-\d\d[T ][\d:.]+ ?(Z|UTC|[-+][\d:]+)?"
_UTC_CLOCK = r"[T ](?P<hour>\d\d):(?P<rest>\d\d(?::\d\d)?)(?:\.\d+)? ?(?:Z|UTC|GMT|\+00(?::?00)?)$"


@dataclass(frozen=True)
class Dates:
    """What a column's cells say."""

    #: The day, where a cell gives one.
    day: Any
    #: The last day that a cell may mean, where it gives only a month, a year or a long range.
    latest: Any
    #: How day and month were told apart, if that was needed.
    order: str | None


def span(text: str, order: str) -> Span | None:
    """The first and last day that a text with no clock time may mean.

    >>> [str(day) for day in span("2024-08-01/03", "dmy")], span("12/30/1899", "mdy")
    (['2024-08-01', '2024-08-03'], None)
    """
    text = typed(text)
    if short := re.fullmatch(r"(\d{4}-\d\d-\d\d)/((?:\d\d-)?\d\d)", text):
        text = f"{short[1]}/{short[1][: -len(short[2])]}{short[2]}"
    if short := re.fullmatch(r"(\d\d?) ?- ?(\d\d?)([/. ]\w+[/. ]\d{4})", text):
        text = f"{short[1]}{short[3]} - {short[2]}{short[3]}"
    joint = r"\s+(?:-|/|to|au|tot|bis|al?)\s+"
    if re.match(r"\d{4}(-\d\d){0,2}/\d{4}", text):
        joint = "/"
    elif re.fullmatch(r"[\d/.]{6,}-[\d/.]{6,}", text):
        joint = "-"
    ends = [_period(end, order) for end in re.split(joint, text, maxsplit=1)]
    first, last = ends[0], ends[-1]
    return (first[0], last[1]) if first and last and first[0] <= last[1] else None


def is_date(text: str) -> bool:
    """Whether a text is a date, if only a junk one, and not words with a number among them.

    >>> is_date("3 sept 2024 14:30"), is_date("12/30/1899"), is_date("no, week 36")
    (True, True, False)
    """
    text = re.sub(_CLOCK, "", text)
    return bool(re.fullmatch(r"[\d\W]{4,}", text) or any(span(text, order) for order in _ORDERS))


def is_day(text: str) -> bool:
    """Whether a text gives one day."""
    text = re.sub(_CLOCK, "", text)
    found = span(text, "dmy") or span(text, "mdy")
    return found is not None and found[0] == found[1]


def read_dates(
    columns: Mapping[str, pd.Series],
    longitude: Floats,
    fallback: str | None,
    window: Window | None,
    name: str,
) -> dict[str, Dates]:
    """A table's date columns, by role.

    A column's own dates settle whether the day or the month comes first. Failing that,
    `fallback` does, or the other columns, or the order that puts its dates nearest to the day in
    the column "planned", or else to `window`.
    """
    found = {role: coded(cells) for role, cells in columns.items()}
    distinct = {role: pd.Series(values, dtype="str") for role, (_, values) in found.items()}
    days = {role: _without_clock(values) for role, values in distinct.items() if len(values)}
    votes = {role: _votes(values) for role, values in days.items()}
    none = np.full(len(longitude), NO_DAY)
    result = {role: Dates(none.copy(), none, None) for role in columns.keys() - days}
    if "planned" in days and not np.isnat(planned := _days(days["planned"], "dmy")[0, 0]):
        window = window if votes["planned"][1] else (planned, planned)
    for role, texts in days.items():
        codes, (own, doubtful) = found[role][0], votes[role]
        order = _winner(own) or fallback
        if not own:
            order = order or _winner(sum((other for other, _ in votes.values()), Counter()))
        if not own and doubtful and window:
            order = order or _nearest_order(texts, window)
        if order is None and doubtful and role != "planned":
            row = columns[role].index[np.argmax(codes == np.argmax(texts == doubtful))]
            cause = "the column has dates of both kinds" if own else "no other date settles it"
            raise InputError(
                f"{name}, row {row}: {doubtful!r} in {columns[role].name!r} could have the day or "
                f"the month first, and {cause}. Add --date-order dmy or --date-order mdy."
            )
        day, latest = _days(texts, order)
        latest[~np.isnat(day)] = NO_DAY
        day, latest = day.take(codes), none if np.isnat(latest).all() else latest.take(codes)
        hours = _utc_hours(distinct[role])
        if not np.isnan(hours).all():
            shift = (hours[codes] + np.round(longitude / 15)) // 24
            day += np.nan_to_num(shift.clip(-1, 1)).astype("timedelta64[D]")
        result[role] = Dates(day, latest, order if doubtful else None)
    return result


def _without_clock(cells: pd.Series) -> pd.Series:
    if not cells.str.contains("[:hT]").any():
        return cells
    iso = cells.str.fullmatch(_ISO_TIME)
    return cells.mask(iso).str.replace(_CLOCK, "", regex=True).mask(iso, cells.str[:10])


def _nearest_order(texts: pd.Series, window: Window) -> str | None:
    """The order that keeps the dates clearly nearer to a window. Work follows its plan."""
    outside = {}
    for order in _ORDERS:
        days = _days(texts, order)[0]
        early, late = window[0] - days, days - window[1]
        outside[order] = np.nanmax(np.maximum(10 * early, late) / np.timedelta64(1, "D"), initial=0)
    best, other = sorted(outside, key=outside.__getitem__)
    return best if outside[best] <= min(120, outside[other] - 14) else None


def _days(texts: pd.Series, order: str | None) -> Any:
    """Rows of days and of latest days, with a last column for blank cells."""

    def parse(text: str) -> tuple[date | None, date | None]:
        found = span(text, order) if order else span(text, "dmy") or span(text, "mdy")
        if found is None:
            return None, None
        return found[0] if found[1] - found[0] <= LONGEST_RANGE else None, found[1]

    codes, distinct = pd.factorize(texts)
    pairs = np.array([*map(parse, distinct), (None, None)], dtype="datetime64[s]")
    return pairs[np.append(codes, -1)].T


def _votes(texts: pd.Series) -> tuple[Counter[str], str | None]:
    """How many dates allow only one order, and the first that has two meanings."""
    votes: Counter[str] = Counter()
    doubtful = None
    texts = texts.drop_duplicates()
    for text in texts[texts.str.contains(r"(?:^|\s)\d\d?\s?[-/. ]\s?\d\d?\s?[-/. ]")]:
        dmy, mdy = (span(text, order) for order in _ORDERS)
        if bool(dmy) != bool(mdy):
            votes["dmy" if dmy else "mdy"] += 1
        elif dmy != mdy:
            doubtful = doubtful or text
    if not votes and doubtful and re.match(r"\d+\.\s?\d+\.", doubtful):
        votes["dmy"] = 1  # No country that writes dates with points puts the month first.
    return votes, doubtful


def _winner(votes: Counter[str]) -> str | None:
    """The order that all dates have, but for a rare slip."""
    return next((order for order, n in votes.items() if n >= 0.95 * votes.total()), None)


def _utc_hours(texts: pd.Series) -> Floats:
    """The hour of each time in UTC, then NaN for blank cells. Midnight stands for a bare day."""
    if not texts.str.contains(r"Z$|UTC|GMT|\+00|^[0-9]{10}").any():
        return np.array([np.nan])
    clock = extract(texts, _UTC_CLOCK)
    hours = each(clock["hour"], float)
    hours[(hours == 0) & clock["rest"].isin(["00", "00:00"])] = np.nan
    stamped = texts.str.fullmatch(r"[0-9]{10}([0-9]{3})?").to_numpy(dtype=bool)
    seconds = texts[stamped].str[:10].astype("int64") % 86_400
    hours[stamped] = np.where(seconds > 0, seconds // 3600, np.nan)
    return np.append(hours, np.nan)


def _period(text: str, order: str) -> Span | None:
    """A day, a month or a year."""
    try:
        year, month, day = _fields(text, order)
        if year not in _YEARS or (year, month, day) == (1970, 1, 1):
            return None
        if month is None:
            return date(year, 1, 1), date(year, 12, 31)
        if day is None:
            return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
        return date(year, month, day), date(year, month, day)
    except (ValueError, OverflowError):
        return None


def _fields(text: str, order: str) -> tuple[int, int | None, int | None]:
    """A date's year, month and day. Raises ValueError if it has no year."""
    if re.fullmatch(r"\d{8}(\d{6})?", text):
        return int(text[:4]), int(text[4:6]), int(text[6:8])
    if (value := number(text)) >= 10_000:
        if value < 1e9:
            return (_SERIAL_ZERO + timedelta(days=value)).timetuple()[:3]
        seconds = value if value < 1e11 else value / 1000
        return (_EPOCH + timedelta(seconds=seconds)).timetuple()[:3]
    parts = re.findall(r"\d+", text)
    names = [words("month").get(fold(word)) for word in re.findall(r"[^\W\d]+", text)]
    if months := [name for name in names if name]:
        # The last one, because "mar" is also Tuesday in French, Spanish and Italian.
        parts.insert(1, months[-1])
        order = "dmy"
    elif re.search(r"[^\W\d]", re.sub(r"^[^\W\d]+\.?,?\s", "", text)):
        raise ValueError(text)
    match parts:
        case [year] if len(year) == 4 and not names:
            return int(year), None, None
        case [year, month] if len(year) == 4:
            return int(year), int(month), None
        case [month, year] if len(year) == 4:
            return int(year), int(month), None
        case [year, month, day] if len(year) == 4:
            return int(year), int(month), int(day)
        case [first, second, year] if len(year) in (2, 4):
            day, month = (first, second) if order == "dmy" else (second, first)
            century = 0 if len(year) == 4 else 2000 if year < "69" else 1900
            return century + int(year), int(month), int(day)
    raise ValueError(text)
