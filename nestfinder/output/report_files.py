"""The folder of files that `report` writes."""

from collections.abc import Sequence
from pathlib import Path

from nestfinder import progress
from nestfinder.analysis.results import Results
from nestfinder.output import exports
from nestfinder.output.fieldsheet import field_sheet
from nestfinder.output.folder import publish
from nestfinder.output.report import report_html
from nestfinder.output.tables import csv_bytes


def save_report(results: Results, folder: str | Path, *, inputs: Sequence[Path]) -> list[Path]:
    """Write the report's files, all or none, and return their paths, report.html first."""
    progress.announce("Writing the report")
    sites = exports.site_table(results)
    sheet = field_sheet(sites, results.summary["species"])
    files: dict[str, bytes | None] = {
        "report.html": report_html(results).encode(errors="replace"),
        "sites.csv": csv_bytes(sites),
        "sites.geojson": exports.sites_geojson(results),
        "sites.gpx": exports.sites_gpx(results),
        "sites.kml": exports.sites_kml(results),
        "regions.geojson": exports.regions_geojson(results),
        "field_sheet.csv": sheet,
        "excluded.csv": exports.excluded_csv(results),
        "summary.json": exports.summary_json(results),
    }
    if results.raster is not None:
        files["surface.tif"] = exports.surface_tif(results.raster)
    return publish(folder, files, inputs=inputs)
