"""Where each row of a table is, and how well that is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nestfinder.errors import InputError
from nestfinder.options import ReadOptions
from nestfinder.reading import coordinates
from nestfinder.reading.cells import METRES, among, filled, meanings, quantities
from nestfinder.reading.columns import Columns
from nestfinder.reading.vocabulary import languages
from nestfinder.schema import Bools, Floats, Reason
from nestfinder.spatial.projection import GEOD

FARTHEST_FIND_M = 25_000


@dataclass(frozen=True)
class Positions:
    """A table's positions in degrees, NaN where they cannot be used."""

    latitude: Floats
    longitude: Floats
    uncertainty_m: Floats
    faults: dict[Reason, Bools]


def read_positions(
    columns: Columns, options: ReadOptions, found_nest: Bools, *, alone: bool
) -> Positions:
    """The positions of a table, which is `alone` if the options can be meant for no other.

    `found_nest` marks the rows of a field sheet whose search found a nest.
    """
    if columns.position == ("position",):
        y, x = coordinates.split_pairs(columns["position"])
        given = filled(columns["position"])
    else:
        y, x = (columns[role] for role in columns.position)
        given = filled(y) & filled(x)
    private = filled(columns["private_latitude"]) & options.private_coordinates
    at_nest = found_nest & (filled(columns["nest_latitude"]) | filled(columns["nest_longitude"]))
    site_y, site_x = y[at_nest], x[at_nest]
    for rows, prefix in ((private, "private"), (at_nest, "nest")):
        if rows.any():
            y = y.mask(rows, columns[f"{prefix}_latitude"])
            x = x.mask(rows, columns[f"{prefix}_longitude"])
            given = np.where(rows, filled(y) & filled(x), given)

    latitude, longitude = _degrees(y, x, columns, options.crs, alone=alone)
    if at_nest.any():
        site = _degrees(site_y, site_x, columns, options.crs, alone=alone)
        _require_near(site, (latitude[at_nest], longitude[at_nest]), site_y.index, columns.name)
    faults = coordinates.faults(latitude, longitude, given)
    latitude[faults[Reason.OUT_OF_RANGE]] = longitude[faults[Reason.OUT_OF_RANGE]] = np.nan
    faults[Reason.OBSCURED] = np.zeros(len(y), dtype=bool)
    for cells in columns.all("obscured"):
        obscured = among(meanings(cells, "obscured", "answer"), "obscured", "yes")
        faults[Reason.OBSCURED] |= obscured & ~private

    uncertainty_m = quantities(columns["uncertainty_m"], METRES, columns.thousands)
    if found_nest.any():
        radius_m = quantities(columns["radius_m"], METRES, columns.thousands)
        uncertainty_m = np.where(found_nest & ~at_nest, radius_m, uncertainty_m)
    uncertainty_m[uncertainty_m < 0] = np.nan
    return Positions(latitude, longitude, uncertainty_m, faults)


def _require_near(
    site: tuple[Floats, Floats], nest: tuple[Floats, Floats], rows: pd.Index, name: str
) -> None:
    """Stop at a nest that its own site's crew cannot have found, since a live nest is at stake."""
    apart_m = GEOD.inv(site[1], site[0], nest[1], nest[0])[2]
    for row in rows[np.isfinite(site[0] + site[1]) & ~(apart_m < FARTHEST_FIND_M)]:
        raise InputError(
            f"{name}, row {row}: the nest's position is incomplete, or over "
            f"{FARTHEST_FIND_M / 1000:.0f} km from its site. Check nest_latitude and "
            "nest_longitude, and that they are not swapped, or leave both blank."
        )


def _degrees(
    y: pd.Series, x: pd.Series, columns: Columns, crs: str | None, *, alone: bool
) -> tuple[Floats, Floats]:
    o = coordinates.side_of_o(languages(columns.headers))
    latitude, longitude = coordinates.read_degrees(y, x, o)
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
    if crs and "outcome" not in columns and y.name != "geometry latitude":
        rows = coordinates.on_earth(latitude, longitude)
        latitude[rows], longitude[rows] = coordinates.from_crs(latitude[rows], longitude[rows], crs)
    return latitude, longitude
