"""Where each row of a table is, and how well that is known."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.options import ReadOptions
from nestfinder.parallel import together
from nestfinder.reading import coordinates
from nestfinder.reading.cells import METRES, among, each, filled, quantities
from nestfinder.reading.columns import Columns
from nestfinder.reading.sheets import Outcomes, read_outcomes
from nestfinder.schema import Bools, Floats, Reason
from nestfinder.spatial.boxes import great_circle

FARTHEST_FIND_M = 25_000


@dataclass(frozen=True)
class Positions:
    """A table's positions in degrees, NaN where they cannot be used."""

    latitude: Floats
    longitude: Floats
    uncertainty_m: Floats
    faults: dict[Reason, Bools]


def read_positions(
    columns: Columns, options: ReadOptions, sheet: Outcomes | None = None, *, alone: bool
) -> Positions:
    """The positions of a table, which is `alone` if the options can be meant for no other."""
    sheet = sheet or read_outcomes(columns)
    uncertainty_m = np.full(len(columns), np.nan)
    if columns.position == ("position",):
        cells = columns.text("position")
        y, x, uncertainty_m = coordinates.split_positions(cells)
        given = filled(cells)
    else:
        y, x = together(*(partial(columns.text, role) for role in columns.position))
        given = filled(y) & filled(x)
    private = columns.has("private_latitude") & options.private_coordinates
    site_y, site_x = y, x
    for rows, prefix in ((private, "private"), (sheet.placed, "nest")):
        if rows.any():
            y = y.mask(rows, columns.text(f"{prefix}_latitude"))
            x = x.mask(rows, columns.text(f"{prefix}_longitude"))
            given = np.where(rows, filled(y) & filled(x), given)

    latitude, longitude = _degrees(y, x, columns, options.crs, alone=alone)
    if sheet.placed.any():
        site = _degrees(site_y, site_x, columns, options.crs, alone=alone)
        _require_near(site, (latitude, longitude), y.index, columns.name)
    faults = coordinates.faults(latitude, longitude, given)
    latitude[faults[Reason.OUT_OF_RANGE]] = longitude[faults[Reason.OUT_OF_RANGE]] = np.nan
    flags = columns.meanings(columns["position_issue"], "position_issue")
    faults[Reason.FLAGGED_POSITION] = among(flags, "yes")
    faults[Reason.OBSCURED], faults[Reason.IMPRECISE] = columns.none(), columns.none()
    for cells in columns.all("obscured"):
        obscured = among(columns.meanings(cells, "obscured", "answer"), "obscured", "yes")
        faults[Reason.OBSCURED] |= obscured & ~private

    # The widest uncertainty counts, but a public position's says nothing of the private one.
    for cells in columns.all("uncertainty_m"):
        amounts = quantities(cells, METRES, columns.thousands)
        applies = (amounts >= 0) & ~(private & ("public" in str(cells.name)))
        np.fmax(uncertainty_m, amounts, out=uncertainty_m, where=applies)
        worded = each(
            cells, lambda text: columns.source.meaning(text, "accuracy") == "coarse", False
        )
        faults[Reason.IMPRECISE] |= worded
    if (at_site := (sheet.nest | sheet.hornets) & ~sheet.placed).any():
        uncertainty_m[at_site] = quantities(columns["radius_m"][at_site], METRES, columns.thousands)
    return Positions(latitude, longitude, uncertainty_m, faults)


def _require_near(
    site: tuple[Floats, Floats], nest: tuple[Floats, Floats], rows: pd.Index, name: str
) -> None:
    """Stop at a nest that its own site's crew cannot have found, since a live nest is at stake."""
    apart_m = great_circle(*site, *nest)[0]
    for row in rows[coordinates.on_earth(*site) & ~(apart_m < FARTHEST_FIND_M)]:
        raise InputError(
            f"{name}, row {row}: the nest's position is incomplete, or over "
            f"{FARTHEST_FIND_M / 1000:.0f} km from its site. Check nest_latitude and "
            "nest_longitude, and that they are not swapped, or leave both blank."
        )


def _degrees(
    y: pd.Series, x: pd.Series, columns: Columns, crs: str | None, *, alone: bool
) -> tuple[Floats, Floats]:
    latitude, longitude = coordinates.read_degrees(y, x, lambda: columns.side_of_o)
    if crs and coordinates.is_projected(crs):
        # Rows in degrees stay so: one --crs serves all files, and a field sheet is among them.
        rows = ~coordinates.on_earth(latitude, longitude) | (alone and "x" in columns)
        rows &= (latitude != 0) | (longitude != 0)
        grouped = x[rows].dropna().str.fullmatch(r"\d{1,3}([.,]\d{3})+").all()
        thousands = ".," if grouped else columns.thousands
        north, east = (quantities(cells[rows], {"m": 1}, thousands) for cells in (y, x))
        north, east = coordinates.from_crs(north, east, crs)
        outside = np.isnan(north) & np.isfinite(latitude + longitude)[rows]
        if outside.sum() > np.isfinite(latitude + longitude).sum() / 2:
            raise InputError(
                f"{columns.name}: with --crs {crs}, the positions fall far outside that system's "
                "area. Check the system, and that x and y are not swapped "
                "(--column x=NAME --column y=NAME)."
            )
        latitude[rows], longitude[rows] = np.where(outside, np.inf, [north, east])
        return latitude, longitude
    coordinates.refuse_misread(y, x, latitude, longitude, columns.name)
    if crs and columns.source.holds != "sheet" and y.name != "geometry latitude":
        rows = coordinates.on_earth(latitude, longitude)
        latitude[rows], longitude[rows] = coordinates.from_crs(latitude[rows], longitude[rows], crs)
    return latitude, longitude
