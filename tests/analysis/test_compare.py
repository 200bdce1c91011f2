"""`compare` on planted colonies, as its user meets it."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nestfinder
from nestfinder import progress
from nestfinder.clustering import METHODS, Method
from nestfinder.spatial.projection import GEOD, Projection

PLANE = Projection.fit([50.5], [4.5])
NESTS = np.array([[0, 0], [7000, 1000], [-2000, -9000]], float)
HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}"


def rows(xy, **columns):
    latitude, longitude = PLANE.to_degrees(xy)
    return pd.DataFrame({"latitude": latitude, "longitude": longitude, **columns})


def compare(source, *methods, **options):
    return nestfinder.compare(source, methods=methods, species="velutina", jobs=1, **options)


@pytest.fixture(scope="module")
def season(plant):
    xy, truth = plant(NESTS, 20)
    sightings = rows(xy, date="2023-08-01", kind="sighting", colony=[f"=c{n}" for n in truth])
    return pd.concat([sightings, rows(NESTS, date="2023-09-15", kind="nest")], ignore_index=True)


@pytest.fixture(scope="module")
def everything(season):
    return nestfinder.compare(
        season, species="velutina", k=3, as_of="2023-08-12", labels="colony", jobs=2
    )


def test_every_method_finds_the_planted_nests(everything):
    table = everything.table.set_index("method")
    assert list(table.index) == ["forage", "heatmap", *METHODS]
    assert (table["nests_found"] == 3).all()
    assert (table[["adjusted_rand", "jaccard", "fowlkes_mallows", "nmi"]] > 0.8).all(axis=None)
    assert (table.loc[list(METHODS), ["silhouette", "stability"]] > 0.8).all(axis=None)
    assert (everything.choice.knee, everything.choice.colonies) == (3, 3)


def test_the_methods_agree_on_the_nests(everything):
    places = everything.agreement
    assert places["votes"].tolist() == [len(METHODS) + 2] * 3
    xy = PLANE.to_metres(places["latitude"], places["longitude"])
    assert np.linalg.norm(xy[:, None] - NESTS, axis=2).min(axis=0).max() < 200


def test_the_widest_table_fits_a_terminal(everything):
    text = str(everything)
    assert max(map(len, text.splitlines())) <= 100
    assert "Suggested number of colonies: 3, against a budget of 3." in text


@pytest.mark.parametrize("width", [390, 1920])
def test_the_page_works_offline(everything, tmp_path, open_page, width):
    html, csv, _ = everything.save(tmp_path / "out")
    assert pd.read_csv(csv)["method"].tolist() == everything.table["method"].tolist()
    page = open_page(html, width=width)
    assert page.locator("#maps svg").count() == len(METHODS) + 2
    assert page.locator("#maps .site").count() == 3 * (len(METHODS) + 2)
    assert page.locator("#dendrograms svg").count() == 4
    assert page.locator("#agreement .majority").count() == 3
    assert "elbow: 3" in page.locator("#choice svg").first.text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.blocked == []


def test_processes_do_not_change_the_scores(everything, season):
    alone = compare(season, "kmeans", "som", k=3, as_of="2023-08-12", labels="colony").table
    together = everything.table[everything.table["method"].isin(["kmeans", "som"])]
    pd.testing.assert_frame_equal(
        alone.drop(columns="seconds"), together.drop(columns="seconds").reset_index(drop=True)
    )


def test_a_fault_is_a_failure_and_a_missing_extra_is_not(season, monkeypatch, open_page):
    def broken(xy, settings):
        raise RuntimeError(HOSTILE)

    monkeypatch.setitem(sys.modules, "minisom", None)
    monkeypatch.setitem(METHODS, "ward", Method("hierarchical", broken, ("k",)))
    result = compare(season, "som", "ward", "kmeans")
    assert result.table["clusters"].isna().tolist() == [True, True, False]
    assert "som: Not installed" in str(result)
    frame = open_page(result._repr_html_()).frame_locator("iframe")
    assert frame.locator(".failed").inner_text() == f"ward: Failed: RuntimeError: {HOSTILE}"


def test_an_option_goes_to_the_methods_that_can_follow_it(season):
    table = compare(season, "kmeans", "average", metric="manhattan").table
    assert table["note"].tolist() == ["Ran without --metric.", ""]


def test_no_pattern_is_less_stable_than_colonies(season):
    scatter = rows(np.random.default_rng(0).uniform(0, 20_000, (150, 2)))
    planted, even = (compare(one, "complete", k=3).table for one in (season, scatter))
    assert planted["stability"][0] == 1
    assert even["stability"][0] < 0.8


def test_a_stray_that_all_agree_on_is_not_the_most_promising(season):
    stray = rows(np.array([[60_000.0, 0]]), date="2023-08-01", kind="sighting")
    result = compare([stray, season], "kmeans", "ward", k=4, as_of="2023-08-12")
    last = result.agreement.iloc[3]
    assert GEOD.inv(last.longitude, last.latitude, stray.longitude[0], stray.latitude[0])[2] < 1
    dropped = compare([stray, season], "kmeans", as_of="2023-08-12", drop_outliers=True)
    assert dropped.summary["excluded"]["outlier"] == 1


@pytest.mark.parametrize(
    "places", [[(50, 4)], [(50, 4)] * 3, [(50, 4), (50.5, 4)], [(50, 4), (49, -122), (49, -122.1)]]
)
@pytest.mark.filterwarnings("error")
def test_the_smallest_inputs_get_a_page(places, tmp_path):
    result = compare(pd.DataFrame(places, columns=["latitude", "longitude"]), *METHODS, k=2)
    assert (result.table["note"] == "").all()
    assert "Suggested number of colonies" in result.save(tmp_path)[0].read_text("utf-8")


def test_progress_counts_the_methods(season):
    heard = []
    token = progress.listener.set(lambda *step: heard.append(step))
    compare(season, "kmeans", "dbscan")
    progress.listener.reset(token)
    assert ("Comparing methods", 3, 3) in heard


def test_mistakes_are_named(season):
    with pytest.raises(nestfinder.OptionError, match="no method 'means'"):
        compare("not read.csv", "means")
    with pytest.raises(nestfinder.InputError, match="'colony' labels 0"):
        compare(season.assign(colony=""), "kmeans", labels="colony")


def test_the_verdict_names_the_method_that_finds_most_and_the_number_of_colonies(season, open_page):
    result = compare(season, "kmeans", "dbscan", k=2, as_of="2023-08-12")
    found = result.table.set_index("method")["nests_found"]
    assert found["dbscan"] > found["kmeans"]
    frame = open_page(result._repr_html_()).frame_locator("iframe")
    assert frame.locator("h1").inner_text() == "Use dbscan, with k = 3"
    assert str(result).startswith("Use dbscan, with k = 3")


def test_a_place_where_no_nest_is_expected_is_not_highlighted(everything, open_page):
    result = replace(
        everything, agreement=everything.agreement.assign(expected_nests=[0.8, 0.001, 0.5])
    )
    frame = open_page(result._repr_html_()).frame_locator("iframe")
    assert frame.locator("#agreement td.num").all_inner_texts() == ["0.80", "0.50"]
    assert frame.locator("#agreement .majority").count() == 2
