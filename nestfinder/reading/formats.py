"""Open a file of any format as tables of text."""

import csv
import json
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa

from nestfinder.errors import InputError
from nestfinder.reading.cells import tidy
from nestfinder.reading.darwin_core import read_darwin_core
from nestfinder.reading.delimited import read_delimited
from nestfinder.reading.shapes import existing, read_layers, with_positions
from nestfinder.reading.tables import Table, from_frame, limit_rows
from nestfinder.reading.workbooks import read_workbook

MAX_UNPACKED_BYTES = 2 * 10**9

_TEXT = {".csv", ".tsv", ".txt", ".tab"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_JSON = {".geojson", ".json"}
_GIS = {".gpkg", ".shp", ".kml", ".kmz", ".gpx", ".fgb"}
_PARQUET = {".parquet", ".geoparquet"}
_DAMAGE = (
    *(pa.ArrowException, zipfile.BadZipFile, zlib.error, csv.Error, ParseError),
    *(json.JSONDecodeError, UnicodeDecodeError),
)


def open_tables(path: Path, named: Collection[str]) -> list[Table]:
    """Every table in a file. `named` are columns that the user says it has."""
    try:
        if not path.stat().st_size:
            raise InputError(f"{path.name} is empty. Export it again.")
        tables = _by_format(path, named)
        return [replace(table, title=(path.stem, *table.title)) for table in tables]
    except OSError as error:
        raise InputError(
            f"{path.name} cannot be read: {error.strerror or error}. "
            "Close any program that has it open, and check that you may read it."
        ) from error
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} is damaged, or is not what its name says ({str(error)[:120]}). "
            "Export it again, or save it as CSV."
        ) from error


def read_table(path: str | Path) -> pd.DataFrame:
    """The longest table in a file that need not hold records, as text. Blank cells are missing."""
    tables = [table.cells for table in open_tables(existing(path), ())]
    return max(tables, key=len, default=pd.DataFrame()).apply(tidy).reset_index(drop=True)


def companions(path: Path) -> list[Path]:
    """The file, and the files that belong with it."""
    sidecars = (".dbf", ".shx", ".prj", ".cpg") if path.suffix.lower() == ".shp" else ()
    return [path, *filter(Path.exists, map(path.with_suffix, sidecars))]


def _by_format(path: Path, named: Collection[str]) -> list[Table]:
    suffix, packed = path.suffix.lower(), zipfile.is_zipfile(path)
    if packed:
        _limit_unpacked(path)
    if suffix in _JSON:
        return _read_json(path)
    if suffix in _GIS:
        return read_layers(path)
    if suffix in _PARQUET:
        return [_read_parquet(path)]
    if suffix in _WORKBOOKS:
        return read_workbook(path, named)
    if packed or suffix == ".zip":
        return _read_archive(path, named)
    return [read_delimited(path, named)]


def _limit_unpacked(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path.name} unpacks to more than {MAX_UNPACKED_BYTES / 1e9:g} GB, which is the "
            "limit. Export one region, species or season at a time."
        )
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path.name} needs a password. Unpack it, and give the file inside.")


def _read_json(path: Path) -> list[Table]:
    """GeoJSON, a list of records, or the longest such list in an object."""
    document = json.loads(path.read_bytes(), strict=False)
    if isinstance(document, dict) and not {"features", "geometry"}.isdisjoint(document):
        tables = read_layers(path)
        if len(document.get("features") or ()) > sum(len(table.cells) for table in tables):
            raise InputError(
                f'{path.name} has features that are no GeoJSON. Each needs "type": "Feature".'
            )
        return tables
    values = document.values() if isinstance(document, dict) else [document]
    lists = (v for v in values if isinstance(v, list) and all(isinstance(r, dict) for r in v))
    records = max(lists, key=len, default=[])
    limit_rows(len(records), path.name)
    return [Table(from_frame(pd.json_normalize(records)))]


def _read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    facts = parquet.read_metadata(path)
    limit_rows(facts.num_rows, path.name)
    if b"geo" not in (facts.metadata or {}):
        return Table(with_positions(pd.read_parquet(path)))
    import geopandas as gpd

    return Table(with_positions(gpd.read_parquet(path)))


def _read_archive(path: Path, named: Collection[str]) -> list[Table]:
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            return read_workbook(path, named)
        try:
            archive.extractall(folder)
        except NotImplementedError as error:
            raise InputError(
                f"{path.name} is packed by a rare method. Unpack it, and give the file inside."
            ) from error
        members = sorted(m for m in Path(folder).rglob("[!.]*") if m.is_file() and m.stat().st_size)
        for member in members:
            if member.name == "meta.xml":
                return [read_darwin_core(member.parent, path.name)]
        return [
            table
            for member in members
            if member.suffix.lower() in _TEXT | _WORKBOOKS | _GIS | _PARQUET | {".geojson"}
            and not member.name.lower().startswith("readme")
            for table in open_tables(member, named)
        ]
