import inspect
import json

import folium
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from nestfinder import OptionError, locate, read, simulate
from nestfinder.planning.rounds import shortest_path
from nestfinder.spatial.projection import GEOD, Projection


@pytest.fixture(scope="module")
def world():
    return simulate(seed=3)


@pytest.fixture(scope="module")
def plan(world):
    return locate(world.reports)


def test_the_interface(plan, tmp_path):
    assert plan.sites.crs == "EPSG:4326"
    assert plan.sites["rank"].tolist() == [1, 2, 3, 4, 5]
    assert isinstance(plan.map(), folium.Map)
    assert "<iframe" in plan._repr_html_()
    plan.save(tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text()) == plan.summary
    assert plan.summary["rows_read"] == plan.summary["rows_used"] + sum(
        plan.summary["excluded"].values()
    )
    assert inspect.signature(locate).parameters["k"].default == 5


def test_each_site_adds_less_up_to_three_times_the_budget(plan):
    totals = plan.summary["expected_by_budget"]
    assert len(totals) == 15
    assert (np.diff(totals) > 0).all()
    assert (np.diff(plan.candidates.expected_nests) <= 1e-9).all()


def test_regions_nest_and_match_their_stated_area(plan):
    half, most = plan.region(1, 0.5), plan.region(1, 0.9)
    assert most.contains(half)
    assert half.contains(plan.sites.geometry[0])
    area_ha = abs(GEOD.geometry_area_perimeter(most)[0]) / 1e4
    assert area_ha == pytest.approx(plan.sites.region_90_ha[0], rel=0.05)


@pytest.mark.parametrize(("rank", "level"), [(0, 0.9), (99, 0.9), (1, 90), (1, 0), ("1", 0.5)])
def test_a_region_that_cannot_be(plan, rank, level):
    with pytest.raises(OptionError):
        plan.region(rank, level)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0},
        {"k": 2.5},
        {"radius_m": -1},
        {"method": "magic"},
        {"radius": 300},
        {"as_of": "May"},
        {"start": "north"},
        {"metric": "manhattan"},
        {"area": shapely.Point(4, 51)},
    ],
)
def test_bad_options_are_refused(world, options):
    with pytest.raises(OptionError):
        locate(world.reports, **options)


def test_no_ground_is_counted_twice(field):
    plan = locate(field.colony((0, 0), 40), k=5, radius_m=1000)
    assert plan.sites.expected_nests[0] > 0.95
    assert plan.sites.expected_nests[1:].sum() < 0.2


def test_rejected_reports_change_no_site(world, plan):
    confirmed = world.reports[world.reports.status == "confirmed"]
    pd.testing.assert_frame_equal(locate(confirmed).sites, plan.sites)


@pytest.mark.parametrize("method", ["forage", "kmeans"])
@pytest.mark.parametrize("places", [1, 3])
def test_fewer_places_than_k_give_fewer_sites_and_say_why(field, method, places, tmp_path):
    plan = locate(field.rows([(5000 * n, 0) for n in range(places)] * 4), method=method)
    assert len(plan.sites) == places
    assert all(field.miss(plan.sites, (5000 * n, 0)).min() < 50 for n in range(places))
    assert f"only {places} distinct place" in plan.summary["notes"][0]
    plan.save(tmp_path)


@pytest.mark.parametrize("method", ["forage", "kmeans"])
def test_sites_stay_inside_the_area(field, method):
    corners = field.rows([(5000, -3000), (12_000, 3000)])
    area = gpd.GeoSeries(
        [shapely.box(*corners[["longitude", "latitude"]].to_numpy().ravel())], crs=4326
    )
    colonies = [field.colony((0, 0), 40), field.colony((8000, 0), 8)]
    sites = locate(colonies, k=2, method=method, area=area.to_crs(31370)).sites
    assert sites.within(area[0]).all()
    assert field.miss(sites, (8000, 0))[0] < 150


def test_an_area_far_from_all_evidence_gives_no_site_and_says_why(field, tmp_path):
    plan = locate(field.colony((0, 0)), area=shapely.box(10, 40, 11, 41))
    assert plan.sites.empty
    assert "--area" in plan.summary["notes"][0]
    assert plan.save(tmp_path)[0].stat().st_size > 0


@pytest.mark.parametrize("method", ["forage", "dbscan"])
def test_sites_keep_their_distance(world, method):
    sites = locate(world.reports, k=4, method=method, min_separation_m=6000).candidates
    assert pdist(sites.to_crs(32610).get_coordinates()).min() > 5990


@pytest.mark.parametrize("method", ["forage", "kmeans"])
@pytest.mark.parametrize("origin", [(-17.0, 180.0), (-37.0, 175.0), (70.0, 25.0), (0.0, 0.5)])
def test_anywhere_on_earth(field_at, origin, method, tmp_path):
    field, nests = field_at(*origin), [(0, 0), (4000, 0), (-4000, 1000)]
    plan = locate([field.colony(nest, date=None) for nest in nests], k=3, method=method)
    assert all(field.miss(plan.sites, nest).min() < 100 for nest in nests)
    assert all(0 < plan.region(rank, 0.9).area < 1e-3 for rank in (1, 2, 3))
    assert 0 < shapely.area(plan.results.surface.geometry.to_numpy()).sum() < 1


@pytest.mark.parametrize("method", ["forage", "kmeans"])
def test_two_continents_at_once(field_at, method):
    fields = [field_at(48.9, -122.5), field_at(51.0, 4.0), field_at(-36.8, 174.7)]
    sites = locate([f.colony((0, 0), date=None) for f in fields], k=3, method=method).sites
    assert all(field.miss(sites, (0, 0)).min() < 100 for field in fields)


def test_outliers_can_be_dropped_with_their_reason(field):
    plan = locate(
        [field.colony((0, 0)), field.rows([(30_000, 0)])], method="kmeans", k=1, drop_outliers=True
    )
    assert plan.summary["excluded"]["outlier"] >= 1
    assert field.miss(plan.sites, (0, 0))[0] < 100


def test_a_national_file_still_finds_its_colonies():
    world = simulate(nests=1500, sightings=30_000, mistaken=0, side_m=400_000, centre=(47, 2))
    sites = locate(world.reports, k=20).sites
    plane = Projection.fit(sites.latitude, sites.longitude)
    xy = [plane.to_metres(t.latitude, t.longitude) for t in (sites, world.nests)]
    found = cdist(*xy).min(axis=1) < 500
    assert found.mean() >= 0.9


KINDS = st.sampled_from(["sighting", "nest", "flight", "trap", "search"])
ROWS = st.tuples(
    st.integers(-3000, 3000),
    st.integers(-3000, 3000),
    KINDS,
    st.integers(0, 359),
    st.integers(0, 400),
)


@settings(max_examples=25)
@given(st.lists(ROWS, max_size=12), st.sampled_from([50, 500, 3000]))
def test_any_mix_of_evidence_gives_a_sound_plan(rows, radius_m):
    x, y, kind, number, ago = map(np.array, zip((0, 0, "sighting", 1, 0), *rows, strict=True))
    records = pd.DataFrame(
        {
            "latitude": 51 + y / 111_000,
            "longitude": 4 + x / 70_000,
            "kind": kind,
            "date": pd.Timestamp("2024-09-01") - pd.to_timedelta(ago * (ago % 2), "D"),
            "bearing_deg": number,
            "round_trip_min": 0.5 + number / 10,
            "count": number % 3,
            "days": 7,
            "radius_m": 10 + 5 * number,
            "detection": (number % 5) / 4,
        }
    )
    plan = locate(records, k=2, radius_m=radius_m, species="velutina")
    assert plan.candidates.chance.between(0, 1).all()
    assert (plan.candidates.expected_nests > 0).all()
    assert plan.candidates.site_id.is_unique
    assert plan.results.regions.is_valid.all()
    assert not plan.results.regions.is_empty.any()


@given(st.floats(-85, 85), st.floats(-180, 180), st.floats(0, 360), st.floats(0, 19e6))
def test_the_projection_keeps_distances_and_comes_back(latitude, longitude, bearing, far_m):
    other = GEOD.fwd(longitude, latitude, bearing, far_m)
    near = GEOD.fwd(longitude, latitude, bearing, 1000)
    lat, lon = np.array([latitude, near[1], other[1]]), np.array([longitude, near[0], other[0]])
    plane = Projection.fit(lat, lon)
    xy = plane.to_metres(lat, lon)
    assert np.hypot(*(xy[1] - xy[0])) == pytest.approx(1000, rel=0.01)
    back = plane.to_degrees(xy)
    assert GEOD.inv(lon, lat, back[1], back[0])[2].max() < 0.01


@given(st.integers(1, 30), st.integers(0, 100))
def test_a_route_along_a_line_never_turns_back(count, seed):
    x = np.append(0, np.random.default_rng(seed).permutation(count) + 1.0)
    assert (np.diff(x[shortest_path(abs(x[:, None] - x))]) > 0).all()


@pytest.mark.parametrize("crs", [4326, 3460])
def test_an_area_across_the_180th_meridian(field_at, crs):
    field, nests = field_at(-16.8, 180.0), [(-4000, 0), (4000, 0)]
    area = gpd.GeoSeries([shapely.box(179.9, -17, 180.2, -16.5)], crs=4326).to_crs(crs)
    sites = locate([field.colony(nest) for nest in [*nests, (-20_000, 0)]], k=3, area=area).sites
    assert all(field.miss(sites, nest).min() < 100 for nest in nests)
    assert field.miss(sites, (-20_000, 0)).min() > 5000


def test_open_reports_of_the_genus_stay_open_and_phone_numbers_are_no_ids(field):
    names = ["Vespa velutina", "Vespa", "Vespidae", "Apis mellifera"]
    status = ["research", "needs_id", "needs_id", "needs_id"]
    ids = ["07700 900103", "+44 7700 900103", "2024 17", "A17"]
    records = read(field.rows(np.eye(4, 2), species=names, status=status, id=ids))
    assert records.reason[1:].tolist() == ["unverified", "unverified", "other species"]
    assert records.id.isna().tolist() == [True, True, False, False]
