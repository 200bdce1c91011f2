"""Positions that are valid in themselves, but that the other rows and the land show to be slips."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.reading.cells import among
from nestfinder.reading.parts import REASONS, Part
from nestfinder.reading.roles import POSITIONS
from nestfinder.schema import Bools, Floats, Reason
from nestfinder.spatial.boxes import Box, great_circle
from nestfinder.spatial.land import Water, outline
from nestfinder.spatial.places import nearest_towns, towns

#: A position this far from land is in the open sea, and one this near a town is among people.
OPEN_SEA_M, NEAR_TOWN_M = 10_000, 25_000
#: How far a slip must move a row to be noticed at all, on land, and whatever the other rows do.
LEAST_M, FAR_M, REMOTE_M = 50_000, 200_000, 1_000_000

_AS_GIVEN = "If the positions are right as they are, add --crs EPSG:4326."
#: Each slip, as the matrix that turns a latitude and longitude into what was meant.
_SLIPS: list[tuple[Reason, Any]] = [
    (Reason.LOST_SIGN, [[1, 0], [0, -1]]),
    (Reason.LOST_SIGN, [[-1, 0], [0, 1]]),
    (Reason.LOST_SIGN, [[-1, 0], [0, -1]]),
    (Reason.SWAPPED, [[0, 1], [1, 0]]),
    *((Reason.MISPLACED_POINT, np.diag(by)) for by in ([10, 1], [1, 10], [0.1, 1], [1, 0.1])),
]


def exclude_misplaced(records: pd.DataFrame, codes: Any, parts: Sequence[Part]) -> None:
    """Put the reasons for slips into `codes`, and refuse a table in which all rows have one."""
    located = REASONS.index(Reason.AT_SEA)
    if not len(rows := np.flatnonzero(codes > located)):
        return
    latitude, longitude = (records[axis].to_numpy() for axis in ("latitude", "longitude"))
    found, undecided = _slips(latitude[rows], longitude[rows])
    for reason, chosen in found.items():
        codes[rows[chosen]] = np.minimum(codes[rows[chosen]], REASONS.index(reason))
    for one in records.iloc[[row for row in rows[undecided] if codes[row] > located]].itertuples():
        raise InputError(
            f"{one.file}, row {one.row}: {one.latitude:g}, {one.longitude:g} is where about as "
            "many other rows would lie with a minus sign lost, their axes swapped or a decimal "
            f"point moved. Correct one group or the other. {_AS_GIVEN}"
        )
    for part in parts:
        rows = np.flatnonzero(among(records["file"], part.name) & (codes > located))
        if len(rows) >= 3:
            rows = rows[:: len(rows) // 1000 + 1]
            middle = rows[np.argsort(longitude[rows])[len(rows) // 2]]
            _require_right_way_round(part, latitude[middle], longitude[middle])


def _slips(latitude: Floats, longitude: Floats) -> tuple[dict[Reason, Bools], Bools]:
    """The positions that are slips, by reason, and those of which either half may be.

    The work is done on cells of about 2 km, so its cost follows the ground, not the rows.
    """
    cell, _ = pd.factorize(_key(latitude, longitude, 0.02), sort=True, size_hint=1000)
    rows = np.bincount(cell)
    y, x = (np.bincount(cell, axis) / rows for axis in (latitude, longitude))

    blank = (latitude == 0) | (longitude == 0) | (latitude == longitude)
    real = rows - np.bincount(cell[blank], minlength=len(rows))
    if blank.any():
        blank &= (_near(y, x, real, 0.1)(y, x) == 0)[cell] & real.any()
        rows = rows - np.bincount(cell[blank], minlength=len(rows))

    found, undecided = _mirrored(y, x, rows)
    alone = _near(y, x, rows, 0.02)(y, x) < 3
    wet = _wet(y, x) if alone.any() else alone
    adrift = np.flatnonzero(alone & wet)
    # Slips are few. Many rows at sea are made-up points, which people try the program on.
    if 0 < len(adrift) <= min(100, max(3, rows.sum() / 20)) and rows[wet].sum() < rows.sum() / 4:
        found[Reason.AT_SEA] = np.zeros(len(rows), dtype=bool)
        found[Reason.AT_SEA][adrift] = [_in_open_sea(y[one], x[one]) for one in adrift]
    by_row = {reason: cells[cell] for reason, cells in found.items() if cells.any()}
    return {Reason.PLACEHOLDER: blank} | by_row, undecided[cell]


def _require_right_way_round(part: Part, latitude: float, longitude: float) -> None:
    """Refuse a table whose middle lies far from any town, if a slip would explain it.

    What was meant must lie by a town, or for swapped axes, on land instead of in the open sea.
    """
    if _by_town(latitude, longitude, NEAR_TOWN_M):
        return
    north, east = (
        part.roles.get(a) or part.roles.get(b) for a, b in zip(*POSITIONS[::2], strict=True)
    )
    swap = "Put the latitude first"
    if north and east:
        swap = f'Add --column "latitude={east[0]}" --column "longitude={north[0]}"'
    remedies = {
        Reason.LOST_SIGN: "a minus sign seems to be lost. Add it, or write W or S there",
        Reason.SWAPPED: f"latitude and longitude seem to be swapped. {swap}",
    }
    at_sea, found = _in_open_sea(latitude, longitude), set()
    for reason, matrix in _SLIPS[:4]:
        y, x = np.dot(matrix, [latitude, longitude])
        # A minus sign is lost, not gained.
        if abs(y) > 90 or (reason == Reason.LOST_SIGN and (y > latitude or x > longitude)):
            continue
        ashore = at_sea and reason == Reason.SWAPPED and abs(y) < 72 and not _in_open_sea(y, x)
        if ashore or _by_town(y, x, NEAR_TOWN_M / 3):
            found.add(remedies[reason])
    if found:
        raise InputError(
            f"{part.name}: its positions, such as {latitude:g}, {longitude:g}, are at sea or far "
            f"from any town, and {'. Or else '.join(sorted(found, reverse=True))}. {_AS_GIVEN}"
        )


def _mirrored(y: Floats, x: Floats, rows: Any) -> tuple[dict[Reason, Bools], Bools]:
    """The cells that a slip would carry, with most of their neighbours, from among other rows.

    Of the two places, the slip is the one at sea or far from towns. Where they are alike in that,
    it must match closely, lie far off and have far fewer rows. With as many, it is undecided.
    """
    found = {reason: np.zeros(len(y), dtype=bool) for reason, _ in _SLIPS}
    undecided = np.zeros(len(y), dtype=bool)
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
        slipped = (other > own) | alike & (ratio < 0.5)
        # Where a good part of a group lies at sea, the part ashore has the same slip.
        beside = _near(*here, rows[at] * slipped, 0.5)(*here) >= around(*here) / 3
        found[reason][at] |= slipped | beside & closely[at] & (ratio < 0.5)
        undecided[at] |= alike & remote[at] & (ratio >= 0.5) & (ratio <= 2)
    return found, undecided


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
