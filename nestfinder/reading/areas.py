"""Named polygons, such as municipalities."""

import os
from typing import Any

import geopandas as gpd
import pandas as pd
import shapely

from nestfinder.errors import InputError
from nestfinder.reading.shapes import existing, gis_layers, read_shapes

#: The header of a column of names, in the languages of the pages and in common boundary files.
_NAME = r"name|naam|nom|^gen$|gemeente|gemeinde|commune|municip|county"
_CODE = r"code|cod_|id$|number|nummer"


def read_areas(source: Any) -> gpd.GeoSeries:
    """The polygons of a GIS file or a GeoDataFrame in EPSG:4326, indexed by distinct names."""
    frames = [source]
    if isinstance(source, str | os.PathLike):
        frames = [layer for _, layer in gis_layers(existing(source), spatial=True)]
    shapes, names = [], []
    for frame in frames:
        if isinstance(frame, gpd.GeoDataFrame | gpd.GeoSeries):
            frame = frame[frame.geometry.map(shapely.area).fillna(0).to_numpy(float) > 0]
            if frame.empty:
                continue
        shapes += list(own := read_shapes(frame))
        names += _names(frame) or [""] * len(own)
    if not shapely.area(shapes).any():
        raise InputError("--by holds no polygon. Give a file of polygons, not points or lines.")
    named = pd.Series([name or str(row) for row, name in enumerate(names, start=1)])
    again = named.groupby(named).cumcount() + 1
    return gpd.GeoSeries(
        shapes, named.where(again == 1, named + " (" + again.astype(str) + ")"), 4326
    )


def _names(frame: Any) -> list[str]:
    """The column that tells the rows apart best, and is called a name, or else is text."""
    if not isinstance(frame, gpd.GeoDataFrame):
        return []
    table = pd.DataFrame(frame).drop(columns=frame.geometry.name)
    if not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(allow_duplicates=True)
    if table.columns.empty:
        return []
    texts = table.astype("str").fillna("")
    headers = table.columns.astype(str).str.lower()
    scores = zip(
        (texts.replace("", None).nunique() > len(texts) / 2).tolist(),
        headers.str.contains(_NAME) & ~headers.str.contains(_CODE),
        texts.apply(lambda cells: cells.str.contains(r"^\D+$").mean() > 0.5),
        texts.nunique(),
        range(0, -len(headers), -1),
        strict=True,
    )
    return texts.iloc[:, -max(scores)[-1]].str.strip().tolist()
