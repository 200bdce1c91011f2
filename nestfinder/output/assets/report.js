// The report's controls: the table of sites, the budget slider and the date slider.
"use strict";
(() => {
  const { _, element, evidence, view } = nestfinder;
  const { data } = view;
  const byId = (id) => document.getElementById(id);
  const tableRows = [...document.querySelectorAll("#sites tr.site")];
  const details = element("tr", { id: "details" });
  const SEASON_PLAY_MS = 8000;
  const FRAME_MS = 80;
  let chosen = null;

  function choose(rank) {
    chosen = rank;
    tableRows.forEach((row, at) => {
      row.classList.toggle("chosen", at + 1 === rank);
      row.querySelector("button").ariaExpanded = at + 1 === rank;
    });
    view.choose(rank);
    if (!rank) return details.remove();
    const toMap = element("button", { type: "button", className: "to-map" }, _("See on the map"));
    toMap.onclick = () => view.map.getContainer().scrollIntoView({ block: "center" });
    const content = nestfinder.siteDetails(data.sites[rank - 1]);
    content.lastChild.append(toMap);
    details.replaceChildren(element("td", { colSpan: 4 }, content));
    return tableRows[rank - 1].after(details);
  }

  tableRows.forEach((row, at) => row.addEventListener("click", () => {
    choose(chosen === at + 1 ? null : at + 1);
    if (chosen) details.scrollIntoView({ block: "nearest" });
    else view.home();
  }));
  view.onChoose = (rank) => {
    choose(rank);
    details.scrollIntoView({ block: "nearest" });
  };

  function setBudget(budget) {
    if (chosen > budget) choose(null);
    tableRows.forEach((row, at) => { row.hidden = at >= budget; });
    document.querySelectorAll(".by-budget .bars > div")
      .forEach((bar, at) => bar.classList.toggle("used", at < budget));
    if (!byId("budget")) return;
    byId("headline").textContent = data.sites[budget - 1].headline;
    byId("budget-label").value = byId("budget").ariaValueText = data.sites[budget - 1].budget;
    byId("interval").hidden = budget !== data.k;
    byId("what-if").hidden = budget === data.k;
    byId("what-if").querySelector("code").textContent = `-k ${budget}`;
    byId("route")?.toggleAttribute("hidden", budget !== data.k);
    view.show({ budget });
    if (!chosen) view.home();
  }
  byId("budget")?.addEventListener("input", ({ target }) => setBudget(target.valueAsNumber));
  setBudget(data.k);

  // In a notebook's frame, a link to a part of this page would load the notebook's own address.
  document.addEventListener("click", (event) => {
    const target = byId(event.target.closest("a[href^='#']")?.hash.slice(1));
    if (!target) return;
    event.preventDefault();
    target.scrollIntoView();
  });

  if (!data.span) return;
  const [slider, play, [first, last]] = [byId("day"), byId("play"), data.span];
  let timer = null;
  function setDay(day) {
    slider.value = day;
    slider.ariaValueText = evidence.dayText(day);
    byId("day-label").value = _("Records to {day}", { day: evidence.dayText(day) });
    view.show({ day: day < last ? day : Infinity });
  }
  function stop() {
    timer = clearInterval(timer);
    play.textContent = _("Play season");
  }
  play.onclick = () => {
    if (timer) return stop();
    let day = slider.valueAsNumber < last ? slider.valueAsNumber : first;
    play.textContent = _("Pause");
    timer = setInterval(() => {
      day = Math.min(last, day + (last - first) * FRAME_MS / SEASON_PLAY_MS);
      setDay(Math.floor(day));
      if (day === last) stop();
    }, FRAME_MS);
    return setDay(day);
  };
  slider.oninput = () => {
    stop();
    setDay(slider.valueAsNumber);
  };
  setDay(last);
})();
