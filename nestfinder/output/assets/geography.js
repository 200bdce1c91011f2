// The page's own coast, lakes, rivers and towns. Background tiles cover them, where those load.
"use strict";
nestfinder.addGeography = (() => {
  const { element, rows } = nestfinder;
  const COLOURS = { sea: "#cfe1ee", land: "#f7f5ee", shore: "#93b1c7", river: "#a9c8de" };
  const TOWN_GAP_PX = [14, 22];
  const LETTER_PX = 6.6;
  const CITY = 50e3;
  const onPlane = (lat, lon) => L.CRS.EPSG3857.latLngToPoint(L.latLng(lat, lon), 0);

  // Paths are made once, however many maps there are, and count from their sheet's corner.
  function prepare(sheet, steps) {
    const [west, south, east, north] = sheet.box;
    const corner = onPlane(north, west);
    function path(lines) {
      const made = new Path2D();
      for (const line of lines) {
        for (let [at, x, y] = [0, 0, 0]; at < line.length; at += 2) {
          [x, y] = [x + line[at], y + line[at + 1]];
          const point = onPlane(y / steps, x / steps).subtract(corner);
          made[at ? "lineTo" : "moveTo"](point.x, point.y);
        }
      }
      return made;
    }
    const [land, lakes, islands, rivers] = [sheet.land, sheet.lakes, sheet.islands, sheet.rivers].map(path);
    return { size: onPlane(south, east).subtract(corner), land, lakes, islands, rivers, towns: rows(sheet.towns) };
  }

  // Of a sheet's copies around the globe, the nearest to the map's places: how far east it lies.
  const shift = (view, { box: [west, , east] }) => view.place(0, (west + east) / 2).lng - (west + east) / 2;

  function paint(view, pen, sheet) {
    const { size, land, lakes, islands, rivers } = sheet.prepared;
    const scale = 2 ** view.map.getZoom();
    const corner = view.map.latLngToLayerPoint([sheet.box[3], sheet.box[0] + shift(view, sheet)]);
    pen.save();
    pen.transform(scale, 0, 0, scale, corner.x, corner.y);
    Object.assign(pen, { lineWidth: 1 / scale, lineJoin: "round", fillStyle: COLOURS.sea, strokeStyle: COLOURS.shore });
    pen.beginPath();
    pen.rect(1 / scale, 1 / scale, size.x - 2 / scale, size.y - 2 / scale); // the cut edge is no shore
    pen.clip();
    pen.fill();
    for (const [shape, colour] of [[land, COLOURS.land], [lakes, COLOURS.sea], [islands, COLOURS.land]]) {
      pen.fillStyle = colour;
      pen.fill(shape, "evenodd");
      pen.stroke(shape);
    }
    Object.assign(pen, { lineWidth: 1.6 / scale, strokeStyle: COLOURS.river }).stroke(rivers);
    pen.restore();
  }

  // The largest towns first, and each only where there is room for its name.
  function name(view, pane, sheets) {
    const { map } = view;
    const [box, taken, labels] = [map.getBounds(), [], []];
    for (const sheet of sheets) {
      const by = shift(view, sheet);
      for (const town of sheet.prepared.towns.filter((one) => box.contains([one.latitude, one.longitude + by]))) {
        const at = map.latLngToLayerPoint([town.latitude, town.longitude + by]);
        const room = L.bounds(at.subtract(TOWN_GAP_PX), at.add(TOWN_GAP_PX).add([LETTER_PX * town.name.length, 0]));
        if (taken.some((other) => other.intersects(room))) continue;
        taken.push(room);
        labels.push(element("div",
          { className: town.population < CITY ? "town" : "town city", style: `left:${at.x}px;top:${at.y}px` }, town.name));
      }
    }
    pane.replaceChildren(...labels);
  }

  return (view, { sheets, steps }) => {
    const { map } = view;
    for (const sheet of sheets) sheet.prepared ??= prepare(sheet, steps);
    map.createPane("land");
    const towns = map.createPane("towns");
    towns.classList.add("leaflet-zoom-hide");
    // Leaflet's renderer keeps a canvas under the view, and calls `_draw` when it has cleared it.
    const Land = L.Canvas.extend({
      _draw() {
        sheets.forEach((sheet) => paint(view, this._ctx, sheet));
        name(view, towns, sheets);
      },
    });
    new Land({ pane: "land", padding: view.still ? 0 : 0.3 }).addTo(map)._draw();
    map.attributionControl.addAttribution(
      '<a href="https://www.soest.hawaii.edu/pwessel/gshhg/">GSHHG</a>, <a href="https://www.geonames.org">GeoNames</a>');
  };
})();
