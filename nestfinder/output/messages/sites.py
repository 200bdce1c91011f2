"""A plan's sites in plain words, for the page, the map's popups and the exports alike."""

from typing import Any

import pandas as pd
from babel.dates import format_skeleton

from nestfinder.output.language import N_, _, day, distance, locale, ngettext, number, percent

GRADES = {"strong": N_("strong"), "moderate": N_("moderate"), "weak": N_("weak")}


def position(place: Any) -> str:
    """Coordinates as navigation apps take them, whatever the language."""
    return f"{place.latitude:.5f}, {place.longitude:.5f}"


def nests(expected: float) -> str:
    """An expected number of nests, with no more digits than it deserves.

    >>> nests(0.004), nests(0.26), nests(2.34), nests(41.7)
    ('<0.01', '0.26', '2.3', '42')
    """
    if expected < 0.01:
        return f"<{number(0.01, 2)}"
    return number(expected, 2 if expected < 0.995 else 1 if expected < 9.95 else 0)


def budget(sites: int) -> str:
    """A number of sites."""
    return ngettext("{n} site", "{n} sites", sites)


def headline(site: Any) -> str:
    """What to expect of a budget that ends with this site."""
    total, sites = float(site.expected_total), budget(site.rank)
    decimals = 2 if total < 0.095 else 1 if total < 9.95 else 0
    rounded = round(total, decimals)
    if not rounded:
        return _("Search {sites}, and expect no nest", sites=sites)
    if rounded % 1:
        total_text = number(rounded, decimals)
        return _("Search {sites}, and expect about {total} nests", sites=sites, total=total_text)
    return ngettext(
        "Search {sites}, and expect about {n} nest",
        "Search {sites}, and expect about {n} nests",
        int(rounded),
        sites=sites,
    )


def grade(site: Any) -> str:
    """How good a site's evidence is."""
    return _(GRADES[site.evidence])


def support(site: Any) -> str:
    """The records that point to a site."""
    named = [
        site.sightings and ngettext("{n} sighting", "{n} sightings", site.sightings),
        site.flights and ngettext("{n} flight", "{n} flights", site.flights),
        site.traps and ngettext("{n} trap", "{n} traps", site.traps),
    ]
    return ", ".join(filter(None, named)) or _("no hornet seen nearby this season")


def last_visit(site: Any) -> str:
    """What came of a crew's last try at a site or a nest. Nothing, if it has had none."""
    if pd.isna(site.visit_outcome):
        return ""
    barred = site.visit_outcome == "no access"
    if pd.isna(site.visited):
        return _("no access last time") if barred else _("searched before, nothing found")
    when = day_and_month(site.visited)
    return (
        _("no access on {day}", day=when)
        if barred
        else _("searched on {day}, nothing found", day=when)
    )


def day_and_month(when: Any) -> str:
    """A date in words, without its year."""
    return format_skeleton("MMMMd", pd.Timestamp(when), locale=locale())


def site_facts(site: Any) -> list[tuple[str, str]]:
    """What a crew should know of a site, as names and values."""
    odds = {"chance": percent(site.chance), "radius": distance(site.radius_m)}
    chance = _("{chance} of a nest within {radius} that no better site would find", **odds)
    records = support(site)
    if not pd.isna(site.last_seen):
        records = _("{records}, the latest on {day}", records=records, day=day(site.last_seen))
    areas = {"half": _hectares(site.region_50_ha), "most": _hectares(site.region_90_ha)}
    facts = [
        (_("Chance"), chance),
        (_("Evidence"), _("{grade}: {records}", grade=grade(site).capitalize(), records=records)),
        (
            _("Where the nest is"),
            _("50% within {half}, 90% within {most}, if there is one", **areas),
        ),
        (_("Site id"), site.site_id),
    ]
    if tried := last_visit(site):
        facts.append((_("Last visit"), tried))
    if not pd.isna(site.visit):
        facts.append((_("Visit"), _("stop {n} on the route", n=int(site.visit))))
    return facts


def setting(value: Any) -> str:
    """A value from the summary's settings.

    >>> setting([["case", "16"]]), setting(500.0), setting(True)
    ('case, 16', '500', 'yes')
    """
    if isinstance(value, list | tuple):
        return ", ".join(map(setting, value))
    return (
        _("yes") if value is True else f"{value:.10g}" if isinstance(value, float) else str(value)
    )


def _hectares(area_ha: float) -> str:
    return f"{number(area_ha, 1 if area_ha < 10 else 0)} ha"
