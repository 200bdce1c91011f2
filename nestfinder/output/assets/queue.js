// The triage map: squares shaded by their likeliest open report, tied to the list beside it.
"use strict";
nestfinder.draw = (view, { grid, listed, confirmed }) => {
  const { _, count, element, percent, popup, rows, share, swatch } = nestfinder;
  const SHADES = [
    [0.3, "#a50f15", `≥${share(0.3)}`], [0.1, "#e6550d", `10–${share(0.3)}`],
    [0.01, "#fdae6b", `1–${share(0.1)}`], [0, "#aab4c0", percent(0)],
  ];
  const PINNED = 10;
  const items = [...document.querySelectorAll(".queue li")];
  const reports = rows(listed).map((report, at) => ({ ...report, rank: at + 1, item: items[at] }));

  function select(report) {
    for (const item of items) item.removeAttribute("aria-current");
    report.item.setAttribute("aria-current", "true");
  }

  function reveal(report) {
    select(report);
    report.item.scrollIntoView({ block: "nearest" });
  }

  const shades = SHADES.map(([, colour, label], at) => view.legend(
    L.layerGroup(), at ? label : _("Likeliest open report: {chance}", { chance: label }), swatch("box", colour)));
  const squares = rows(grid.cells).map((cell, at) => {
    const corner = (x, y) => L.CRS.EPSG3857.pointToLatLng(L.point(x, y).multiplyBy(256), grid.zoom);
    const [middle, half] = [corner(cell.x + 0.5, cell.y + 0.5), 180 / 2 ** grid.zoom];
    const { lng } = view.place(middle.lat, middle.lng);
    const bounds = [[corner(0, cell.y).lat, lng - half], [corner(0, cell.y + 1).lat, lng + half]];
    const shade = SHADES.findIndex(([least]) => cell.probability >= least);
    const describe = () => element("div", {},
      popup(_("Unverified reports"),
        [[_("In this square"), count(cell.count)], [_("Likeliest to be real"), percent(cell.probability)]]),
      element("div", { className: "queue-ranks" }, ...reports.filter((report) => report.cell === at)
        .map((report) => element("button", { onclick: () => reveal(report) }, `${report.rank}`))));
    return L.rectangle(bounds, { color: SHADES[shade][1], weight: 1, fillOpacity: 0.55 })
      .bindPopup(describe, { offset: [0, -4] }).addTo(shades[shade]);
  });

  const dot = {
    radius: confirmed.latitude.length > 500 ? 1.8 : 3.5, color: "#fff", weight: 0.6, fillColor: "#1f4e8c", fillOpacity: 1,
    interactive: false,
  };
  const dots = rows(confirmed).map((one) => L.circleMarker(view.place(one.latitude, one.longitude), dot));
  if (dots.length) view.legend(L.layerGroup(dots), _("Confirmed"), swatch("dot", dot.fillColor));

  const exact = "latitude" in listed;
  const pins = view.legend(L.layerGroup(), _("First in the queue"), swatch("dot", "#1c2330"));
  for (const report of reports) {
    const square = squares[report.cell];
    report.place = exact ? view.place(report.latitude, report.longitude) : square.getBounds().getCenter();
    // The first pins of one square fan out, so that none hides another.
    const before = exact || report.rank > PINNED ? 0
      : reports.slice(0, report.rank - 1).filter((other) => other.cell === report.cell).length;
    const pin = L.marker(report.place, {
      icon: L.divIcon({
        className: "queue-pin",
        html: `${report.rank}`,
        iconSize: [report.rank > 99 ? 28 : 20, 20],
        iconAnchor: [10 - 19 * (before % 3), 10 - 19 * Math.floor(before / 3)],
      }),
      zIndexOffset: -100 * report.rank,
      title: _("Report {rank}", report),
    }).on("click", () => reveal(report));
    if (report.rank <= PINNED) pin.addTo(pins);
    report.item.onclick = () => {
      select(report);
      if (getSelection().type === "Range") return; // Someone is copying the id.
      pins.eachLayer((other) => other.setZIndexOffset(Math.min(other.options.zIndexOffset, 0)));
      pin.setZIndexOffset(1000).addTo(pins);
      view.map.setView(report.place, grid.zoom - 1);
    };
  }
  view.home = () => view.map.fitBounds(reports.slice(0, PINNED).map((report) => report.place),
    { padding: [60, 60], maxZoom: grid.zoom - 2 });
};
