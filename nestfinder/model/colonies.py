"""Whether each colony exists, where its nest is, and which encounters are its own.

For a nest at z with an expected s encounters, encounter i has the odds o = s f_i(z) / b_i of
being its own, where b_i is the density that all other causes give there. The evidence for the nest
is the product of (1 + o) over the encounters. Each colony is worked out on a grid of its own,
and tells the others how much it explains: belief propagation (Williams and Lau 2014).
"""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from nestfinder.model import kernel
from nestfinder.model.encounters import Encounters
from nestfinder.model.evidence.absences import Absences
from nestfinder.model.evidence.nests import Nests
from nestfinder.model.foraging import Foraging
from nestfinder.model.grouping import NEAREST, group
from nestfinder.model.parameters import FLIGHT_CORRELATION, GONE, SIGHTING_CORRELATION, STRAYS
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid, sum_by

SWEEPS = 3
#: A colony less likely than this is dropped.
UNLIKELY = 0.005
#: The axes of the cells in a stack of grids.
CELLS = (1, 2)


@dataclass(frozen=True)
class Colonies:
    """Nests that particular encounters point to. Each is one nest at most."""

    grids: Grid
    #: The chance of the nest in each cell, before failed searches and empty traps lower it.
    mass: Floats
    #: The chance that each exists, after they have.
    chance: Floats
    #: The mean position of each nest, after they have, and its deviation along an axis.
    xy: Floats
    sigma_m: Floats

    @classmethod
    def of(cls, grids: Grid, position: Floats, chance: Floats, missed: Floats) -> Self:
        """Colonies with these chances, placed in proportion to `position * missed`."""
        escaped = (position * (GONE + (1 - GONE) * missed)).sum(axis=CELLS, dtype=float) + 1e-30
        mass = position * ((1 - GONE) * chance / escaped)[:, None, None].astype(np.float32)
        kept = chance > UNLIKELY
        grids, mass, left = grids[kept], mass[kept], (mass * missed)[kept] + 1e-30
        xy, variance = grids.moments(left)
        return cls(grids, mass, left.sum(axis=CELLS, dtype=float), xy, variance.mean(axis=1) ** 0.5)

    def __add__(self, other: Self) -> Self:
        def both(name: str) -> Floats:
            return np.concatenate([attrgetter(name)(one) for one in (self, other)])

        grids = Grid(both("grids.centre"), both("grids.half_m"), self.grids.cells)
        return type(self)(grids, *map(both, ("mass", "chance", "xy", "sigma_m")))

    def times(self, share: float) -> Self:
        """The same colonies, each counting as this share of itself."""
        return replace(self, mass=self.mass * np.float32(share), chance=self.chance * share)

    def density(self, xy: Floats) -> Floats:
        """The expected nests per m² at some points, before searches and traps."""
        colony, point = self.grids.near(xy, 0)
        grids = self.grids[colony]
        cell = (xy[point] - grids.centre + grids.half_m[:, None]) // grids.cell_m[:, None]
        column, row = cell.astype(np.intp).clip(0, grids.cells - 1).T
        return binning.sums(point, self.mass[colony, column, row] / grids.cell_m**2, len(xy))


def infer(
    seen: Encounters,
    density: Floats,
    nests: Nests,
    absences: Absences,
    foraging: Foraging,
    seed: int,
) -> Colonies:
    """The colonies behind these encounters, whose smooth density per m² is `density`."""
    rows = np.arange(len(seen))
    position = seen.likelihood(rows, seen.grids)
    position /= position.sum(axis=CELLS, keepdims=True)
    missed = absences.missed(seen.grids)
    alone = density * foraging.alone * (GONE + (1 - GONE) * (position * missed).sum(axis=CELLS))
    otherwise = alone + density * STRAYS * seen.doubt

    if len(nests):
        nest, alive = nests.around(seen.xy, seen.seen, foraging.range_m)
        # A nest's uncertainty is spanned by the cells of a small grid.
        ground = Grid(nests.xy, nests.uncertainty_m + 1, 3)[nest.ravel()]
        fits = seen.likelihood(rows.repeat(nest.shape[1]), ground).mean(axis=CELLS)
        otherwise += explained(nest, alive * fits.reshape(nest.shape), otherwise, foraging)

    several, rate = _several(seen, otherwise, density / foraging.size, absences, foraging, seed)
    return several + Colonies.of(seen.grids, position, alone / (otherwise + rate), missed)


def explained(nest: Ints, fits: Floats, otherwise: Floats, foraging: Foraging) -> Floats:
    """The density that found nests give at each encounter, with their sizes fitted by EM.

    `nest` and `fits` have a row for each encounter: some nests, and its likelihood at each.
    """
    rate = foraging.size * fits
    for _ in range(4):
        share = rate / (rate.sum(axis=1) + otherwise)[:, None]
        rate = foraging.size_given(binning.sums(nest, share))[nest] * fits
    return rate.sum(axis=1)


def _several(
    seen: Encounters,
    otherwise: Floats,
    nests_per_m2: Floats,
    absences: Absences,
    foraging: Foraging,
    seed: int,
) -> tuple[Colonies, Floats]:
    """The colonies with two encounters or more, and the density that they give at each."""
    points, reach_m = seen.grids.centre, kernel.REACH * foraging.range_m
    centres, counts = points, np.zeros(0)
    if len(seen):
        centres, counts = group(points, seen.scale_m, otherwise, nests_per_m2, foraging, seed)
    apart_m, nearest = KDTree(centres).query(points, NEAREST, distance_upper_bound=1.25 * reach_m)
    row, place = np.nonzero(np.isfinite(apart_m))
    colony, apart_m = nearest[row, place], apart_m[row, place]
    likely = np.bincount(colony, minlength=len(centres)) > 1
    order = np.lexsort((row, colony))
    order = order[likely[colony[order]]]
    colony, row, apart_m = (np.cumsum(likely) - 1)[colony[order]], row[order], apart_m[order]
    centres, counts = centres[likely], counts[likely].clip(2)

    def by_colony(values: Floats) -> Floats:
        return sum_by(colony, values, len(centres))

    aimed = row < seen.fieldwork
    half_m = np.where(by_colony(aimed.astype(float)) > 0, 1, 0.6) * reach_m
    grids = Grid(centres, half_m, seen.grids.cells)
    prior = by_colony(nests_per_m2[row]) / by_colony(np.ones(len(row)))
    rate = counts[colony] * kernel.density(apart_m**2, seen.scale_m[row])
    for sweep in range(SWEEPS):
        others = otherwise[row] + (binning.sums(row, rate, len(seen))[row] - rate).clip(0)
        odds = seen.likelihood(row, grids[colony])
        odds *= (foraging.size_given(counts)[colony] / others)[:, None, None].astype(np.float32)
        _one_from_each_station(odds, colony, row, seen.station)
        gains = np.log1p(odds)
        gain = by_colony(gains)
        # Of all the sets of encounters that the nest could own, those with under two are not its.
        several = (-np.expm1(np.log1p(by_colony(odds)) - gain)).clip(1e-12)
        missed, peak = absences.missed(grids), gain.max(axis=CELLS, keepdims=True)
        weight = np.exp(gain - peak) * (GONE + (1 - GONE) * missed)
        evidence = (weight * several).sum(axis=CELLS, dtype=float)
        log_odds = np.log(evidence * prior * grids.cell_m**2) + peak.ravel()
        chance = expit(log_odds + foraging.log_prior(counts))

        # It owns an encounter if it owns any other too.
        owns = odds * (weight[colony] / (1 + odds) - (weight * np.exp(-gain))[colony])
        owned = (owns.sum(axis=CELLS) / evidence[colony]).clip(0, 1)
        counts = by_colony(owned).clip(2)
        share = np.minimum(chance[colony] * owned, 1 - 1e-6)
        rate = others * share / (1 - share)

        # Correlated encounters count as fewer independent ones (Kish's design effect).
        same_kind = np.where(
            aimed, by_colony(owned * aimed)[colony], by_colony(owned * ~aimed)[colony]
        )
        correlation = np.where(aimed, FLIGHT_CORRELATION, SIGHTING_CORRELATION)
        gains /= (1 + correlation * (same_kind - 1).clip(0))[:, None, None].astype(np.float32)
        gain = by_colony(gains)
        position = np.exp(gain - gain.max(axis=CELLS, keepdims=True)) * several
        if sweep < SWEEPS - 1:
            grids = grids.around(position, 2 * reach_m)
    return Colonies.of(grids, position, chance, missed), binning.sums(row, rate, len(seen))


def _one_from_each_station(odds: Floats, colony: Ints, row: Ints, station: Ints) -> None:
    """Two directions from one station are two nests, so each cell keeps only the better."""
    aimed = np.flatnonzero(row < len(station))
    pair = colony[aimed] * 2**32 + station[row[aimed]]
    _, label, count = np.unique(pair, return_inverse=True, return_counts=True)
    for rivals in (aimed[label == one] for one in np.flatnonzero(count > 1)):
        odds[rivals] *= odds[rivals].argmax(axis=0) == np.arange(len(rivals))[:, None, None]
