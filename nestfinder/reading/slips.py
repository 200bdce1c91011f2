"""Dates and positions that are valid in themselves, but that the other rows show to be mistyped."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.schema import Bools, Floats, Reason
from nestfinder.spatial.boxes import Box, great_circle
from nestfinder.spatial.land import Water, outline
from nestfinder.spatial.places import nearest_towns, towns

#: A few dates this long after all the others would set the plan's day by themselves.
GAP_DAYS = 90
#: A position this far from land is in the open sea, and one this near a town is among people.
OPEN_SEA_M, NEAR_TOWN_M = 10_000, 25_000
#: How far a slip must move a row to be noticed at all, on land, and whatever the other rows do.
LEAST_M, FAR_M, REMOTE_M = 50_000, 200_000, 1_000_000

_DAY = np.timedelta64(1, "D")
#: Each slip, as the matrix that turns a latitude and longitude into what was meant.
_SLIPS: list[tuple[Reason, Any]] = [
    (Reason.LOST_SIGN, [[1, 0], [0, -1]]),
    (Reason.LOST_SIGN, [[-1, 0], [0, 1]]),
    (Reason.LOST_SIGN, [[-1, 0], [0, -1]]),
    (Reason.SWAPPED, [[0, 1], [1, 0]]),
    *((Reason.MISPLACED_POINT, np.diag(by)) for by in ([10, 1], [1, 10], [0.1, 1], [1, 0.1])),
]


def in_the_future(days: Any) -> Bools:
    """Which days are still to come, and stand over half a year beyond most of the others.

    Nothing in the records tells 2032 typed for 2023 from the first hornet in nine years, so this
    is the one place where today's date counts.
    """
    today = np.datetime64(datetime.now(UTC).date())
    if not (days > today).any():
        return np.zeros(len(days), dtype=bool)
    known = np.sort(days[~np.isnat(days)])
    later = known[(len(known) - 1) // 2 :]
    beyond = later[1:][(np.diff(later) > 183 * _DAY) & (later[1:] > today)]
    return days >= (beyond[0] if len(beyond) else np.datetime64("NaT"))


def far_ahead(days: Any) -> Bools:
    """Which days are among the last twentieth, and follow a gap of over `GAP_DAYS`."""
    seconds = days.view(np.int64)[~np.isnat(days)]
    few = min(max(3, len(seconds) // 20), (len(seconds) - 1) // 2)
    if few < 1 or np.ptp(seconds) <= GAP_DAYS * 86_400:
        return np.zeros(len(days), dtype=bool)
    last = np.sort(np.partition(seconds, -few - 1)[-few - 1 :])
    beyond = last[1:][np.diff(last) > GAP_DAYS * 86_400]
    return days >= (beyond[0].astype(days.dtype) if len(beyond) else np.datetime64("NaT"))


def out_of_turn(days: Any, ahead: Bools, ids: pd.Series) -> tuple[Bools, Bools]:
    """Of one table's days that are far `ahead`, those that are mistyped and those that may be.

    A new season's rows come after the old ones. So where ids or rows run in order of date, one
    that stands among the old rows is mistyped. A single row is in doubt if, whole years earlier,
    it would have been the next row, or in a table with no order, a typical one.
    """
    rest, none = ~np.isnat(days) & ~ahead, np.zeros(len(days), dtype=bool)
    if rest.sum() < 2 or not ahead.any():
        return none, none
    number, place = (days - days[rest].min()) / _DAY, np.arange(len(days), dtype=float)
    serial = ids.str.extract(r"^\D*(\d{1,15})$", expand=False).astype(float).to_numpy()
    orders = [serial] if np.isfinite(serial).all() and len(set(serial)) == len(serial) else []
    old, span = number[rest], np.quantile(number[rest], [0.05, 0.95])
    for order in (*orders, place):
        inside = ahead & (order > order[rest].min()) & (order < order[rest].max())
        ranks = [pd.Series(values).rank() for values in (order[rest], old)]
        if np.ptp(old) and abs(np.corrcoef(ranks)[0, 1]) > 0.8:
            mistyped, suspect, span = inside, ahead & ~inside, old.max() + np.array([-7, 7])
            break
    else:
        mistyped, suspect = none, inside

    def fits(first: float, last: float) -> Bools:
        return (number - first) % 365.25 <= last - first

    # A few rows are in order by chance.
    mistyped = mistyped & (rest.sum() >= 5 or fits(old.min() - 30, old.max() + 30))
    return mistyped, suspect & fits(*span) & (ahead.sum() == 1 and rest.sum() >= 20)


def misplaced(latitude: Floats, longitude: Floats) -> dict[Reason, Bools]:
    """The positions that are slips, by reason. The key OUTLIER has those where either may be."""
    cell, _ = pd.factorize(_key(latitude, longitude, 0.02), sort=True, size_hint=1000)
    rows = np.bincount(cell)
    y, x = (np.bincount(cell, axis) / rows for axis in (latitude, longitude))

    blank = (latitude == 0) | (longitude == 0) | (latitude == longitude)
    real = rows - np.bincount(cell[blank], minlength=len(rows))
    if blank.any():
        blank &= (_near(y, x, real, 0.1)(y, x) == 0)[cell] & real.any()
        rows = rows - np.bincount(cell[blank], minlength=len(rows))

    found = _mirrored(y, x, rows)
    alone = _near(y, x, rows, 0.02)(y, x) < 3
    wet = _wet(y, x) if alone.any() else alone
    adrift = np.flatnonzero(alone & wet)
    # Slips are few. Many rows at sea are made-up points, which people try the program on.
    if 0 < len(adrift) <= min(100, max(3, rows.sum() / 20)) and rows[wet].sum() < rows.sum() / 4:
        found[Reason.AT_SEA] = np.zeros(len(rows), dtype=bool)
        found[Reason.AT_SEA][adrift] = [_in_open_sea(y[one], x[one]) for one in adrift]
    return {Reason.PLACEHOLDER: blank} | {r: at[cell] for r, at in found.items() if at.any()}


def wrong_way_round(latitude: float, longitude: float) -> set[Reason]:
    """The slips that a whole table may have, given a position in its middle.

    That position lies far from any town, and what was meant lies by a town, or for swapped axes,
    on land instead of in the open sea.
    """
    if _by_town(latitude, longitude, NEAR_TOWN_M):
        return set()
    at_sea, found = _in_open_sea(latitude, longitude), set()
    for reason, matrix in _SLIPS[:4]:
        y, x = np.dot(matrix, [latitude, longitude])
        # A minus sign is lost, not gained.
        if abs(y) > 90 or (reason == Reason.LOST_SIGN and (y > latitude or x > longitude)):
            continue
        ashore = at_sea and reason == Reason.SWAPPED and abs(y) < 72 and not _in_open_sea(y, x)
        if ashore or _by_town(y, x, NEAR_TOWN_M / 3):
            found.add(reason)
    return found


def _mirrored(y: Floats, x: Floats, rows: Any) -> dict[Reason, Bools]:
    """The cells that a slip would carry, with most of their neighbours, from among other rows.

    Of the two places, the slip is the one at sea or far from towns. Where they are alike in that,
    it must match closely, lie far off, and have far fewer rows.
    """
    found = {reason: np.zeros(len(y), dtype=bool) for reason in (*dict(_SLIPS), Reason.OUTLIER)}
    around, close = _near(y, x, rows, 0.5), _near(y, x, rows, 0.05)
    bounds = Box.around(y, x, 2 * LEAST_M)
    for reason, matrix in _SLIPS:
        to_y, to_x = np.dot(matrix, [y, x])
        if not bounds.holds(to_y, to_x).any():
            continue
        moved_m = great_circle(y, x, to_y, to_x)[0]
        remote = (moved_m > REMOTE_M) & (np.abs(to_y) <= 90)
        # A range that reaches the divide, such as Greenwich, may well lie on both sides of it.
        apart = remote | (reason != Reason.MISPLACED_POINT and moved_m[rows > 0].min() > LEAST_M)
        closely, roughly = (
            match & (_near(y, x, rows * match, 0.5)(y, x) >= 0.75 * around(y, x))
            for match in (apart & (close(to_y, to_x) > 0), remote & (around(to_y, to_x) > 0))
        )
        if not len(at := np.flatnonzero((closely | roughly) & (rows > 0))):
            continue
        here, there = (y[at], x[at]), (to_y[at], to_x[at])
        own, other = _plausibility(*here), _plausibility(*there)
        ratio = around(*here) / around(*there)
        alike = (own == other) & (own > 0) & closely[at] & (moved_m[at] > FAR_M)
        found[reason][at] |= (other > own) | alike & (ratio < 0.5)
        found[Reason.OUTLIER][at] |= alike & remote[at] & (ratio >= 0.5) & (ratio <= 2)
    return found


def _key(latitude: Floats, longitude: Floats, size_deg: float) -> Floats:
    return np.floor(latitude / size_deg) * 2**20 + np.floor(longitude / size_deg)


def _near(y: Floats, x: Floats, rows: Any, size_deg: float) -> Any:
    """A function that counts the rows in the nine squares of this size around some positions."""
    order = np.argsort(keys := _key(y, x, size_deg))
    keys, total = keys[order], np.append(0, np.cumsum(rows[order]))

    def count(latitude: Floats, longitude: Floats) -> Any:
        middle = _key(latitude, longitude, size_deg) + 2**20 * np.array([[-1], [0], [1]])
        first, last = (np.searchsorted(keys, middle + step) for step in (-1, 2))
        return (total[last] - total[first]).sum(axis=0)

    return count


def _plausibility(y: Floats, x: Floats) -> Any:
    """0 for open water, 1 for land, and 2 for land by a town."""
    by_town = nearest_towns(y, x, NEAR_TOWN_M)["town"].notna().to_numpy()
    return ~_wet(y, x) * (1 + by_town)


def _wet(y: Floats, x: Floats) -> Bools:
    return Water(Box.around(y, x, 1000)).covers(y, x)


def _in_open_sea(latitude: float, longitude: float) -> bool:
    return outline(Box.around([latitude], [longitude], OPEN_SEA_M)).land.is_empty


def _by_town(latitude: float, longitude: float, within_m: float) -> bool:
    return not towns(Box.around([latitude], [longitude], within_m)).empty
