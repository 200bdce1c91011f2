import numpy as np
import pandas as pd
import pytest
import shapely

from nestfinder import InputError, locate, read

AROUND = [(-400, 0), (300, -300), (100, 450)]


def holds(plan, field, point, rank=1):
    row = field.rows([point]).iloc[0]
    return shapely.contains_xy(plan.region(rank, 0.9), row.longitude, row.latitude)


@pytest.mark.parametrize("timed", [True, False])
def test_bearings_that_cross_give_the_nest(field, timed):
    plan = locate(field.flights(AROUND, (0, 0), timed), k=1)
    assert field.miss(plan.sites, (0, 0))[0] < 50
    assert plan.sites.flights[0] == 3
    assert plan.sites.chance[0] > 0.9
    assert holds(plan, field, (0, 0))


def test_round_trips_alone_give_the_nest(field):
    flights = field.flights(AROUND, (0, 0)).drop(columns="bearing_deg")
    assert field.miss(locate(flights, k=1).sites, (0, 0))[0] < 100


def test_bearings_are_true_far_from_the_projections_centre(field):
    far = [field.rows([(-900_000, 0)], date="2023-09-01"), field.flights([(0, 0)], (0, 800))]
    assert abs(field.xy(locate(far, k=1).sites)[0, 0]) < 15


def test_one_wild_bearing_does_not_drag_the_site(field):
    flights = [
        field.flights([*AROUND, (-200, -350)], (0, 0)),
        field.flights([(400, 200)], (900, 900)),
    ]
    assert field.miss(locate(flights, k=1).sites, (0, 0))[0] < 60


def test_ten_flights_from_one_spot_are_not_ten_bearings(field):
    once = locate(field.flights([(0, -500)], (0, 0)), k=1)
    often = locate(field.flights(field.rng.normal(0, 3, (10, 2)) + [0, -500], (0, 0)), k=1)
    assert often.sites.region_90_ha[0] > 0.8 * once.sites.region_90_ha[0]


def test_slow_trips_say_little(field):
    flights = field.flights([(0, -300)] * 4, (0, 0), round_trip_min=[2.7, 9, 15, 30])
    assert field.miss(locate(flights, k=1).sites, (0, 0))[0] < 90


def test_two_directions_at_one_station_are_two_nests(field):
    nests = [(0, 450), (450, -100)]
    sites = locate([field.flights([(0, 0)] * 4, nest) for nest in nests], k=2).sites
    assert all(field.miss(sites, nest).min() < 130 for nest in nests)


@pytest.mark.parametrize(
    ("stations", "bearings"),
    [
        ([(0, 0)], [0]),
        ([(0, 0), (300, 0)], [0, 0]),
        ([(0, 0), (300, 0)], [270, 90]),
        ([(0, 0)] * 4, [0, 90, 180, 270]),
        ([(0, 0)] * 12, range(0, 360, 30)),
    ],
    ids=["one station", "parallel", "back to back", "four ways", "every way"],
)
def test_bearings_that_do_not_cross_give_a_wide_region(field, stations, bearings):
    plan = locate(field.rows(stations, kind="flight", bearing_deg=list(bearings)), k=1)
    assert plan.sites.region_90_ha[0] > 30
    assert plan.region(1, 0.9).is_valid


def test_flights_sharpen_what_sightings_say(field):
    sightings = field.colony((150, 0), 8)
    before, after = locate(sightings, k=1), locate([sightings, field.flights(AROUND, (0, 0))], k=1)
    assert field.miss(after.sites, (0, 0))[0] < 75
    assert after.sites.region_90_ha[0] < before.sites.region_90_ha[0] / 2


def test_a_grid_of_traps_gives_the_nest(field):
    xy = np.stack(np.meshgrid(*[np.arange(-2000, 2001, 400)] * 2), axis=-1).reshape(-1, 2)
    count = field.rng.poisson(25 * np.exp(-np.hypot(*(xy - [330, -170]).T) / 250))
    sites = locate(field.rows(xy, kind="trap", count=count, days=14), k=2).sites
    assert field.miss(sites, (330, -170))[0] < 120
    assert sites.chance[0] > 0.8
    assert sites.chance[1] < 0.4


def test_empty_traps_push_the_site_away_the_more_the_longer_they_stood(field):
    sightings = field.colony((0, 0), 4)
    east = [
        field.xy(
            locate([sightings, field.rows([(300, 0)], kind="trap", count=0, days=days)], k=1).sites
        )[0, 0]
        for days in (1, 60)
    ]
    assert east[1] < east[0] - 30 < -30


def test_a_failed_search_lowers_a_site_by_its_detection(field):
    colonies = [field.colony((0, 0), 4), field.colony((8000, 0), 4)]
    chances = []
    for detection in (0, 0.5, 0.95):
        search = field.rows([(0, 0)], kind="search", radius_m=600, detection=detection)
        sites = locate([*colonies, search], k=2, method="kmeans").sites
        chances.append(sites.chance[field.miss(sites, (0, 0)) < 1000].max())
    assert chances[0] > chances[1] > chances[2]
    assert field.miss(locate([*colonies, search], k=1).sites, (8000, 0))[0] < 200


def test_a_perfect_search_leaves_no_ground_in_the_region(field):
    search = field.rows([(0, 0)], kind="search", radius_m=300, detection=1)
    plan = locate([field.colony((0, 0), 10), search], k=1)
    assert not holds(plan, field, (0, 0))
    assert not holds(plan, field, (200, 0))


def test_nothing_but_empty_traps_is_refused(field):
    with pytest.raises(InputError, match="nothing points to a nest"):
        locate(field.rows(AROUND, kind="trap", count=0, days=7))


def test_the_next_station_crosses_the_first_bearing(field):
    plan = locate(field.flights([(0, 0)], (0, 700), timed=False), k=1)
    first = field.xy(plan.stations)[0]
    assert plan.stations["order"].tolist() == [1, 2, 3]
    assert first[1] > 150
    assert np.hypot(*first) < 1200


def test_the_route_is_the_shortest_from_the_start(field):
    start = field.rows([(20_000, 0)]).iloc[0]
    colonies = [field.colony((x, 0)) for x in (4000, 12_000, 0, 8000)]
    plan = locate(colonies, k=4, start=(start.latitude, start.longitude))
    assert field.xy(plan.route)[:, 0] == pytest.approx([20_000, 12_000, 8000, 4000, 0], abs=150)
    assert plan.route.leg_m.sum() == pytest.approx(20_000, abs=200)
    assert plan.sites.sort_values("visit")["rank"].tolist() == plan.route["rank"][1:].tolist()


def test_the_loop_of_plan_search_and_plan_again(field, tmp_path):
    sightings = [field.colony((0, 0)), field.colony((8000, 0), 12), field.colony((0, 8000), 8)]
    first = locate(sightings, k=3)
    first.save(tmp_path)
    path = tmp_path / "field_sheet.csv"
    untouched = locate([*sightings, path], k=3)
    pd.testing.assert_frame_equal(untouched.sites, first.sites)

    sheet = pd.read_csv(path, dtype=str)
    sheet.loc[0, "outcome"] = "nest"
    sheet.to_csv(path, index=False)
    second = locate([*sightings, field.colony((8100, 0), 6, date="2024-09-08"), path], k=2)
    assert set(second.sites.site_id) == set(first.sites.site_id[1:])


def test_a_site_keeps_its_id_as_sightings_come_in(field):
    week = [field.colony((0, 0)), field.colony((8000, 0), 8)]
    later = [
        field.colony((8050, 50), 30, date="2024-09-08"),
        field.colony((0, 9000), date="2024-09-08"),
    ]
    before, after = locate(week, k=2).sites, locate([*later, *week], k=3).sites
    for nest in ((0, 0), (8000, 0)):
        ids = {sites.site_id[field.miss(sites, nest).argmin()] for sites in (before, after)}
        assert len(ids) == 1


@pytest.mark.parametrize("name", ["sites.csv", "sites.geojson", "regions.geojson"])
def test_a_plans_own_sites_are_no_evidence(field, tmp_path, name):
    sightings = field.colony((0, 0), 4)
    first = locate(sightings)
    first.save(tmp_path)
    pd.testing.assert_frame_equal(locate([sightings, tmp_path / name]).sites, first.sites)


@pytest.fixture
def filled_sheet(field, tmp_path):
    """Sightings, and their plan's field sheet with these cells filled in for site 1."""

    def fill(**cells):
        sightings = field.colony((0, 0))
        locate(sightings, k=1).save(tmp_path)
        return [sightings, pd.read_csv(tmp_path / "field_sheet.csv", dtype=str).assign(**cells)]

    return fill


@pytest.mark.parametrize("words", ["no - 25m high", "no, week 36", "No (20 m up)"])
def test_a_number_among_the_words_does_not_destroy_a_nest(filled_sheet, words):
    assert locate(filled_sheet(outcome="nest", removed=words)).summary["found_to_destroy"]


@pytest.mark.parametrize("position", [("4.0", "51.0"), ("51.0", None)])
def test_a_nest_that_cannot_be_at_its_site_is_refused(filled_sheet, position):
    latitude, longitude = position
    with pytest.raises(InputError, match="row 1: the nest's position"):
        locate(filled_sheet(outcome="nest", nest_latitude=latitude, nest_longitude=longitude))


def test_words_typed_over_a_site_id_go_no_further(filled_sheet):
    assert locate(filled_sheet(site_id="the farm")).sites.site_id.str.startswith("S-").all()


def test_two_searches_that_differ_both_count(filled_sheet):
    sightings, first = filled_sheet(outcome="nothing")
    assert locate([sightings, first, first.assign(detection="0.5")]).summary["excluded"] == {}


def test_a_table_of_traps_as_pandas_makes_it(field):
    traps = field.rows(AROUND, kind="trap", count=[3, 0, 0], days=pd.Timedelta(days=14))
    traps = traps.assign(species=["Vespa velutina", "none", "None"])
    records = read(traps.set_index(["latitude", "longitude"]))
    assert records.used.all()
    assert (records.days == 14).all()
