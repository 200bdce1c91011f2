"""Methods besides k-means that give each cluster one point to stand for it."""

import numpy as np

from nestfinder.clustering.kmeans import rough_centres
from nestfinder.clustering.settings import COLONY_RANGES, NOISE, Settings
from nestfinder.errors import import_extra
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.binning import nearest, within_reach

SOM_STEPS = 4000


def gmm(xy: Floats, settings: Settings) -> Ints:
    """A mixture of Gaussians, started from k-means++. None is narrower than half the range."""
    from sklearn.mixture import GaussianMixture

    centres = rough_centres(xy, settings)
    least_m2 = (settings.range_m / 2) ** 2
    spread_m2 = least_m2 + ((xy - centres[nearest(xy, centres)]) ** 2).mean()
    model = GaussianMixture(
        len(centres),
        reg_covar=least_m2,
        max_iter=settings.max_iter,
        weights_init=np.full(len(centres), 1 / len(centres)),
        means_init=centres,
        precisions_init=np.tile(np.eye(2) / spread_m2, (len(centres), 1, 1)),
    )
    return model.fit_predict(xy)


def som(xy: Floats, settings: Settings) -> Ints:
    """A self-organising map (Kohonen 1982): a chain of k units, started from k-means++."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    chain = import_extra("minisom", "clustering").MiniSom(
        1,
        settings.k,
        2,
        sigma=0.4,
        learning_rate=0.1,
        activation_distance=settings.metric,
        random_seed=settings.seed,
    )
    centres = rough_centres(xy, settings)
    # In this order, neighbours along the chain are neighbours on the ground too.
    chain.get_weights()[0] = centres[leaves_list(linkage(centres, optimal_ordering=True))]
    chain.train(xy, SOM_STEPS, random_order=True)
    return nearest(xy, chain.get_weights()[0], settings.power)


def fcm(xy: Floats, settings: Settings) -> Ints:
    """Fuzzy c-means (Bezdek 1981) with m = 2, started from k-means++. The top membership wins."""
    cmeans = import_extra("skfuzzy", "clustering").cmeans
    start = np.arange(settings.k)[:, None] == nearest(xy, rough_centres(xy, settings))
    tolerance = 1e-4 * start.size**0.5
    memberships = cmeans(
        xy.T, settings.k, 2, tolerance, settings.max_iter, settings.scipy_metric, start * 1.0
    )[1]
    return memberships.argmax(axis=0)


def leader(xy: Floats, settings: Settings) -> Ints:
    """The leader algorithm (Hartigan 1975), in one pass in the order of the rows.

    A point joins the first leader within a colony's width, or else becomes a leader.
    """
    from scipy.spatial import KDTree

    cells = within_reach(xy, settings.range_m)
    tree, labels, leaders = KDTree(cells.xy), np.full(len(cells), NOISE), 0
    for index, place in enumerate(cells.xy):
        if labels[index] == NOISE:
            reach_m = COLONY_RANGES * settings.range_m
            near = np.array(tree.query_ball_point(place, reach_m, settings.power))
            labels[near[labels[near] == NOISE]] = leaders
            leaders += 1
    return labels[cells.of_point]
