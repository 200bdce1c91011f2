"""The folder of files that `report` writes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nestfinder import progress
from nestfinder.analysis.results import Results
from nestfinder.output import exports
from nestfinder.output.fieldsheet import field_sheet, sheet_name
from nestfinder.output.folder import is_input, publish
from nestfinder.output.report import report_html
from nestfinder.output.tables import csv_bytes


def save_report(results: Results, folder: str | Path, *, inputs: Sequence[Path]) -> list[Path]:
    """Write the report's files, all or none, and return their paths, report.html first."""
    progress.announce("Writing the report")
    folder = Path(folder).expanduser()
    sites = exports.site_table(results)
    sheet = field_sheet(sites, results.summary["species"])
    files: dict[str, bytes | None] = {
        "report.html": report_html(results).encode(errors="replace"),
        "sites.csv": csv_bytes(sites),
        "sites.geojson": exports.sites_geojson(results),
        "sites.gpx": exports.sites_gpx(results),
        "sites.kml": exports.sites_kml(results),
        "regions.geojson": exports.regions_geojson(results),
        sheet_name(folder, sheet, inputs): sheet,
        "excluded.csv": exports.excluded_csv(results),
        "summary.json": exports.summary_json(results),
    }
    if results.raster is not None:
        files["surface.tif"] = exports.surface_tif(results.raster)
    elif _is_our_raster(folder / "surface.tif") and not is_input(folder / "surface.tif", inputs):
        files["surface.tif"] = None
    return publish(folder, files, inputs=inputs)


def _is_our_raster(path: Path) -> bool:
    with suppress(OSError):
        return exports.RASTER_MARK.encode() in path.read_bytes()
    return False
