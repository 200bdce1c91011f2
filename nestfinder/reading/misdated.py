"""Dates that are valid in themselves, but that the other rows show to be mistyped."""

from datetime import UTC, date, datetime
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import among
from nestfinder.reading.dates import NO_DAY
from nestfinder.schema import Bools, Kind, Note, Status

#: A few dates this long after all the others would set the plan's day by themselves.
GAP_DAYS = 90

_DAY = np.timedelta64(1, "D")


def drop_mistyped_dates(records: pd.DataFrame, as_of: date | None) -> list[Note]:
    """Take out the dates that cannot be right, since the latest date sets the plan's season."""
    total, notes = 0, []
    for name in ("reported", "date"):
        days = records[name].to_numpy()
        wrong = _in_the_future(days, as_of)
        if name == "date":
            late = days > records["reported"].to_numpy() + 31 * _DAY
            wrong |= late & among(records["kind"], Kind.SIGHTING)
        total += int(wrong.sum())
        ahead = far_ahead(np.where(wrong, NO_DAY, days) if wrong.any() else days)
        for file in records["file"][ahead].unique():
            rows = np.flatnonzero(among(records["file"], file) & ~wrong)
            mistyped, doubted = _out_of_turn(days[rows], ahead[rows], records["id"][rows])
            wrong[rows[mistyped]] = True
            for one in records.iloc[rows[mistyped]].to_dict("records")[:3]:
                notes.append(Note("out_of_turn", file=file, row=str(one["row"]), day=one[name]))
            for one in records.iloc[rows[doubted]].itertuples():
                unreported = pd.isna(one.reported) or one.reported == one.date
                if name == "date" and not as_of and unreported and one.status != Status.REJECTED:
                    raise InputError(
                        f"{file}, row {one.row}: {one.date:%Y-%m-%d} alone would start a new "
                        "season, and fits the other rows if its year is mistyped. Correct it, or "
                        f"if it is right, add --as-of {one.date:%Y-%m-%d}."
                    )
        if name == "date" and not as_of and (first := ahead & ~wrong).any():
            notes.append(Note("few_late_rows", n=int(first.sum()), day=records[name][first].min()))
        if wrong.any():
            records[name] = np.where(wrong, NO_DAY, days)
    return notes + [Note("mistyped_dates", n=total)] * bool(total)


def _in_the_future(days: Any, as_of: date | None) -> Bools:
    """Which days are still to come, and stand over half a year beyond most of the others.

    Nothing in the records tells 2032 typed for 2023 from the first hornet in nine years, so this
    is the one place where today's date counts. A day up to `as_of` has come, and many rows that
    carry on within a year are the next season of an exercise.
    """
    today = np.datetime64(max(datetime.now(UTC).date(), as_of or date.min))
    if not (days > today).any():
        return np.zeros(len(days), dtype=bool)
    known = np.sort(days[~np.isnat(days)])
    later = known[(len(known) - 1) // 2 :]
    few = np.arange(len(later) - 1, 0, -1) <= max(3, len(known) // 20)
    beyond = later[1:][(np.diff(later) > np.where(few, 183, 400) * _DAY) & (later[1:] > today)]
    return days >= (beyond[0] if len(beyond) else NO_DAY)


def far_ahead(days: Any) -> Bools:
    """Which days are among the last twentieth, and follow a gap of over `GAP_DAYS`."""
    seconds = days.view(np.int64)[~np.isnat(days)]
    few = min(max(3, len(seconds) // 20), (len(seconds) - 1) // 2)
    if few < 1 or np.ptp(seconds) <= GAP_DAYS * 86_400:
        return np.zeros(len(days), dtype=bool)
    last = np.sort(np.partition(seconds, -few - 1)[-few - 1 :])
    beyond = last[1:][np.diff(last) > GAP_DAYS * 86_400]
    return days >= (beyond[0].astype(days.dtype) if len(beyond) else NO_DAY)


def _out_of_turn(days: Any, ahead: Bools, ids: pd.Series) -> tuple[Bools, Bools]:
    """Of one table's days that are far `ahead`, those that are mistyped and those that may be.

    A new season's rows come after the old ones. So where ids or rows run in order of date, one
    that stands among the old rows is mistyped. A single row is in doubt if, whole years earlier,
    it would have fitted beside its neighbour, or in a table with no order, among the rest.
    """
    rest, none = ~np.isnat(days) & ~ahead, np.zeros(len(days), dtype=bool)
    if rest.sum() < 2 or not ahead.any():
        return none, none
    number, place = (days - days[rest].min()) / _DAY, np.arange(len(days), dtype=float)
    serial = ids.str.extract(r"^\D*(\d{1,15})$", expand=False).astype(float).to_numpy()
    orders = [serial] if np.isfinite(serial).all() and len(set(serial)) == len(serial) else []
    old, mistyped = number[rest], none
    for order in (*orders, place):
        inside = ahead & (order > order[rest].min()) & (order < order[rest].max())
        ranks = [pd.Series(values).rank() for values in (order[rest], old)]
        if np.ptp(old) and abs(np.corrcoef(ranks)[0, 1]) > 0.8:
            neighbour = old[np.argmin(np.abs(order[rest] - order[ahead][0]))]
            mistyped, suspect, span = inside, ahead & ~inside, (neighbour - 7, neighbour + 7)
            break
    else:
        suspect, span = inside, (old.min() - 7, old.max() + 7)

    def fits(first: float, last: float) -> Bools:
        return (number - first) % 365.25 <= last - first

    # A few rows are in order by chance.
    mistyped = mistyped & (rest.sum() >= 5 or fits(old.min() - 30, old.max() + 30))
    return mistyped, suspect & fits(*span) & (ahead.sum() == 1 and rest.sum() >= 20)
