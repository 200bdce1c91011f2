"""A back-test as a table to read, and as a page with its chart."""

import pandas as pd
from markupsafe import Markup

from nestfinder.analysis.backtest import Scores
from nestfinder.output.charts import PALETTE, inline_svg, new_axes
from nestfinder.output.language import day, distance
from nestfinder.output.page import render

_SCORES = {
    "nests_found": ("nests found", lambda value: f"{value:.1f}".removesuffix(".0")),
    "share_with_find": ("sites with a find", "{:.0%}".format),
    "hit_score": ("hit score", "{:.1%}".format),
}


def headline(scores: Scores) -> str:
    """What was scored."""
    options, later_nests = scores.options, scores.later_nests
    until = day(options.until) if options.until else "the season's end"
    return (
        f"Planned on {day(options.as_of)}: {options.k:,} sites of "
        f"{distance(options.radius_m)}, scored on {later_nests:,} nests found by {until}."
    )


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Each score with its 95% interval, as text."""
    shown = table[["method", "sites"]].copy()
    for name, (title, form) in _SCORES.items():
        value, low, high = (table[name + end].map(form) for end in ("", "_low", "_high"))
        shown[title] = value + " (" + low + " to " + high + ")"
    return shown


def backtest_html(scores: Scores) -> str:
    """The page."""
    charts = {"bars": _bars(scores.table), "curves": _curves(scores.by_budget)}
    return render(
        "backtest.html", headline=headline(scores), table=readable(scores.table), **charts
    )


def _bars(table: pd.DataFrame) -> Markup:
    axes = new_axes("", "Nests found, with 95% intervals", (6.4, 3.6))
    axes.barh(table["method"], table["nests_found"], color=[PALETTE[0], *["#b4bac6"] * 9])
    axes.hlines(
        table["method"], table["nests_found_low"], table["nests_found_high"], "#e08a00", lw=2
    )
    axes.invert_yaxis()
    return inline_svg(axes.figure, "Nests found by each method")


def _curves(by_budget: pd.DataFrame) -> Markup:
    axes = new_axes("Nests found", "Sites searched", (6.4, 3.6))
    styles = zip(PALETTE, ["-", "--", "-.", ":", "--", "-.", ":"], strict=True)
    for (name, found), (colour, dashes) in zip(by_budget.items(), styles, strict=False):
        axes.plot([0, *found.index], [0, *found], dashes, color=colour, label=name)
    axes.locator_params(integer=True)
    axes.legend(frameon=False, fontsize="small")
    return inline_svg(axes.figure, "Nests found against sites searched")
