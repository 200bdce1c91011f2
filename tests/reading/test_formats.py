import hashlib
import json
import subprocess
import sys
import zipfile
from datetime import date, time, timedelta

import geopandas as gpd
import openpyxl
import pandas as pd
import pytest
import shapely

import nestfinder
from nestfinder import InputError, OptionError
from nestfinder.options import ReadOptions
from nestfinder.output.messages.reading import notes
from nestfinder.reading import formats, load, read_shapes, read_table, tables
from nestfinder.schema import COLUMNS, Reason

CLEAN = """id,date,latitude,longitude,statut,notes
a1,2024-08-13,48.1234,-1.6543,confirmé,"près du rucher, au nord"
a2,2024-08-14,48.2234,-1.7543,rejeté,
"""
FRENCH = CLEAN.replace(",", ";").replace(".", ",")
TRUTH = {
    "id": ["a1", "a2"],
    "date": [pd.Timestamp("2024-08-13"), pd.Timestamp("2024-08-14")],
    "latitude": [48.1234, 48.2234],
    "longitude": [-1.6543, -1.7543],
    "status": ["confirmed", "rejected"],
}


def assert_truth(records, names=tuple(TRUTH)):
    for name in names:
        expected = TRUTH[name]
        assert records[name].tolist() == (pytest.approx(expected) if "itude" in name else expected)


@pytest.fixture
def frame():
    return pd.DataFrame(TRUTH)


@pytest.fixture
def points(frame):
    geometry = gpd.points_from_xy(frame.pop("longitude"), frame.pop("latitude"), crs=4326)
    return gpd.GeoDataFrame(frame, geometry=geometry)


@pytest.fixture
def pack(tmp_path):
    def save(members):
        with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "export.zip"

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


SAVED = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": FRENCH.encode(),
    "tabs": FRENCH.replace(";", "\t").encode(),
    "cp1252": FRENCH.encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-8 that is valid cp1252 too": CLEAN.replace("-1.", "\u22121.").encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "title rows": f"Frelons, été 2024\n\nDate:,2024-09-01\n{CLEAN}".encode(),
    "separator line": f"sep=;\n{FRENCH}".encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n  \n").encode(),
    "stray case": CLEAN.replace("latitude", "LATITUDE").replace("confirmé", "Confirmé").encode(),
    "stray spaces": FRENCH.replace('"', "").replace(";", " ;\xa0").encode(),
    "space before a quote": CLEAN.replace(",", ", ").encode(),
    "all quoted": pd.DataFrame(TRUTH).to_csv(index=False, quoting=1).encode(),
    "short row": CLEAN.replace("rejeté,", "rejeté").encode(),
    "trailing separator": CLEAN.replace("rejeté,", "rejeté,,,").encode(),
    "line break in a note": CLEAN.replace(", au", "\nau").encode(),
    "no last line end": CLEAN.strip().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(write, form):
    assert_truth(nestfinder.read(write(SAVED[form])))


def test_rows_are_numbered_as_in_a_spreadsheet(read):
    text = 'Title\n\nlat,lon,notes\n50.1,4.1,"a\nb"\n\n50.2,4.2\n50.3,4.3,c'
    assert read(text)[["row", "latitude"]].to_numpy().tolist() == [[4, 50.1], [6, 50.2], [7, 50.3]]


def test_unpaired_quotes_in_a_gbif_download_join_no_rows(read):
    records = read(
        b"gbifID\tlocality\tdecimalLatitude\tdecimalLongitude\n"
        b'1\t"Bois\t50.1\t4.1\n2\tVille\t50.2\t4.2\n3\tMare"\t50.3\t4.3\n'
    )
    assert records["latitude"].tolist() == [50.1, 50.2, 50.3]


@pytest.mark.parametrize("last", ['Mare"', "Mare"])
def test_a_quote_that_swallows_rows_is_refused(read, last):
    text = f'place,lat,lon\n"a, b",50.0,4.0\n"Bois,50.1,4.1\nVille,50.2,4.2\n{last},50.3,4.3'
    with pytest.raises(InputError, match="row 3: a quotation mark"):
        read(text)


def test_shifted_cells_and_totals_are_no_records(read, fates):
    records = read("n,lat,lon\n1,5.1,4.1\n2,5,2,4,2\nTotal,10.3,8.3")
    assert fates(records) == ["used", Reason.OVERLONG, Reason.TOTAL]


def test_a_zipped_table_beside_other_files(pack):
    others = {"README.txt": "latitude, longitude\nsee 1,2", "citation.csv": "name\nSomeone"}
    assert_truth(
        nestfinder.read(pack({**others, "data/records.csv": CLEAN, "__MACOSX/._x.csv": "x"}))
    )


def metafile(*sections):
    return f'<archive xmlns="http://rs.tdwg.org/dwc/text/">{"".join(sections)}</archive>'


def section(tag, kind, terms, more=""):
    dwc = "http://rs.tdwg.org/dwc/terms/"
    fields = "".join(f'<field index="{n}" term="{dwc}{t}"/>' for n, t in enumerate(terms, start=1))
    return (
        f'<{tag} encoding="UTF-8" fieldsTerminatedBy="\\t" ignoreHeaderLines="1" '
        f'rowType="{dwc}{kind}"><files><location>{kind}.txt</location></files>'
        f'<{"id" if tag == "core" else "coreid"} index="0"/>{fields}{more}</{tag}>'
    )


def test_a_darwin_core_archive_goes_by_its_metafile(pack):
    default = '<field term="http://rs.tdwg.org/dwc/terms/scientificName" default="Vespa crabro"/>'
    terms = ["decimalLongitude", "decimalLatitude"]
    members = {
        "meta.xml": metafile(section("core", "Occurrence", terms, default)),
        "Occurrence.txt": "a\tb\tc\n7\t4.5\t50.5\n",
        "verbatim.txt": "decimalLatitude\tdecimalLongitude\n50.5\t4.5\n",
    }
    records = nestfinder.read(pack(members))
    found = records[["id", "latitude", "longitude", "species"]].to_numpy().tolist()
    assert found == [["7", 50.5, 4.5, "Vespa crabro"]]


def test_occurrences_take_the_place_of_their_event(pack, fates):
    members = {
        "meta.xml": metafile(
            section("core", "Event", ["decimalLatitude", "decimalLongitude"]),
            section("extension", "Occurrence", ["occurrenceStatus"]),
        ),
        "Event.txt": "id\ty\tx\ne1\t50.1\t4.1\ne2\t50.2\t4.2\n",
        "Occurrence.txt": "id\ts\ne2\tpresent\ne1\tabsent\ne2\tpresent\n",
    }
    records = nestfinder.read(pack(members))
    assert records["latitude"].tolist() == [50.2, 50.1, 50.2]
    assert fates(records) == ["used", Reason.ABSENT, "used"]


def test_a_workbook_with_notes_first_and_an_offset_table(workbook):
    rows = [[None, *row] for row in [list(TRUTH), *zip(*TRUTH.values(), strict=True)]]
    records = nestfinder.read(workbook(Notes=[["About"]], Data=[["Title"], [], *rows]))
    assert_truth(records)
    assert records["row"].tolist() == [4, 5]


def test_every_sheet_of_records_is_read_and_a_list_of_places_is_not(workbook):
    rows = [["date", "lat", "lon"], [date(2024, 8, 1), 50.1, 4.1]]
    path = workbook(Sightings=rows, Nests=rows, Towns=[["name", "lat", "lon"], ["A", 50, 4]])
    intake = load(path, ReadOptions())
    assert intake.records["file"].tolist() == ["book.xlsx:Sightings", "book.xlsx:Nests"]
    assert intake.records["kind"].tolist() == ["sighting", "nest"]
    assert any("'Towns' was not read" in note for note in notes(intake.notes))


def test_round_trips_that_a_spreadsheet_took_for_hours(workbook):
    trips = [time(3, 30), time(0, 45), timedelta(hours=25, minutes=15), 2.5]
    path = workbook(S=[["lat", "lon", "round trip"], *([50, 4, trip] for trip in trips)])
    assert nestfinder.read(path)["round_trip_min"].tolist() == [3.5, 0.75, 25.25, 2.5]


def test_an_open_document_spreadsheet(tmp_path, frame):
    import pyogrio

    pyogrio.write_dataframe(frame, tmp_path / "a.ods", driver="ODS")
    assert_truth(nestfinder.read(tmp_path / "a.ods"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.shp", "a.kml", "a.parquet"])
def test_gis_files_in_any_system(tmp_path, points, name):
    points = points.to_crs(4326 if name == "a.kml" else 2154).astype({"date": "str"})
    if name == "a.parquet":
        points.to_parquet(tmp_path / name)
    else:
        points.to_file(tmp_path / name, driver="LIBKML" if name == "a.kml" else None)
    assert_truth(nestfinder.read(tmp_path / name), ["latitude", "longitude", "date", "status"])


@pytest.mark.filterwarnings("ignore")
def test_a_zipped_shapefile_with_its_names_cut_short(tmp_path, points, pack, fates):
    points = points.drop(columns=["status", "id"]).assign(
        occurrenceID=["1", "2"],
        occurrenceStatus=["present", "absent"],
        quality_grade="needs_id",
        scientificName="Vespa crabro",
    )
    points.to_file(tmp_path / "a.shp")
    records = nestfinder.read(pack({p.name: p.read_bytes() for p in tmp_path.glob("a.*")}))
    assert fates(records) == [Reason.UNVERIFIED, Reason.ABSENT]
    assert records[["id", "species"]].iloc[0].tolist() == ["1", "Vespa crabro"]


def test_the_waypoints_of_a_gpx_file_are_records_and_its_track_is_not(write, days):
    text = """<gpx version="1.1" creator="t" xmlns="http://www.topografix.com/GPX/1/1">
        <wpt lat="50.5" lon="4.5"><time>2024-08-13T10:00:00Z</time><name>A B</name></wpt>
        <trk><trkseg><trkpt lat="50" lon="4"/><trkpt lat="51" lon="4"/></trkseg></trk></gpx>"""
    records = nestfinder.read(write(text, "walk.gpx"))
    assert (records["latitude"].tolist(), days(records["date"])) == ([50.5], ["2024-08-13"])


def test_features_with_no_point(write, fates):
    shapes = [None, shapely.box(4, 50, 4.001, 50.001), shapely.box(4, 50, 5, 51)]
    features = json.dumps(gpd.GeoSeries(shapes).__geo_interface__)
    records = nestfinder.read(write(features, "a.geojson"))
    assert fates(records) == [Reason.NO_POSITION, "used", Reason.IMPRECISE]


def test_frames_and_parquet(tmp_path, frame):
    frame.to_parquet(tmp_path / "a.parquet")
    before = frame.copy()
    for source in (frame, frame.set_index("id"), frame.astype(object), frame.convert_dtypes()):
        assert_truth(nestfinder.read(source))
    assert_truth(nestfinder.read(frame.astype("category").set_axis([7, 7])))
    assert_truth(nestfinder.read(tmp_path / "a.parquet"))
    pd.testing.assert_frame_equal(frame, before)


def test_a_geodataframe_in_another_system(points):
    assert_truth(nestfinder.read(points.to_crs(3857)))


def test_records_read_again_are_the_same(read):
    first = read(
        """lat,lon,kind,removed,obscured,status
        50.1,4.1,nest,no,,yes
        50.2,4.2,sighting,,yes,yes
        50.3,4.3,sighting,,,no
        ,,sighting,,,yes"""
    )
    again = nestfinder.read(first)
    pd.testing.assert_frame_equal(*(r.drop(columns=["file", "row"]) for r in (first, again)))


def test_the_intake_describes_its_inputs(write, frame):
    paths = [write(CLEAN.encode(), f"{folder}/a.csv") for folder in "xy"]
    intake = load([*paths, frame], ReadOptions(show=["Notes"]), keep=["id"])
    digest = hashlib.sha256(CLEAN.encode()).hexdigest()
    assert intake.inputs[:2] == [
        {"file": n, "sha256": digest, "rows": 2} for n in ("a.csv", "a.csv (2)")
    ]
    assert intake.paths == paths
    assert intake.records.dtypes.astype(str).to_dict() == COLUMNS
    assert intake.shown.iloc[0].to_dict() == {"Notes": "près du rucher, au nord", "id": "a1"}
    assert intake.shown["Notes"].iloc[4:].isna().all()
    frames = (frame.copy(), frame.assign(id="b"))
    same, other = (load(one, ReadOptions()).inputs[0]["sha256"] for one in frames)
    assert same == intake.inputs[2]["sha256"] != other


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n\n", "holds no table"),
        ("a.csv", b"name,town\nA,B\n", "no coordinates.*'name', 'town'.*--column latitude="),
        ("a.csv", bytes(range(256)) * 9, "Save it as CSV|no coordinates"),
        ("a.xlsx", b"no workbook", "damaged"),
        ("a.zip", b"PK broken", "damaged"),
        ("a.parquet", b"PAR1", "damaged"),
        ("a.geojson", b"{", "damaged"),
        ("a.geojson", b'{"type": "FeatureCollection", "features": [{}]}', "no GeoJSON"),
        ("a.shp", b"\0" * 200, "cannot be read as a GIS file"),
    ],
)
def test_unreadable_files_say_why(write, name, content, message):
    with pytest.raises(InputError, match=message):
        nestfinder.read(write(content, name))


def test_what_is_no_file_says_so(tmp_path):
    cases = {"no file": tmp_path / "a", "a folder": tmp_path, "from a int": 3, "nothing to": []}
    for message, source in cases.items():
        with pytest.raises(InputError, match=message):
            nestfinder.read(source)


def test_a_header_alone_has_no_usable_row(write):
    intake = load(write("latitude,longitude,date,status"), ReadOptions(as_of="2024-01-01"))
    with pytest.raises(InputError, match="no rows below the header"):
        intake.require_used()


@pytest.mark.parametrize("option", [{"show": "nots"}, {"where": "nots=1"}, {"columns": "id=nots"}])
def test_a_column_that_no_file_has(read, option):
    with pytest.raises(OptionError, match="No file has a column 'nots'. Use one of: 'notes'"):
        read(CLEAN, **option)


def test_too_many_rows_are_refused(write, read, frame, monkeypatch):
    with pytest.raises(InputError, match="more than 20,000,000 rows"):
        nestfinder.read(write(b"lat,lon\n" + b"1,1\n" * 20_000_001))
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    assert len(read(CLEAN)) == 2
    with pytest.raises(InputError, match="more than 2 rows"):
        nestfinder.read([frame, frame])


def test_an_archive_past_the_limit_is_refused(pack, monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(InputError, match="unpacks to more than 0.001 GB"):
        nestfinder.read(pack({"a.csv": CLEAN + "\n" * 10**6}))


def test_a_plain_file_needs_no_heavy_library(write):
    code = "import sys, nestfinder; nestfinder.check(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, write(CLEAN)], capture_output=True, check=True
    )
    assert not {b"geopandas", b"scipy", b"sklearn"} & set(run.stdout.split())


def test_a_table_with_no_coordinates(write):
    table = read_table(write("GlobalID;FileName\n{A}; a.jpg\n{B};"))
    assert table.fillna("").to_dict("list") == {
        "GlobalID": ["{A}", "{B}"],
        "FileName": ["a.jpg", ""],
    }


@pytest.mark.filterwarnings("ignore")
def test_shapes_come_in_degrees(tmp_path):
    box = shapely.box(4, 50, 5, 51)
    projected = gpd.GeoSeries([box], crs=4326).to_crs(31370)
    projected.to_file(tmp_path / "a.gpkg")
    for source in (box, projected, projected.to_frame("geometry"), tmp_path / "a.gpkg"):
        shapes = read_shapes(source)
        assert shapes.crs == 4326
        assert shapes.total_bounds == pytest.approx(box.bounds)
    with pytest.raises(InputError, match="not in degrees"):
        read_shapes(projected.iloc[0])
    with pytest.raises(InputError, match="holds no shapes"):
        read_shapes(shapely.Polygon())


def test_a_gbif_archive_is_read_from_its_core(pack):
    terms = ["decimalLatitude", "decimalLongitude"]
    copy = section("extension", "Occurrence", terms).replace("Occurrence.txt", "verbatim.txt")
    members = {
        "meta.xml": metafile(section("core", "Occurrence", terms), copy),
        "Occurrence.txt": "a\tb\tc\n7\t50.5\t4.5\n",
        "verbatim.txt": "a\tb\tc\n7\t4.5\t50.5\n",
    }
    assert nestfinder.read(pack(members))["latitude"].tolist() == [50.5]
    del members["Occurrence.txt"]
    with pytest.raises(InputError, match="does not match its meta.xml"):
        nestfinder.read(pack(members))


@pytest.mark.parametrize("stray", ["Z1000000", "XFD1048576"])
def test_a_stray_cell_far_down_a_workbook_costs_little(workbook, stray, fates):
    path = workbook(Data=[list(TRUTH), *zip(*TRUTH.values(), strict=True)])
    book = openpyxl.load_workbook(path)
    book["Data"][stray] = "x"
    book.save(path)
    code = "import sys, nestfinder; nestfinder.check(sys.argv[1]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True)
    assert b"python_calamine" not in run.stdout.split(), "which holds every cell of the span"
    records = nestfinder.read(path)
    assert_truth(records[:2])
    assert fates(records)[2:] == [Reason.NO_POSITION]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["a.geojson", "a.json"])
def test_an_impossible_date_costs_no_file(write, points, days, name):
    text = points.assign(date=["2024-08-13", "2024-02-30"]).to_json()
    assert days(nestfinder.read(write(text, name))["date"]) == ["2024-08-13", ""]


def test_columns_that_a_file_lacks_can_be_filled_one_by_one(frame):
    records = nestfinder.read(frame)
    records.loc[0, "count"] = 3
    assert records[["days", "radius_m"]].isna().all(axis=None)
