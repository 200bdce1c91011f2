"""The folder of files that `report` writes."""

from collections.abc import Sequence
from pathlib import Path

from nestfinder import progress
from nestfinder.analysis.results import Results
from nestfinder.output import exports, gps
from nestfinder.output.crews import crew_files
from nestfinder.output.fieldsheet import field_sheet
from nestfinder.output.folder import publish
from nestfinder.output.geopackage import geopackage
from nestfinder.output.language import language
from nestfinder.output.public import public_html
from nestfinder.output.report import report_html
from nestfinder.output.tables import csv_bytes
from nestfinder.output.waypoints import routes, waypoints
from nestfinder.parallel import together
from nestfinder.reading.earlier import HISTORY


def save_report(results: Results, folder: str | Path, *, inputs: Sequence[Path]) -> list[Path]:
    """Write the report's files, all or none, and return their paths, report.html first.

    What people read is in the language of the options. What programs read is in English.
    """
    progress.announce("Writing the report")
    options, sites = results.options, exports.site_table(results.sites)
    with language(options.language):
        sheet, points, stops = field_sheet(results), waypoints(results), routes(results)
        for_crews = crew_files(results, sheet, points, stops)
    page, excluded = together(
        lambda: report_html(results), lambda: exports.excluded_csv(results.records)
    )
    files = {
        "report.html": page.encode(errors="replace"),
        "sites.csv": csv_bytes(sites),
        "sites.geojson": exports.sites_geojson(sites),
        "sites.gpx": gps.gpx(points, stops),
        "sites.kml": gps.kml(points, "sites"),
        "regions.geojson": exports.regions_geojson(results),
        "field_sheet.csv": csv_bytes(sheet),
        "changes.csv": csv_bytes(exports.changes_table(results.changes, results.records)),
        "excluded.csv": excluded,
        "summary.json": exports.summary_json(results),
        HISTORY: exports.history_json(results.history),
        "rounds.csv": exports.rounds_csv(results.rounds) if results.rounds else None,
        "surface.tif": exports.surface_tif(results.raster) if results.raster else None,
        "public.html": public_html(results).encode() if options.public else None,
        "plan.gpkg": geopackage(results) if options.gpkg else None,
    }
    return publish(folder, files | for_crews, inputs=inputs)
