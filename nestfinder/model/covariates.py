"""The effect of rasters, such as population or land use, on the background.

    habitat(x) = exp(β · z(x))

β is fitted by conditional logistic regression: the nests that turned up in the replays, against
points drawn from what those replays expected (Manly et al. 2002, resource selection functions).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nestfinder.model.intensity import Factor, everywhere
from nestfinder.model.parameters import PRIOR_RECORDS
from nestfinder.schema import Floats


@dataclass(frozen=True)
class Covariate:
    #: Its value at each of some points, or NaN.
    at: Callable[[Floats], Floats]
    #: Whether the values name classes.
    classes: bool


def learn_habitat(
    covariates: Sequence[Covariate], nests: Floats, expected: Floats
) -> tuple[Factor, list[float]]:
    """The factor that moves the `expected` points towards the nests, and each raster's share.

    Each raster's effect is multiplied by its share: 1 - 2 d / χ², or 0 if that is less, where χ²
    measures its d coefficients against their errors. So one that helps no more than Akaike's
    criterion asks has no effect at all.
    """
    encoders = [_encoder(one, one.at(expected)) for one in covariates]
    blocks = [encode(expected) for encode in encoders]
    owner = np.repeat(range(len(blocks)), [block.shape[1] for block in blocks])
    usual, count = np.hstack(blocks), len(nests)
    seen = np.hstack([encode(nests) for encode in encoders]).sum(axis=0)
    beta, ridge = np.zeros(len(owner)), PRIOR_RECORDS * np.eye(len(owner))
    for _ in range(25):  # Newton's method, in steps short enough not to overshoot
        share = np.exp(usual @ beta)
        share /= share.sum()
        mean = share @ usual
        information = count * ((usual.T * share) @ usual - np.outer(mean, mean)) + ridge
        step = np.linalg.solve(information, seen - count * mean - ridge @ beta)
        beta += step / max(1, 2 * np.abs(step).max())
    covariance, shares = np.linalg.inv(information), []
    for own in (owner == index for index in range(len(blocks))):
        chi2 = beta[own] @ np.linalg.solve(covariance[np.ix_(own, own)], beta[own])
        shares.append(max(0.0, 1 - 2 * own.sum() / (chi2 + 1e-12)))
    used = [(encoders[n], share * beta[owner == n]) for n, share in enumerate(shares) if share]
    if not used:
        return everywhere, shares
    return lambda xy: np.exp(sum(encode(xy) @ effect for encode, effect in used)), shares


def _encoder(covariate: Covariate, usual: Floats) -> Callable[[Floats], Floats]:
    """z: a column for each class or, for numbers, a parabola in their rank among usual values.

    A missing value has a column of its own, since many rasters leave out the empty ground.
    """
    known = np.sort(usual[np.isfinite(usual)])
    classes = np.unique(known)

    def encode(xy: Floats) -> Floats:
        values = covariate.at(xy)
        missing = np.isnan(values)[:, None]
        if covariate.classes:
            return np.hstack([values[:, None] == classes, missing]).astype(float)
        twice = known.searchsorted(values) + known.searchsorted(values, "right")
        rank = np.where(missing, 0, twice[:, None] / max(len(known), 1) - 1)
        return np.hstack([rank, rank**2, missing])

    return encode
