"""The k-means family. Large inputs are gathered into weighted cells first.

Plain k-means++ is on every report's map, and importing scikit-learn for it would cost a quarter of
a run. So it is written here, and its variants come from scikit-learn.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nestfinder.clustering.settings import Settings
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.binning import Cells, coarsen, nearest, sums

#: Restarts run on at most this many cells, or on CELLS_PER_CLUSTER times k if that is more.
COARSE_CELLS = 2048
CELLS_PER_CLUSTER = 16
#: The best restart is then refined on at most this many.
FINE_CELLS = 32_768
#: Restarts go on until they have measured about this many distances a step, from 1 to 50 times.
WORK = 1_000_000


def lloyd(cells: Cells, centres: Floats, max_iter: int) -> Floats:
    """Move each centre to the mean of its nearest points, until none changes (Lloyd 1982)."""
    moments = cells.xy.T * cells.weights
    for _ in range(max_iter):
        label = nearest(cells.xy, centres)
        weight, x, y = (sums(label, one, len(centres)) for one in (cells.weights, *moments))
        moved = np.column_stack([x, y]) / np.maximum(weight, 1e-300)[:, None]
        if not weight.all():  # a centre with no point starts again at the one that is served worst
            worst = np.argsort(-_squared(cells.xy, centres[label]))
            moved[weight == 0] = cells.xy[worst[: (weight == 0).sum()]]
        if (moved == centres).all():
            break
        centres = moved
    return centres


def elkan_steps(cells: Cells, centres: Floats, max_iter: int) -> Floats:
    """The same, with the triangle inequality to skip distances (Elkan 2003)."""
    from sklearn.cluster import KMeans

    model = KMeans(len(centres), init=centres, max_iter=max_iter, tol=0, algorithm="elkan")
    return model.fit(cells.xy, sample_weight=cells.weights).cluster_centers_


Steps = Callable[[Cells, Floats, int], Floats]


def kmeans(xy: Floats, settings: Settings, steps: Steps = lloyd) -> Ints:
    """The best of many restarts on a coarse grid, refined on a fine one."""
    fine = coarsen(xy, FINE_CELLS)
    coarse = coarsen(fine.xy, _coarse_cells(settings), fine.weights)
    centres = _best_restart(coarse, settings, steps)
    if len(coarse) < len(fine):
        centres = steps(fine, centres, settings.max_iter)
    return nearest(xy, centres)


def elkan(xy: Floats, settings: Settings) -> Ints:
    """k-means by Elkan's steps."""
    return kmeans(xy, settings, elkan_steps)


def minibatch(xy: Floats, settings: Settings) -> Ints:
    """k-means on small random batches (Sculley 2010)."""
    from sklearn.cluster import MiniBatchKMeans

    # Reassignment would give up the centres of small colonies.
    model = MiniBatchKMeans(settings.k, reassignment_ratio=0, **_tuning(len(xy), settings))
    return model.fit_predict(xy)


def bisecting(xy: Floats, settings: Settings) -> Ints:
    """Split the cluster with the most squared error in two, until there are k."""
    from sklearn.cluster import BisectingKMeans

    cells = coarsen(xy, FINE_CELLS)
    model = BisectingKMeans(min(settings.k, len(cells)), tol=0, **_tuning(len(cells), settings))
    return model.fit(cells.xy, sample_weight=cells.weights).labels_[cells.of_point]


def rough_centres(xy: Floats, settings: Settings) -> Floats:
    """The centres that plain k-means++ finds on the coarse grid: a start for other methods."""
    plain = Settings(k=settings.k, range_m=settings.range_m, seed=settings.seed)
    return _best_restart(coarsen(xy, _coarse_cells(plain)), plain, lloyd)


def start(xy: Floats, weights: Floats, k: int, init: str, rng: np.random.Generator) -> Floats:
    """The first k centres.

    k-means++ draws a few points in proportion to their squared distance from the centres so far,
    and keeps the one that lowers the error most (Arthur and Vassilvitskii 2007). The farthest
    kinds take the point that is farthest from them (Gonzalez 1985).
    """
    if init == "random":
        return xy[rng.choice(len(xy), k, replace=False, p=weights / weights.sum())]
    chosen = [rng.choice(len(xy), p=weights / weights.sum())]
    if init == "farthest-from-mean":
        chosen = [int(_squared(xy, xy.mean(axis=0)).argmax())]
    gap = _squared(xy, xy[chosen[0]])
    while len(chosen) < k:
        tries = gap.argmax(axis=0, keepdims=True)
        if init == "k-means++":
            error = (gap * weights).cumsum()
            tries = error.searchsorted(error[-1] * rng.random(2 + int(np.log(k))))
        gaps = np.minimum(gap, _squared(xy, xy[tries, None]))
        best = (gaps * weights).sum(axis=1).argmin()
        chosen.append(tries[best])
        gap = gaps[best]
    return xy[chosen]


def _best_restart(cells: Cells, settings: Settings, steps: Steps) -> Floats:
    def error(centres: Floats) -> float:
        return (_squared(cells.xy, centres[nearest(cells.xy, centres)]) * cells.weights).sum()

    rng, k = np.random.default_rng(settings.seed), min(settings.k, len(cells))
    tries = range(_restarts(len(cells), settings))
    starts = (start(cells.xy, cells.weights, k, settings.init, rng) for _ in tries)
    return min((steps(cells, first, settings.max_iter) for first in starts), key=error)


def _squared(xy: Floats, other: Floats) -> Floats:
    return (xy[..., 0] - other[..., 0]) ** 2 + (xy[..., 1] - other[..., 1]) ** 2


def _coarse_cells(settings: Settings) -> int:
    return max(COARSE_CELLS, CELLS_PER_CLUSTER * settings.k)


def _restarts(points: int, settings: Settings) -> int:
    return settings.restarts or int(np.clip(WORK // (settings.k * (points + 1000)), 1, 50))


def _tuning(points: int, settings: Settings) -> dict[str, Any]:
    """The keywords that scikit-learn's kinds of k-means share."""
    rng = np.random.default_rng(settings.seed)
    return {
        "init": lambda xy, k, random_state: start(xy, np.ones(len(xy)), k, settings.init, rng),
        "n_init": _restarts(points, settings),
        "max_iter": settings.max_iter,
        "random_state": settings.seed,
    }
