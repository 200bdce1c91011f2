from datetime import date

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

import nestfinder
from nestfinder.spatial import land
from nestfinder.spatial.boxes import Box
from nestfinder.spatial.projection import Projection

PLANE = Projection.fit([47.5], [2.5])
NEST = pd.DataFrame(
    {"latitude": [47.5], "longitude": 2.5, "date": "2024-10-20", "kind": "nest"}
).assign(species="Vespa velutina")


def metres(table):
    return PLANE.to_metres(table["latitude"].to_numpy(), table["longitude"].to_numpy())


@pytest.fixture(scope="module")
def layout():
    return nestfinder.traps(NEST, n=60)


def test_one_record_gives_every_trap_and_each_adds_less(layout):
    assert layout.sites["rank"].tolist() == list(range(1, 61)) and layout.sites["trap_id"].is_unique
    assert (
        np.hypot(*metres(layout.sites)[0]) < 200 and np.hypot(*metres(layout.sites).T).max() < 6000
    )
    added = np.diff([0, *layout.sites["covered"]])
    assert added[:10].sum() > 2 * added[-10:].sum() > 0
    assert layout.covered_by_twice == pytest.approx(
        nestfinder.traps(NEST, n=120).covered, abs=0.005
    )


def test_a_record_that_has_all_but_faded_still_gives_every_trap():
    assert len(nestfinder.traps(NEST, n=30, as_of="2044-07-01").sites) == 30


@pytest.mark.parametrize(
    ("latitude", "seen", "as_of", "day", "hornets"),
    [
        (47.5, "2024-10-20", None, date(2025, 4, 1), "queens"),
        (47.5, "2024-08-20", None, date(2024, 8, 20), "foragers"),
        (47.5, "2024-08-20", "2024-10-20", date(2024, 10, 20), "foragers"),
        (47.5, "2024-08-20", "2025-02-01", date(2025, 4, 1), "queens"),
        (-38.5, "2025-04-20", None, date(2025, 10, 1), "queens"),
    ],
)
def test_the_layout_is_for_the_season_to_come(latitude, seen, as_of, day, hornets):
    nest = NEST.assign(latitude=latitude, longitude=2.5 if latitude > 0 else 175.5, date=seen)
    result = nestfinder.traps(nest, n=3, as_of=as_of)
    assert result.date == day and f"for {hornets}" in repr(result)


def test_zones_are_nested_and_hold_their_share_of_the_intensity(layout):
    small, middle, large = layout.zones.geometry
    assert layout.zones["level"].tolist() == [0.5, 0.9, 0.99]
    assert middle.buffer(1e-6).contains(small) and large.buffer(1e-6).contains(middle)
    nests, _ = layout._layout.fit.model.intensity.sample(20_000)
    degrees = layout._layout.seen.projection.to_degrees(nests.xy)[::-1]
    held = [shapely.contains_xy(zone, *degrees).mean() for zone in layout.zones.geometry]
    assert held == pytest.approx([0.5, 0.9, 0.99], abs=0.015)


def test_summer_traps_go_to_the_planted_nests():
    outbreak = nestfinder.simulate(nests=4, sightings=100, mistaken=0, centre=(47.5, 2.5))
    sites = nestfinder.traps(outbreak.reports, n=12, as_of="2025-09-30").sites
    assert KDTree(metres(sites)).query(metres(outbreak.nests))[0].max() < 500


def test_the_area_and_the_separation_are_kept():
    east = shapely.box(2.52, 47.45, 2.6, 47.55)
    result = nestfinder.traps(NEST, n=100, area=east, min_separation_m=1500)
    assert 10 < len(result.sites) < 100 and f"Only {len(result.sites)} of the 100" in repr(result)
    assert result.sites.within(east).all() and pdist(metres(result.sites)).min() > 1499
    with pytest.raises(nestfinder.OptionError, match="--area"):
        nestfinder.traps(NEST, area=shapely.box(10, 45, 11, 46))


def test_traps_stand_on_land_or_on_an_island_that_has_a_record():
    sites = nestfinder.traps(NEST.assign(latitude=48.99, longitude=-122.74), n=80).sites
    shore = land.outline(Box.around([48.99], [-122.74], 30_000), 100_000).land
    assert len(sites) == 80 and sites.within(shore.buffer(3e-4)).all()
    assert len(nestfinder.traps(NEST.assign(latitude=40, longitude=-40), n=3).sites) == 3


def test_empty_traps_alone_say_nothing_of_where_to_trap():
    with pytest.raises(nestfinder.InputError, match="empty trap"):
        nestfinder.traps(NEST.assign(kind="trap", count=0, days=7))


def test_the_sheet_reads_back_and_new_traps_fill_its_gaps(layout, tmp_path):
    names = [path.name for path in layout.save(tmp_path)]
    assert names[:5] == ["traps.html", "traps.csv", "traps.gpx", "zones.geojson", "trap_sheet.csv"]
    assert (
        gpd.read_file(tmp_path / "traps.gpx", layer="waypoints")["name"].tolist()
        == layout.sites["trap_id"].tolist()
    )
    assert gpd.read_file(tmp_path / "zones.geojson")["level"].tolist() == [0.5, 0.9, 0.99]

    sheet = pd.read_csv(path := tmp_path / "trap_sheet.csv", dtype=str)
    sheet.loc[:39, ["date", "days", "count"]] = "2025-04-20", "14", "0"
    sheet.to_csv(path, index=False)
    records = nestfinder.read(path)
    assert (records["kind"] == "trap").all() and records["used"].sum() == 40

    more = nestfinder.traps([NEST, path], n=20)
    assert "The 60 traps that stand already" in repr(more) and more.covered > layout.covered
    assert KDTree(metres(layout.sites)).query(metres(more.sites))[0].min() > 300
    next_year = nestfinder.traps([NEST, path], n=20, as_of="2026-04-01")
    assert "stand already" not in repr(next_year)


def test_the_same_records_give_the_same_bytes(layout, tmp_path):
    paths = layout.save(tmp_path / "one"), nestfinder.traps(NEST, n=60).save(tmp_path / "two")
    assert [path.read_bytes() for path in paths[0]] == [path.read_bytes() for path in paths[1]]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_opens_offline_and_shows_a_trap_when_asked(layout, tmp_path, open_page, width):
    page = open_page(layout.save(tmp_path)[0], width=width)
    assert page.inner_text("h1") == f"60 traps cover {layout.covered:.0%} of the expected nests"
    assert "Twice as many new traps, 120" in page.inner_text(".verdict")
    page.click("[data-trap='3']")
    assert layout.sites["trap_id"][2] in page.inner_text(".leaflet-popup")
    assert page.evaluate("document.documentElement.scrollWidth") <= width and page.blocked == []
