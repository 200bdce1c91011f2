import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import nestfinder
from nestfinder.spatial.projection import Projection

PLANE = Projection.fit([47.5], [2.5])
VELUTINA, MANDARINIA = "Vespa velutina", "Vespa mandarinia"


def rows(km, date, kind="sighting", **columns):
    latitude, longitude = PLANE.to_degrees(1000.0 * np.atleast_2d(km))
    return pd.DataFrame({"latitude": latitude, "longitude": longitude}).assign(
        date=date, kind=kind, **columns
    )


def disc(spacing_km, reach_km):
    steps = np.arange(-reach_km, reach_km + 1e-6, spacing_km)
    km = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return km[np.hypot(*km.T) <= reach_km]


def empty(km, years=(2022, 2023, 2024), day="10-31", days=120):
    return pd.concat([rows(km, f"{year}-{day}", "trap", count=0, days=days) for year in years])


def box(*km):
    return PLANE.shape_to_degrees(shapely.box(*np.multiply(km, 1000)))


def status(*tables, species=VELUTINA, as_of="2024-12-01", **options):
    return nestfinder.status(pd.concat(tables), species=species, as_of=as_of, **options)


def freedom(*tables, **options):
    return status(*tables, **options).seasons["freedom"].to_numpy()


LAST = pd.concat(
    [
        rows(np.random.default_rng(0).normal(0, 0.4, (10, 2)), "2021-08-15"),
        rows([[0, 0], [0.7, 0.4]], "2021-09-10", "nest", removed="2021-09-12"),
    ]
)
NEAR = empty(disc(0.5, 6))


def test_freedom_rises_with_each_season_of_empty_traps_and_collapses_at_a_hornet():
    rising = freedom(LAST, NEAR)
    assert rising[0] == 0 and (np.diff(rising) > 0.02).all() and rising[-1] > 0.9
    for fresh in (
        rows([2, 1], "2024-08-01"),
        rows([2, 1], "2024-11-20", "nest"),
        rows([2, 1], "2024-08-01", "trap", count=1, days=7),
        rows([2, 1], "2024-08-01").assign(latitude=np.nan),
    ):
        result = status(LAST, NEAR, fresh, as_of=None)
        assert result.seasons["freedom"].to_numpy() == pytest.approx([*rising[:-1], 0], abs=0.01)
        assert repr(result).startswith("The hornet has been found again.")


def test_a_hornet_that_as_of_leaves_out_for_want_of_a_date_is_pointed_out():
    assert "1 confirmed record has no date" in repr(status(LAST, rows([3, 3], None)))


def test_silence_far_traps_and_winter_traps_earn_nothing():
    silent = freedom(LAST)
    assert silent.max() < 0.4 and (np.diff(silent[1:]) < 0).all()
    assert freedom(LAST, empty(disc(0.5, 6) + [90, 0])) == pytest.approx(silent, abs=0.002)
    winter = empty(disc(0.5, 6), (2023, 2024), "03-15", days=90)
    assert freedom(LAST, winter) == pytest.approx(silent, abs=0.002)


def test_a_crowd_of_traps_in_one_garden_counts_as_one():
    crowd = empty(disc(0.002, 0.01))
    assert freedom(LAST, crowd) == pytest.approx(freedom(LAST, empty([0, 0])), abs=0.03)


def test_weekly_checks_count_as_one_long_one():
    weeks = pd.date_range(end="2022-10-31", periods=16, freq="7D").strftime("%m-%d")
    weekly = [empty(disc(1, 4), [2022], week, days=7) for week in weeks]
    once = empty(disc(1, 4), [2022], days=112)
    assert freedom(LAST, *weekly) == pytest.approx(freedom(LAST, once), abs=0.005)


def test_failed_searches_count():
    searches = rows(disc(0.7, 3), "2022-09-01", "search", radius_m=500, detection=0.8)
    assert freedom(LAST, searches)[1] > freedom(LAST)[1] + 0.2


def test_a_nest_that_sent_out_queens_leaves_less_freedom():
    early, late = (
        rows(disc(1, 1), "2021-08-20", "nest", removed=day) for day in ("2021-08-21", "2021-12-20")
    )
    assert freedom(late, NEAR)[1] < freedom(early, NEAR)[1] - 0.05


def test_a_thousand_traps_for_three_years_clear_the_giant_hornet():
    result = status(LAST, empty(disc(1, 18)), species=MANDARINIA)
    assert result.seasons["freedom"].iloc[1] < 0.95 <= result.seasons["freedom"].iloc[-1]
    assert repr(result).startswith("The hornet is very likely gone.")


def test_the_effort_that_is_asked_for_reaches_the_target():
    one = rows([0, 0], "2021-08-15")
    design = status(one, as_of="2021-12-01")._assessment.outlook.designs[-1]
    km = disc(design.spacing_m / 1000, design.reach_m / 1000)
    assert len(km) == pytest.approx(design.traps, rel=0.05)
    years = range(2022, 2022 + design.seasons)
    assert freedom(one, empty(km, years), as_of=None)[-1] > 0.945


def test_the_seasons_that_are_asked_for_reach_the_target():
    km = disc(0.5, 9)
    more = status(LAST, empty(km, [2022]), as_of=None)._assessment.outlook.seasons
    course = freedom(LAST, empty(km, range(2022, 2023 + more)), as_of=None)
    assert course[-2] < 0.95 <= course[-1]


def test_empty_traps_alone_speak_of_the_ground_around_them_or_of_the_area():
    result = status(NEAR)
    assert (np.diff([0.5, *result.seasons["freedom"]]) > 0).all()
    assert "within 790 m of a trap" in repr(result)
    assert result.seasons["nests_left"].isna().all()
    assert freedom(NEAR, area=box(-4, -4, 4, 4))[-1] > 0.95
    assert freedom(NEAR, area=box(-60, -60, 60, 60))[-1] < 0.52
    with pytest.raises(nestfinder.InputError, match="--species"):
        status(NEAR, species=None)


def test_a_planted_front_is_measured_and_every_blank_has_its_reason():
    years = {2020: 10, 2021: 18, 2023: 18}
    result = status(*(rows(disc(1.5, km), f"{y}-08-01") for y, km in years.items()), as_of=None)
    table = result.seasons.set_index("season")
    assert table.index.tolist() == [2020, 2021, 2022, 2023]
    assert table["sightings"].tolist() == [len(disc(1.5, km)) for km in (10, 18)] + [
        0,
        len(disc(1.5, 18)),
    ]
    assert table.loc[2021, "occupied_km2"] == pytest.approx(np.pi * 18**2, rel=0.12)
    assert table["spread_km"].tolist() == pytest.approx(
        [np.nan, 8, np.nan, 0], abs=0.8, nan_ok=True
    )
    assert "earlier season" in table.loc[2020, "note"] and "no find" in table.loc[2022, "note"]
    assert "past season" in table.loc[2021, "note"] and table.loc[2023, "note"] == ""


@pytest.mark.parametrize(("km", "words"), [(14, "spreading"), (8, "still present"), (3, "less")])
def test_the_verdict_compares_the_seasons_on_the_same_date(km, words):
    last = [rows(disc(1.5, 8), "2023-08-01"), rows(disc(1.5, 20), "2023-10-01")]
    result = status(*last, rows(disc(1.5, km), "2024-08-01"), as_of="2024-08-15")
    assert words in repr(result).splitlines()[0]


def test_a_few_finds_far_beyond_the_edge_mean_spread():
    result = status(rows(disc(1, 1), "2023-08-01"), rows(disc(1, 1) + [15, 0], "2024-08-01"))
    assert repr(result).startswith("The hornet is spreading.")


def test_nests_are_called_destroyed_only_where_the_records_tell():
    nests = rows(disc(1, 1), "2024-08-01", "nest")
    assert status(nests).seasons["nests_destroyed"].isna().all()
    result = status(nests.assign(removed=["2024-08-02"] * 3 + ["no"] * 2))
    assert result.seasons["nests_destroyed"].tolist() == [3]
    assert "2 known nests still stand" in repr(result)


def test_southern_seasons_span_the_new_year_and_undated_records_have_none():
    south = pd.DataFrame(
        {"date": ["2025-11-01", "2026-02-01"], "latitude": -36.8, "longitude": 174.7}
    )
    result = status(south, as_of=None)
    assert result.seasons[["season", "sightings"]].to_numpy().tolist() == [[2025, 2]]
    assert "2025–26" in repr(result)
    assert status(south.drop(columns="date"), as_of=None).seasons["season"].isna().all()


@pytest.fixture(scope="module")
def districts():
    shapes = [box(-50, -50, 0.2, 50), box(0.2, -50, 50, 50), box(300, 0, 310, 10)]
    names = ["=West<img src=x onerror=alert(1)>", "East", "East"]
    return gpd.GeoDataFrame({"code": [1, 2, 3], "Naam": names}, geometry=shapes, crs=4326)


def test_areas_add_up_to_the_whole_and_one_with_no_record_is_not_called_free(districts, tmp_path):
    districts.to_crs(2154).to_file(path := tmp_path / "districts.gpkg")
    result = status(LAST, NEAR, by=path)
    whole, areas = result.seasons.set_index("season"), result.areas.set_index("area")
    assert areas.index.unique().tolist()[1:] == ["East", "East (2)"]
    sums = areas.groupby("season").sum(numeric_only=True)
    assert sums[["sightings", "nests_found"]].equals(whole[["sightings", "nests_found"]])
    assert sums["nests_left"][1:].tolist() == pytest.approx(
        whole["nests_left"][1:].tolist(), abs=0.04
    )
    assert (areas.loc["East", "freedom"].to_numpy()[1:] > whole["freedom"][1:]).all()
    assert areas.loc["East (2)", "freedom"].isna().all()
    assert areas.loc["East (2)", "note"].str.contains("Nothing is recorded").all()
    with pytest.raises(nestfinder.InputError, match="no polygon"):
        status(LAST, by=gpd.GeoSeries([shapely.Point(2, 47)], crs=4326))


def test_an_area_is_not_called_free_while_hornets_are_found_beside_it():
    beside = rows([5.5, 0], "2024-08-01")
    result = status(LAST, NEAR, beside, area=box(-4, -4, 4, 4))
    assert np.isnan(result.seasons["freedom"].iloc[-1]) and "nearby" in repr(result)


def test_stated_freedom_is_cautious_on_simulated_eradications():
    scored = []
    for seed in range(30):
        incursion = nestfinder.Incursion(
            centre=(47.5, 2.5), reported=0.8, catch_per_day=0.02, seed=seed
        )
        records = [incursion.season()]
        incursion.reported = 0
        records += [incursion.season(rows(disc(1, 6), None)) for _ in range(3)]
        table = nestfinder.status(pd.concat(records)).seasons.merge(incursion.truth)
        scored.append(table[table["occupied_km2"] == 0])
    scored = pd.concat(scored)
    free = scored["nests"] == 0
    assert free.any() and not free.all()
    assert free.mean() - 0.3 < scored["freedom"].mean() < free.mean() + 0.05


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_opens_offline_with_its_verdict(districts, tmp_path, open_page, width):
    waiting = rows([1, 1], "2024-09-01", status="unverified")
    tables = LAST.assign(status="confirmed"), NEAR, waiting
    paths = status(*tables, by=districts).save(tmp_path / "one")
    again = status(*tables, by=districts).save(tmp_path / "two")
    assert [path.read_bytes() for path in paths] == [path.read_bytes() for path in again]
    assert pd.read_csv(tmp_path / "one/status.csv")["season"].tolist() == [2021, 2022, 2023, 2024]
    assert pd.read_csv(tmp_path / "one/status_by_area.csv")["area"][0].startswith("'=West")

    page = open_page(paths[0], width=width)
    verdict = page.inner_text(".verdict")
    assert "10 September 2021" in verdict and "1 recent report has no verdict" in verdict
    assert page.locator(".small-map").count() == 4 and page.locator(".chart").count() == 2
    assert "<img src=x" in page.inner_text("#areas")
    assert "public" in page.inner_text("#assumptions")
    assert page.evaluate("document.documentElement.scrollWidth") <= width and page.blocked == []
