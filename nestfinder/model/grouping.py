"""k-means++ groups the witnesses into colonies, one neighbourhood at a time."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nestfinder.model import kernel
from nestfinder.model.clues import Clues
from nestfinder.model.sightings import Foraging
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning

#: A larger neighbourhood is cut in two, which keeps the work linear.
LARGEST = 200
#: Villages make one colony's witnesses lumpy, so a lump is weaker evidence than it looks.
TRUST = 0.6


def group(
    clues: Clues,
    among: Ints,
    otherwise: Floats,
    nests_per_m2: Floats,
    foraging: Foraging,
    seed: int,
) -> Iterator[tuple[Floats, float]]:
    """Yield each likely colony's centre and witnesses, and each doubtful one's with none.

    k-means++ seeds more colonies than there can be. EM settles them, and the least useful is
    dropped, again and again. The number that best explains the witnesses is kept.
    `otherwise` is the density of witnesses that other causes give at each one.
    """
    from sklearn.cluster import kmeans_plusplus

    for some in _neighbourhoods(clues.xy[among], 3 * foraging.range_m):
        rows = among[some]
        origin = clues.xy[rows].mean(axis=0)
        points = clues.xy[rows] - origin
        seeds = min(len(rows) // 2, binning.squares(points, 2 * foraging.range_m).max() + 2)
        if seeds == 1:
            yield origin, 0.0
            continue
        centres, _ = kmeans_plusplus(points, seeds, random_state=seed)
        sigma_m = clues.sigmas(rows)[:, None]
        prior = nests_per_m2[rows].mean()
        path = list(_thin(points, sigma_m, centres, otherwise[rows], prior, foraging))
        _, centres, witnesses = max(path, key=lambda step: step[0])
        yield from zip(origin + centres, witnesses, strict=True)
        for centre in path[0][1]:
            if np.hypot(*(centres - centre).T).min() > 1.5 * foraging.range_m:
                centres = np.vstack([centres, centre])
                yield origin + centre, 0.0


def _neighbourhoods(xy: Floats, link_m: float) -> Iterator[Ints]:
    """Chains of two or more witnesses, each within a distance of the next."""
    first, second, _ = binning.pairs(xy, xy, link_m)
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(xy), len(xy)))
    label = connected_components(links, directed=False)[1]
    waiting = [np.flatnonzero(label == one) for one in np.flatnonzero(np.bincount(label) > 1)]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= LARGEST:
            yield rows
        else:
            along = xy[rows, np.ptp(xy[rows], axis=0).argmax()]
            waiting += np.array_split(rows[np.argsort(along)], 2)


def _thin(
    xy: Floats,
    sigma_m: Floats,
    centres: Floats,
    otherwise: Floats,
    nests_per_m2: float,
    foraging: Foraging,
) -> Iterator[tuple[float, Floats, Floats]]:
    """Yield the log evidence, the centres and their witnesses, for ever fewer colonies."""
    ground_m2 = 2 * np.pi * kernel.sigmas(foraging.range_m)[1] ** 2
    witnesses = np.full(len(centres), len(xy) / len(centres))
    while len(centres):
        for _ in range(6):
            size = foraging.size_given(witnesses)
            parts = kernel.parts(((xy[:, None] - centres) ** 2).sum(axis=2), sigma_m)
            rate = parts.sum(axis=2) * size
            total = otherwise + rate.sum(axis=1)
            pull = (parts / sigma_m**2).sum(axis=2) * size / total[:, None]
            centres = pull.T @ xy / pull.sum(axis=0)[:, None]
            witnesses = (rate / total[:, None]).sum(axis=0)
        cost = np.log(nests_per_m2 * ground_m2 / np.maximum(witnesses, 1))
        fit = np.log(total / otherwise).sum() + foraging.log_prior(witnesses).sum()
        yield TRUST * fit + cost.sum(), centres, witnesses
        worth = -np.log1p(-rate / total[:, None] * (1 - 1e-9)).sum(axis=0) - witnesses
        centres, witnesses = (np.delete(a, worth.argmin(), axis=0) for a in (centres, witnesses))
