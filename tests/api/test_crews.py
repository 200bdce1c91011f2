import shutil
import subprocess
import sys

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import haversine_distances

import nestfinder
from nestfinder import InputError, OutputError, locate

HOSTILE = '=1+1 <img src=x onerror="alert(1)">'
HOURS = {"search": 3, "destroy": 1.5}


@pytest.fixture(scope="module")
def crews(at):
    depots = pd.concat([at(2, -3), at(16, 3)], ignore_index=True)[["latitude", "longitude"]]
    return depots.assign(name=["West", HOSTILE], days=[2, 1], hours=[8, 7])


@pytest.fixture(scope="module")
def records(colonies, at):
    nests = [at(km, 5, kind="nest", removed="no") for km in (3, 14)]
    return pd.concat([colonies, *nests], ignore_index=True)


@pytest.fixture(scope="module")
def plan(records, crews):
    return locate(records, crews=crews, gpkg=True)


@pytest.fixture(scope="module")
def saved(plan, tmp_path_factory):
    return plan.save(tmp_path_factory.mktemp("week"))[0].parent


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "plan")


def fill(path, outcomes, **cells):
    """Fill in a workbook as a crew would: an outcome for each of some ids."""
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    for row in rows:
        if row[0].value in outcomes:
            written = {
                "outcome": outcomes[row[0].value],
                "date": pd.Timestamp("2025-08-22"),
                **cells,
            }
            for name, cell in zip(header, row, strict=True):
                cell.value = written.get(name.value, cell.value)
    book.save(path)


def test_every_day_fits_from_the_depot_and_back(plan, crews):
    for (name, day), jobs in plan.rounds.groupby(["crew", "day"]):
        crew = crews[crews["name"] == name]
        way = np.radians(pd.concat([crew, jobs, crew])[["latitude", "longitude"]].to_numpy())
        km = 6371 * np.diagonal(haversine_distances(way), 1).sum()
        assert km / 30 + jobs["job"].map(HOURS).sum() <= crew["hours"].item()
        assert 1 <= day <= crew["days"].item()
        assert jobs["stop"].tolist() == list(range(1, len(jobs) + 1))


def test_the_budget_is_what_fits_and_every_job_has_a_row(plan, saved):
    jobs = plan.rounds.groupby("job")["site_id"].agg(set)
    assert jobs["search"] == set(plan.sites["site_id"])
    assert jobs["destroy"] == {nest["site_id"] for nest in plan.summary["found_to_destroy"]}
    assert (len(jobs["search"]), len(jobs["destroy"])) == (5, 2)
    sheet = pd.read_csv(saved / "field_sheet.csv")
    assert set(sheet["site_id"]) == jobs["destroy"] | set(plan.candidates["site_id"])
    assert sheet["day"].count() == len(plan.rounds)


def test_no_two_searches_share_ground(plan):
    assert pdist(plan.sites.to_crs(32631).get_coordinates()).min() >= 1000


def test_nests_go_before_any_search_and_the_rest_is_named(colonies, at, crews):
    nests = [at(km, -2, kind="nest", removed="no") for km in range(6)]
    plan = locate([colonies, *nests], crews=crews[:1].assign(days=1), k=2)
    assert plan.rounds["job"].tolist() == ["destroy"] * 5
    work = plan.summary["rounds"]
    assert sorted(name[0] for name in work["did_not_fit"]) == ["N", "S", "S"]
    assert work["one_more_day"]["nests"] == 1
    assert "Did not fit: 1 nest to destroy and 2 sites to search" in repr(plan)


def test_one_more_day_adds_what_it_promises(colonies, crews):
    one, two = (
        locate(colonies, crews=crews[:1].assign(days=n), k=4).summary["rounds"] for n in (1, 2)
    )
    promised = one["expected_nests"] + one["one_more_day"]["expected_nests"]
    assert two["expected_nests"] == pytest.approx(promised, abs=0.002)


def test_a_crew_is_offered_its_own_ground_when_better_lies_out_of_reach(at, crews, nearest):
    far = [at(150 + 3 * n, 3 * m, 6, 200) for n in range(10) for m in range(8)]
    plan = locate([at(2, 0, 2, 200), *far], crews=crews[:1].assign(days=1))
    assert nearest(plan.rounds, at(2))[1] < 500


@pytest.mark.parametrize("slip", [{"hours": 1}, {"latitude": 4.0, "longitude": 51.0}])
def test_a_crew_that_can_do_nothing_is_refused(records, crews, slip):
    with pytest.raises(InputError, match="'West' .* too short for any job"):
        locate(records, crews=pd.concat([crews[:1].assign(**slip), crews[1:]]))


def test_an_area_out_of_reach_is_named(colonies, crews):
    with pytest.raises(InputError, match="--area"):
        locate(colonies, crews=crews, area=shapely.box(10, 50, 10.1, 50.1))


def test_a_clusterer_fills_a_week_too(colonies, crews):
    plan = locate(colonies, crews=crews[:1], method="kmeans")
    assert sorted(plan.rounds["site_id"]) == sorted(plan.sites["site_id"])
    assert plan.sites["sightings"].sum() == len(colonies)


def test_a_second_run_gives_the_same_bytes(records, crews, saved, folder, contents):
    locate(records, crews=crews, gpkg=True).save(folder)
    assert contents(folder) == contents(saved)


def test_a_run_without_crews_clears_their_files(records, folder):
    locate(records).save(folder)
    assert not [*folder.glob("crew_*"), *folder.glob("rounds.csv"), *folder.glob("*.gpkg")]


def test_a_crews_gpx_runs_each_day_from_the_depot(plan, saved, crews):
    stops = gpd.read_file(saved / "crew_West.gpx", layer="route_points")
    for day, jobs in plan.rounds[plan.rounds["crew"] == "West"].groupby("day"):
        way = [crews["longitude"][0], *jobs["longitude"], crews["longitude"][0]]
        assert stops.geometry.x[stops["route_fid"] == day - 1].tolist() == pytest.approx(
            way, abs=1e-6
        )


@pytest.mark.parametrize("name", ["sites.gpx", "sites.kml"])
def test_nests_and_stations_are_waypoints(plan, saved, name):
    points = gpd.read_file(saved / name, layer=0).rename(columns=str.lower)
    kinds = points["name"].str.split().str[0].value_counts().to_dict()
    assert kinds == {"Site": len(plan.sites), "Nest": 2, "Bait": len(plan.stations)}


def test_the_geopackage_has_every_layer(plan, saved, records):
    path = saved / "plan.gpkg"
    layers = {name: gpd.read_file(path, layer=name) for name, _ in pyogrio.list_layers(path)}
    sizes = {"sites": 5, "circles": 5, "regions": 10, "routes": 3, "nests": 2}
    sizes |= {"stations": len(plan.stations), "records": len(records)}
    assert {name: len(layer) for name, layer in layers.items()} == sizes
    assert all(layer.crs == 4326 and layer.is_valid.all() for layer in layers.values())
    assert layers["circles"].to_crs(32631).area.tolist() == pytest.approx(
        [np.pi * 500**2] * 5, rel=0.01
    )


def test_a_workbook_has_drop_downs_and_no_formula(saved):
    page = openpyxl.load_workbook(next(saved.glob("crew_1*.xlsx"))).active
    cells = [cell for row in page.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == HOSTILE} == {"s"}
    lists = [rule.formula1 for rule in page.data_validations.dataValidation if rule.type == "list"]
    assert '"nothing,hornets seen,nest,destroyed,no access"' in lists


def test_a_crews_page_prints_by_day_and_fits_a_phone(plan, saved, open_page):
    page = open_page(saved / "crew_West.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for day, jobs in plan.rounds[plan.rounds["crew"] == "West"].groupby("day"):
        titles = page.locator(f"#day-{day} h2").all_inner_texts()
        assert [title.split()[-1] for title in titles] == jobs["site_id"].tolist()
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 3  # two days, and the form for flights
    assert HOSTILE in open_page(next(saved.glob("crew_1*.html"))).inner_text("h1")


def test_a_workbook_reads_back_and_the_next_plan_follows_it(plan, records, crews, folder):
    own = plan.rounds[plan.rounds["crew"] == "West"].groupby("job")["site_id"].agg(list)
    nest, (empty, barred, seen, *_) = own["destroy"][0], own["search"]
    outcomes = {nest: "destroyed", empty: "nothing", barred: "no access", seen: "hornets seen"}
    fill(folder / "crew_West.xlsx", outcomes, hours=2.5)
    read = nestfinder.read(folder / "crew_West.xlsx").set_index("site_id")
    assert read["kind"][[nest, empty, seen]].tolist() == ["nest", "search", "sighting"]
    assert not read["used"][barred]
    after = locate([records, folder / "crew_West.xlsx"], crews=crews)
    after.save(folder)
    assert nest not in after.rounds["site_id"].tolist()
    assert after.sites.set_index("site_id")["note"][barred] == "no access on 22 August"
    assert sorted(path.name for path in folder.glob("crew_West*.xlsx")) == [
        "crew_West.xlsx",
        "crew_West_2.xlsx",
    ]


def test_a_workbook_with_one_row_counts_as_filled(colonies, crews, tmp_path):
    plan = locate(colonies, crews=crews[:1], k=1)
    plan.save(tmp_path)
    fill(tmp_path / "crew_West.xlsx", {plan.sites["site_id"][0]: "nothing"})
    with pytest.raises(OutputError, match="crew_West.xlsx was filled in"):
        plan.save(tmp_path)


def test_a_filled_workbook_is_never_left_out(plan, records, folder, tmp_path, contents):
    site = plan.rounds.query("crew == 'West' and job == 'search'")["site_id"].iloc[0]
    fill(folder / "crew_West.xlsx", {site: "nest"})
    before = contents(folder)
    with pytest.raises(OutputError, match="crew_West.xlsx was filled in"):
        locate(records).save(folder)
    assert contents(folder) == before
    locate([records, pd.read_excel(folder / "crew_West.xlsx", engine="calamine")]).save(
        shutil.copytree(folder, tmp_path / "copy")
    )

    records.to_csv(tmp_path / "reports.csv", index=False)
    command = [sys.executable, "-m", "nestfinder", "report", tmp_path / "reports.csv", "-o", folder]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "crew_West.xlsx" in said.splitlines()[0]
    assert pd.read_csv(folder / "changes.csv").set_index("site_id")["change"][site] == "found"
    once = contents(folder)
    subprocess.run([*command, *folder.glob("field_sheet*"), *folder.glob("*.xlsx")], check=True)
    assert contents(folder) == once
