"""The probability that an open report is the species.

The odds are those of a known colony's forager plus those of a new colony's, each scaled so that it
agrees with the verdicts so far. Verdicts from the same month, region and neighbourhood then
correct them in turn. docs/triage.md gives the reasons.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial.binning import on_grid
from nestfinder.spatial.smoothing import Blur

#: Shares of the foragers on lattices of 1, 2 and 4 times the species' range.
FORAGERS = (0.6, 0.3, 0.1)
#: Shares of the queens on lattices of 1, 2, 4... times its dispersal: a tail like Cauchy's.
QUEENS = tuple(0.5 ** np.arange(1, 7))
#: How many hornets are about in each month of the season, roughly: queens in spring, workers from
#: the fourth month to their peak in the sixth and seventh, and next to none once the colonies die.
CALENDAR = 2.0 ** np.array([-1, -1, -1, 0, 1, 1.5, 1.5, 1, -1, -3, -3, -2])
#: The odds fall as this power of the reports around, other than confirmed ones.
EFFORT_POWER = 0.25
#: Publicity multiplies the mistaken reports and not the hornets, so the odds are divided by the
#: unconfirmed reports of the last so many days, plus so many.
SURGE_DAYS, SURGE_FLOOR = 28, 10
#: What was expected weighs as much as this many verdicts of each kind.
PRIOR_VERDICTS = 2.0
#: Periods lie side by side on the plane, this far apart, so that one pass serves them all.
_PERIOD_PITCH_M = 4e7
#: The month of a report that has no date.
UNDATED = 12
_SLOTS = UNDATED + 1


@dataclass(frozen=True)
class Reports:
    """Records of hornets, real or supposed. One that is neither confirmed nor rejected is open."""

    xy: Floats
    #: When it was sent in, in days from any origin. Ignored if undated.
    day: Ints
    #: 0 for the surface's season, -1 for the one before, and so on.
    season: Ints
    #: The month of the season, from 0 to 11, or UNDATED.
    month: Ints
    #: Seen when the only hornets are queens, who say little about the summer's foragers.
    spring: Bools
    confirmed: Bools
    rejected: Bools
    #: Confirmed, but no verdict on a report like the open ones: a trap's catch, say.
    unasked: Bools


@dataclass(frozen=True)
class Judgement:
    """For each open report, in order: its probability, and what went into it."""

    probability: Floats
    #: Confirmed records within foraging range, in the same part of the same season.
    known_nearby: Floats
    #: Colonies, mostly of that season or the one before, whose queens could have flown there.
    colonies_around: Floats
    #: The factor on the odds from the time of year.
    calendar: Floats
    #: The factor from the verdicts around.
    locality: Floats


def judge(
    reports: Reports, nests_xy: Floats, nests: Floats, *, range_m: float, dispersal_m: float
) -> Judgement:
    """Judge each open report for the season in which it was seen. There must be at least one.

    `nests` are the undiscovered nests that are expected at the points `nests_xy`. The odds are

        (a foragers + b queens) calendar / (1 + doubtful nearby)^(1/4) / (10 + doubtful lately)

    where `foragers` and `queens` are kernel densities around colonies, and a and b are fitted to
    the verdicts. Each correction multiplies them by the odds ratio of seen to expected verdicts.
    """
    places = _Places.of(reports, nests_xy, nests, range_m, dispersal_m)
    confirmed, doubtful = places.tally(reports.confirmed), places.tally(~reports.confirmed)
    known = places.flight.count(confirmed, level=1)
    # Twenty reports from one garden are one colony.
    firsts = 1 / np.maximum(known, 1)
    foragers = places.flight.density(confirmed * firsts + places.nests)
    queens, around = places.spread_by_season(confirmed * firsts)
    # The next colony may be a new arrival, anywhere: the likelier, the less has been seen.
    queens += np.average(queens, weights=doubtful) / (1 + confirmed.sum()) or 1.0
    effort = (1 + places.flight.count(doubtful, level=1)) ** -EFFORT_POWER

    groups = _Groups.of(reports, places)
    place, month = groups.place, groups.month
    usual = np.append(CALENDAR, 1)[month]
    setting = usual * groups.calm * effort[place]
    # A colony's first confirmation was a new colony's, and the rest were a known one's.
    new = (groups.yes * firsts[place]).sum()
    odds = groups.odds_for(new, queens[place], setting, doubtful[place])
    if confirmed.any():
        odds += groups.odds_for(groups.yes.sum() - new, foragers[place], setting, confirmed[place])

    def near(blur: Blur, level: int) -> Callable[[Floats], Floats]:
        return lambda values: blur.count(_sums(place, values, len(known)), level)[place]

    before = groups.over_rejected(odds)
    odds *= (monthly := groups.surprise(odds, lambda values: _sums(month, values, _SLOTS)[month]))
    odds *= (regional := groups.surprise(odds, near(places.spread, level=0)))
    # A confirmed report has raised its own odds, so the surprises run low on the whole.
    odds *= before / groups.over_rejected(odds)
    odds *= (local := groups.surprise(odds, near(places.flight, level=1)))
    return Judgement(
        probability=(odds / (1 + odds))[groups.of_open],
        known_nearby=known[place[groups.of_open]],
        colonies_around=around[place[groups.of_open]],
        calendar=(usual * monthly)[groups.of_open],
        locality=(regional * local)[groups.of_open],
    )


def _sums(label: Ints, values: Floats, labels: int) -> Floats:
    return np.asarray(np.bincount(label, values, labels), float)


def _calm(reports: Reports) -> Floats:
    """For each report, the factor on its odds from how few others had come in lately."""
    dated = reports.month < UNDATED
    calm = np.ones(len(dated))
    if dated.any():
        day = reports.day[dated] - reports.day[dated].min()
        lately = np.convolve(np.bincount(day, ~reports.confirmed[dated]), np.ones(SURGE_DAYS))
        calm[dated] = (1 / (SURGE_FLOOR + lately))[day]
        calm[~dated] = calm[dated].mean()
    return calm


@dataclass(frozen=True)
class _Places:
    """The reports and the surface, gathered in cells half a range wide, period by period."""

    of_report: Ints
    #: Twice the season, plus one after its spring.
    period: Ints
    #: The surface's expected nests.
    nests: Floats
    #: How foragers spread, within a period.
    flight: Blur
    #: How queens spread, across periods.
    spread: Blur

    @classmethod
    def of(
        cls, reports: Reports, nests_xy: Floats, nests: Floats, range_m: float, dispersal_m: float
    ) -> Self:
        period = np.append(2 * reports.season + ~reports.spring, np.ones(len(nests), np.intp))
        xy = np.concatenate([reports.xy, nests_xy])
        xy[:, 1] += period * _PERIOD_PITCH_M
        cells = on_grid(xy, range_m / 2)
        of_report, of_nest = np.split(cells.of_point, [len(reports.xy)])
        cell_period = np.empty(len(cells), np.intp)
        cell_period[cells.of_point] = period
        ground_xy = cells.xy - np.outer(cell_period, [0, _PERIOD_PITCH_M])
        return cls(
            of_report,
            cell_period,
            _sums(of_nest, nests, len(cells)),
            Blur.over(cells.xy, range_m, FORAGERS),
            Blur.over(ground_xy, dispersal_m, QUEENS),
        )

    def tally(self, rows: Bools) -> Floats:
        """How many of these reports each place has."""
        return np.bincount(self.of_report[rows], minlength=len(self.period)).astype(float)

    def spread_by_season(self, colonies: Floats) -> tuple[Floats, Floats]:
        """At each place, the density and the number of the colonies that bear on its season.

        Those of that season and the one before count in full, and others by half for each season.
        """
        season = self.period // 2
        density, number = np.zeros((2, len(season)))
        for one in np.unique(season):
            weighted = colonies * 0.5 ** (np.abs(one - season - 0.5) - 0.5)
            inside = season == one
            density[inside] = self.spread.density(weighted)[inside]
            number[inside] = self.spread.count(weighted)[inside]
        return density, number


@dataclass(frozen=True)
class _Groups:
    """The reports of each place and month, which share their odds."""

    place: Ints
    month: Ints
    #: How many have been confirmed, how many rejected, and how many rejected or left open.
    yes: Ints
    no: Ints
    doubtful: Ints
    calm: Floats
    #: The group of each open report.
    of_open: Ints

    @classmethod
    def of(cls, reports: Reports, places: _Places) -> Self:
        slot = places.of_report * _SLOTS + reports.month
        taken = np.zeros(len(places.period) * _SLOTS, bool)
        taken[slot] = True
        place, month = np.divmod(np.flatnonzero(taken), _SLOTS)
        group = (np.cumsum(taken) - 1)[slot]
        yes, no, doubtful = (
            np.bincount(group[rows], minlength=len(place))
            for rows in (reports.confirmed & ~reports.unasked, reports.rejected, ~reports.confirmed)
        )
        calm = np.bincount(group, _calm(reports)) / np.bincount(group)
        is_open = ~(reports.confirmed | reports.rejected)
        return cls(place, month, yes, no, doubtful, calm, group[is_open])

    def odds_for(self, count: float, hornets: Floats, setting: Floats, weights: Floats) -> Floats:
        """Odds in proportion to `hornets * setting` that account for this many confirmations.

        Summed over the rejected reports, true odds come to the number of confirmed ones. Half a
        verdict of each kind is added, placed by `weights`, so that none is needed.
        """
        typical = np.average(hornets, weights=weights) * np.average(setting, weights=self.doubtful)
        odds = hornets * setting
        return odds * (count + 0.5) / ((odds * self.no).sum() + 0.5 * typical)

    def over_rejected(self, odds: Floats) -> float:
        """The sum of the odds of the rejected reports, and of one typical report."""
        return (odds * self.no).sum() + np.average(odds, weights=self.doubtful)

    def surprise(self, odds: Floats, pool: Callable[[Floats], Floats]) -> Floats:
        """The factor by which the pooled verdicts differ from what the odds led one to expect."""
        expected_no = (self.yes + self.no) / (1 + odds)
        seen_yes, seen_no, due_yes, due_no = (
            pool(np.asarray(values, float)) + PRIOR_VERDICTS
            for values in (self.yes, self.no, expected_no * odds, expected_no)
        )
        return seen_yes / due_yes * due_no / seen_no
