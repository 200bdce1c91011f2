// The report on paper: an overview map, and a sheet for each site within the budget.
"use strict";
(() => {
  const { _, content, element, view } = nestfinder;
  const byId = (id) => document.getElementById(id);
  const WAIT_PER_MAP_MS = 1500;
  let [builtFor, views] = [null, []];

  // A map of a fixed size, with its legend, because a browser does not redraw for the printer.
  function stillMap(parent, only, budget) {
    const box = element("div", { className: "still" });
    parent.append(element("div", { className: "map-frame" }, box));
    const map = L.map(box, {
      center: view.map.getCenter(), zoom: 1, zoomSnap: 0.25, maxZoom: 19, trackResize: false,
      dragging: false, keyboard: false, zoomControl: false, zoomAnimation: false, fadeAnimation: false,
    });
    const still = nestfinder.furnish(map, content, (made, data) => {
      nestfinder.draw(made, data, only);
      made.show({ budget });
      made.home();
    });
    box.after(still.control.addTo(map).getContainer());
    return still;
  }

  function sheet(site, budget) {
    const about = document.querySelector(".masthead .meta").textContent;
    const page = element("section", { className: "sheet" },
      element("h1", {}, _("Site {rank} of {budget}", { rank: site.rank, budget }), element("span", {}, site.position)),
      element("p", { className: "muted" }, about, " · ", _("north is up")));
    byId("sheets").append(page);
    const still = stillMap(page, site, budget);
    page.append(nestfinder.siteDetails(site).firstChild, byId("crew-form").content.cloneNode(true));
    return still;
  }

  function build() {
    const budget = byId("budget")?.valueAsNumber ?? view.data.k;
    if (budget === builtFor) return;
    builtFor = budget;
    views.forEach((still) => still.map.remove());
    for (const id of ["overview", "sheets"]) byId(id).replaceChildren();
    views = [stillMap(byId("overview"), null, budget),
      ...view.data.sites.slice(0, budget).map((site) => sheet(site, budget))];
  }

  // Printing from the browser's menu cannot wait for background tiles, but this can.
  async function printWithTiles() {
    const [button, label] = [byId("print"), byId("print").textContent];
    if (button.disabled) return;
    Object.assign(button, { disabled: true, textContent: _("Drawing the maps…") });
    build();
    await Promise.race([Promise.all(views.map((still) => still.background)),
      new Promise((resolve) => { setTimeout(resolve, WAIT_PER_MAP_MS * views.length); })]);
    Object.assign(button, { disabled: false, textContent: label });
    print();
  }

  addEventListener("beforeprint", build);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && build());
  if (!byId("print")) return;
  byId("print").onclick = printWithTiles;
  addEventListener("keydown", (event) => {
    if (event.key !== "p" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    printWithTiles();
  });
})();
