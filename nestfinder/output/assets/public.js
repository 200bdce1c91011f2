// The public map: squares shaded by this season's confirmed reports.
"use strict";
nestfinder.draw = (view, { squares, height }) => {
  const { _, count, popup, rows, swatch } = nestfinder;
  const SHADES = [[20, "#a50f15", "20+"], [5, "#e6550d", "5–19"], [2, "#fd9d4b", "2–4"], [1, "#fdd17a", "1"],
    [0, "#aab4c0", _("Earlier seasons only")]];
  const HOME_REACH_M = 1500e3;
  const drawn = rows(squares).map((square) => {
    const corner = view.place(square.south, square.west);
    const shade = SHADES.findIndex(([least]) => square.hornets + square.nests >= least);
    const colour = SHADES[shade][1];
    return L.rectangle([corner, [corner.lat + height, corner.lng + square.width]],
      { color: colour, weight: 1, fillOpacity: 0.7, shade })
      .bindPopup(() => popup(_("In this square"), [[_("Hornet reports"), count(square.hornets)],
        [_("Nest reports"), count(square.nests)], [_("In earlier seasons"), count(square.earlier)]]));
  });
  SHADES.forEach(([least, colour, label], at) => {
    const own = drawn.filter((square) => square.options.shade === at);
    if (own.length) view.legend(L.layerGroup(own), least ? _("Reports: {n}", { n: label }) : label, swatch("box", colour));
  });
  const middles = drawn.map((square) => square.getBounds().getCenter());
  view.home = () => view.map.fitBounds(middles.filter((at) => at.distanceTo(middles[0]) < HOME_REACH_M),
    { padding: [40, 40], maxZoom: 11 });
};
