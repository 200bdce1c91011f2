"""A back-test's verdict and its controls in words."""

import re

from nestfinder.analysis.backtest import Scores
from nestfinder.output.language import N_, _, day, distance, ngettext, number
from nestfinder.output.messages import sites

#: By its name in backtest.csv, less any width: each control, and where it spends the budget.
CONTROLS = {
    N_("heat map"): N_(
        "Circles placed one by one on the hottest ground of a smoothed map of the records."
    ),
    "k-means++": N_(
        "The centres of as many clusters of this season's sightings as there are sites."
    ),
    "DBSCAN": N_("The centres of the largest groups of sightings, linked up to that distance."),
    N_("random sightings"): N_(
        "Sightings picked at random: what crews would find by following reports."
    ),
    N_("shifted sites"): N_(
        "The plan's sites, each moved four radii: what is owed to the district alone."
    ),
    N_("beside known nests"): N_(
        "Points half a radius from nests that were already found this season."
    ),
}


def name(method: str) -> str:
    """A row of the table, such as "heat map, 400 m"."""
    kind, *width = re.split(r", ([\d,]+) m$", method)
    return f"{_(kind)}, {number(int(width[0].replace(',', '')))} m" if width else _(kind)


def definitions(scores: Scores) -> dict[str, str]:
    """What each control in the table is."""
    kinds = (method.partition(", ")[0] for method in scores.table["method"][1:])
    return {_(kind): _(CONTROLS[kind]) for kind in kinds}


def found(count: float) -> str:
    """A count, which is a mean for a control that is drawn many times."""
    return number(count, 1 if round(count, 1) % 1 else 0)


def headline(scores: Scores) -> str:
    """Whether the plan beat its best control by more than its own interval allows for."""
    plan, best = scores.table.iloc[0], scores.table["nests_found"][1:].max()
    if best < plan["nests_found_low"]:
        return _("The plan beats every control")
    if best > plan["nests_found_high"]:
        return _("The plan loses to a control")
    if not max(best, plan["nests_found"]):
        return _("Neither the plan nor any control finds a nest")
    if round(best, 1) == plan["nests_found"]:
        return _("The plan is level with its best control")
    if best < plan["nests_found"]:
        return _("The plan leads its controls, by no more than chance could give")
    return _("The plan trails a control, by no more than chance could give")


def outcome(scores: Scores) -> str:
    """What was scored, and what the plan and its best control found."""
    options, plan = scores.options, scores.table.iloc[0]
    best = scores.table.loc[scores.table["nests_found"][1:].idxmax()]
    scored = ngettext(
        "Planned on {day}: {sites} of {radius}, scored on {n} nest found by {until}.",
        "Planned on {day}: {sites} of {radius}, scored on {n} nests found by {until}.",
        scores.later_nests,
        day=day(options.as_of),
        sites=sites.budget(options.k),
        radius=distance(options.radius_m),
        until=day(options.until) if options.until else _("the season's end"),
    )
    finds = _(
        "The plan expected {stated} and found {found}. The best control, {control}, found {best}.",
        stated=sites.nests(scores.stated),
        found=found(plan["nests_found"]),
        control=name(best["method"]),
        best=found(best["nests_found"]),
    )
    return f"{scored} {finds}"
