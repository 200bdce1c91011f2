// The map of a layout: zones, the records behind them, and the traps.
"use strict";
nestfinder.draw = (view, data) => {
  const { _, percent, popup, rows, share, swatch, symbol } = nestfinder;
  const TRAP = "#1f4e8c";
  const ZONES = ["#d9480f", "#f08c00", "#c9a227"];
  const HOME_REACH_M = 1500e3;
  const at = (row) => view.place(row.latitude, row.longitude);
  const zones = data.zones.map(([level, shape], index) => [level, view.shape(shape,
    { color: ZONES[index], weight: 1.2, fillOpacity: [0.2, 0.13, 0.08][index] }), ZONES[index]]);
  const marks = (some, label, shape, color, fillColor) => some.length && view.legend(L.layerGroup(some.map((row) =>
    symbol(at(row), { shape, color, fillColor, radius: 3, weight: 1, fillOpacity: 1, interactive: false }))),
  label, swatch(shape, color, fillColor));

  for (const [level, layer, colour] of zones) {
    view.legend(layer, _("{share} of the nests", { share: share(level) }), swatch("box", colour, `${colour}44`));
  }
  const records = rows(data.records);
  marks(records.filter((row) => !row.nest), _("Hornets"), "dot", "#882255", "#882255");
  marks(records.filter((row) => row.nest), _("Nests"), "triangle", "#1c2330", "#1c2330");
  marks(rows(data.standing), _("Standing traps"), "square", "#117733", "#fff");

  const traps = rows(data.traps);
  view.legend(L.layerGroup(traps.map((trap) => L.circle(at(trap),
    { radius: data.radius_m, color: TRAP, weight: 0.7, fillOpacity: 0.08, interactive: false }))),
  _("Ground covered"), swatch("ring", TRAP, "none"), false);
  const markers = traps.map((trap) => symbol(at(trap),
    { shape: "square", radius: 5, color: "#fff", weight: 1, fillColor: TRAP, fillOpacity: 1 })
    .bindPopup(() => popup(trap.trap_id, [[_("Rank"), String(trap.rank)], [_("Place"), trap.place],
      [_("Position"), `${trap.latitude.toFixed(5)}, ${trap.longitude.toFixed(5)}`],
      [_("Covered so far"), percent(trap.covered)]])));
  view.legend(L.layerGroup(markers), _("New traps"), swatch("square", TRAP));

  const spots = traps.map(at);
  view.home = () => view.map.fitBounds(
    L.latLngBounds(spots.filter((spot) => spot.distanceTo(spots[0]) < HOME_REACH_M)).pad(0.15), { maxZoom: 14 });
  document.addEventListener("click", ({ target }) => {
    const marker = markers[target.closest("[data-trap]")?.dataset.trap - 1];
    if (!marker) return;
    view.map.getContainer().scrollIntoView({ block: "nearest" });
    view.map.setView(marker.getLatLng(), Math.max(view.map.getZoom(), 13));
    marker.addTo(view.map).openPopup();
  });
};
