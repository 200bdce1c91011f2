"""The coast and the towns, in a real browser with no network."""

import numpy as np
import pytest

import nestfinder
from nestfinder.output.geography import geography
from nestfinder.output.language import language
from nestfinder.output.messages.places import places
from nestfinder.output.report import report_html

SEA, LAND = [207, 225, 238], [247, 245, 238]
COLOUR_AT = """([latitude, longitude]) => {
    const { map, place } = nestfinder.view;
    map.setView(place(latitude, longitude), 11, { animate: false });
    const canvas = map.getPane("land").firstChild;
    const pixel = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
    return [...pixel.data].slice(0, 3);
}"""


@pytest.mark.parametrize(
    ("records", "sea", "town"),
    [
        ((48.97, -122.7), (48.85, -122.95), "Bellingham"),
        ((-16.6, 179.4), (-17.2, -179.6), "Labasa"),  # across the 180th meridian
    ],
)
def test_the_map_shows_land_sea_and_towns(outbreak, open_page, records, sea, town):
    page = open_page(report_html(nestfinder.locate(outbreak(*records), k=1).results))
    assert page.evaluate(COLOUR_AT, sea) == SEA
    assert page.evaluate(COLOUR_AT, records) == LAND
    page.evaluate("void nestfinder.view.map.setZoom(10, {animate: false})")
    assert town in page.locator(".town").all_inner_texts()
    assert "GSHHG" in page.inner_text("footer") and "GeoNames" in page.inner_text("footer")


def test_each_continent_gets_a_sheet_of_its_own():
    sheets = geography(np.array([51.05, 48.99, 51.2]), np.array([3.72, -122.75, 4.4]))["sheets"]
    assert [{"Gent", "Blaine"} & set(sheet["towns"]["name"]) for sheet in sheets] == [
        {"Gent"},
        {"Blaine"},
    ]


def test_a_place_is_named_in_the_readers_language():
    assert places([49.0014, np.nan], [-122.7355, 0]) == ["1.2 km NE of Blaine", ""]
    with language("nl"):
        assert places([49.0014], [-122.7355]) == ["1,2 km ten NO van Blaine"]


def test_washingtons_page_is_small_enough_to_mail(shared):
    html = report_html(nestfinder.locate(shared / "washington/reports.xlsx").results)
    assert len(html.encode()) < 1_500_000
