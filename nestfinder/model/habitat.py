"""Where nests that nobody has reported are: around those that are known or inferred.

Queens settle near the nests they left and near good habitat, so nests of this season and of
the last mark the ground for others, out to the species' dispersal distance.
"""

import numpy as np
from scipy.spatial.distance import cdist

from nestfinder.model import kernel
from nestfinder.model.surface import Blobs
from nestfinder.schema import Floats
from nestfinder.spatial import binning

#: A nest already found, or a colony of the season before, implies this many more, of which
#: the unreported ones count. In Belgium, 2.5 were found after mid-August for each one before.
IMPLIED_NESTS = 2.0
#: Marks reach as far as one generation of queens, or as several: multiples of the dispersal.
GENERATIONS = (1.0, 3.0)
#: The side of the ground that counts as anywhere, in the same unit.
ANYWHERE = 100
#: The first guess at how much each kind of mark counts is worth this many witnesses.
PRIOR_WITNESSES = 20
#: How much each counts is learnt from at most this many witnesses; past it, the guess stands.
MOST_LEARNT = 2000
#: This many points are pooled more coarsely, because their sum is smooth anyway.
CROWD = 20_000

#: Positions, and how many unreported nests each implies.
Marks = tuple[Floats, Floats]


def unreported(
    own: Marks, others: list[Marks], seen_xy: Floats, range_m: float, dispersal_m: float
) -> list[Blobs]:
    """Spread the nests that the marks imply. `own` are the marks that the clues themselves leave.

    Which marks count, and at what distance, is learnt from how well each foretells where the
    witnesses are. So nest records that were kept in other places than the sightings count little.
    """
    if len(own[0]) > CROWD:
        own = binning.pool(own[0], own[1] + 1e-12, binning.squares(own[0], dispersal_m / 4))
    layers = [
        (marks, scale * dispersal_m)
        for marks in (own, *others)
        for scale in GENERATIONS
        if marks[1].sum() > 0
    ]
    nests = np.array([marks[1].sum() for marks, _ in layers]) / len(GENERATIONS)
    share = guess = nests / nests.sum()
    if 1 < len(seen_xy) <= MOST_LEARNT:
        squared = cdist(seen_xy, seen_xy, "sqeuclidean")
        np.fill_diagonal(squared, np.inf)

        def foretold(marks: Marks, mean_m: float) -> Floats:
            if marks is own:
                return kernel.density(squared, kernel.sigmas(mean_m)).mean(axis=1)
            return density(seen_xy, *marks, mean_m) / marks[1].sum()

        # Witnesses of one colony foretell each other too, and habitat gets no credit for that.
        kin = foretold(own, 2**0.5 * range_m)
        # Nests that nothing foretells could be anywhere, which is too thin to draw.
        anywhere = np.full(len(seen_xy), 1 / (ANYWHERE * dispersal_m) ** 2)
        fits = np.array([*(foretold(*layer) for layer in layers), anywhere, kin])
        mix = np.append(guess, [1, 1])
        for _ in range(50):
            credit = mix * (fits / (mix @ fits + 1e-300)).sum(axis=1)
            mix = credit + PRIOR_WITNESSES * np.append(guess, [0, 0])
        share = mix[:-2] / mix[:-1].sum()
    return [
        spread(xy, weight * (part * nests.sum() / weight.sum()), mean_m)
        for ((xy, weight), mean_m), part in zip(layers, share, strict=True)
    ]


def spread(xy: Floats, weight: Floats, mean_m: float) -> Blobs:
    """The kernel around each point, as few Gaussians: their centres, deviations and weights."""
    centres, sigmas, weights = [], [], []
    xy, weight = xy[weight > 0], weight[weight > 0]
    coarseness = 0.7 if len(xy) < CROWD else 1.6
    for sigma_m, share in zip(kernel.sigmas(mean_m), kernel.WEIGHTS, strict=True):
        xy, weight = binning.pool(xy, weight, binning.squares(xy, coarseness * sigma_m))
        centres.append(xy)
        sigmas.append(np.full(len(xy), sigma_m))
        weights.append(share * weight)
    return np.vstack(centres), np.concatenate(sigmas), np.concatenate(weights)


def density(at: Floats, xy: Floats, weight: Floats, mean_m: float) -> Floats:
    """The weight per m² at some points, when each weight is spread by the kernel."""
    centres, sigmas, weights = spread(xy, weight, mean_m)
    total = np.zeros(len(at))
    for sigma_m in np.unique(sigmas):
        these = sigmas == sigma_m
        point, blob, distance_m = binning.pairs(at, centres[these], 3.5 * sigma_m)
        each = weights[these][blob] * np.exp(-0.5 * (distance_m / sigma_m) ** 2)
        total += np.bincount(point, each, len(at)) / (2 * np.pi * sigma_m**2)
    return total
