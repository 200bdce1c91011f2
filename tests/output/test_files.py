import json
import subprocess
import sys
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio

import nestfinder
from nestfinder.analysis.results import Raster
from nestfinder.output.messages.plan import worded
from nestfinder.output.report_files import save_report

FILES = {"report.html", "regions.geojson", "field_sheet.csv", "excluded.csv", "summary.json"}
FILES |= {"changes.csv", "history.json"}
FILES |= {f"sites.{ending}" for ending in ("csv", "geojson", "gpx", "kml")}
RASTER = Raster(np.array([[1.0, 2, 3], [4, 5, 6]]), "EPSG:32631", 5e5, 5.6e6, 50)


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    assert {path.name for path in save_report(results, folder, inputs=[])} == FILES
    return folder


@pytest.mark.parametrize("name", ["sites.geojson", "sites.gpx", "sites.kml"])
def test_every_format_holds_the_same_sites(results, folder, name):
    table, points = pd.read_csv(folder / "sites.csv"), gpd.read_file(folder / name, layer=0)
    assert table["rank"].tolist() == [1, 2]
    points = points[:2]
    for axis, values in {"latitude": points.geometry.y, "longitude": points.geometry.x}.items():
        assert values.tolist() == pytest.approx(results.sites[axis].tolist(), abs=1e-6)
        assert values.tolist() == pytest.approx(table[axis].tolist(), abs=1e-9)


def test_the_route_runs_from_the_start_through_the_nearer_site(folder):
    stops = gpd.read_file(folder / "sites.gpx", layer="route_points")
    sites = pd.read_csv(folder / "sites.csv").sort_values("longitude", ascending=False)
    assert stops["name"].tolist() == ["Start", *(f"Site {rank}" for rank in sites["rank"])]
    assert (stops.geometry.y[0], stops.geometry.x[0]) == (51.0, 4.2)


def test_regions_are_those_of_the_planned_sites(results, folder):
    regions = gpd.read_file(folder / "regions.geojson").set_index(["rank", "level"])
    assert regions.index.tolist() == [(1, 0.5), (1, 0.9), (2, 0.5), (2, 0.9)]
    assert regions.is_valid.all()
    assert regions.geometry[2, 0.9].contains(results.sites.geometry.iloc[1])


def test_every_row_is_used_or_listed(results, folder):
    excluded = pd.read_csv(folder / "excluded.csv")
    summary = json.loads((folder / "summary.json").read_text())
    assert summary == worded(results.summary)
    assert excluded.columns.tolist() == ["file", "row", "id", "reason"]
    assert excluded["reason"].value_counts().to_dict() == {"rejected": 20, "unverified": 20}
    assert summary["rows_read"] == summary["rows_used"] + len(excluded)


def test_no_free_text_and_no_doubtful_position_is_written(outbreak, folder):
    written = "".join(path.read_text("utf-8") for path in folder.iterdir())
    assert "555-0199" not in written
    for row in outbreak().itertuples():
        found = all(str(round(x, 5)) in written for x in (row.latitude, row.longitude))
        assert found == (row.status == "confirmed")


def test_two_processes_in_two_folders_write_the_same_bytes_and_no_path(outbreak, tmp_path):
    code = "import nestfinder, sys; nestfinder.locate(sys.argv[1], geotiff=True).save('out')"
    written = []
    for place in (tmp_path / "one", tmp_path / "two"):
        place.mkdir()
        outbreak().to_csv(place / "reports.csv", index=False)
        subprocess.run([sys.executable, "-c", code, place / "reports.csv"], cwd=place, check=True)
        written.append({path.name: path.read_bytes() for path in place.glob("out/[!.]*")})
    assert written[0].keys() == FILES | {"surface.tif"}
    assert written[0] == written[1]
    assert not any(tmp_path.name.encode() in content for content in written[0].values())


def test_the_surface_keeps_its_values_and_place(results, tmp_path):
    save_report(replace(results, raster=RASTER), tmp_path, inputs=[])
    with rasterio.open(tmp_path / "surface.tif") as tif:
        assert tif.crs.to_epsg() == 32631
        assert next(tif.sample([(5e5 + 125, 5.6e6 - 75)])) == 6


def test_a_stale_surface_goes_but_a_users_own_stays(results, tmp_path):
    save_report(replace(results, raster=RASTER), tmp_path, inputs=[])
    save_report(results, tmp_path, inputs=[])
    assert not (tmp_path / "surface.tif").exists()
    (tmp_path / "surface.tif").write_bytes(b"mine")
    save_report(results, tmp_path, inputs=[])
    assert (tmp_path / "surface.tif").read_bytes() == b"mine"


@pytest.mark.parametrize("column", [0, 6, 11])
def test_a_sheet_edited_in_any_cell_is_kept(results, tmp_path, column):
    save_report(results, tmp_path, inputs=[])
    blank = (tmp_path / "field_sheet.csv").read_bytes()
    lines = [line.split(b",") for line in blank.splitlines()]
    lines[1][column] += b"1"
    edited = b"".join(b",".join(line) + b"\n" for line in lines)
    (tmp_path / "field_sheet.csv").write_bytes(edited)
    save_report(results, tmp_path, inputs=[])
    sheets = {path.name: path.read_bytes() for path in tmp_path.glob("field_sheet*")}
    assert sheets == {"field_sheet.csv": edited, "field_sheet_2.csv": blank}


def test_a_filled_sheet_reads_back(folder, tmp_path):
    sheet = pd.read_csv(folder / "field_sheet.csv")[:2]
    assert sheet.loc[:, "outcome":"removed"].shape == (2, 6)
    assert sheet.loc[:, "outcome":"removed"].isna().all(axis=None)
    sheet.assign(outcome=["nothing", None]).to_csv(tmp_path / "sheet.csv", index=False)
    records = nestfinder.read(tmp_path / "sheet.csv")
    assert records["used"].tolist() == [True, False]
    assert (records["kind"][0], records["radius_m"][0]) == ("search", 500)
