"""Freedom: the chance that a season had no nest, given that nothing has been found.

After an incursion, `Survivors` follows the nests that may descend from the last ones. Where no
hornet was ever found, `Survey` asks whether a single nest would have been.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import softmax

from nestfinder.model.intensity import Factor
from nestfinder.model.parameters import GROWTH_SD
from nestfinder.model.sources import Points
from nestfinder.model.surveillance import CATCHES_PER_DAY, Surveillance
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning

#: Assumed: the chance of a new introduction in a season, as in the examples of epiR.
INTRODUCTION = 0.01
#: The chance of freedom before any survey, where no hornet was ever found. It is epiR's default.
PRIOR = 0.5
#: Assumed: colonies that sent out queens in the last season with hornets, and left no record.
UNRECORDED = 1.0
#: Assumed: each nest is followed by one, and on average by this many more, up to MOST_NESTS.
GROWTH, MOST_NESTS = 1.0, 8
#: Assumed: this share of the queens travel at least this far on average, whatever the species.
LONG_SHARE, LONG_M = 0.05, 10_000.0
LINEAGES, DRAWS = 3000, 2000
#: The log of the nests that a colony founds, which is normal around 0.
_LOG_FOUNDED = GROWTH_SD * np.linspace(-12, 4, 161)


def update(freedom: float, sensitivity: float, introduction: float = INTRODUCTION) -> float:
    """Freedom after one more period whose survey found nothing, as in epiR's `rsu.pfree.rs`.

    With P = freedom × (1 - introduction), it is P / (1 - sensitivity × (1 - P)).

    >>> round(update(0.5, 0.8, 0.01), 4)
    0.8305
    """
    prior = freedom * (1 - introduction)
    return prior / (1 - sensitivity * (1 - prior))


@dataclass(frozen=True)
class Survey:
    """The search for one nest that may be at any of some points, and stays there."""

    xy: Floats
    #: For each level and point, the chance that a nest there has gone unnoticed.
    escaped: Floats
    chance_free: float = PRIOR

    @classmethod
    def of(cls, xy: Floats) -> Self:
        """Before anybody has looked."""
        return cls(xy, np.ones((len(CATCHES_PER_DAY), len(xy))))

    def after(self, effort: Surveillance) -> Self:
        """One season later, in which this effort found nothing."""
        escaped = self.escaped * effort.missed(self.xy)
        sensitivity = 1 - float(escaped.sum() / self.escaped.sum())
        return replace(self, escaped=escaped, chance_free=update(self.chance_free, sensitivity))

    def freedom(self, within: Factor) -> float:
        """The chance of no nest at any of the points, which are all `within` the ground."""
        return self.chance_free


@dataclass(frozen=True)
class Generation:
    """One season's nests in each of many simulated lineages. None of them ever dies out."""

    xy: Floats
    lineage: Ints
    dispersal_m: float
    land: Factor
    seed: tuple[int, ...]

    @cached_property
    def following(self) -> Self:
        """The next season's. The first generation holds the parents, who found one nest each."""
        rng = np.random.default_rng(self.seed)
        size = np.bincount(self.lineage)[self.lineage]
        more = rng.geometric(1 / (1 + GROWTH), len(size)) - 1
        nests = 1 + np.minimum(more, (MOST_NESTS - size) // size).clip(0) * (len(self.seed) > 1)
        xy, lineage = self.xy.repeat(nests, axis=0), self.lineage.repeat(nests)
        far = rng.random(len(xy)) < LONG_SHARE
        mean_m = np.where(far, max(self.dispersal_m, LONG_M), self.dispersal_m)
        flying = np.arange(len(xy))
        for _ in range(4):  # a queen that lands on water tries again
            step = rng.exponential(mean_m[flying]) * np.exp(2j * np.pi * rng.random(len(flying)))
            landed = xy[flying] + np.column_stack([step.real, step.imag])
            dry = self.land(landed) > 0
            xy[flying[dry]], flying = landed[dry], flying[~dry]
        return replace(self, xy=xy, lineage=lineage, seed=(*self.seed, 1))


@dataclass(frozen=True)
class Survivors:
    """The lineages that the last colonies may have founded, none of which has been noticed.

    Their number is Poisson, with the mean m = parents × R and a log-normal R. If a lineage has
    escaped notice with the chance u, and has done so and has a nest on some ground with the
    chance v, that ground is free with the chance

        Σ w exp(-m v) / Σ w,   w = prior(R) exp(-m (1 - u)),

    summed over R and over the levels of `Surveillance`.
    """

    parents: Points
    founders: Generation
    nests: Generation
    #: For each level and lineage, the chance that it has gone unnoticed.
    escaped: Floats
    #: The chance that no new introduction has gone unnoticed since the parents' season.
    no_introduction: float = 1.0

    @classmethod
    def of(cls, parents: Points, dispersal_m: float, land: Factor, seed: int) -> Self:
        """At the end of the last season with hornets. `parents` weigh their expected colonies."""
        marks = (np.arange(LINEAGES) + 0.5) / LINEAGES * parents.weight.sum()
        xy = parents.xy[parents.weight.cumsum().searchsorted(marks)]
        first = Generation(xy, np.arange(LINEAGES), dispersal_m, land, (seed,))
        return cls(parents, first.following, first, np.ones((len(CATCHES_PER_DAY), LINEAGES)))

    def after(self, effort: Surveillance) -> Self:
        """One season later, in which this effort found nothing."""
        nests, escaped = self.nests.following, self.escaped.copy()
        matter = escaped.max(axis=0)[nests.lineage] > 1e-4
        for level, missed in zip(escaped, effort.missed(nests.xy[matter]), strict=True):
            np.multiply.at(level, nests.lineage[matter], missed)
        sensitivity = 1 - float(effort.missed(self.founders.xy[::5]).mean())
        no_introduction = update(self.no_introduction, sensitivity)
        return replace(self, nests=nests, escaped=escaped, no_introduction=no_introduction)

    def freedom(self, within: Factor) -> float:
        """The chance that the ground has no nest this season."""
        there = (self.escaped * (self._sizes(within) > 0)).mean(axis=1)
        none = np.exp(-np.outer(there, self._founded))
        return float((self._posterior * none).sum()) * self.no_introduction

    def nests_left(self, within: Factor) -> tuple[float, int, int]:
        """The expected nests on the ground this season, and the ends of a 90% interval."""
        sizes, rng = np.arange(1, MOST_NESTS + 1), np.random.default_rng(0)
        by_size = self.escaped @ (self._sizes(within)[:, None] == sizes) / LINEAGES
        means = (by_size[:, None] * self._founded[:, None]).reshape(-1, MOST_NESTS)
        posterior = self._posterior.ravel()
        counts = rng.poisson(rng.choice(means, DRAWS, p=posterior)) @ sizes
        counts += rng.random(DRAWS) > self.no_introduction
        low, high = np.quantile(counts, [0.05, 0.95], method="inverted_cdf")
        return float(posterior @ means @ sizes) + 1 - self.no_introduction, int(low), int(high)

    @property
    def _founded(self) -> Floats:
        return self.parents.weight.sum() * np.exp(_LOG_FOUNDED)

    @cached_property
    def _posterior(self) -> Floats:
        """The weight of each level and each R."""
        noticed = np.outer(1 - self.escaped.mean(axis=1), self._founded)
        return softmax(-0.5 * (_LOG_FOUNDED / GROWTH_SD) ** 2 - noticed)

    def _sizes(self, within: Factor) -> Floats:
        return binning.sums(self.nests.lineage, within(self.nests.xy), LINEAGES)
