"""A plan in plain words, for the page, the map's popups and the exports alike."""

from typing import Any

import pandas as pd

from nestfinder.output.language import day, distance, number, percent
from nestfinder.output.page import counted


def position(place: Any) -> str:
    """Coordinates as navigation apps take them."""
    return f"{place.latitude:.5f}, {place.longitude:.5f}"


def nests(expected: float) -> str:
    """An expected number of nests, with no more digits than it deserves.

    >>> nests(0.004), nests(0.26), nests(2.34), nests(41.7)
    ('<0.01', '0.26', '2.3', '42')
    """
    if expected < 0.01:
        return "<0.01"
    return number(expected, 2 if expected < 0.995 else 1 if expected < 9.95 else 0)


def headline(site: Any) -> str:
    """What to expect of a budget that ends with this site."""
    total = float(site.expected_total)
    rounded = round(total, 2 if total < 0.1 else 1 if total < 10 else 0)
    outcome = f"about {rounded:,g} nest{'' if rounded == 1 else 's'}" if rounded else "no nest"
    return f"Search {counted(int(site.rank), 'site')}, and expect {outcome}"


def support(site: Any) -> str:
    """The records that point to a site."""
    counts = {"sighting": site.sightings, "flight": site.flights, "trap": site.traps}
    named = [counted(int(count), noun) for noun, count in counts.items() if count]
    return ", ".join(named) or "no records of its own"


def ordinal(place: int) -> str:
    """A place in a sequence.

    >>> [ordinal(n) for n in (1, 2, 3, 11, 22)]
    ['1st', '2nd', '3rd', '11th', '22nd']
    """
    last = 0 if 10 < place % 100 < 14 else place % 10
    return f"{place}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def site_facts(site: Any) -> list[tuple[str, str]]:
    """What a crew should know of a site, as names and values."""
    last = "" if pd.isna(site.last_seen) else f", the latest on {day(site.last_seen)}"
    half, most = _hectares(site.region_50_ha), _hectares(site.region_90_ha)
    facts = [
        ("Chance", f"{percent(site.chance)} that a nest is within {distance(site.radius_m)}"),
        ("Evidence", f"{site.evidence.capitalize()}: {support(site)}{last}"),
        ("Where the nest is", f"50% within {half}, 90% within {most}, if there is one"),
        ("Site id", site.site_id),
    ]
    if not pd.isna(site.visit):
        facts.append(("Visit", f"{ordinal(int(site.visit))} on the route"))
    return facts


def setting(value: Any) -> str:
    """A value from the summary's settings.

    >>> setting([["case", "16"]]), setting(500.0), setting(True)
    ('case, 16', '500', 'yes')
    """
    if isinstance(value, dict):
        return ", ".join(f"{name} = {setting(one)}" for name, one in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(setting, value))
    return "yes" if value is True else f"{value:.10g}" if isinstance(value, float) else str(value)


def _hectares(area_ha: float) -> str:
    return f"{number(area_ha, 1 if area_ha < 10 else 0)} ha"
