"""A back-test as a table to read, and as a page with its charts."""

from functools import partial
from itertools import cycle

import pandas as pd
from markupsafe import Markup

from nestfinder.analysis.backtest import Scores
from nestfinder.output.charts import PALETTE, inline_svg, new_axes
from nestfinder.output.language import N_, _, language, share
from nestfinder.output.messages import backtest as wording
from nestfinder.output.messages import reading
from nestfinder.output.page import render

_SCORES = {
    "nests_found": (N_("Nests found"), wording.found),
    "share_with_find": (N_("Sites with a find"), wording.found),
    "hit_score": (N_("Hit score"), partial(share, decimals=1)),
}
_SIZE = (6.4, 3.6)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Each score with its 95% interval, as text."""
    shown = pd.DataFrame(
        {_("Method"): table["method"].map(wording.name), _("Sites"): table["sites"]}
    )
    for name, (title, form) in _SCORES.items():
        scale = table["sites"] if name == "share_with_find" else 1
        value, low, high = ((table[name + end] * scale).map(form) for end in ("", "_low", "_high"))
        shown[_(title)] = value + " (" + low + "–" + high + ")"
    return shown


def backtest_text(scores: Scores) -> str:
    """The verdict and the table, for a terminal."""
    intake, table = scores.intake, readable(scores.table).to_string(index=False)
    rows = reading.excluded({"used": intake.records["used"].sum()} | intake.excluded)
    verdict = f"{wording.headline(scores)}.\n{wording.outcome(scores)}"
    return "\n".join([verdict, "", table, "", f"Rows read: {rows}.", *reading.notes(intake.notes)])


def backtest_html(scores: Scores) -> str:
    """The page, in the options' language."""
    with language(scores.options.language):
        return render(
            "backtest.html",
            scores=scores,
            wording=wording,
            table=readable(scores.table),
            bars=_bars(scores.table),
            curves=_curves(scores.by_budget),
            notes=reading.notes(scores.intake.notes),
        )


def _bars(table: pd.DataFrame) -> Markup:
    axes, names = (
        new_axes("", _("Nests found, with 95% intervals"), _SIZE),
        table["method"].map(wording.name),
    )
    axes.barh(names, table["nests_found"], color=[PALETTE[0], *["#b4bac6"] * len(table)])
    axes.hlines(names, table["nests_found_low"], table["nests_found_high"], "#e08a00", lw=2)
    axes.locator_params(axis="x", integer=True)
    axes.invert_yaxis()
    return inline_svg(axes.figure, _("Nests found by each method"))


def _curves(by_budget: pd.DataFrame) -> Markup:
    axes = new_axes(_("Nests found"), _("Sites searched"), _SIZE)
    for at, (name, colour, dashes) in enumerate(
        zip(by_budget, cycle(PALETTE), cycle([":", "--", "-."]))
    ):
        line = [0, *by_budget.index], [0, *by_budget[name]]
        axes.plot(
            *line,
            dashes if at else "-",
            color=colour,
            lw=1.5 if at else 3,
            label=wording.name(name),
        )
    axes.locator_params(integer=True)
    axes.legend(frameon=False, fontsize="small")
    return inline_svg(axes.figure, _("Nests found against sites searched"))
