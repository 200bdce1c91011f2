"""Sightings as witnesses, and what their spacing says about the colonies behind them."""

from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from nestfinder.model import kernel
from nestfinder.schema import Floats
from nestfinder.spatial import binning

#: Reports from one garden are one witness.
GARDEN_M = 100.0
#: Colonies differ in how many witnesses they can expect, as a gamma of this shape does.
SIZE_SHAPE = 2.0
#: However lonely the witnesses, no colony is taken to be less visible than Belgium's were.
LEAST_SIZE = 0.08
#: Pair distances are counted from at most this many witnesses.
SAMPLE = 1500
#: The first guess at how many others report a witness's colony, and its worth in witnesses.
USUAL_COMPANIONS = 2.0
PRIOR_WITNESSES = 4
#: People who report live in clumps and tell each other. At this many companions, half of them
#: are taken to be neighbours and not witnesses of one colony; with many more, hardly any are.
NEIGHBOURLY_COMPANIONS = 1.0


@dataclass(frozen=True)
class Sightings:
    xy: Floats
    uncertainty_m: Floats  # 0 where unknown
    day: Floats  # NaN where unknown

    def witnesses(self) -> Self:
        """One sighting for each garden, with its best position and its latest day."""
        label = binning.groups(self.xy, GARDEN_M)
        precision = 1 / (self.uncertainty_m**2 + GARDEN_M**2)
        xy, total = binning.pool(self.xy, precision, label)
        variance = np.bincount(label) / total - GARDEN_M**2
        day = np.full(len(xy), np.nan)
        np.fmax.at(day, label, self.day)
        return type(self)(xy, np.sqrt(np.maximum(variance, 0)), day)


@dataclass(frozen=True)
class Foraging:
    """How far a colony's hornets go, and how many witnesses it can expect."""

    range_m: float
    size: float

    @property
    def unseen(self) -> float:
        """The chance that nobody reports a colony."""
        return (1 + self.size / SIZE_SHAPE) ** -SIZE_SHAPE

    @property
    def alone(self) -> float:
        """The share of witnesses who are their colony's only one."""
        return self.unseen / (1 + self.size / SIZE_SHAPE)

    def size_given(self, witnesses: Floats) -> Floats:
        """How many witnesses a colony could expect, given how many it has."""
        return (SIZE_SHAPE + witnesses) / (SIZE_SHAPE / self.size + 1)

    def log_prior(self, witnesses: Floats) -> Floats:
        """The log of exp(-size), averaged over sizes by Laplace's method at `size_given`."""
        shape = SIZE_SHAPE + witnesses
        scaled = SIZE_SHAPE * self.size_given(witnesses) / self.size
        prior = SIZE_SHAPE * np.log(scaled) - lgamma(SIZE_SHAPE)
        return prior - shape + 0.5 * np.log(2 * np.pi / shape)


def learn_foraging(
    xy: Floats, range_m: float, doubt: float, dispersal_m: float, seed: int
) -> Foraging:
    """Fit the range and the colony size to the distances between witnesses.

    Around a witness, its own colony's witnesses thin out at the foraging range, neighbouring
    colonies' at the dispersal distance, and the rest are spread evenly. This is the Palm
    likelihood of a cluster process. `doubt` is the deviation of the log of the guess `range_m`.
    """
    if len(xy) < 2:
        return Foraging(range_m, _size(USUAL_COMPANIONS))
    # People live in clumps, which makes the range look short. So a known one shrinks little.
    steps = np.linspace(-2 if doubt >= 1 else -0.75, 3, 26)
    ranges_m = range_m * np.exp(doubt * steps)
    edges_m = np.geomspace(min(GARDEN_M, range_m / 2), 16 * range_m, 16)
    counts, sampled = _pair_counts(xy, edges_m, seed)

    kin, even = _pair_shares(ranges_m, edges_m), np.diff(edges_m**2) / np.ptp(edges_m**2)
    neighbours = _pair_shares(np.array([dispersal_m]), edges_m)
    street = _pair_shares(np.array([min(GARDEN_M, range_m / 4)]), edges_m)
    shapes = np.stack(np.broadcast_arrays(kin, street, neighbours, even))
    prior = np.array([1, 0, 0, 0])[:, None, None] * PRIOR_WITNESSES
    amounts = np.ones((4, len(steps), 1))
    for _ in range(200):
        expected = (amounts * shapes).sum(axis=0) + 1e-12
        credit = (amounts * shapes * counts / expected).sum(axis=2, keepdims=True)
        exposure = sampled * shapes.sum(axis=2, keepdims=True)
        amounts = (credit + prior * USUAL_COMPANIONS) / (exposure + prior + 1e-12)
    fit = (counts * np.log(expected) - sampled * expected).sum(axis=1)
    # Each witness is in many pairs, so pairs are far from independent.
    companions = amounts[0, :, 0]
    best = np.argmax(fit / (2 + np.median(companions)) - steps**2 / 2)
    return Foraging(float(ranges_m[best]), _size(companions[best]))


def _size(companions: float) -> float:
    """A colony's expected witnesses. A witness's own colony is likelier to be a large one."""
    kin = companions**2 / (companions + NEIGHBOURLY_COMPANIONS)
    return max(float(kin) / (1 + 1 / SIZE_SHAPE), LEAST_SIZE)


def _pair_counts(xy: Floats, edges_m: Floats, seed: int) -> tuple[Floats, int]:
    """The witnesses in each ring around a sample of them, and the size of the sample."""
    rng = np.random.default_rng(seed)
    sample = rng.choice(xy, min(SAMPLE, len(xy)), replace=False)
    # In a large file, one witness in several stands for the rest.
    step = int(np.clip(len(xy) // (30 * SAMPLE), 1, 16))
    others = KDTree(xy[::step], balanced_tree=False, compact_nodes=False)
    return step * np.diff(KDTree(sample).count_neighbors(others, edges_m)).astype(float), len(
        sample
    )


def _pair_shares(means_m: Floats, edges_m: Floats) -> Floats:
    """For each mean distance from a centre, the share of pairs of its points in each ring."""
    sigma_m = kernel.sigmas(means_m)
    variance = (sigma_m[:, :, None] ** 2 + sigma_m[:, None, :] ** 2).reshape(len(means_m), -1, 1)
    weights = np.outer(kernel.WEIGHTS, kernel.WEIGHTS).ravel()
    return -np.diff(weights @ np.exp(-(edges_m**2) / variance / 2))
