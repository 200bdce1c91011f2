"""How many of a season's nests are still to be found."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri

from nestfinder.model.evidence.nests import Nests
from nestfinder.model.parameters import (
    FINDS_MIDDLE,
    FINDS_SCALE,
    GROWTH_SD,
    PRIOR_NESTS,
    REGION_SD,
    SEASON_SD,
)
from nestfinder.schema import Floats
from nestfinder.seasons import SPRING_MONTHS

#: An interval is read from this many simulated counts.
DRAWS = 2000
#: So many colonies are simulated one by one, and the rest as a Poisson count.
EXACT = 200


@dataclass(frozen=True)
class Estimate:
    """A log-normal belief about a number of nests."""

    median: float
    sd: float


def usual_share(months: float) -> float:
    """The share of a season's nests that a register usually holds, so many months into it."""
    start, now, end = expit((np.array([0, months, 12]) - FINDS_MIDDLE) / FINDS_SCALE)
    return float(np.clip((now - start) / (end - start), 1e-3, 1 - 1e-3))


def nests_left(nests: Nests, now: float, parents: float) -> Estimate:
    """The nests that a register will still gain in the season of `now`.

    With T nests in the season, of which the share s is known by now, the known ones are Poisson
    with the mean T s, and T (1 - s) are left. The logit of s is normal around the usual one, or
    near last season's at this time. The log of T is near that of `parents`, if there were any.
    """
    season, months = divmod(now, 12)
    known = np.count_nonzero(nests.season == season)
    if not known and not parents:
        return Estimate(0.0, GROWTH_SD)
    if months < SPRING_MONTHS:  # so early, neither the pace of finds nor their lack says much
        by_summer = nests_left(nests, 12 * season + SPRING_MONTHS, parents)
        return Estimate(max(parents, by_summer.median), GROWTH_SD)
    usual = logit(usual_share(months))
    shift = REGION_SD * np.linspace(-3, 3, 41)
    log_weight = -0.5 * (shift / REGION_SD) ** 2
    last = nests.known[nests.season == season - 1] <= now - 12
    early, late = last.sum() + 0.5, (~last).sum() + 0.5
    then, variance = np.log(early / late) - usual, SEASON_SD**2 + 1 / early + 1 / late
    # A register that began or stopped part of the way through last season is no guide.
    whole = abs(then) < 3 * REGION_SD
    if len(last) and whole:
        log_weight -= 0.5 * (shift - then) ** 2 / variance
    share = expit(usual + shift)[:, None]

    # The mean of the known nests, on a scale that is fine where the count is large.
    mean = (known + 0.5) * np.exp(np.linspace(-10, 5, 120) / np.sqrt(known + 0.5))
    if not known:
        mean = parents * share * np.exp(np.linspace(-12, 6, 120))
    log_weight = log_weight[:, None] + known * np.log(mean) - mean
    if parents and (whole or not known or len(last) < PRIOR_NESTS):
        # Student's t with 3 degrees of freedom, since an outbreak can leap.
        log_weight -= 2 * np.log1p((np.log(mean / share / parents) / GROWTH_SD) ** 2 / 3)
    weight, log_left = np.exp(log_weight - log_weight.max()), np.log(mean * (1 - share) / share)
    middle = np.average(log_left, weights=weight)
    sd = np.average((log_left - middle) ** 2, weights=weight) ** 0.5
    # With hardly any finds, a wide spread is all towards zero, which a log-normal cannot show.
    return Estimate(np.exp(middle), min(sd, GROWTH_SD))


def interval(colonies: Floats, background: float, sd: float) -> tuple[int, int]:
    """The 5% and 95% points of a count of nests.

    It is the sum of colonies that exist with these chances, and of a Poisson count whose mean is
    log-normal around `background`.

    >>> interval(np.array([0.99, 0.99, 0.99]), 0, 0.5)
    (3, 3)
    """
    rng, likely = np.random.default_rng(0), np.sort(colonies)[::-1]
    counts = (rng.random((DRAWS, len(likely[:EXACT]))) < likely[:EXACT]).sum(axis=1)
    counts += rng.poisson(likely[EXACT:].sum(), DRAWS)
    counts += rng.poisson(background * np.exp(sd * ndtri((np.arange(DRAWS) + 0.5) / DRAWS)))
    low, high = np.quantile(counts, [0.05, 0.95], method="inverted_cdf")
    return int(low), int(high)
