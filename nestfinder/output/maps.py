"""A Folium map that needs no network, and whose data never passes through a template.

Python hands over plain data, and a script in `assets/` draws it:

    OfflineMap(options, latitude=..., longitude=..., data={...}, assets=["mine.js", "mine.css"])

    nestfinder.draw = (view, data) => {  // in mine.js; map.js describes `view`
      view.home = () => view.map.fitBounds(...);
      view.legend(L.layerGroup(...), nestfinder._("Reports"), nestfinder.swatch("dot", "#332288"));
    };

The map works alone, like any other of Folium's. In a page, pass `map.parts()` to the template, and
put `.head` in the head block, `.element` inside `<div class="card map-frame">`, and `.script` in
the scripts block. Scripts after that find the map as `nestfinder.view`.
"""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import folium
import numpy as np
import shapely
from branca.element import Element
from markupsafe import Markup
from xstatic.pkg import leaflet

from nestfinder.errors import InputError, OptionError
from nestfinder.options import PageOptions
from nestfinder.output.geography import geography
from nestfinder.output.language import locale
from nestfinder.output.page import json_block, script, script_messages, style
from nestfinder.reading import read_shapes

#: A basemap with more vertices than this is cut down to the surroundings of the data.
BASEMAP_VERTICES = 150_000
BASEMAP_MARGIN_DEG = 0.25
MAX_BASEMAP_VERTICES = 1_000_000


class MapParts(NamedTuple):
    """A map in the three pieces that a page needs."""

    head: Markup
    element: Markup
    script: Markup


class OfflineMap(folium.Map):
    """Leaflet inlined, with the coast, towns, a background, a graticule, a scale and a legend.

    `latitude` and `longitude` are the places that matter, the most important first. The coast
    is drawn around them. `page_scripts` are the page's other scripts, whose messages it carries.
    """

    default_js: list[tuple[str, str]] = []
    default_css: list[tuple[str, str]] = []

    def __init__(
        self,
        options: PageOptions,
        *,
        latitude: Any,
        longitude: Any,
        data: Any,
        assets: Sequence[str],
        page_scripts: Sequence[str] = (),
    ) -> None:
        places = np.column_stack([latitude, longitude]).astype(float)
        centre = places[0].round(2).tolist() if len(places) else [0, 0]
        super().__init__(centre, tiles=None, prefer_canvas=True, zoom_snap=0.25)
        self.glyphicons_css = ""
        self.options.update(min_zoom=1, max_zoom=19)
        assets = ["map.css", "map.js", "geography.js", *assets]
        content = {
            "locale": str(locale()).replace("_", "-"),
            "messages": script_messages([*assets, *page_scripts]),
            "tiles": _tiles(options.tiles),
            "basemap": _basemap(options.basemap, places),
            "geography": geography(*places.T),
            "data": data,
        }
        block = json_block("", content)
        # Folium's own ids are random.
        self._id = hashlib.sha256(block.encode()).hexdigest()[:32]
        name = self.get_name()
        own = [(style if one.endswith(".css") else script)(one) for one in assets]
        self._head = "\n".join([_leaflet(), *own])
        self._data = str(block).replace('id=""', f'id="{name}_data"', 1)
        self.add_child(_Start(f"nestfinder.start({name});"), name="start")

    def render(self, **kwargs: Any) -> None:  # type: ignore[override]
        """Add the map to its figure. Folium's online libraries come only with a user's layers."""
        figure: Any = self.get_root()
        figure.header.add_child(_Verbatim(self._head), name="nestfinder")
        if len(self._children) > 1:
            for name, url in folium.Map.default_js[1:]:
                self.add_js_link(name, url)
            for name, url in folium.Map.default_css[1:]:
                self.add_css_link(name, url)
            vars(self).pop("glyphicons_css", None)
        figure.html.add_child(_Verbatim(self._data), name=f"{self.get_name()}_data")
        super().render(**kwargs)

    def parts(self) -> MapParts:
        """The map for a page of ours, without Folium's styles for a whole window."""
        self.render()
        figure: Any = self.get_root()
        start = f"<script>{figure.script.render()}</script>"
        return MapParts(Markup(self._head), Markup(figure.html.render()), Markup(start))


class _Verbatim(Element):
    """Text that goes into the page as it is. Folium would compile it as a template."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **kwargs: Any) -> str:
        return self.text


class _Start(_Verbatim):
    """A statement that runs once the map exists, before any layer that a user adds."""

    def render(self, **kwargs: Any) -> str:
        figure: Any = self.get_root()
        figure.script.add_child(_Verbatim(self.text), name=self.text)
        return ""


def geojson(shapes: Any) -> list[Any]:
    """Each shape as a GeoJSON geometry, to the nearest metre or so."""
    rounded = shapely.transform(np.asarray(shapes), lambda degrees: degrees.round(5))
    return json.loads("[" + ",".join(shapely.to_geojson(rounded)) + "]")


def _leaflet() -> str:
    folder = Path(leaflet.BASE_DIR)

    def image(name: str) -> str:
        return "data:image/png;base64," + b64encode((folder / name).read_bytes()).decode()

    css = (folder / "leaflet.css").read_text("utf-8")
    css = re.sub(r"images/[\w-]+\.png", lambda found: image(found[0]), css)
    code = (folder / "leaflet.js").read_text("utf-8").partition("//# sourceMappingURL")[0]
    pin, shadow = image("images/marker-icon-2x.png"), image("images/marker-shadow.png")
    icon = json.dumps({"iconUrl": pin, "iconRetinaUrl": None, "shadowUrl": shadow})
    code += f"\nconst leafletPin = {{...L.Icon.Default.prototype.options, ...{icon}}};"
    code += "\nL.Marker.mergeOptions({icon: L.icon(leafletPin)});"
    return f"<style>{css}</style>\n<script>{code}</script>"


def _tiles(url: str | None) -> str | None:
    if url is None or url == "none":
        return url
    names = set(re.findall(r"\{(.*?)\}", url.replace("{-y}", "{y}")))
    if names - {"s", "r"} != {"z", "x", "y"}:
        raise OptionError(
            f"--tiles is {url!r}, but it must be none, or a URL with {{z}}, {{x}} and {{y}} "
            "and nothing else to fill in, such as https://example.org/{z}/{x}/{y}.png."
        )
    return url


def _basemap(source: Any, places: Any) -> list[Any]:
    """The user's shapes, without their attributes."""
    if source is None:
        return []
    shapes = shapely.simplify(np.asarray(read_shapes(source).dropna()), 2e-5)
    if shapely.get_num_coordinates(shapes).sum() > BASEMAP_VERTICES and len(places):
        south, west = places.min(axis=0) - BASEMAP_MARGIN_DEG
        north, east = places.max(axis=0) + BASEMAP_MARGIN_DEG
        shapes = shapely.clip_by_rect(shapely.make_valid(shapes), west, south, east, north)
    if (vertices := shapely.get_num_coordinates(shapes).sum()) > MAX_BASEMAP_VERTICES:
        raise InputError(
            f"The basemap has {vertices:,} vertices around the sites, and a page can hold "
            f"{MAX_BASEMAP_VERTICES:,}. Simplify it, or keep fewer of its features."
        )
    return geojson(shapes[~shapely.is_empty(shapes)])
