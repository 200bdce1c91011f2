"""The coast, lakes, rivers and towns that a page holds, so that its map needs no network."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from nestfinder.output.language import _
from nestfinder.schema import Floats
from nestfinder.spatial import land, places
from nestfinder.spatial.boxes import Box

#: Places further than this from the most important one get a sheet of their own, up to so many.
SHEET_REACH_M, MOST_SHEETS = 1_000_000, 4
#: A sheet reaches this far beyond its places. Small towns are named only nearer than that.
MARGIN_M, SMALL_TOWNS_M = 150_000, 25_000
MOST_POINTS, MOST_TOWNS = 30_000, 3000
#: Outlines are rounded to this many steps to a degree, which is about 10 m.
STEPS = 10_000


def geography(latitude: Floats, longitude: Floats) -> dict[str, Any]:
    """What `assets/geography.js` draws around these places, the most important first."""
    groups: list[tuple[Floats, Floats]] = []
    while len(latitude) and len(groups) < MOST_SHEETS:
        near = Box.around(latitude[:1], longitude[:1], SHEET_REACH_M).holds(latitude, longitude)
        groups.append((latitude[near], longitude[near]))
        latitude, longitude = latitude[~near], longitude[~near]
    sheets = [_sheet(*group, share=1 / len(groups)) for group in groups]
    return {"sheets": sheets, "steps": STEPS}


def credits() -> str:
    """Whose the outlines and the names are, for any page that shows either."""
    return _(
        "Coast, lakes and rivers: GSHHG, by Wessel and Smith (LGPL). "
        "Place names: GeoNames (CC BY 4.0)."
    )


def lines(shapes: shapely.Geometry) -> list[Floats]:
    """The longitudes and latitudes of each ring or line in one layer of an outline."""
    parts = shapely.get_parts(shapes)
    parts = shapely.get_rings(parts) if isinstance(shapes, shapely.MultiPolygon) else parts
    return list(map(shapely.get_coordinates, parts))


def _sheet(latitude: Floats, longitude: Floats, share: float) -> dict[str, Any]:
    box = Box(*np.round(Box.around(latitude, longitude, MARGIN_M), 1).tolist())
    outline = land.outline(box, int(share * MOST_POINTS))
    towns = places.towns(box)
    near = Box.around(latitude.round(1), longitude.round(1), SMALL_TOWNS_M)
    most = int(share * MOST_TOWNS)
    inner = pd.Series(near.holds(towns["latitude"].to_numpy(), towns["longitude"].to_numpy()))
    towns = towns[(towns.index < most // 10) | inner & (inner.cumsum() <= most)]
    return {
        "box": box,
        **{name: list(map(_steps, lines(shapes))) for name, shapes in vars(outline).items()},
        "towns": towns.round(3).to_dict("list"),
    }


def _steps(line: Floats) -> list[int]:
    """A line as x, y, and then the steps from each point to the next."""
    return np.diff(np.rint(line * STEPS).astype(int), axis=0, prepend=0).ravel().tolist()
