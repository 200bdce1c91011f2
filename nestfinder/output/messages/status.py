"""A programme's status in words."""

from collections.abc import Iterable, Iterator
from math import floor
from typing import Any

import pandas as pd

from nestfinder import seasons
from nestfinder.analysis.freedom import SURVEYED_RANGES
from nestfinder.analysis.status import Assessment
from nestfinder.model import freedom, surveillance
from nestfinder.output.language import MISSING, N_, _, distance, ngettext, number, percent, share
from nestfinder.output.messages import reading
from nestfinder.planning.effort import MOST_SEASONS, TARGET, Design

BLANKS = {
    "no_finds": N_("No spread is measured in a season with no find."),
    "no_earlier": N_("No spread is measured without finds in an earlier season."),
    "no_fate": N_("Destroyed nests are not counted where no nest has a day of removal."),
    "season_over": N_("Nests left are not estimated for a past season with hornets."),
    "never": N_("Nests left are not estimated without a hornet to start from."),
    "no_records": N_("Nothing is recorded there, not even an empty trap."),
    "hornets_near": N_("No freedom is stated while hornets are found nearby."),
    "unplaced": N_("No estimate is made in a season with a confirmed hornet that has no position."),
}
HEADLINES = {
    "spreading": N_("The hornet is spreading"),
    "retreating": N_("The hornet is found on less ground, but it is not gone"),
    "steady": N_("The hornet is still present"),
    "back": N_("The hornet has been found again"),
    "new": N_("The hornet is present"),
    "near": N_("No hornet has been found here this season, but it may be close"),
    "early": N_("No hornet has been found yet this season, but it is too early to tell"),
    "unproven": N_("No hornet has been found this season, but it may not be gone"),
    "gone": N_("The hornet is very likely gone"),
    "unproven_absent": N_("No hornet has been found, but it cannot be ruled out yet"),
    "absent": N_("The hornet is very likely absent"),
    "unknown": N_("Nothing is recorded in this area"),
}


def season_name(year: Any, southern: bool) -> str:
    """A season by its year or, where summer spans two, by both."""
    if pd.isna(year):
        return _("undated")
    return f"{year}–{(year + 1) % 100:02}" if southern else str(year)


def chance_free(chance: float) -> str:
    """Freedom, rounded down so that the target is never shown before it is reached."""
    if pd.isna(chance):
        return MISSING
    return percent(floor(100 * chance) / 100) if chance else share(0)


def nests_left(row: Any) -> str:
    """A row's estimate, to the digits that it deserves, with its interval."""
    if pd.isna(row.nests_left):
        return MISSING
    mean, low, high = _left(row).values()
    return _("{mean} ({low} to {high})", mean=mean, low=low, high=high)


def blanks(codes: Iterable[str]) -> str:
    """Why some figures are missing."""
    return " ".join(_(BLANKS[code]) for code in dict.fromkeys(codes))


def headline(status: Assessment) -> str:
    """The verdict in one sentence."""
    return _(HEADLINES[status.verdict])


def verdict(status: Assessment) -> list[str]:
    """The sentences that bear it out."""
    *earlier, now = status.seasons.itertuples()
    lines: list[str] = []
    if now.occupied_km2:
        lines += _finds(status, now)
    elif now.freedom != 0 and status.verdict != "unknown":
        lines += _absence(status, now, earlier)
    if not pd.isna(now.nests_left) and not now.freedom >= TARGET:
        lines.append(
            _(
                "The nests still to find are put at {mean}, and very likely number {low} to "
                "{high}.",
                **_left(now),
            )
        )
    return lines


def effort(status: Assessment) -> list[str]:
    """What it would take to reach the target."""
    outlook, target = status.outlook, share(TARGET)
    if outlook is None:
        return []
    lines = []
    if outlook.seasons:
        lines.append(
            ngettext(
                "At the present effort, {n} more season with no find would bring freedom to "
                "{target}.",
                "At the present effort, {n} more seasons with no find would bring freedom to "
                "{target}.",
                outlook.seasons,
                target=target,
            )
        )
    elif outlook.designs:
        message = N_("The present effort would not bring freedom to {target} in {n} seasons.")
        lines.append(_(message, target=target, n=MOST_SEASONS))
    else:
        message = N_("No practicable grid of traps would bring freedom to {target} in {n} seasons.")
        lines.append(_(message, target=target, n=MOST_SEASONS))
    if outlook.designs and not outlook.seasons:
        cheapest = min(outlook.designs, key=lambda design: design.seasons * design.traps)
        lines.append(
            ngettext(
                "It would take {traps} traps that stay empty for {n} season.",
                "It would take {traps} traps that stay empty for {n} seasons.",
                cheapest.seasons,
                traps=cheapest.traps,
            )
        )
    return lines


def grid(design: Design) -> str:
    """Where a design's traps go."""
    spacing = distance(design.spacing_m)
    if design.reach_m is None:
        return _("{spacing} apart, over all the ground", spacing=spacing)
    reach = distance(design.reach_m)
    return _("{spacing} apart, up to {reach} from the last finds", spacing=spacing, reach=reach)


def cautions(status: Assessment) -> list[str]:
    """What could overturn the verdict."""
    lines, now = [], status.seasons.iloc[-1]
    tallies, season = status.tallies, status.watch.evidence.season
    if season in status.watch.unplaced:
        lines.append(
            _("A confirmed record of this season has no usable position. It still counts.")
        )
    if now["freedom"] > 0 and (n := status.open_reports):
        lines.append(
            ngettext(
                "{n} recent report has no verdict. If it is confirmed, freedom collapses.",
                "{n} recent reports have no verdict. If one is confirmed, freedom collapses.",
                n,
            )
        )
    if now["freedom"] > 0 and (n := status.undated_finds):
        lines.append(
            ngettext(
                "{n} confirmed record has no date. If it is recent, freedom collapses.",
                "{n} confirmed records have no date. If one is recent, freedom collapses.",
                n,
            )
        )
    if standing := int((tallies.nest & tallies.standing)[tallies.season == season].sum()):
        lines.append(
            ngettext("{n} known nest still stands.", "{n} known nests still stand.", standing)
        )
    return lines


def assumptions(status: Assessment) -> list[str]:
    """What freedom takes for granted."""
    watch, catches = status.watch, surveillance.CATCHES_PER_DAY
    return [
        _(
            "A trap beside a nest catches one hornet every {fewest} to {most} days, and far fewer "
            "beyond {range}. Only its days from May to November count (November to May in the "
            "south). A search finds a nest with the chance that its crew gave.",
            fewest=round(1 / catches.max()),
            most=round(1 / catches.min()),
            range=distance(watch.range_m),
        ),
        _(
            "The public reports a nest's hornets with a chance of {least} to {most} a season, but "
            "only within about {reach} of where traps, searches or rejected reports show that "
            "people are looking. Silence alone counts for nothing.",
            least=share(surveillance.REPORTED.min()),
            most=share(surveillance.REPORTED.max()),
            reach=distance(surveillance.WATCH_DISPERSALS * watch.dispersal_m),
        ),
        _(
            "At least one colony went unrecorded in the last season with hornets. New nests are "
            "{dispersal} from the old on average, multiply from year to year, and never die out "
            "by themselves.",
            dispersal=distance(watch.dispersal_m),
        )
        if watch.with_hornets(status.ground)
        else _("Before the first trap, one nest was as likely as none, anywhere on the ground."),
        _(
            "The hornet is brought in anew with a chance of {chance} a season. Near a port or an "
            "infested region it is higher, and freedom lower.",
            chance=share(freedom.INTRODUCTION),
        ),
        _("Every hornet that was caught or confirmed is in the records."),
    ]


def describe(status: Assessment) -> str:
    """The status, for a terminal."""
    table = status.seasons
    shown = pd.DataFrame(
        {
            "season": [season_name(year, status.seen.southern) for year in table["season"]],
            "sightings": table["sightings"],
            "nests": table["nests_found"],
            "traps": table["traps"],
            "km²": table["occupied_km2"].map(number),
            "spread km": [number(km, 1) for km in table["spread_km"]],
            "nests left": list(map(nests_left, table.itertuples())),
            "freedom": table["freedom"].map(chance_free),
        }
    )
    lines = [f"{headline(status)}.", *verdict(status), *effort(status), *cautions(status), ""]
    lines += [shown.to_string(index=False), "", blanks(table["blanks"].explode().dropna())]
    if excluded := status.intake.excluded:
        lines.append(f"Rows left out: {reading.excluded(excluded)}.")
    return "\n".join(lines + reading.notes(status.intake.notes))


def _left(row: Any) -> dict[str, str]:
    values = {"mean": row.nests_left, "low": row.nests_left_low, "high": row.nests_left_high}
    shown = {name: number(float(f"{value:.2g}")) for name, value in values.items()}
    if row.nests_left < 9.95:
        shown["mean"] = "<" * (row.nests_left < 0.05) + number(max(row.nests_left, 0.1), 1)
    return shown


def _finds(status: Assessment, now: Any) -> Iterator[str]:
    km2 = round(now.occupied_km2)
    if status.verdict in ("new", "back"):
        yield _("This season it has been found on {km2} km².", km2=km2)
    else:
        yield _(
            "This season it has been found on {km2} km², against {before} km² by the same date "
            "last season.",
            km2=km2,
            before=round(status.occupied_a_year_ago_km2),
        )
    if status.verdict == "new":
        yield _("No earlier season has a find, so there is no trend yet.")
    if now.spread_km > 0:
        reach = distance(1000 * now.spread_km)
        yield _("It reaches {distance} beyond all earlier finds.", distance=reach)
    if now.sightings:
        yield ngettext("{n} sighting is confirmed.", "{n} sightings are confirmed.", now.sightings)
    if now.caught:
        yield ngettext(
            "Traps have caught {n} hornet.", "Traps have caught {n} hornets.", now.caught
        )
    if now.nests_found:
        yield ngettext("{n} nest has been found.", "{n} nests have been found.", now.nests_found)
    else:
        yield _("No nest has been found.")


def _absence(status: Assessment, now: Any, earlier: list[Any]) -> Iterator[str]:
    chance, records = chance_free(now.freedom), status.seen.records
    if any(row.occupied_km2 for row in earlier):
        found = records[status.seen.positive]
        day = seasons.seen(found).iloc[status.ground.rows(status.seen.xy[status.seen.positive])]
        yield _("The last hornet or nest was found on {day}.", day=day.max())
    if pd.isna(now.freedom):
        yield blanks(
            code for code in now.blanks if code in ("no_records", "hornets_near", "unplaced")
        )
    elif status.options.area is not None:
        yield _("The chance that your area has no nest is {chance}.", chance=chance)
    elif status.watch.with_hornets(status.ground):
        yield _("The chance that no nest remains is {chance}.", chance=chance)
    else:
        yield _(
            "The chance of no nest is {chance}, on the {km2} km² that were searched or lie within "
            "{reach} of a trap. Nothing is known of other ground.",
            chance=chance,
            km2=number(status.watch.surveyed.km2, int(status.watch.surveyed.km2 < 10)),
            reach=distance(SURVEYED_RANGES * status.watch.range_m),
        )
