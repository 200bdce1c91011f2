// The layers of a plan's map that show evidence: the surface, the records and the grids.
"use strict";
nestfinder.evidence = (() => {
  const { _, count, element, percent, popup, share, rows, swatch, symbol } = nestfinder;
  const [INK, GREY, RED] = ["#1c2330", "#6b7482", "#b3261e"];
  const MOST_LISTED = 50;
  const DAY_MS = 864e5;
  const METRES_PER_DEG = 111320;
  const dayText = (day) => day != null &&
    new Date(day * DAY_MS).toLocaleDateString(nestfinder.content.locale, { dateStyle: "long", timeZone: "UTC" });
  const unit = (value, name) => value != null && `${count(value)}${name}`;
  const siteColour = (data, rank) => data.sites[rank - 1].colour;
  const ramp = (from, to) => `<span class="ramp" style="--from:${from};--to:${to}"></span>`;

  function recordPopup(title, record, data) {
    return popup(title, [
      [_("Site id"), record.destroy],
      [_("Date"), dayText(record.day) || _("not known")],
      [_("Destroyed"), dayText(record.removed)],
      [_("Supports"), record.site > 0 && _("site {rank}", { rank: record.site })],
      [_("Bearing"), record.bearing_deg != null && _("{degrees}° from true north", { degrees: record.bearing_deg })],
      [_("Round trip"), unit(record.round_trip_min, " min")],
      [_("Caught"), unit(record.count, "")],
      [_("Days out"), unit(record.days, "")],
      [_("Radius"), unit(record.radius_m, " m")],
      [_("Detection"), record.detection != null && share(record.detection)],
      [_("Chance it is real"), percent(record.probability)],
      [_("Position"), `${record.latitude}, ${record.longitude}`],
      [_("Uncertainty"), unit(record.uncertainty_m, " m")],
      [_("Id"), record.id],
      [_("Row"), [record.row, record.file].filter(Boolean).join(", ")],
      ...data.shown.map((name, at) => [name, record[`shown${at}`]]),
    ]);
  }

  // Records at one spot hide each other, so a click there lists them all. A bearing stands alone.
  function stackPopup(title, { record, getLatLngs }, records, data) {
    const here = getLatLngs ? [record]
      : records.filter((one) => one.latitude === record.latitude && one.longitude === record.longitude);
    return element("div", { className: "stack" },
      here.length > 1 && element("div", {}, here.length > MOST_LISTED
        ? _("{n} records here, of which the first {listed}:", { n: here.length, listed: MOST_LISTED })
        : _("{n} records here:", { n: here.length })),
      ...here.slice(0, MOST_LISTED).map((one) => recordPopup(title, one, data)));
  }

  function along(from, bearingDeg, metres) {
    const [angle, north] = [bearingDeg * Math.PI / 180, metres / METRES_PER_DEG];
    return L.latLng(from.lat + north * Math.cos(angle),
      from.lng + north * Math.sin(angle) / Math.cos(from.lat * Math.PI / 180));
  }

  function addSurface(view) {
    const bands = view.data.surface;
    if (!bands.length) return;
    const shade = (at) => {
      const depth = (bands[at].least / bands.at(-1).least) ** 0.4;
      return `hsla(${46 - 26 * depth}, 98%, ${58 - 8 * depth}%, ${0.06 + 0.44 * depth})`;
    };
    const layer = L.layerGroup(bands.map(({ shape }, at) => view.shape(shape,
      { pane: "surface", stroke: false, fillColor: shade(at), fillOpacity: 1, smoothFactor: 0.3 })));
    const digits = (level) => level.toLocaleString(nestfinder.content.locale, { maximumSignificantDigits: 2 });
    const levels = new Set([bands[0].least, bands.at(-1).least]);
    view.legend(layer, _("Expected nests per km²: {levels}+", { levels: [...levels].map(digits).join("–") }),
      ramp(shade(0), shade(bands.length - 1)));
    // Close up, the streets under it matter more.
    const fade = () => { view.map.getPane("surface").style.opacity = view.map.getZoom() > 12.5 ? 0.45 : 1; };
    view.map.on("zoomend", fade);
    fade();
  }

  // Squares shaded by count, or by their likeliest report. `showUntil` counts up to a day.
  function gridLayer(view, { zoom, cells, days }, title, colour, widestPx) {
    const [squares, tallies] = [rows(cells), rows(days)];
    const most = Math.max(...cells.count);
    const corner = (x, y) => view.map.unproject([256 * x, 256 * y], zoom);
    // Close up, the shade of a square would only hide what is under it.
    const strength = () => (256 * 2 ** (view.map.getZoom() - zoom) > widestPx ? 0.2 : 1);
    const layer = L.featureGroup();
    for (const square of squares) {
      const [from, to] = [corner(square.x, square.y), corner(square.x + 1, square.y + 1)];
      const west = view.place(from.lat, from.lng);
      square.drawn = L.rectangle([west, [to.lat, west.lng + to.lng - from.lng]], {
        color: square.site && square.site <= view.data.k ? siteColour(view.data, square.site) : colour,
        stroke: !cells.site, weight: 0.5, opacity: 0.4, square,
      });
    }
    function repaint() {
      for (const { drawn, count: n, probability } of squares) {
        drawn.setStyle({ fillOpacity: strength() * (0.08 + 0.5 * (probability ?? n / most) ** 0.5) });
        layer[n ? "addLayer" : "removeLayer"](drawn);
      }
    }
    layer.bindPopup(({ options: { square } }) => popup(title,
      [[_("In this square"), count(square.count)], [_("Likeliest to be real"), percent(square.probability)]]));
    layer.on("add", () => layer.bringToBack());
    view.map.on("zoomend", repaint);
    let shown;
    layer.showUntil = (day) => {
      if (day === shown) return;
      shown = day;
      for (const square of squares) Object.assign(square, { count: 0, probability: null });
      for (const tally of tallies.filter((one) => one.day <= day)) {
        const square = squares[tally.cell];
        square.count += tally.count;
        if (days.probability) square.probability = Math.max(square.probability, tally.probability);
      }
      repaint();
      layer.bringToBack();
    };
    return layer;
  }

  // Rejected or unverified reports, which start off. Returns a function that shows them up to a day.
  function addWithheld(view, { grid, points }, label, title, colour) {
    if (!grid && !points) return () => {};
    let [until, squares, marks] = [Infinity, null, []];
    const layer = L.layerGroup();
    function show() {
      squares?.showUntil(until);
      for (const mark of marks) layer[mark.record.day > until ? "removeLayer" : "addLayer"](mark);
    }
    layer.once("add", () => {
      squares = grid && gridLayer(view, grid, label, colour, 400).addTo(layer);
      marks = rows(points ?? {}).map((record) => Object.assign(symbol(view.place(record.latitude, record.longitude),
        { radius: 3, color: colour, weight: 1, fillOpacity: 0.15 + 0.85 * (record.probability ?? 0) })
        .bindPopup(() => recordPopup(title, record, view.data)), { record }));
      show();
    });
    view.legend(layer, grid?.days.probability ? _("{reports}, darker if likelier", { reports: label }) : label,
      swatch(grid ? "box" : "dot", colour, `${colour}55`), false);
    return (day) => {
      until = day;
      show();
    };
  }

  // Each kind of record: its legend, its title in a popup, and the layers that draw one.
  function kinds(view, crowded) {
    const solid = (fillColor) => ({ color: "#fff", weight: 1, fillColor, fillOpacity: 1 });
    const hollow = (color) => ({ color, weight: 1.4, fillColor: "#fff", fillOpacity: 0.7 });
    const area = { pane: "areas", interactive: false };
    return {
      search: [_("Searched, nothing found"), swatch("ring", GREY, `${GREY}44`), _("Search"), (at, { radius_m }) => [
        radius_m && L.circle(at, { ...area, radius: radius_m, color: GREY, weight: 1, fillOpacity: 0.25 }),
        symbol(at, { radius: 3, ...solid(GREY) })]],
      oldNest: [_("Nests of earlier seasons"), swatch("triangle", GREY, "#fff"), _("Nest of an earlier season"),
        (at) => [symbol(at, { shape: "triangle", radius: 3.5, ...hollow(GREY), weight: 1 })]],
      oldSighting: [_("Sightings of earlier seasons"), swatch("dot", GREY, "#fff"), _("Sighting of an earlier season"),
        (at) => [symbol(at, { radius: 4, ...hollow(GREY) })]],
      nest: [_("Nests destroyed"), swatch("triangle", GREY), _("Nest"),
        (at) => [symbol(at, { shape: "triangle", radius: 5, ...solid(GREY) })]],
      trap: [_("Traps, hollow if empty"), swatch("square", INK), _("Trap"), (at, record) => [
        symbol(at, { shape: "square", radius: 5, ...(record.count === 0 ? hollow(INK) : solid(INK)) })]],
      flight: [_("Bait stations and bearings"), swatch("diamond", INK), _("Flight from a bait station"), (at, record) => [
        record.bearing_deg != null && L.polyline(
          [at, along(at, record.bearing_deg, record.far_m ?? 2 * view.data.range_m)],
          { color: INK, weight: 1.2, opacity: 0.45 }),
        symbol(at, { shape: "diamond", radius: 6, ...solid(INK) })]],
      sighting: [_("Sightings, coloured by site"), swatch("dot", view.data.palette[0]), _("Sighting"),
        (at) => [symbol(at, { radius: crowded ? 2.5 : 4.5, ...solid(INK), stroke: !crowded })]],
      destroy: [_("Nests found, to destroy"), swatch("triangle", RED), _("Nest found, to destroy"),
        (at) => [symbol(at, { shape: "triangle", radius: 9, ...solid(RED), weight: 1.5 })]],
    };
  }

  function kindOf({ kind, earlier, destroy }) {
    if (destroy) return "destroy";
    return (earlier && { nest: "oldNest", sighting: "oldSighting" }[kind]) || kind;
  }

  // One band for each station, from its quickest round trip, since slow trips say little.
  function bands(view, records) {
    const quickest = new Map();
    for (const record of records.filter((one) => one.far_m)) {
      const station = `${record.latitude},${record.longitude}`;
      if (!(quickest.get(station)?.far_m <= record.far_m)) quickest.set(station, record);
    }
    return [...quickest.values()].map((record) => {
      const at = view.place(record.latitude, record.longitude);
      const ring = (metres) => Array.from({ length: 72 }, (_, n) => along(at, 5 * n, metres));
      return [record, L.polygon([ring(record.far_m), ring(record.near_m ?? 0)],
        { pane: "areas", interactive: false, color: "#0072b2", weight: 0.6, opacity: 0.5, fillOpacity: 0.05 })];
    });
  }

  // Draws the records, and returns a function that shows them up to a day, coloured for a budget.
  function addRecords(view, records) {
    const { data } = view;
    const entries = [];
    const density = data.used.grid && !view.still && view.legend(
      gridLayer(view, data.used.grid, _("Records used"), GREY, 64),
      _("All records used, counted in squares"), ramp(`${GREY}15`, `${GREY}95`));
    const rings = bands(view, records);
    if (rings.length) {
      const group = view.legend(L.layerGroup(), _("Distance bands"), swatch("ring", "#0072b2", "#0072b222"));
      entries.push(...rings.map(([record, layer]) => ({ record, layer, group })));
    }
    for (const [kind, [label, picture, title, draw]] of Object.entries(kinds(view, records.length > 2000))) {
      const own = records.filter((record) => kindOf(record) === kind);
      if (!own.length) continue;
      const group = L.featureGroup().bindPopup((layer) => stackPopup(title, layer, own, data));
      // Hundreds of old nests would hide this season's evidence.
      view.legend(group, label, picture, kind !== "oldNest" || own.length < 100);
      for (const record of own) {
        for (const layer of draw(view.place(record.latitude, record.longitude), record).filter(Boolean)) {
          entries.push({ record, layer: Object.assign(layer, { record }), group, kind });
        }
      }
    }
    return (day, budget) => {
      for (const { record, layer, group, kind } of entries) {
        if (kind === "sighting") {
          const fillColor = record.site && record.site <= budget ? siteColour(data, record.site) : "#858d9a";
          if (layer.options.fillColor !== fillColor) layer.setStyle({ fillColor, radius: layer.options.radius });
        }
        const wanted = !(record.day > day);
        if (wanted !== group.hasLayer(layer)) group[wanted ? "addLayer" : "removeLayer"](layer);
      }
      if (density) density.showUntil(day);
    };
  }

  return { addSurface, addRecords, addWithheld, dayText, siteColour, INK, RED };
})();
