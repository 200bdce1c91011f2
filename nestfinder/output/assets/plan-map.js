// A plan's map. It adds to the view: show({budget, day}), choose(rank), extent(site), and onChoose.
"use strict";
(() => {
  const { _, count, element, evidence, facts, popup, rows, swatch, symbol } = nestfinder;
  const { INK, RED, siteColour } = evidence;
  // The opening view leaves out sites further than this from the best one.
  const HOME_REACH_M = 300e3;
  // Further out, a site's next bait stations would only be clutter.
  const DETAIL_ZOOM = 14;
  const SWINGS_RAD = [0, 0.7, -0.7, 1.4, -1.4, 2.1, -2.1, Math.PI];
  const MOST_PINS_SPREAD = 150;
  const DECORATION = { interactive: false, keyboard: false, zIndexOffset: -1e5 };
  const calm = matchMedia("(prefers-reduced-motion: reduce)");

  // A site's facts, with its coordinates to copy and links for a phone.
  nestfinder.siteDetails = (site) => {
    const field = element("input", { value: site.position, readOnly: true, ariaLabel: _("Coordinates") });
    const copy = element("button", { type: "button" }, _("Copy"));
    copy.onclick = () => {
      field.select();
      // The newer clipboard interface is refused in a notebook's frame and over plain HTTP.
      copy.textContent = document.execCommand("copy") ? _("Copied") : _("Copy");
    };
    const bare = site.position.replace(" ", "");
    const link = (href, text) => element("a", { href, className: "button", target: "_blank", rel: "noreferrer" }, text);
    return element("div", {},
      facts([[_("Place"), site.place], ...site.facts, [_("Next bait stations"), site.stations.length > 0 && element("div", {},
        ...site.stations.map((position, at) => element("div", {}, `${stationName(at)}: ${position}`)))]]),
      element("div", { className: "directions" }, field, copy,
        link(`https://www.google.com/maps/dir/?api=1&destination=${bare}`, "Google Maps"), " ",
        link(`https://maps.apple.com/?ll=${bare}&q=${site.id}`, "Apple Maps"), " ",
        // Apple's documentation has no geo: scheme, and desktops have no app for one.
        /Android/.test(navigator.userAgent) && link(`geo:${bare}?q=${bare}`, _("Map app"))));
  };

  const stationName = (at) => String.fromCharCode(65 + at);
  const placeOf = (view, position) => view.place(...position.split(",").map(Number));
  const tag = (at, text, iconAnchor) => L.marker(at, {
    icon: L.divIcon({ className: "stop", html: text, iconSize: null, iconAnchor }), ...DECORATION,
  });

  function siteLayers(view, site) {
    const [at, color] = [placeOf(view, site.position), siteColour(view.data, site.rank)];
    const area = { pane: "areas", interactive: false, color };
    const html = `<span style="--site:${color}"><b>${site.rank}</b></span>`;
    const pin = L.marker(at, {
      icon: L.divIcon({ className: site.weak ? "pin weak" : "pin", html, iconSize: [28, 35], iconAnchor: [14, 35] }),
      title: _("Site {rank}", site), zIndexOffset: 1e5 - 30 * site.rank, riseOnHover: true, keyboard: !view.still,
    });
    pin.on("click keypress", ({ type, originalEvent }) => {
      if (type === "click" || originalEvent.key === "Enter") view.onChoose(site.rank);
    });
    const [half, most] = site.regions;
    return {
      pin,
      circle: L.layerGroup([L.circle(at, { ...area, radius: site.radius_m, weight: site.weak ? 1.5 : 2.5, fill: false }), pin]),
      half: view.shape(half, { ...area, weight: 1, fillOpacity: 0.16 }),
      most: view.shape(most, { ...area, weight: 1.3, dashArray: "5 5", fill: false }),
      stations: L.layerGroup(site.stations.flatMap((position, n) => [
        symbol(placeOf(view, position), { shape: "diamond", radius: 6, color, weight: 2, fillColor: "#fff", fillOpacity: 1 })
          .bindPopup(() => popup(_("Next bait station {name} for site {rank}", { name: stationName(n), rank: site.rank }), [[_("Position"), position]])),
        tag(placeOf(view, position), `${site.rank}${stationName(n)}`, [-9, 8])])),
    };
  }

  // A visiting order: a dotted line, with an arrow on each leg that has room for one.
  function routeLayer(view, route, start, style = { color: INK, opacity: 0.55, dashArray: "1 6" }) {
    const stops = rows(route).map((stop) => view.place(stop.latitude, stop.longitude));
    const arrows = L.layerGroup();
    const layer = L.layerGroup([L.polyline(stops, { pane: "areas", interactive: false, weight: 2, ...style }), arrows]);
    if (start) tag(stops[0], start, [16, 8]).addTo(layer);
    const pixels = () => stops.map((at) => view.map.project(at));
    function point() {
      arrows.clearLayers();
      pixels().forEach((to, leg, all) => {
        const from = all[leg - 1];
        if (!from || from.distanceTo(to) < 50) return;
        const html = `<i style="rotate:${Math.atan2(to.y - from.y, to.x - from.x)}rad"></i>`;
        L.marker(view.map.unproject(from.add(to).divideBy(2)),
          { icon: L.divIcon({ className: "arrow", html, iconSize: [10, 10] }), ...DECORATION }).addTo(arrows);
      });
    }
    view.map.on("zoomend", point);
    point();
    return layer;
  }

  // Swing each pin about its tip until its head is clear of the heads of better sites.
  function spread(map, pins) {
    const heads = [];
    for (const pin of pins.filter((one) => one.getElement()).slice(0, MOST_PINS_SPREAD)) {
      const tip = map.project(pin.getLatLng());
      const head = (turn) => tip.add([21 * Math.sin(turn), -21 * Math.cos(turn)]);
      const room = (turn) => Math.min(26, ...heads.map((other) => other.distanceTo(head(turn))));
      const best = SWINGS_RAD.reduce((kept, turn) => (room(turn) > room(kept) ? turn : kept));
      heads.push(head(best));
      pin.getElement().style.setProperty("--swing", `${best}rad`);
    }
  }

  function centroidLayer(view) {
    return L.layerGroup(rows(view.data.centroids).map(({ latitude, longitude, sightings }) =>
      symbol(view.place(latitude, longitude), { shape: "cross", radius: 5, color: INK, weight: 2, fill: false })
        .bindPopup(() => popup(_("Plain k-means++ centroid"),
          [[_("Sightings"), count(sightings)], [_("Position"), `${latitude}, ${longitude}`]]))));
  }

  function addRounds(view) {
    view.data.rounds.forEach(({ crew, days }, at) => {
      const style = { color: view.data.palette[at % view.data.palette.length], opacity: 0.7, dashArray: "7 5" };
      const lines = days.map((day, n) => routeLayer(view, day, !n && _("Depot"), style));
      view.legend(L.layerGroup(lines), _("Rounds of {crew}", { crew }), swatch("dashes", style.color));
    });
  }

  // Records far outside the known range. Returns their places.
  function addAlerts(view) {
    const icon = L.divIcon({ className: "alert-pin", html: "!", iconSize: [24, 24] });
    const pins = rows(view.data.alerts).map(({ site_id: id, latitude, longitude }) =>
      L.marker(view.place(latitude, longitude), { icon, title: _("Possibly a new outbreak") }).bindPopup(() =>
        popup(_("Possibly a new outbreak"), [[_("Site id"), id], [_("Position"), `${latitude}, ${longitude}`]])));
    if (pins.length) view.legend(L.layerGroup(pins), _("Possibly a new outbreak"), swatch("dot", RED));
    return pins.map((pin) => pin.getLatLng());
  }

  // A button that shows while some places are out of view. Returns a function that updates it.
  function addShowAll(view, places, label, onclick) {
    const button = element("button", { type: "button", onclick });
    const control = L.control({ position: "topright" });
    control.onAdd = () => element("div", { className: "leaflet-bar show-all" }, button);
    L.DomEvent.disableClickPropagation(control.addTo(view.map).getContainer());
    return () => {
      const n = places().filter((at) => !view.map.getBounds().contains(at)).length;
      control.getContainer().hidden = !n;
      button.textContent = label(n);
    };
  }

  // `only`, for a crew's sheet, is the one site to draw.
  nestfinder.draw = (view, data, only) => {
    const { map } = view;
    const state = { budget: data.k, day: Infinity, chosen: only?.rank };
    const sites = () => (only ? [only] : data.sites.slice(0, state.budget));
    const made = new Map();
    const layersOf = (site) => made.get(site) ?? made.set(site, siteLayers(view, site)).get(site);
    let records = nestfinder.records ??= rows(data.used.points);
    const placeRecord = (record) => view.place(record.latitude, record.longitude);
    const flights = records.filter((record) => record.kind === "flight");
    for (const name of ["surface", "areas"]) map.createPane(name);

    view.extent = (site) => {
      const [at, { half, most }] = [placeOf(view, site.position), layersOf(site)];
      const own = flights.filter((flight) => flight.site === site.rank);
      const circle = at.toBounds(2.4 * site.radius_m);
      // Flights can narrow a nest down to far less than the circle.
      const narrowed = own.length && most.getBounds().isValid() && circle.contains(most.getBounds());
      const box = narrowed ? at.toBounds(300).extend(most.getBounds()) : circle.extend(half.getBounds());
      site.stations.forEach((position) => box.extend(placeOf(view, position)));
      own.forEach((flight) => box.extend(placeRecord(flight)));
      return box;
    };
    const fit = (boxes) => boxes.length && map.fitBounds(boxes.reduce((all, box) => all.extend(box)),
      { paddingTopLeft: [30, 50], paddingBottomRight: [40, 24], maxZoom: 17, animate: false });
    view.frame = (some) => fit(some.map(view.extent));
    view.home = () => {
      const places = sites().length ? sites().map((site) => placeOf(view, site.position)) : records.map(placeRecord);
      const near = (_, at) => places[at].distanceTo(places[0]) < HOME_REACH_M;
      const stops = only ? [] : data.rounds.flatMap(({ days }) => days.flatMap(rows)).map(placeRecord);
      if (sites().length) fit([...sites().filter(near).map(view.extent), ...stops.map((at) => at.toBounds(200))]);
      else fit(places.filter(near).map((at) => at.toBounds(2000)));
    };
    view.home();
    if (only) {
      const box = map.getBounds().pad(0.5);
      records = records.filter((record) => box.contains(placeRecord(record)));
    }

    const colour = only ? siteColour(data, only.rank) : data.palette[0];
    const group = (label, picture, wanted = true) => (wanted && data.k
      ? view.legend(L.layerGroup(), label, picture) : L.layerGroup());
    const groups = {
      circle: group(_("Sites and search circles"), swatch("ring", colour, "none")),
      half: group(_("50% region"), swatch("box", colour, `${colour}33`)),
      most: group(_("90% region"), swatch("dashes", colour)),
      stations: group(only ? _("Next bait stations") : _("Next bait stations, close up"), swatch("diamond", colour, "#fff"),
        sites().some((site) => site.stations.length)),
    };
    const route = !only && data.route.latitude.length > 1 && routeLayer(view, data.route, data.start && _("Start"));
    const routes = group(_("Route"), swatch("dots", INK), route);
    if (!only) addRounds(view);
    if (!only) evidence.addSurface(view);
    const showRecords = evidence.addRecords(view, records);
    if (!only && data.centroids.sightings.length) {
      view.legend(centroidLayer(view), _("Plain k-means++ centroids"), swatch("cross", INK));
    }
    const withheld = view.still ? [] : [
      evidence.addWithheld(view, data.unverified, _("Unverified reports"), _("Unverified report"), "#0072b2"),
      evidence.addWithheld(view, data.rejected, _("Rejected reports"), _("Rejected report"), "#4b5361")];
    const alerts = only ? [] : addAlerts(view);
    const buttons = view.still ? [] : [
      addShowAll(view, () => sites().map((site) => placeOf(view, site.position)),
        (n) => _("Show all sites ({n} out of view)", { n }), () => view.frame(sites())),
      alerts.length && addShowAll(view, () => alerts, (n) => _("Show the alerts ({n} out of view)", { n }),
        () => fit([map.getBounds(), ...alerts.map((at) => at.toBounds(2000))]))].filter(Boolean);

    const toggle = (parent, layer, on) => on !== parent.hasLayer(layer) && parent[on ? "addLayer" : "removeLayer"](layer);
    function showSites() {
      sites().forEach(layersOf);
      for (const [site, layers] of made) {
        const [planned, chosen] = [site.rank <= state.budget || site === only, site.rank === state.chosen];
        // With one site chosen, the regions of its neighbours would be taken for its own.
        const detailed = planned && (chosen || !state.chosen);
        toggle(groups.circle, layers.circle, planned);
        toggle(groups.half, layers.half, detailed);
        toggle(groups.most, layers.most, detailed);
        toggle(groups.stations, layers.stations, detailed && (chosen || map.getZoom() >= DETAIL_ZOOM));
        layers.pin.getElement()?.classList.toggle("chosen", chosen && !only);
      }
      if (route) toggle(routes, route, state.budget === data.k);
      spread(map, sites().map((site) => layersOf(site).pin));
      buttons.forEach((update) => update());
    }
    view.show = (change) => {
      Object.assign(state, change);
      showRecords(state.day, state.budget);
      withheld.forEach((showUntil) => showUntil(state.day));
      showSites();
    };
    view.choose = (rank) => {
      state.chosen = rank;
      showSites();
      if (!rank) return;
      const [box, options] = [view.extent(data.sites[rank - 1]), { padding: [40, 40], maxZoom: 17 }];
      if (calm.matches) map.fitBounds(box, { ...options, animate: false });
      else map.flyToBounds(box, { ...options, duration: 0.7 });
    };
    view.onChoose = (rank) => map.openPopup(
      element("div", {}, element("strong", {}, _("Site {rank}", { rank })), nestfinder.siteDetails(data.sites[rank - 1])),
      layersOf(data.sites[rank - 1]).pin.getLatLng(), { offset: [0, -26], maxWidth: 380 });
    map.on("moveend", showSites);
    view.show({});
  };
})();
