"""The report in a real browser, with no network."""

import re
from dataclasses import replace

import folium
import numpy as np
import pandas as pd
import pytest
import shapely

import nestfinder
from nestfinder.output import mapdata
from nestfinder.output.grids import MAX_CELLS, Grid
from nestfinder.output.messages.places import places
from nestfinder.output.messages.plan import worded
from nestfinder.output.report import notebook_html, report_html, report_map
from nestfinder.output.report_files import save_report

HOSTILE = "{{7*7}} {# {% </script><!-- <img src=x onerror='document.title=1'> `${1}` \\ é"
RECORDS_DRAWN = """() => Object.values(nestfinder.view.map._layers)
    .filter((layer) => layer.record).map((layer) => layer.record)"""


@pytest.fixture(scope="module")
def html(results):
    return report_html(results)


def click_on_map(page, latitude, longitude):
    """Centre the map on a place, click it, and return the popup's text."""
    centre = (
        "([a, o]) => { nestfinder.view.map.closePopup().setView([a, o], 18, {animate: false}) }"
    )
    page.evaluate(centre, [latitude, longitude])
    page.wait_for_selector(".leaflet-popup", state="detached")
    page.locator(".folium-map").click()
    return page.inner_text(".leaflet-popup-content")


def pins_in_view(page):
    box = page.locator(".folium-map").bounding_box()
    return [
        pin.inner_text()
        for pin in page.locator(".folium-map .pin").all()
        if all(
            0 < pin.bounding_box()[axis] - box[axis] < box[size]
            for axis, size in (("x", "width"), ("y", "height"))
        )
    ]


@pytest.mark.parametrize(("width", "height"), [(390, 844), (1920, 1080)])
def test_the_first_screen_says_where_and_how_sure(results, html, open_page, width, height):
    page, best = open_page(html, width=width, height=height), results.sites.iloc[0]
    assert f"about {round(results.sites.expected_nests.sum(), 1):g} nests" in page.inner_text("h1")
    assert places([best.latitude], [best.longitude])[0] in page.inner_text(".lede")
    assert page.locator("tr.site:visible code").all_inner_texts() == results.sites.site_id.tolist()
    assert pins_in_view(page) == ["1", "2"]
    assert page.locator(".folium-map .pin").first.bounding_box()["y"] < height
    assert page.is_visible(".leaflet-control-scale")
    assert re.fullmatch(r"5[01]\.\d+°N", page.locator(".parallel").first.inner_text())
    page.locator("tr.site").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.blocked == []


def test_the_keyboard_reaches_a_site_and_its_coordinates(results, html, open_page):
    page, site = open_page(html), results.sites.iloc[1]
    page.focus("#budget")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    centre = page.evaluate("nestfinder.view.map.getCenter()")
    assert (centre["lat"], centre["lng"]) == pytest.approx(
        (site.latitude, site.longitude), abs=5e-3
    )
    assert pins_in_view(page) == ["2"]
    assert f"{site.sightings} sightings" in page.inner_text("#details")
    position = f"{site.latitude:.5f}, {site.longitude:.5f}"
    link = page.get_by_role("link", name="Google Maps").get_attribute("href")
    assert link.endswith("destination=" + position.replace(" ", ""))
    link = page.get_by_role("link", name="Apple Maps").get_attribute("href")
    assert link == f"https://maps.apple.com/?ll={position.replace(' ', '')}&q={site.site_id}"
    assert page.locator("a[href^='geo:']").count() == 0
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.press("textarea", "ControlOrMeta+v")
    assert page.input_value("textarea") == position
    page.click(".show-all button")
    page.press(".pin[title='Site 1']", "Enter")
    assert page.inner_text("tr.site.chosen .rank") == "1"


def test_the_budget_slider_moves_table_map_chart_and_headline(results, html, open_page):
    page = open_page(html)
    for key, budget in (("End", len(results.candidates)), ("Home", 1), ("ArrowRight", 2)):
        page.press("#budget", key)
        assert page.inner_text("h1").startswith(f"Search {budget} site")
        assert page.locator("tr.site:visible").count() == budget
        assert len(pins_in_view(page)) == page.locator(".by-budget .used").count() == budget
        assert page.is_visible("#route") == (budget == 2) != page.is_visible("#what-if")


def test_the_date_slider_plays_the_season(html, open_page):
    page = open_page(html)
    assert len(page.evaluate(RECORDS_DRAWN)) == 41
    page.press("#day", "Home")
    assert page.inner_text("#day-label") == "Records to 1 August 2024"
    assert {record["id"] for record in page.evaluate(RECORDS_DRAWN)} == {"r0", "r28"}
    page.clock.install()
    page.click("#play")
    page.clock.run_for(4000)
    assert 2 < len(page.evaluate(RECORDS_DRAWN)) < 41
    page.clock.run_for(5000)
    assert len(page.evaluate(RECORDS_DRAWN)) == 41
    assert page.inner_text("#play") == "Play season"


def test_doubtful_reports_are_counts_that_start_off(outbreak, html, open_page):
    page, home = open_page(html), outbreak().iloc[-1]
    for name in ("Rejected reports", "Unverified reports"):
        assert not page.get_by_label(name).is_checked()
    page.get_by_label("Unverified reports").check()
    popup = click_on_map(page, home.latitude, home.longitude)
    assert re.search(r"In this square\s+\d+\s+Likeliest", popup)
    assert sum(page.evaluate("nestfinder.view.data.unverified.grid.cells.count")) == 20


def test_exact_points_and_shown_text_come_on_request_and_stay_text(outbreak, open_page, tmp_path):
    table = outbreak().assign(**{HOSTILE: HOSTILE})
    table.to_csv(path := tmp_path / "{{7}}{#.csv", index=False)
    results = nestfinder.locate(path, show=[HOSTILE], exact_points=True).results
    for html in (report_html(results), report_map(results).get_root().render()):
        page = open_page(html)
        page.get_by_label("Unverified reports").check()
        for row in (table.iloc[0], table.iloc[-1]):
            assert click_on_map(page, row.latitude, row.longitude).count(HOSTILE) == 2
        assert page.locator("img").count() == 0
        assert "555-0199" not in html


def test_every_kind_of_evidence_is_drawn(fieldwork, open_page):
    page = open_page(report_html(fieldwork))
    assert re.search(r"Flight.*Round trip\s+4 min", click_on_map(page, 50.997, 4), re.DOTALL)
    assert re.search(r"Caught\s+0", click_on_map(page, 51.01, 4))
    assert re.search(r"Detection\s+80%", click_on_map(page, 51.02, 4))
    assert "found, to destroy" in click_on_map(page, 51.05, 4)
    assert re.search(r"Destroyed\s+21 August 2024", click_on_map(page, 51.06, 4))
    assert "earlier season" in click_on_map(page, 51.07, 4)
    assert page.get_by_label("Distance bands").is_checked()
    assert "1 nest found, to destroy" in page.inner_text(".verdict")
    assert "51.05000, 4.00000" in page.inner_text("#to-destroy tbody")


def test_records_at_one_spot_share_a_popup(open_page):
    garden = pd.DataFrame({"latitude": 51.0, "longitude": 4.0, "id": ["r1", "r2"]})
    page = open_page(report_html(nestfinder.locate(garden, k=1).results))
    for layer in ("Sites and search circles", "Plain k-means++ centroids", "Next bait stations"):
        page.get_by_label(layer).uncheck()
    assert re.search(r"2 records here.*r1.*r2", click_on_map(page, 51, 4), re.DOTALL)


def test_weak_evidence_looks_weak(open_page):
    lone = pd.DataFrame({"latitude": [51.0], "longitude": [4.0], "kind": "nest"})
    page = open_page(report_html(nestfinder.locate(lone, k=1).results))
    assert "The evidence is weak" in page.inner_text(".verdict")
    assert page.locator(".pin.weak").count() == page.locator("tr.weak:visible").count() == 1


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_site_adds_one_printed_page(fieldwork, open_page, paper):
    page, pages = open_page(report_html(fieldwork)), []
    for budget in (1, 3):
        page.fill("#budget", str(budget))
        page.add_style_tag(content="@media print { main > :not(#sheets) { display: none } }")
        pages.append(len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))))
        assert page.locator(".sheet .pin").all_text_contents() == ["1", "2", "3"][:budget]
    assert pages[1] - pages[0] == 2


def test_sites_across_the_180th_meridian_lie_side_by_side(outbreak, open_page):
    results = nestfinder.locate(outbreak(-17.0, 179.999), k=3).results
    assert np.ptp(results.sites["longitude"]) > 359
    page = open_page(report_html(results))
    assert sorted(pins_in_view(page)) == ["1", "2", "3"]
    page.get_by_label("Rejected reports").check()
    widest = """Math.max(...Object.values(nestfinder.view.map._layers)
        .filter((layer) => layer.getBounds?.().isValid())
        .map((layer) => layer.getBounds().getEast() - layer.getBounds().getWest()))"""
    assert page.evaluate(widest) < 1
    assert page.evaluate("nestfinder.view.map.getZoom()") > 11


def test_on_two_continents_the_map_opens_on_the_best_site(outbreak, open_page):
    table = pd.concat([outbreak(sizes=[30]), outbreak(49.0, -122.5, sizes=[8])]).drop(columns="id")
    page = open_page(report_html(nestfinder.locate(table, k=2, method="kmeans").results))
    assert pins_in_view(page) == ["1"]
    page.get_by_text("Show all sites (1 out of view)").click()
    assert pins_in_view(page) == ["1", "2"]


def test_a_plan_with_no_site_says_why(outbreak, open_page, tmp_path):
    elsewhere = shapely.box(10, 40, 10.1, 40.1)
    results = nestfinder.locate(outbreak(), method="kmeans", area=elsewhere).results
    page = open_page(save_report(results, tmp_path, inputs=[])[0])
    assert page.inner_text("h1") == "There is no site to search"
    assert page.locator(".notes li").all_inner_texts() == worded(results.summary)["notes"] != []
    assert pd.read_csv(tmp_path / "sites.csv").empty


def test_many_records_are_aggregated_and_the_page_says_so(results, open_page, monkeypatch):
    monkeypatch.setattr(mapdata, "MAX_POINTS", 10)
    exact = replace(results, options=replace(results.options, exact_points=True))
    page = open_page(report_html(exact))
    assert "aggregates the 41 records used" in page.inner_text(".notes")
    assert len(page.evaluate(RECORDS_DRAWN)) == 10
    grid = page.evaluate("nestfinder.view.data.used.grid")
    cells, days = grid["cells"], grid["days"]
    assert np.bincount(days["cell"], days["count"]).tolist() == cells["count"]
    assert sum(cells["count"]) == 41
    page.press("#day", "Home")
    page.get_by_label("Rejected reports").check()


def test_a_grid_stays_small_and_keeps_each_point_in_its_tile():
    latitude, longitude = np.random.default_rng(0).uniform([-60, -180], [60, 180], (50_000, 2)).T
    grid = Grid.over(latitude, longitude, 2000)
    assert MAX_CELLS / 4 < len(grid.x) <= MAX_CELLS
    tiles = 2**grid.zoom
    west = grid.x[grid.cell] / tiles * 360 - 180
    north, south = (
        np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * (grid.y[grid.cell] + down) / tiles))))
        for down in (0, 1)
    )
    assert ((west <= longitude) & (longitude < west + 360 / tiles)).all()
    assert ((south <= latitude) & (latitude <= north)).all()


def test_a_square_takes_a_label_only_if_all_its_points_have_it():
    grid = Grid.over(np.array([10.0, 10, 20, 20, 30]), np.zeros(5), 2000)
    assert grid.shared(np.array([3, 3, 1, 2, 0]))[grid.cell].tolist() == [3, 3, 0, 0, 0]


def test_the_map_alone_takes_folium_layers(results, open_page):
    chart = report_map(results)
    folium.Marker([51.0, 4.03], popup="Our depot", title="depot").add_to(chart)
    folium.LayerControl().add_to(chart)
    page = open_page(chart.get_root().render(), online=True)
    page.get_by_title("depot").click()
    assert page.inner_text(".leaflet-popup-content") == "Our depot"
    assert page.get_by_title("depot").evaluate("pin => pin.naturalWidth") > 0
    page.click(".pin[title='Site 2'] span")
    page.get_by_role("link", name="Google Maps").wait_for()


@pytest.mark.parametrize("show", [notebook_html, lambda it: report_map(it)._repr_html_()])
def test_a_notebook_shows_the_sites_even_in_a_tab_opened_later(results, open_page, show):
    page = open_page(f"<meta charset=utf-8><div hidden>{show(results)}</div>")
    page.evaluate("document.querySelector('div').hidden = false")
    frame = page.frames[1]
    frame.wait_for_function("nestfinder.view.map.getZoom() > 11")
    assert pins_in_view(frame) == ["1", "2"]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("status", ["rejected", "unverified"])
def test_doubtful_reports_follow_the_date_slider(outbreak, results, open_page, status, exact):
    page = open_page(
        report_html(replace(results, options=replace(results.options, exact_points=exact)))
    )
    days = outbreak().query("status == @status")["date"]
    drawn = """Object.values(nestfinder.view.map._layers).reduce(
        (sum, layer) => sum + (layer.options.square?.count ?? (layer.record ? 1 : 0)), 0)"""
    page.get_by_label("Sightings, coloured by site").uncheck()
    page.press("#day", "Home")
    page.get_by_label(f"{status.capitalize()} reports").check()
    for day in ("2024-08-01", "2024-08-16", "2024-08-10", "2024-08-28"):
        page.fill("#day", str(np.datetime64(day).astype(int)))
        assert page.evaluate(drawn) == (days <= day).sum()


def test_the_header_dates_the_latest_record_when_the_plan_is_later(outbreak, html, open_page):
    assert "latest record" not in open_page(html).inner_text(".meta")
    page = open_page(report_html(nestfinder.locate(outbreak(), k=1, as_of="2024-10-05").results))
    assert "as of 5 October 2024 · latest record used: 28 August 2024" in page.inner_text(".meta")
    assert page.inner_text("#day-label") == "Records to 5 October 2024"


def test_neighbouring_sites_never_share_a_colour():
    sites = pd.DataFrame(
        {"latitude": 51.0, "longitude": [*range(len(mapdata.PALETTE)), 0.01, 1.01]}
    )
    colours = mapdata._colours(sites)
    assert colours[:-2] == list(mapdata.PALETTE)
    assert colours[-2] != colours[0] and colours[-1] != colours[1]


def test_no_chance_is_a_certainty(results, open_page):
    sure = replace(results, candidates=results.candidates.assign(chance=0.9999))
    page = open_page(report_html(sure))
    page.locator("tr.site").first.click()
    assert "99%" in page.inner_text("#details")
    assert not re.search("100%|>99%", page.inner_text("body"))


def test_ids_that_are_people_reach_no_part_of_the_page(outbreak):
    people = ["some.body", "0470/00.00.01", "Examplestreet12"]
    table = outbreak().assign(removed=None)
    table.loc[:2, "id"], table.loc[0, ["kind", "removed"]] = people, ["nest", "no"]
    html = report_html(nestfinder.locate(table, k=1).results)
    assert '"r3"' in html and not any(person in html for person in people)


def test_a_link_within_the_page_stays_in_a_notebooks_frame(fieldwork, open_page):
    page = open_page(f"<meta charset=utf-8>{notebook_html(fieldwork)}")
    frame = page.frames[1]
    frame.click("a[href='#to-destroy']")
    assert frame.url == "about:srcdoc"
    assert (
        0
        <= frame.evaluate("document.querySelector('#to-destroy').getBoundingClientRect().top + 1")
        < 720
    )


def test_alerts_and_each_crews_rounds_are_drawn(outbreak, open_page):
    far = outbreak(51.0, 5.5, sizes=[1], doubtful=0).assign(id="r99", date="2024-08-29")
    crews = pd.DataFrame(
        {"name": [HOSTILE], "latitude": 51.03, "longitude": 4.0, "days": 2, "hours": 5}
    )
    results = nestfinder.locate(pd.concat([outbreak(), far]), k=2, crews=crews).results
    page = open_page(report_html(results))
    assert page.get_by_label("Rounds of {{7*7}}").is_checked()
    assert page.locator(".folium-map .stop", has_text="Depot").is_visible()
    page.get_by_text("Show the alerts (1 out of view)").click()
    page.click(".alert-pin")
    assert results.alerts["site_id"].item() in page.inner_text(".leaflet-popup-content")


def test_the_verdict_gives_the_totals_interval_and_the_track_record(results, html, open_page):
    page, summary = open_page(html), results.summary
    span = f"from {summary['expected_nests_low']:.0f} to {summary['expected_nests_high']:.0f}"
    assert span in page.inner_text(".verdict") and "untested here" in page.inner_text(".verdict")
    page.press("#budget", "Home")
    assert span not in page.inner_text(".verdict")
    replays = {"stated": 9.0, "due": [4.0, 7], "found": [3, 4], "heat_map": 0, "sites": 2}
    replays = pd.DataFrame({"as_of": pd.to_datetime(["2023-07-01", "2023-08-01"]), **replays})
    page = open_page(report_html(replace(results, track_record=replays)))
    said = "promised 5.5 nests by now and found 3.5, on average. A plain heat map found 0."
    assert said in page.inner_text(".verdict")
    assert page.inner_text("#track-record tbody tr") == "1 July 2023\t2\t9.0\t4.0\t3\t0"
