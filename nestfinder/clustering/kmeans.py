"""The k-means family, from scikit-learn. Large inputs are gathered into weighted cells first."""

from typing import Any

import numpy as np

from nestfinder.clustering.settings import Settings
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.binning import Cells, coarsen, nearest

#: Restarts run on at most this many cells, or on CELLS_PER_CLUSTER times k if that is more.
COARSE_CELLS = 4096
CELLS_PER_CLUSTER = 16
#: The best restart is then refined on at most this many.
FINE_CELLS = 65_536
#: Restarts go on until they have measured about this many distances a step, from 1 to 50 times.
WORK = 2_600_000


def kmeans(xy: Floats, settings: Settings, algorithm: str = "lloyd") -> Ints:
    """Lloyd's k-means: the best of many restarts on a coarse grid, refined on a fine one."""
    fine = coarsen(xy, FINE_CELLS)
    coarse = coarsen(fine.xy, _coarse_cells(settings), fine.weights)
    centres = lloyd(coarse, settings, algorithm=algorithm)
    if len(coarse) < len(fine):
        centres = lloyd(fine, settings, centres, algorithm)
    return nearest(xy, centres)


def elkan(xy: Floats, settings: Settings) -> Ints:
    """k-means with the triangle inequality to skip distances (Elkan 2003)."""
    return kmeans(xy, settings, "elkan")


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
    return lloyd(coarsen(xy, _coarse_cells(plain)), plain)


def lloyd(
    cells: Cells, settings: Settings, start: Floats | None = None, algorithm: str = "lloyd"
) -> Floats:
    """The centres that k-means ends at, from given centres or else as the best of its restarts."""
    from sklearn.cluster import KMeans

    k = min(settings.k, len(cells))
    # The tolerance is relative to the variance, which one distant point makes enormous.
    model = KMeans(k, tol=0, algorithm=algorithm, **_tuning(len(cells), settings))
    if start is not None:
        model.set_params(n_clusters=len(start), init=start, n_init=1)
    return model.fit(cells.xy, sample_weight=cells.weights).cluster_centers_


def _coarse_cells(settings: Settings) -> int:
    return max(COARSE_CELLS, CELLS_PER_CLUSTER * settings.k)


def _tuning(points: int, settings: Settings) -> dict[str, Any]:
    """The keywords that scikit-learn's kinds of k-means share."""
    affordable = int(np.clip(WORK // (settings.k * (points + 1000)), 1, 50))
    return {
        "init": _start(settings),
        "n_init": settings.restarts or affordable,
        "max_iter": settings.max_iter,
        "random_state": settings.seed,
    }


def _start(settings: Settings) -> Any:
    """scikit-learn's `init` for a choice of `--init`."""

    def farthest(xy: Floats, k: int, random_state: np.random.RandomState) -> Floats:
        """Each centre is the point farthest from those before it (Gonzalez 1985)."""
        if settings.init == "farthest-first":
            chosen = [random_state.randint(len(xy))]
        else:
            chosen = [int(np.hypot(*(xy - xy.mean(axis=0)).T).argmax())]
        gap_m = np.full(len(xy), np.inf)
        while len(chosen) < k:
            gap_m = np.minimum(gap_m, np.hypot(*(xy - xy[chosen[-1]]).T))
            chosen.append(int(gap_m.argmax()))
        return xy[chosen]

    return farthest if settings.init.startswith("farthest") else settings.init
