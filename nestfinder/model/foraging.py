"""What the spacing of the sightings says about the colonies behind them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import gammaln

from nestfinder.model import kernel
from nestfinder.model.parameters import (
    LEAST_SIZE,
    NEIGHBOURS,
    PRIOR_RECORDS,
    SAME_PLACE_M,
    SIZE_SHAPE,
    USUAL_COMPANIONS,
)
from nestfinder.schema import Floats

#: Distances are counted from at most this many sightings.
SAMPLE = 1000
#: The distance between two foragers of one colony follows the kernel, this many times as wide.
PAIR_WIDTH = 1.48


@dataclass(frozen=True)
class Foraging:
    """How far a colony's hornets go, and at how many places it can expect to be seen.

    That number is Poisson, with a mean that differs between colonies as a gamma does.
    """

    range_m: float
    size: float

    @property
    def unseen(self) -> float:
        """The chance that nobody reports a colony."""
        return (1 + self.size / SIZE_SHAPE) ** -SIZE_SHAPE

    @property
    def alone(self) -> float:
        """The share of sightings that are their colony's only one."""
        return self.unseen / (1 + self.size / SIZE_SHAPE)

    def size_given(self, count: Floats) -> Floats:
        """How many sightings a colony could expect, given how many it has."""
        return (SIZE_SHAPE + count) / (SIZE_SHAPE / self.size + 1)

    def log_prior(self, count: Floats) -> Floats:
        """The log of exp(-size), averaged over sizes by Laplace's method at `size_given`."""
        shape = SIZE_SHAPE + count
        prior = SIZE_SHAPE * np.log(SIZE_SHAPE * self.size_given(count) / self.size)
        return prior - gammaln(SIZE_SHAPE) - shape + 0.5 * np.log(2 * np.pi / shape)


def learn_foraging(
    xy: Floats, range_m: float, range_sd: float, dispersal_m: float, seed: int
) -> Foraging:
    """Fit the range and the colony size to the distances between sightings.

    Around a sighting, those of its own colony thin out at the foraging range, those of its own
    street sooner, those of other colonies at the dispersal distance, and the rest not at all. The
    four amounts are fitted by EM, for each range in turn. This is the Palm likelihood of a cluster
    process. `range_sd` is the deviation of the log of the first guess, `range_m`.
    """
    if len(xy) < 2:
        return Foraging(range_m, _size(USUAL_COMPANIONS))
    # People live in clumps, which makes the range look short. So a known one shrinks little.
    steps = np.linspace(-2 if range_sd >= 1 else -0.75, 3, 26)
    ranges_m = range_m * np.exp(range_sd * steps)
    edges_m = np.geomspace(min(SAME_PLACE_M, range_m / 2), 16 * range_m, 16)
    counts, sampled = _pair_counts(xy, edges_m, seed)

    kin, street, others = (
        np.diff(kernel.within(edges_m, PAIR_WIDTH * kernel.scale_m(mean_m)))
        for mean_m in (ranges_m[:, None], min(SAME_PLACE_M, range_m / 4), dispersal_m)
    )
    even = np.diff(edges_m**2) / np.ptp(edges_m**2)
    shapes = np.stack(np.broadcast_arrays(kin, street, others, even))
    prior = np.array([PRIOR_RECORDS, 0, 0, 0])[:, None, None]
    exposure = sampled * shapes.sum(axis=2, keepdims=True) + prior + 1e-12
    amounts = np.ones((4, len(steps), 1))
    for _ in range(200):
        expected = (amounts * shapes).sum(axis=0) + 1e-12
        credit = amounts * (shapes * (counts / expected)).sum(axis=2, keepdims=True)
        amounts = (credit + prior * USUAL_COMPANIONS) / exposure
    fit = (counts * np.log(expected) - sampled * expected).sum(axis=1)
    # Each sighting is in many pairs, so pairs are far from independent.
    companions = amounts[0, :, 0]
    best = np.argmax(fit / (2 + np.median(companions)) - steps**2 / 2)
    return Foraging(float(ranges_m[best]), _size(companions[best]))


def _size(companions: float) -> float:
    """A colony's expected sightings, from the others that are found around each sighting.

    The first few are as likely to be neighbours who tell each other. And a sighting's own colony
    is likelier to be a large one.
    """
    kin = companions**2 / (companions + NEIGHBOURS)
    return max(float(kin) / (1 + 1 / SIZE_SHAPE), LEAST_SIZE)


def _pair_counts(xy: Floats, edges_m: Floats, seed: int) -> tuple[Floats, int]:
    """The sightings in each ring around a sample of them, and the size of the sample."""
    rng = np.random.default_rng(seed)
    sample = xy[rng.choice(len(xy), min(SAMPLE, len(xy)), replace=False)]
    # In a large file, one sighting in several stands for the rest.
    step = int(np.clip(len(xy) // (5 * SAMPLE), 1, 32))
    others = KDTree(xy[::step], balanced_tree=False, compact_nodes=False)
    within = KDTree(sample).count_neighbors(others, edges_m)
    return step * np.diff(within).astype(float), len(sample)
