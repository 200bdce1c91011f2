"""Recognising the files of version 0.1, whose folders have no manifest.

Each file must have the very shape that was written. A spreadsheet or a GIS program that saves it
again changes that shape, and so does a new column or a note in a cell.
"""

import json
import re
from contextlib import suppress
from pathlib import Path

_NUMBER = r"[-+.\de]*"
_DAY = r"[-\d]*"
_TEXT = r'(?:"(?:[^"]|"")*+"|[^,"\r\n]*+)'
_PAGE = r"<!DOCTYPE html>\n.*>Made by nestfinder [\d.]+\.</footer>.*"
_FEATURES = r'\{"type":"FeatureCollection","features":\[(\{"type":"Feature","properties":\{"rank":'
_FEATURES += r"[^\n]*)?\]\}\n"
_SITE = r"\s*<name>Site \d+</name>\s*<desc\w*>Chance: [^<]* on the route\.</desc\w*>\s*"


def _table(header: str, row: str) -> str:
    return f"\ufeff?{header}\n(?:{row}\n)*+"


_EXCLUDED = _table("file,row,id,reason", rf"{_TEXT},\d+,{_TEXT},{_TEXT}")
_SHEET = _table(
    "site_id,rank,latitude,longitude,radius_m,species,outcome,date,detection,nest_latitude,"
    "nest_longitude,removed",
    rf"S-\w{{5}}(?:,{_NUMBER}){{4}},{_TEXT},,,,,,",
)
#: For each command, the pattern of each file. A command was run here if its first two names exist.
_SHAPES = {
    "report": {
        "summary.json": r'\{\n  "version": "[\d.]+",\n  "rows_read": .*\n\}\n',
        "report.html": _PAGE,
        "sites.csv": _table(
            r"rank,site_id,[\w,]*,visit",
            rf"\d+,S-\w{{5}}(?:,{_NUMBER}){{6}},[a-z]+(?:,{_NUMBER}){{7}}",
        ),
        "sites.geojson": _FEATURES,
        "regions.geojson": _FEATURES,
        "sites.gpx": r'<\?xml [^>]*>\s*<gpx version="1.1" creator="nestfinder"[^>]*>\s*'
        rf"(<metadata>.*?</metadata>\s*)?(<wpt [^>]*>{_SITE}</wpt>\s*)*"
        r"(<rte>.*</rte>\s*)?</gpx>\s*",
        "sites.kml": r'<\?xml [^>]*>\s*<kml [^>]*>\s*<Document id="root_doc">.*?<name>sites</name>'
        rf"\s*(<Placemark[^>]*>{_SITE}<Point>[^P]*Point>\s*</Placemark>\s*)*(</\w+>\s*)*",
        "field_sheet*.csv": _SHEET,
        "excluded.csv": _EXCLUDED,
        "surface.tif": r"II.*nestfinder: expected undiscovered nests per square kilometre.*",
    },
    "queue": {
        "queue.csv": _table(
            "rank,id,probability,priority(?:,photo_score)?,reason,file,row,date,reported"
            "(?:,latitude,longitude)?",
            rf'\d+,{_TEXT}(?:,{_NUMBER}){{2,3}},(?:"[^"]*\."|[^,\n]*\.),{_TEXT},'
            rf"\d+,{_DAY},{_DAY}(?:,{_NUMBER})*",
        ),
        "queue.html": _PAGE,
        "*excluded.csv": _EXCLUDED,
        "photo-problems.csv": _table(r"[a-z_,]*problem", r"[^\r\n]*"),
    },
    "backtest": {
        "backtest.csv": _table(r"method,sites,[a-z_,]*_high", rf"{_TEXT}(?:,{_NUMBER})*"),
        "backtest.html": _PAGE,
    },
    "comparison": {
        "comparison.csv": _table(
            r"method,family,[\w,]*,note", rf"{_TEXT},{_TEXT}(?:,{_NUMBER})*,{_TEXT}"
        ),
        "comparison.html": _PAGE,
    },
    "simulated_reports": {
        "simulated_reports.csv": _table(
            "id,latitude,longitude,date,status,species",
            rf"simulated-\d+,{_NUMBER},{_NUMBER},{_DAY},[a-z]+,Vespa [a-z]+",
        ),
        "simulated_nests.csv": _table(
            "latitude,longitude,date,kind,species", rf"{_NUMBER},{_NUMBER},{_DAY},nest,Vespa [a-z]+"
        ),
    },
}


def recognise(folder: Path) -> dict[str, list[str]]:
    """For each command, the names of its files in the folder that nobody seems to have changed."""
    found: dict[str, list[str]] = {}
    for command, shapes in _SHAPES.items():
        if any((folder / name).exists() for name in list(shapes)[:2]):
            taken = [name for names in found.values() for name in names]
            found[command] = [
                path.name
                for names, shape in shapes.items()
                for path in sorted(folder.glob(names))
                if path.is_file() and path.name not in taken and _fits(path, shape)
            ]
    return {command: names for command, names in found.items() if names}


def _fits(path: Path, shape: str) -> bool:
    if not re.fullmatch(shape, path.read_bytes().decode(errors="replace"), re.DOTALL):
        return False
    twin = path.with_suffix(".geojson")
    return path.name != "sites.csv" or not twin.exists() or _same_table(path, twin)


def _same_table(csv: Path, geojson: Path) -> bool:
    """sites.geojson holds the same table as sites.csv, so any edit of a cell shows."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        rows = [feature["properties"] for feature in json.loads(geojson.read_bytes())["features"]]
        lines = [",".join("" if it is None else str(it) for it in row.values()) for row in rows]
        return csv.read_text().splitlines()[1:] == lines
    return False
