"""The report's charts as numbers, which its template draws as plain HTML."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from nestfinder.analysis.results import Results
from nestfinder.output.language import _, day
from nestfinder.output.messages import sites as wording
from nestfinder.schema import Reason
from nestfinder.seasons import day_numbers, seen

MAX_WEEKS = 104
#: Reports dated this long after the plan are off the chart, so that a typo cannot stretch it.
WEEKS_AFTER_PLAN = 26


@dataclass(frozen=True)
class Bars:
    """A column chart."""

    title: str
    values: list[float]
    #: What each bar says when pointed at.
    tips: list[str]
    #: Texts under some of the bars, by index.
    labels: dict[int, str]

    @property
    def ticks(self) -> list[float]:
        """Round values from zero to the top of the axis.

        >>> Bars("", [0.4, 2.3], [], {}).ticks
        [0.0, 1.0, 2.0, 3.0]
        """
        whole = all(isinstance(value, int) for value in self.values)
        return _ticks(max(self.values, default=0) or 1, 4, whole)

    @property
    def decimals(self) -> int:
        """The decimals that the ticks need."""
        return max(0, -math.floor(math.log10(self.ticks[1] or 1)))


def by_budget(results: Results) -> Bars:
    """Expected nests against the number of sites searched."""
    totals = results.candidates["expected_total"].tolist()
    tips = [wording.headline(site) for site in results.candidates.itertuples()]
    labels = {int(n) - 1: f"{n:.0f}" for n in _ticks(max(len(totals), 2), 8, True)}
    return Bars(_("Expected nests"), totals, tips, labels)


def by_week(results: Results) -> tuple[list[Bars], int]:
    """Used rows and doubtful reports by week, and how many of them are undated or off the chart."""
    records = results.records
    groups = {
        _("Used"): records["used"].to_numpy(),
        _("Rejected or unverified"): records["reason"].isin([Reason.REJECTED, Reason.UNVERIFIED]),
    }
    days = day_numbers(seen(records))
    weeks = {name: _week(days[rows]) for name, rows in groups.items() if rows.any()}
    every = np.concatenate([[], *weeks.values()])
    planned = day_numbers(results.summary["date"])
    dated = every[every <= np.nan_to_num(_week(planned) + WEEKS_AFTER_PLAN, nan=np.inf)]
    if not len(dated):
        return [], len(every)
    last = int(dated.max())
    first = int(dated[dated > last - MAX_WEEKS].min())
    mondays = [np.datetime64(7 * week - 3, "D") for week in range(first, last + 1)]
    marked = np.unique(np.linspace(0.1, 0.9, 3) * len(mondays) // 1).astype(int).tolist()
    labels = {at: day(mondays[at], "medium") for at in marked}
    charts = []
    for name, week in weeks.items():
        inside = week[(week >= first) & (week <= last)].astype(np.intp)
        counts = np.bincount(inside - first, minlength=len(mondays)).tolist()
        tips = [
            _("Week of {day}: {n}", day=day(d), n=n) for d, n in zip(mondays, counts, strict=True)
        ]
        charts.append(Bars(name, counts, tips, labels))
    return charts, len(every) - int(sum(sum(chart.values) for chart in charts))


def _week(days: Any) -> Any:
    """Weeks that start on Mondays. 1 January 1970 was a Thursday."""
    return np.floor((days + 3) / 7)


def _ticks(top: float, most: int, whole: bool) -> list[float]:
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
    return np.round(locator.tick_values(0, top), 6).tolist()
