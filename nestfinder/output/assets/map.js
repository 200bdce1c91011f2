// What every map has. A `view` is one Leaflet map with these additions:
//   view.map, view.data            the Leaflet map, and the data from Python
//   view.still                     whether the map is one that cannot move, for print
//   view.place(lat, lon)           a position, on the same side of the 180th meridian as the rest
//   view.shape(geometry, style)    a layer from a GeoJSON geometry, likewise
//   view.legend(layer, label, swatch, on = true)   a line of the legend, which switches the layer
//   view.home = () => ...          set by `draw`: frames what matters, once the map has its size
// `nestfinder._` translates a literal in double quotes and fills in its {names}, as in Python.
"use strict";
window.nestfinder = (() => {
  const OSM = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
  const OPENFREEMAP = '<a href="https://openfreemap.org">OpenFreeMap</a> ' +
    `© <a href="https://www.openmaptiles.org/">OpenMapTiles</a>, data ${OSM}`;
  // Pinned by hash, because a script can read everything in the page.
  const MAPLIBRE = [
    ["maplibre-gl@5.24.2/dist/maplibre-gl.js",
      "sha384-X6kbdejl82fAIaiA17OIV7LfhWyT6rQvwuUjE6h1+vcrMM+DMjVkzy6lgHDrNksF"],
    ["@maplibre/maplibre-gl-leaflet@0.1.4/leaflet-maplibre-gl.js",
      "sha384-tXYNKOHx4T02jMP7YYCtBxPIv1B5gaA5mcVPBzqMp6d7VzWzxJgI2aWF/nJLrQdS"],
  ];
  const GRID_STEPS_DEG = [1, 2, 5].flatMap((m) => [1e-4, 1e-3, 0.01, 0.1, 1, 10].map((p) => m * p))
    .sort((a, b) => a - b);
  const OUTLINES = {
    triangle: [[0, -1.25], [1.15, 0.8], [-1.15, 0.8]],
    square: [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
    diamond: [[0, -1.2], [1.2, 0], [0, 1.2], [-1.2, 0]],
    cross: [[-1, -1], [0, 0], [1, -1], [0, 0], [1, 1], [0, 0], [-1, 1], [0, 0]],
  };

  const count = (n) => n.toLocaleString(nestfinder.content.locale);
  const _ = (message, values = {}) => (nestfinder.content.messages[message] ?? message).replace(
    /\{(\w+)\}/g, (whole, name) => (typeof values[name] === "number" ? count(values[name]) : values[name]));
  const share = (part) => part.toLocaleString(nestfinder.content.locale, { style: "percent" });
  // As `language.percent`: never a certainty.
  const percent = (chance) => chance != null && (chance < 0.01 ? `<${share(0.01)}` : share(Math.min(chance, 0.99)));

  // An element. Strings among the children become text, never markup.
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter((child) => child != null && child !== false));
    return made;
  }

  // A list of [name, value] pairs, without those that have no value.
  function facts(pairs) {
    const given = pairs.filter(([, value]) => value != null && value !== "" && value !== false);
    return element("dl", { className: "facts" },
      ...given.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  }

  const popup = (title, pairs) => element("div", {}, element("strong", {}, title), facts(pairs));

  // The table that `json_columns` made, as a list of objects.
  function rows(columns) {
    const names = Object.keys(columns);
    return (columns[names[0]] ?? []).map((_, at) => {
      const row = {};
      for (const name of names) row[name] = columns[name][at];
      return row;
    });
  }

  // A legend's picture: dot, ring, box, line, dots, dashes, or one of the OUTLINES.
  function swatch(kind, colour, fill = colour) {
    const outline = OUTLINES[kind]?.map(([x, y]) => `${10 + 5.5 * x},${8 + 5.5 * y}`).join(" ");
    const drawn = outline ? `<polygon points="${outline}"/>` : {
      dot: '<circle cx="10" cy="8" r="4"/>',
      ring: '<circle cx="10" cy="8" r="7"/>',
      box: '<rect x="2" y="2" width="16" height="12"/>',
      line: '<path d="M1 8H19"/>',
      dots: '<path d="M1 8H19" stroke-dasharray="1.5 4"/>',
      dashes: '<path d="M1 8H19" stroke-dasharray="4 3"/>',
    }[kind];
    return `<svg class="swatch" viewBox="0 0 20 16" aria-hidden="true" stroke-width="1.6"
      stroke="${colour}" fill="${fill}">${drawn}</svg>`;
  }

  // A circle marker that takes one of the OUTLINES as its `shape`, so that colour is not all.
  const Mark = L.CircleMarker.extend({
    _project() { // smaller when far out, where they crowd
      this._radius = this.options.radius * (this._map.getZoom() < 13 ? 0.8 : 1);
      L.CircleMarker.prototype._project.call(this);
    },
    _updatePath() {
      const outline = OUTLINES[this.options.shape];
      if (!outline) return L.CircleMarker.prototype._updatePath.call(this);
      this._parts = [outline.map((xy) => this._point.add(L.point(xy).multiplyBy(this._radius)))];
      return this._renderer._updatePoly(this, true);
    },
  });

  function addGraticule(map) {
    const pane = map.createPane("graticule");
    pane.classList.add("leaflet-zoom-hide");
    const line = (className, position, degrees, step, sides) => element("div",
      { className, style: position },
      `${Math.abs(degrees).toFixed(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)))}°` +
      sides[degrees < 0 ? 1 : 0]);
    function multiples(low, high, pixels) {
      const step = GRID_STEPS_DEG.find((one) => one / (high - low) * pixels > 110) ?? 90;
      const first = Math.ceil(low / step);
      return Array.from({ length: Math.floor(high / step) - first + 1 },
        (_, at) => [(first + at) * step, step]);
    }
    function draw() {
      const [size, box] = [map.getSize(), map.getBounds()];
      const at = (lat, lon) => map.latLngToContainerPoint([lat, lon]);
      L.DomUtil.setPosition(pane, map.containerPointToLayerPoint([0, 0]));
      Object.assign(pane.style, { width: `${size.x}px`, height: `${size.y}px` });
      pane.replaceChildren(
        ...multiples(box.getSouth(), box.getNorth(), size.y).map(([lat, step]) =>
          line("parallel", `top:${at(lat, 0).y}px`, lat, step, _("NS"))),
        ...multiples(box.getWest(), box.getEast(), size.x).map(([lon, step]) =>
          line("meridian", `left:${at(0, lon).x}px`, L.Util.wrapNum(lon, [-180, 180], true), step, _("EW"))));
    }
    map.on("move viewreset resize", draw);
    draw();
  }

  function addRasterTiles(map, url, options) {
    return new Promise((resolve, reject) => {
      const layer = L.tileLayer(url, { maxZoom: 19, ...options });
      let any = false;
      layer.on("tileload", () => { any = true; }).on("load", () => (any ? resolve() : reject())).addTo(map);
    });
  }

  let maplibre;
  async function addVectorTiles(map) {
    maplibre ??= MAPLIBRE.reduce((before, [path, integrity]) => before.then(() => new Promise(
      (onload, onerror) => document.head.append(element("script", {
        src: `https://unpkg.com/${path}`, integrity, crossOrigin: "anonymous", onload, onerror,
      })))), Promise.resolve());
    await maplibre;
    const layer = L.maplibreGL({
      style: "https://tiles.openfreemap.org/styles/positron",
      attributionControl: { customAttribution: OPENFREEMAP },
      canvasContextAttributes: { preserveDrawingBuffer: true }, // so that it can be copied
    });
    try {
      layer.addTo(map);
    } catch (error) { // No WebGL. Half added, the layer would throw on every move.
      layer.onRemove = () => layer.getContainer()?.remove();
      layer.remove();
      throw error;
    }
    const gl = layer.getMaplibreMap();
    return new Promise((resolve, reject) => {
      gl.on("load", () => resolve(layer));
      gl.on("error", (error) => {
        if (gl.getStyle()) return; // a missing tile or font, not the whole map
        layer.remove();
        reject(error);
      });
    });
  }

  // A browser allows only a few WebGL maps at once, so those for print become pictures, in turn.
  let pictures = Promise.resolve();
  function addVectorPicture(map) {
    const done = pictures.then(() => addVectorTiles(map)).then((layer) => {
      L.imageOverlay(layer.getCanvas().toDataURL(), layer.getBounds(),
        { pane: "tilePane", attribution: OPENFREEMAP }).addTo(map);
      layer.remove();
    });
    pictures = done.catch(() => {});
    return done;
  }

  // OpenStreetMap refuses requests without a Referer, and a page opened from a file sends none.
  async function addBackground({ map, still }, tiles) {
    if (tiles === "none") return;
    const box = map.getContainer();
    try {
      if (tiles) await addRasterTiles(map, tiles, {});
      else if (!navigator.onLine) throw new Error("offline");
      else if (!location.protocol.startsWith("http")) await (still ? addVectorPicture : addVectorTiles)(map);
      else {
        await addRasterTiles(map, "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
          { attribution: OSM, referrerPolicy: "strict-origin", className: "street-tiles" });
      }
      box.dataset.background = "loaded";
    } catch {
      box.dataset.background = "failed";
      map.attributionControl.addAttribution(_("No street map could be loaded"));
    }
  }

  // Furnish a Leaflet map, and let `draw` fill it before any tile is asked for.
  function furnish(map, { tiles, basemap, geography, data }, draw) {
    const middle = map.getCenter().lng;
    const turn = (lon) => 360 * Math.round((middle - lon) / 360);
    const view = { map, data, still: !map.options.dragging, place: (lat, lon) => L.latLng(lat, lon + turn(lon)) };
    view.shape = (geometry, style) => {
      const layer = L.geoJSON(geometry, {
        interactive: false, ...style, style,
        pointToLayer: (_, at) => L.circleMarker(view.place(at.lat, at.lng), { ...style, radius: 2 }),
      });
      const wrap = (part) => { // a whole line or ring at a time, so that none is torn
        if (!(part[0] instanceof L.LatLng)) return part.forEach(wrap);
        const by = turn(L.latLngBounds(part).getCenter().lng);
        return by && part.forEach((at) => { at.lng += by; });
      };
      const visit = (one) => (one.eachLayer ? one.eachLayer(visit)
        : one.getLatLngs && (wrap(one.getLatLngs()), one.setLatLngs(one.getLatLngs())));
      visit(layer);
      return layer;
    };
    view.control = L.control.layers(null, null, { collapsed: false });
    view.legend = (layer, label, picture, on = true) => {
      if (on) layer.addTo(map);
      view.control.addOverlay(layer, picture + element("span", {}, label).outerHTML);
      return layer;
    };
    map.attributionControl.setPrefix('<a href="https://leafletjs.com">Leaflet</a>');
    L.control.scale({ imperial: false, maxWidth: 140 }).addTo(map);
    addGraticule(map);
    draw(view, data);
    nestfinder.addGeography(view, geography);
    if (basemap.length) {
      map.createPane("basemap");
      const style = {
        pane: "basemap", interactive: false, color: "#8b96a3", weight: 1, fillColor: "#fff", fillOpacity: 0.55,
      };
      view.legend(view.shape(basemap, style), _("Your basemap"), swatch("line", style.color));
    }
    view.background = addBackground(view, tiles);
    return view;
  }

  function start(map) {
    const box = map.getContainer();
    const content = JSON.parse(document.getElementById(`${box.id}_data`).textContent);
    nestfinder.content = content;
    const view = furnish(map, content, nestfinder.draw);
    nestfinder.view = view;
    for (const [name, title] of [["in", _("Zoom in")], ["out", _("Zoom out")]]) {
      Object.assign(box.querySelector(`.leaflet-control-zoom-${name}`), { title, ariaLabel: title });
    }
    box.setAttribute("aria-label", _("Map. Arrow keys move it, and plus and minus zoom."));
    // In a page the legend goes below the map, where it hides nothing.
    const framed = box.closest(".map-frame");
    view.control.options.collapsed = !framed && map.getSize().x < 700;
    view.control.addTo(map);
    if (framed) box.after(view.control.getContainer());
    const size = map.getSize();
    let hidden = !(size.x && size.y);
    new ResizeObserver(() => {
      map.invalidateSize();
      if (hidden && box.clientHeight) view.home?.(); // as in a notebook's closed tab
      hidden &&= !box.clientHeight;
    }).observe(box);
    map.invalidateSize();
    view.home?.();
    // Folium's popups need jQuery for this one thing, and offline it does not come.
    window.$ ??= (html) => (typeof html === "string"
      ? element("div", { innerHTML: html }).children : { ready: (run) => run() });
  }

  return {
    _, count, percent, share, element, facts, popup, rows, swatch, furnish, start,
    symbol: (place, options) => new Mark(place, options),
  };
})();
