"""Methods that follow dense ground of any shape, and leave the rest as noise."""

import numpy as np

from nestfinder.clustering.settings import COLONY_RANGES, LEAST, NOISE, Settings
from nestfinder.schema import Bools, Floats, Ints
from nestfinder.spatial.binning import on_grid, within_reach

#: OPTICS and HDBSCAN measure density by the distance that holds this many points.
CORE_POINTS = 3


def dbscan(xy: Floats, settings: Settings) -> Ints:
    """DBSCAN (Ester et al. 1996), with the range as its eps."""
    from sklearn.cluster import DBSCAN

    cells = within_reach(xy, settings.range_m)
    model = DBSCAN(settings.range_m, min_samples=LEAST, metric=settings.metric, algorithm="kd_tree")
    return model.fit_predict(cells.xy, sample_weight=cells.weights)[cells.of_point]


def optics(xy: Floats, settings: Settings) -> Ints:
    """OPTICS (Ankerst et al. 1999): the steep-sided valleys of the reachability plot.

    Distances under the range count as equal, or each garden would be a valley of its own.
    """
    from sklearn.cluster import OPTICS, cluster_optics_xi

    core = min(CORE_POINTS, len(xy))
    plot = OPTICS(min_samples=core, metric=settings.metric, cluster_method="dbscan").fit(xy)
    labels = cluster_optics_xi(
        reachability=np.maximum(plot.reachability_, settings.range_m),
        predecessor=plot.predecessor_,
        ordering=plot.ordering_,
        min_samples=core,
        xi=0.3,
    )[0]
    # A valley takes in the whole of its far wall, however high that is.
    usual_m = max(settings.range_m, np.median(plot.core_distances_))
    return np.where(plot.core_distances_ > COLONY_RANGES * usual_m, NOISE, labels)


def hdbscan(xy: Floats, settings: Settings) -> Ints:
    """HDBSCAN (Campello et al. 2013), here splitting nothing that holds together at the range."""
    from sklearn.cluster import HDBSCAN

    core = min(CORE_POINTS, len(xy))
    model = HDBSCAN(min_cluster_size=core, metric=settings.metric, copy=True).fit(xy)
    # scikit-learn 1.9's cluster_selection_epsilon fails on NumPy 2.4, so this does its work. Both
    # sets of clusters come from one tree, and where they overlap the larger holds the smaller.
    stable, joined = model.labels_, model.dbscan_clustering(settings.range_m, core)
    stable_size, joined_size = (
        np.bincount(labels + 1)[labels + 1] * (labels != NOISE) for labels in (stable, joined)
    )
    return np.where(joined_size > stable_size, joined + stable.max() + 1, stable)


def outliers(xy: Floats, range_m: float) -> Bools:
    """Which points have no other within a colony's width. None has, if all would be outliers.

    >>> outliers(np.array([[0.0, 0], [300, 0], [9000, 0]]), 400).tolist()
    [False, False, True]
    """
    from scipy.spatial import KDTree

    reach_m = COLONY_RANGES * range_m
    # Two points in one cell are within reach of each other, so only a lone one needs a search.
    cells = on_grid(xy, reach_m / 2**0.5)
    isolated = cells.weights[cells.of_point] == 1
    lone = xy[isolated]
    near = np.isfinite(KDTree(lone).query(cells.xy, distance_upper_bound=2 * reach_m)[0])
    others = KDTree(xy[near[cells.of_point]], balanced_tree=False)
    isolated[isolated] = others.query(lone, k=2)[0][:, 1] > reach_m
    return isolated & ~isolated.all()
