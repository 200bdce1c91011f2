"""`read` and `check`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from nestfinder.errors import InputError
from nestfinder.options import ReadOptions, takes
from nestfinder.output.check import check_text, table_error_text
from nestfinder.reading import TableError, load, take_in
from nestfinder.schema import COLUMNS


@dataclass(frozen=True, repr=False)
class Check:
    """How some files were understood. It prints as its `text`."""

    text: str

    def __repr__(self) -> str:
        return self.text


@takes(ReadOptions)
def check(source: Any, **options: Any) -> Check:
    """Show how each column of `source` is understood, and which rows would be used."""
    try:
        return Check(check_text(*take_in(source, ReadOptions.of(options), ())))
    except TableError as error:
        raise InputError(table_error_text(error)) from None


@takes(ReadOptions)
def read(source: Any, **options: Any) -> Any:
    """The records as a GeoDataFrame in EPSG:4326, one row for each input row.

    `source` is a path, a DataFrame, a GeoDataFrame or a list of those. The column `used` says
    whether a row counts, and `reason` why not. Columns named in `show` are added as text.
    """
    import geopandas as gpd

    intake = load(source, ReadOptions.of(options))
    shown = intake.shown.rename(columns={name: f"{name}_text" for name in [*COLUMNS, "geometry"]})
    records = pd.concat([intake.records, shown], axis="columns")
    points = gpd.points_from_xy(records["longitude"], records["latitude"], crs=4326)
    points[records["latitude"].isna().to_numpy()] = None
    return gpd.GeoDataFrame(records, geometry=points)
