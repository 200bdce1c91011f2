"""Tiles from a server on loopback, and the user's own basemap."""

from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import geopandas as gpd
import pytest
import shapely
from xstatic.pkg import leaflet

from nestfinder import InputError, OptionError
from nestfinder.output import maps
from nestfinder.output.report import report_html

TILE = Path(leaflet.BASE_DIR, "images", "layers.png")


class Tiles(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return str(TILE) if path.startswith("/tiles/") else super().translate_path(path)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path, and a picture for anything under /tiles/."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Tiles, directory=tmp_path)) as running:
        Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def page_with(results):
    return lambda **given: report_html(replace(results, options=replace(results.options, **given)))


def background(page):
    """How the background ended, once the map is shown to work whatever that is."""
    state = page.wait_for_selector("[data-background]").get_attribute("data-background")
    page.locator("tr.site").first.click()
    assert page.is_visible(".pin.chosen")
    assert ("No street map" in page.inner_text(".leaflet-control-attribution")) == (
        state == "failed"
    )
    assert page.is_visible(".leaflet-land-pane canvas") == (state == "failed")
    return state


@pytest.mark.parametrize(("folder", "state"), [("tiles", "loaded"), ("missing", "failed")])
def test_the_users_tiles(page_with, open_page, server, folder, state):
    page = open_page(page_with(tiles=f"{server}/{folder}/{{z}}/{{x}}/{{y}}.png"), online=True)
    assert background(page) == state
    assert page.blocked == []


def test_crew_sheets_wait_for_their_tiles(page_with, open_page, server):
    page = open_page(page_with(tiles=f"{server}/tiles/{{z}}/{{x}}/{{y}}.png"), online=True)
    loaded = "document.querySelectorAll('.sheet [data-background=loaded]').length"
    page.evaluate(f"() => {{ window.print = () => {{ window.printed = [{loaded}] }} }}")
    page.click("#print")
    assert page.wait_for_function("window.printed").json_value() == [2]


def test_a_file_asks_for_maplibre_and_survives_without(page_with, open_page):
    page = open_page(page_with(), online=True)
    assert background(page) == "failed"
    assert [url.rpartition("/")[2] for url in page.blocked] == ["maplibre-gl.js"]


def test_a_served_page_asks_openstreetmap(page_with, open_page, server, tmp_path):
    (tmp_path / "report.html").write_text(page_with(), "utf-8")
    page = open_page(f"{server}/report.html", online=True)
    assert background(page) == "failed"
    assert {url.split("/")[2] for url in page.blocked} == {"tile.openstreetmap.org"}
    assert page.locator("img.leaflet-tile").first.get_attribute("referrerpolicy") == "strict-origin"


def test_tiles_none_asks_nobody(page_with, open_page):
    page = open_page(page_with(tiles="none"), online=True)
    page.evaluate("nestfinder.view.background")
    assert page.blocked == []


@pytest.mark.parametrize("url", ["OpenStreetMap", "/{z}/{x}.png", "/{z}/{x}/{y}?key={key}"])
def test_a_url_that_cannot_work_is_refused(page_with, url):
    with pytest.raises(OptionError, match="--tiles"):
        page_with(tiles=url)


def test_a_basemap_is_embedded_without_its_attributes(page_with, open_page, tmp_path):
    shapes = [shapely.LineString([(3.9, 51), (4.2, 51.01)]), shapely.Point(4, 51.01)]
    roads = gpd.GeoDataFrame({"owner": ["555-0199", ""]}, geometry=shapes, crs=4326)
    roads.to_crs(31370).to_file(tmp_path / "roads.gpkg")
    html = page_with(basemap=tmp_path / "roads.gpkg")
    assert "555-0199" not in html
    assert "[[3.9,51.0],[4.2,51.01]]" in html
    page = open_page(html)
    with_roads = page.locator(".folium-map").screenshot()
    page.get_by_label("Your basemap").uncheck()
    assert page.locator(".folium-map").screenshot() != with_roads


def test_a_large_basemap_is_cut_to_the_sites_or_refused(page_with, monkeypatch):
    rings = gpd.GeoSeries([shapely.Point(x, 51).buffer(0.1).exterior for x in (4, 40)], crs=4326)
    assert "[40.1,51.0]" in page_with(basemap=rings)
    monkeypatch.setattr(maps, "BASEMAP_VERTICES", 10)
    assert "[40.1,51.0]" not in (html := page_with(basemap=rings))
    assert "[4.1,51.0]" in html
    monkeypatch.setattr(maps, "MAX_BASEMAP_VERTICES", 10)
    with pytest.raises(InputError, match="Simplify it"):
        page_with(basemap=rings)
