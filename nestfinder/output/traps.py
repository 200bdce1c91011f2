"""A layout of traps as files: the page, the list, waypoints, the zones and a sheet to fill in."""

from pathlib import Path

import pandas as pd

from nestfinder import progress
from nestfinder.analysis.inputs import input_paths
from nestfinder.analysis.traps import Layout
from nestfinder.output import exports, gps
from nestfinder.output.folder import publish
from nestfinder.output.language import language
from nestfinder.output.maps import OfflineMap, geojson
from nestfinder.output.messages import reading, traps
from nestfinder.output.messages.places import places
from nestfinder.output.page import json_columns, render
from nestfinder.output.tables import csv_bytes
from nestfinder.schema import Kind

#: The page lists this many traps, and traps.csv all of them.
LISTED = 200
#: The map draws this many records, spread evenly through the input.
MOST_RECORDS = 4000
_DEGREES = ["latitude", "longitude"]
_SHEET = ["trap_id", *_DEGREES, "species", "date", "days", "count", "place", "planned"]


def named_traps(layout: Layout) -> pd.DataFrame:
    """The new traps, each with its place in words."""
    table = layout.sites.copy()
    names = places(table["latitude"], table["longitude"])
    table.insert(table.columns.get_loc("longitude") + 1, "place", pd.array(names, dtype="str"))
    return table


def traps_map(layout: Layout) -> OfflineMap:
    """The traps, the zones and the records behind them."""
    seen = layout.seen
    found = seen.records.loc[seen.positive, _DEGREES].assign(
        nest=seen.used(Kind.NEST)[seen.positive]
    )
    found = found.iloc[:: len(found) // MOST_RECORDS + 1]
    data = {
        "traps": json_columns(named_traps(layout)),
        "standing": json_columns(layout.standing),
        "records": json_columns(found.round(5)),
        "radius_m": layout.options.radius_m,
        "zones": list(zip(layout.zones["level"], geojson(layout.zones.geometry), strict=True)),
    }
    shown = pd.concat([layout.sites[_DEGREES], found[_DEGREES]])
    return OfflineMap(
        layout.options,
        latitude=shown["latitude"],
        longitude=shown["longitude"],
        data=data,
        assets=["traps.js"],
    )


def traps_html(layout: Layout) -> str:
    """The page, in the options' language."""
    with language(layout.options.language):
        return render(
            "traps.html",
            layout=layout,
            intake=layout.intake,
            words=traps,
            listed=named_traps(layout).head(LISTED),
            notes=reading.notes(layout.intake.notes),
            map=traps_map(layout).parts(),
        )


def save_traps(layout: Layout, folder: str | Path) -> list[Path]:
    """Write every file or none, and return their paths."""
    zones, table, records = layout.zones, named_traps(layout), layout.intake.records
    progress.announce("Writing the layout")
    with language(layout.options.language):
        local = named_traps(layout)
    sheet = local.assign(species=layout.intake.species, planned=layout.seen.date)
    waypoints = local.assign(name=table["trap_id"], description=local["place"], type="trap")
    files = {
        "traps.html": traps_html(layout).encode(errors="replace"),
        "traps.csv": csv_bytes(table),
        "traps.gpx": gps.gpx(waypoints),
        "zones.geojson": exports.features(zones[["level", "area_km2"]], zones.geometry),
        "trap_sheet.csv": csv_bytes(sheet.reindex(columns=_SHEET)),
        "excluded.csv": exports.excluded_csv(records),
    }
    return publish(folder, files, inputs=input_paths(layout.intake, layout.options))
