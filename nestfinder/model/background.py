"""The background: Gaussian kernels around the records, narrower where records are denser.

    background(x) ∝ Σ_i a_type(i) v_i Σ_w ω_w N(x - x_i; WIDTHS_w × spacing_i)

v_i is a record's vote, and spacing_i one over the root of the density of votes around it
(Abramson 1982). `learning` fits a and ω. Each Gaussian is drawn as a blend of the two nearest of
five fixed deviations, so that all those of one deviation can be pooled.
"""

import numpy as np
from scipy.special import gammaincinv

from nestfinder.model import kernel, sources
from nestfinder.model.intensity import Layer
from nestfinder.model.parameters import KERNEL_FREEDOM
from nestfinder.model.snapshot import Snapshot
from nestfinder.model.sources import Points
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning
from nestfinder.spatial.smoothing import gaussian_density

#: A kernel's deviation over the spacing of the records around it.
WIDTHS = np.array([1 / 32, 1 / 8, 1 / 2, 2])
#: The deviations that are drawn, in foraging ranges: 160 m to 6.2 km for *V. velutina*.
SIGMAS = 2.5 ** np.arange(-1.0, 4)
#: Gaussians are pooled in squares of this many deviations.
POOLED = 0.7


def layers(
    snapshot: Snapshot, types: Floats, widths: Floats, nests: float, found: float
) -> list[Layer]:
    """The background with the weights a and ω, holding so many nests.

    The nests behind the unresolved sightings are added, each counting as `found`.
    """
    votes, kind, blend, place = _kernels(snapshot)
    mass = votes.weight * types[kind]
    mass *= nests / (mass.sum() or 1)
    loose, first_m = snapshot.unresolved, SIGMAS[0] * snapshot.range_m
    cells = binning.on_grid(np.vstack([votes.xy, loose.xy]), POOLED * first_m)
    by_vote, by_loose = np.split(cells.of_point, [len(votes)])
    behind = found * binning.sums(by_loose, loose.weight, len(cells))
    masses = [
        binning.sums(by_vote, mass * share[place], len(cells)) + own * behind
        for share, own in zip(blend @ widths, _foraging(snapshot), strict=True)
    ]
    drawn: list[Layer] = []
    for sigma_m in SIGMAS * snapshot.range_m:
        if drawn:  # each is pooled from the one before, which is far less work
            cells = binning.on_grid(cells.xy, POOLED * sigma_m, np.sum(masses, axis=0) + 1e-300)
            masses = [binning.sums(cells.of_point, wider) for wider in masses]
        drawn.append(Layer.of(Points(cells.xy, masses.pop(0)), sigma_m))
    return drawn


def densities(snapshot: Snapshot, xy: Floats) -> tuple[Floats, Floats]:
    """At some points: the density of votes by type and width, and of the observed colonies."""
    votes, kind, blend, place = _kernels(snapshot)
    by_type = votes.weight[:, None, None] * np.eye(len(snapshot.sources))[kind, :, None]
    loose, shape = snapshot.unresolved, (len(snapshot.sources), len(WIDTHS))
    kernels, colonies = np.zeros((len(xy), *shape)), snapshot.colonies.density(xy)
    for sigma, share, own in zip(SIGMAS, blend, _foraging(snapshot), strict=True):
        sigma_m, mass = sigma * snapshot.range_m, by_type * share[place, None]
        mass = mass.reshape(len(votes), kernels[0].size)
        kernels += gaussian_density(votes.xy, mass, sigma_m, xy).reshape(kernels.shape)
        if own and len(loose):
            colonies = colonies + gaussian_density(loose.xy, own * loose.weight, sigma_m, xy)
    return kernels, colonies


def _kernels(snapshot: Snapshot) -> tuple[Points, Ints, Floats, Ints]:
    """The votes, the type of each, and the blend of each place's widths, with each vote's place."""
    votes = sources.joined(*snapshot.sources)
    kind = np.repeat(range(len(snapshot.sources)), [len(one) for one in snapshot.sources])
    density, place = votes.density(SIGMAS[-2] * snapshot.range_m)
    spacing = (density + 1e-30) ** -0.5 / snapshot.range_m
    return votes, kind, _blend(np.outer(spacing, WIDTHS)), place


def _foraging(snapshot: Snapshot) -> Floats:
    """The foraging kernel as a blend. Student's t is a mixture of Gaussians over a gamma."""
    half = KERNEL_FREEDOM / 2
    precision = gammaincinv(half, (np.arange(50) + 0.5) / 50) / half
    scale = kernel.scale_m(snapshot.foraging.range_m) / snapshot.range_m
    return _blend(scale / np.sqrt(precision)).mean(axis=1)


def _blend(sigma: Floats) -> Floats:
    """The share of each of SIGMAS, along a new first axis, that stands for these deviations."""
    return np.array([np.interp(np.log(sigma), np.log(SIGMAS), one) for one in np.eye(len(SIGMAS))])
