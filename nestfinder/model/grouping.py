"""Group the encounters into colonies: k-means++ seeds too many, and EM keeps the useful ones."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from nestfinder.model import kernel
from nestfinder.model.foraging import Foraging
from nestfinder.model.parameters import GROUP_TRUST, KERNEL_FREEDOM
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial import binning

#: An encounter is shared among this many nearest colonies.
NEAREST = 4
STEPS = 6
MOST_ROUNDS = 12
#: Seeds are drawn until each encounter has one within this many ranges.
SEED_RANGES = 1.5


def seeds(xy: Floats, within_m: float, seed: int) -> Floats:
    """k-means++ centres (Arthur and Vassilvitskii 2007), until every point has one this near.

    Each is drawn with a chance in proportion to its squared distance from the nearest centre so
    far. Districts draw at the same time, so the work is linear in the points.
    """
    rng, district = np.random.default_rng(seed), binning.groups(xy, 8 * within_m)
    gap_m, left, chosen = np.full(len(xy), 2.0 * within_m), np.arange(len(xy)), [xy[:0]]
    while len(left):
        left = left[np.argsort(rng.exponential(size=len(left)) / gap_m[left] ** 2)]
        chosen.append(xy[left[np.unique(district[left], return_index=True)[1]]])
        gap_m[left] = np.minimum(gap_m[left], KDTree(chosen[-1]).query(xy[left])[0])
        left = left[gap_m[left] > within_m]
    return np.vstack(chosen)


@dataclass(frozen=True)
class _Mixture:
    centres: Floats
    counts: Floats
    #: The log of the density that the mixture gives at each encounter.
    fit: Floats
    #: The log prior of each colony.
    prior: Floats
    #: What each colony adds to the log evidence, if the others stay as they are.
    worth: Floats


def group(
    xy: Floats, scale_m: Floats, otherwise: Floats, nests: Floats, foraging: Foraging, seed: int
) -> tuple[Floats, Floats]:
    """The centres of the likely colonies behind these encounters, and the count of each.

    `otherwise` is the density that other causes give at each encounter, and `nests` the prior
    density of nests there. In each round the weakest colony of every neighbourhood is left out,
    and stays out if its neighbours, once refitted, explain its encounters nearly as well.
    """

    def settle(centres: Floats, counts: Floats) -> _Mixture:
        return _settle(xy, scale_m[:, None], otherwise, nests, foraging, centres, counts)

    centres = seeds(xy, SEED_RANGES * foraging.range_m, seed)
    now = settle(centres, np.full(len(centres), len(xy) / len(centres)))
    tried = np.zeros(len(centres), bool)
    for _ in range(MOST_ROUNDS):
        out, tried = _weakest(now, tried, kernel.REACH * foraging.range_m)
        if not len(out):
            break
        rest = np.setdiff1d(np.arange(len(tried)), out)
        trial = settle(now.centres[rest], now.counts[rest])
        tree = KDTree(now.centres[out])
        of_point, of_colony = (
            tree.query(at, distance_upper_bound=kernel.REACH * foraging.range_m)[1]
            for at in (xy, now.centres[rest])
        )
        change = np.bincount(of_point, GROUP_TRUST * (trial.fit - now.fit), len(out) + 1)
        change += np.bincount(of_colony, trial.prior - now.prior[rest], len(out) + 1)
        dropped = np.append(change[:-1] > now.prior[out], False)
        centres, counts, moved = now.centres.copy(), now.counts.copy(), dropped[of_colony]
        centres[rest[moved]], counts[rest[moved]] = trial.centres[moved], trial.counts[moved]
        tried[out], tried[rest[moved]] = True, False
        kept = np.setdiff1d(np.arange(len(tried)), out[dropped[:-1]])
        now, tried = settle(centres[kept], counts[kept]), tried[kept]
    return now.centres, now.counts


def _weakest(mixture: _Mixture, tried: Bools, reach_m: float) -> tuple[Ints, Bools]:
    """The untried colonies that have neighbours, and no weaker untried one among them."""
    one, other, _ = binning.pairs(mixture.centres, mixture.centres, reach_m)
    tried = tried | (np.bincount(one) == 1)
    place = np.argsort(np.argsort(np.where(tried, np.inf, mixture.worth), kind="stable"))
    beaten = np.bincount(one, place[other] < place[one]) > 0
    return np.flatnonzero(~tried & ~beaten), tried


def _settle(
    xy: Floats,
    scale_m: Floats,
    otherwise: Floats,
    nests: Floats,
    foraging: Foraging,
    centres: Floats,
    counts: Floats,
) -> _Mixture:
    """A few steps of EM for a mixture of foraging kernels (Peel and McLachlan 2000)."""
    near = KDTree(centres).query(xy, list(range(1, min(NEAREST, len(centres)) + 1)))[1]

    def by_colony(values: Floats) -> Floats:
        return binning.sums(near, values, len(centres))

    for _ in range(STEPS):
        east, north = (xy[:, axis, None] - centres[:, axis][near] for axis in (0, 1))
        squared = east**2 + north**2
        rate = kernel.density(squared, scale_m) * foraging.size_given(counts)[near]
        total = otherwise + rate.sum(axis=1)
        share = rate / total[:, None]
        pull = share / (KERNEL_FREEDOM * scale_m**2 + squared)
        step = np.column_stack([by_colony(pull * east), by_colony(pull * north)])
        centres = centres + step / (by_colony(pull)[:, None] + 1e-300)
        counts = by_colony(share)
    # The prior for a nest on the ground that the encounters leave open to it.
    room = by_colony(share * 2 * np.pi * scale_m**2 * nests[:, None]) / (counts + 1e-300)
    prior = np.log(room / np.maximum(counts, 1) + 1e-300) + GROUP_TRUST * foraging.log_prior(counts)
    worth = prior - GROUP_TRUST * by_colony(np.log1p(-share * (1 - 1e-9)))
    return _Mixture(centres, counts, np.log(total), prior, worth)
