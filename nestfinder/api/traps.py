"""`traps`, and the layout that it returns."""

from pathlib import Path
from typing import Any

import folium
import geopandas as gpd

from nestfinder.analysis.traps import Layout, lay_out
from nestfinder.options import TrapOptions, takes
from nestfinder.output.language import language
from nestfinder.output.messages.traps import describe
from nestfinder.output.page import framed
from nestfinder.output.traps import named_traps, save_traps, traps_html, traps_map


@takes(TrapOptions)
def traps(source: Any, **options: Any) -> "TrapLayout":
    """Place n traps where they cover most of the nests to come, around any that stand already.

    `source` is a path, a DataFrame, a GeoDataFrame or a list of those. The options are those of
    `nestfinder traps`.

    >>> import nestfinder
    >>> len(nestfinder.traps(nestfinder.simulate().nests.head(1), n=20).sites)
    20
    """
    return TrapLayout(lay_out(source, TrapOptions.of(options)))


class TrapLayout:
    """Where traps go, and the zones to watch."""

    def __init__(self, layout: Layout) -> None:
        self._layout, table = layout, named_traps(layout)
        points = gpd.points_from_xy(table["longitude"], table["latitude"])
        #: The new traps, best first: rank, trap_id, latitude, longitude, place, covered.
        self.sites = gpd.GeoDataFrame(table, geometry=points, crs=4326)
        #: The day that the layout is for, or None if no record has a date.
        self.date = layout.seen.date
        #: The share of the expected nests that the standing and the new traps cover.
        self.covered = float(layout.covered[len(table)])
        #: The same with twice as many new traps, or with as many of those as fit.
        self.covered_by_twice = float(layout.covered[-1])

    @property
    def zones(self) -> gpd.GeoDataFrame:
        """The ground that holds 50%, 90% and 99% of the nests: level, area_km2, geometry."""
        return self._layout.zones

    def map(self) -> folium.Map:
        """The page's map."""
        with language(self._layout.options.language):
            return traps_map(self._layout)

    def save(self, folder: str | Path) -> list[Path]:
        """Write traps.html and the files that go with it into a folder, and return their paths."""
        return save_traps(self._layout, folder)

    def __repr__(self) -> str:
        return describe(self._layout)

    def _repr_html_(self) -> str:
        return framed(traps_html(self._layout), "Traps")
